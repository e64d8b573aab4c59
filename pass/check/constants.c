/* The constants in and around the changed code, which are likely to matter in its inputs. */
#include "guide.h"
#include "lines/lines.h"

#include <string.h>

enum { MOST_CONSTANTS = 1024, LONGEST_WORD = 64 };
enum { MOST_KEYWORD_BYTES = 32 << 10, MOST_SPACES = 1, LEAST_LIMIT = 16, WIDEST_WRAP = 16 };

struct collector {
  GArray *numbers;
  json_t *words;
  GHashTable *seen;
};

static void add_word(struct collector *collector, const void *bytes, size_t size) {
  g_autoptr(GString) hex = g_string_new(NULL);
  for (size_t i = 0; i < size; i++)
    g_string_append_printf(hex, "%02x", ((const unsigned char *)bytes)[i]);
  if (size > 0 && size <= LONGEST_WORD && json_array_size(collector->words) < MOST_CONSTANTS)
    json_array_append_new(collector->words, json_string(hex->str));
}

static void add_number(struct collector *collector, uint64_t value, unsigned bytes) {
  if (collector->numbers->len < MOST_CONSTANTS)
    g_array_append_val(collector->numbers, value);
  add_word(collector, &value, value <= UINT8_MAX ? 1 : bytes);
}

static void add_constant(struct collector *collector, LLVMValueRef value) {
  LLVMBool is_inexact;
  if (!value || !LLVMIsAConstant(value) || LLVMIsAFunction(value) ||
      !g_hash_table_add(collector->seen, value))
    return;
  if (LLVMIsAConstantInt(value)) {
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    if (bits >= 8 && bits <= 64)
      add_number(collector, LLVMConstIntGetSExtValue(value), bits / 8);
  } else if (LLVMIsAConstantFP(value)) {
    double real = LLVMConstRealGetDouble(value, &is_inexact);
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    add_number(collector, bits, sizeof bits);
  } else if (ir_string_in(value)) {
    add_word(collector, ir_string_in(value), strlen(ir_string_in(value)));
  } else if (LLVMIsAGlobalVariable(value)) {
    add_constant(collector, LLVMGetInitializer(value));
  } else {
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
      add_constant(collector, LLVMGetOperand(value, i));
  }
}

/* The arguments of a failed assert or UBSan check describe the source, and are useless as
 * inputs. */
static bool is_report(LLVMValueRef instruction) {
  const char *callee = ir_callee_name(instruction);
  return strstr(callee, "__ubsan_handle") || strstr(callee, "__assert_fail");
}

static void add_constants_of(struct collector *collector, LLVMValueRef function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  FOR_EACH (LLVMValueRef, at, instructions) {
    if (LLVMIsAAllocaInst(at) || is_report(at))
      continue;
    for (int i = 0; i < LLVMGetNumOperands(at); i++)
      add_constant(collector, LLVMGetOperand(at, i));
    for (unsigned i = 1; LLVMIsASwitchInst(at) && i < LLVMGetNumSuccessors(at); i++)
      add_constant(collector, bridge_case_value(at, i - 1));
  }
}

GArray *collect_constants(struct check *check) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  struct collector collector = {g_array_new(false, false, sizeof(uint64_t)),
                                json_object_get(check->analysis, "dictionary"), seen};
  for (int side = 0; side < TC_SIDES; side++) {
    FOR_EACH (struct symbol *, symbol, check->definitions[side]) {
      if (is_new_code(symbol))
        add_constants_of(&collector, symbol->value);
      else if (symbol->is_wanted && symbol->is_changed)
        add_constant(&collector, symbol->value);
    }
  }
  return collector.numbers;
}

static bool is_compiled(const struct symbol *symbol) {
  return symbol && symbol->is_wanted && symbol->value && symbol->unit->side == TC_NEW;
}

static void add_new(GPtrArray *list, GHashTable *listed, struct symbol *symbol) {
  if (is_compiled(symbol) && g_hash_table_add(listed, symbol))
    g_ptr_array_add(list, symbol);
}

/* Adds what the symbols of the list use, and what uses them. */
static void widen(const struct check *check, GPtrArray *list) {
  g_autoptr(GHashTable) inner = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
  FOR_EACH (struct symbol *, symbol, list) {
    g_hash_table_add(inner, symbol);
    g_hash_table_add(listed, symbol);
  }
  FOR_EACH (struct symbol *, user, check->definitions[TC_NEW]) {
    FOR_EACH (const struct symbol *, used, user->references) {
      if (g_hash_table_contains(inner, user))
        add_new(list, listed, used->definition);
      if (g_hash_table_contains(inner, used->definition))
        add_new(list, listed, user);
    }
  }
}

static GPtrArray *list_changed(const struct check *check) {
  GPtrArray *changed = g_ptr_array_new();
  for (int side = 0; side < TC_SIDES; side++)
    FOR_EACH (struct symbol *, symbol, check->definitions[side])
      if (is_new_code(symbol) || (symbol->is_wanted && symbol->is_changed && symbol->value))
        g_ptr_array_add(changed, symbol);
  return changed;
}

struct glossary {
  GArray *bytes;
  GHashTable *seen;
  GHashTable *words;
};

/* Skips a text that is long or has several spaces: that is a message, not a keyword. */
static void add_keyword(struct glossary *glossary, const char *bytes, size_t size) {
  while (size > 0 && !bytes[size - 1])
    size--;
  size_t spaces = 0;
  for (size_t i = 0; i < size; i++)
    spaces += bytes[i] == ' ';
  if (size < 2 || size > TC_LONGEST_KEYWORD || spaces > MOST_SPACES ||
      glossary->bytes->len > MOST_KEYWORD_BYTES ||
      !g_hash_table_add(glossary->words, g_bytes_new(bytes, size)))
    return;
  g_array_append_vals(glossary->bytes, &(uint8_t){size}, 1);
  g_array_append_vals(glossary->bytes, bytes, size);
}

static void add_keywords_in(struct glossary *glossary, LLVMValueRef value) {
  if (!value || !LLVMIsAConstant(value) || LLVMIsAFunction(value) || LLVMIsABlockAddress(value) ||
      !g_hash_table_add(glossary->seen, value))
    return;
  if (LLVMIsAConstantDataSequential(value) && LLVMIsConstantString(value)) {
    size_t size = 0;
    const char *bytes = LLVMGetAsString(value, &size);
    add_keyword(glossary, bytes, size);
  } else if (LLVMIsAGlobalVariable(value)) {
    add_keywords_in(glossary, LLVMGetInitializer(value));
  } else {
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
      add_keywords_in(glossary, LLVMGetOperand(value, i));
  }
}

static void add_keywords_of(struct glossary *glossary, const struct symbol *symbol) {
  if (!symbol->is_function) {
    add_keywords_in(glossary, symbol->value);
    return;
  }
  g_autoptr(GPtrArray) instructions = ir_instructions(symbol->value);
  FOR_EACH (LLVMValueRef, at, instructions)
    for (int i = 0; !is_report(at) && i < LLVMGetNumOperands(at); i++)
      add_keywords_in(glossary, LLVMGetOperand(at, i));
}

GArray *collect_keywords(const struct check *check) {
  enum { NEAR_ROUNDS = 3 };
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) words =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  struct glossary glossary = {g_array_new(false, false, 1), seen, words};
  g_autoptr(GPtrArray) near = list_changed(check);
  for (int round = 0; round < NEAR_ROUNDS; round++)
    widen(check, near);
  FOR_EACH (const struct symbol *, symbol, near)
    add_keywords_of(&glossary, symbol);
  FOR_EACH (const struct symbol *, symbol, check->definitions[TC_NEW])
    if (is_compiled(symbol))
      add_keywords_of(&glossary, symbol);
  return g_array_append_vals(glossary.bytes, "", 1);
}

/* A limit is a size at which behaviour may change: an array's length, a constant of the code, or
 * the point at which a narrow integer wraps. */
static void add_limit(GHashTable *limits, uint64_t limit) {
  if (limit >= LEAST_LIMIT && limit < TC_LONGEST_TEXT)
    g_hash_table_add(limits, GSIZE_TO_POINTER(limit));
}

static void add_lengths_in(GHashTable *limits, LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
    add_limit(limits, LLVMGetArrayLength2(type));
    add_lengths_in(limits, LLVMGetElementType(type));
  }
}

static void add_number_in(GHashTable *limits, LLVMValueRef value) {
  if (value && LLVMIsAGlobalVariable(value))
    value = LLVMGetInitializer(value);
  if (value && LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64)
    add_limit(limits, LLVMConstIntGetZExtValue(value));
}

/* Adds the length of the array that a getelementptr indexes, or selects as a field. */
static void add_length_behind(GHashTable *limits, LLVMValueRef step) {
  LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
  LLVMValueRef field = LLVMGetNumOperands(step) > 2 ? LLVMGetOperand(step, 2) : NULL;
  if (field && LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMIsAConstantInt(field))
    type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(field));
  add_lengths_in(limits, type);
}

/* A truncation, or a narrow addition: `count++` on a uint8_t is an 8-bit add. */
static bool may_wrap(LLVMValueRef at) {
  LLVMTypeRef type = LLVMTypeOf(at);
  return LLVMIsATruncInst(at) ||
         (LLVMGetInstructionOpcode(at) == LLVMAdd && LLVMGetTypeKind(type) == LLVMIntegerTypeKind &&
          LLVMGetIntTypeWidth(type) <= WIDEST_WRAP);
}

static void add_limits_at(GHashTable *limits, LLVMValueRef at) {
  if (LLVMIsAAllocaInst(at)) {
    add_lengths_in(limits, LLVMGetAllocatedType(at));
    add_limit(limits, LLVMIsAConstant(LLVMGetOperand(at, 0)) ? 0 : LARGE_STACK_ARRAY);
  } else if (LLVMIsAGetElementPtrInst(at)) {
    add_length_behind(limits, at);
  } else if (may_wrap(at) && LLVMGetTypeKind(LLVMTypeOf(at)) == LLVMIntegerTypeKind) {
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(at));
    add_limit(limits, bits <= WIDEST_WRAP ? 1u << bits : 0);
    add_limit(limits, bits <= WIDEST_WRAP ? 1u << bits >> 1 : 0);
  } else if (!is_report(at) && !LLVMIsASwitchInst(at) &&
             !(LLVMIsAICmpInst(at) && is_sanitizer_check(at)) &&
             !g_str_has_prefix(ir_callee_name(at), "llvm.lifetime")) {
    for (int i = 0; i < LLVMGetNumOperands(at); i++)
      add_number_in(limits, LLVMGetOperand(at, i));
  }
}

static GHashTable *limits_of(const struct symbol *symbol) {
  GHashTable *limits = g_hash_table_new(NULL, NULL);
  if (!symbol || !symbol->is_wanted || !symbol->value || is_anonymous(symbol->value))
    return limits;
  if (symbol->is_function) {
    g_autoptr(GPtrArray) instructions = ir_instructions(symbol->value);
    FOR_EACH (LLVMValueRef, at, instructions)
      add_limits_at(limits, at);
  } else {
    add_lengths_in(limits, LLVMGlobalGetValueType(symbol->value));
    add_number_in(limits, symbol->value);
  }
  return limits;
}

static int compare_numbers(const void *one, const void *other) {
  return (*(const uint64_t *)one > *(const uint64_t *)other) -
         (*(const uint64_t *)one < *(const uint64_t *)other);
}

/* Lists each limit several times, so that the search picks it more often. One that is also in
 * `usual`, the other revision's limits, is listed once. */
static void append_limits(GArray *list, GHashTable *limits, GHashTable *usual) {
  enum { WEIGHT_OF_A_CHANGE = 8 };
  GHashTableIter members;
  g_hash_table_iter_init(&members, limits);
  for (void *limit; list->len < MOST_CONSTANTS && g_hash_table_iter_next(&members, &limit, NULL);)
    for (int i = usual && g_hash_table_contains(usual, limit) ? 1 : WEIGHT_OF_A_CHANGE; i > 0; i--)
      g_array_append_vals(list, &(uint64_t){GPOINTER_TO_SIZE(limit)}, 1);
}

static GHashTable *limits_in_changed_blocks(const struct check *check) {
  GHashTable *limits = g_hash_table_new(NULL, NULL);
  FOR_EACH (const struct stretch *, stretch, check->twin.stretches)
    if (stretch->is_changed && stretch->function->is_wanted)
      for (LLVMValueRef at = stretch->start; at; at = LLVMGetNextInstruction(at))
        add_limits_at(limits, at);
  return limits;
}

GArray *collect_limits(const struct check *check) {
  GArray *limits = g_array_new(false, false, sizeof(uint64_t));
  g_autoptr(GPtrArray) near = list_changed(check);
  widen(check, near);
  g_autoptr(GHashTable) nearest = limits_in_changed_blocks(check);
  append_limits(limits, nearest, NULL);
  FOR_EACH (const struct symbol *, symbol, near) {
    g_autoptr(GHashTable) own = limits_of(symbol);
    g_autoptr(GHashTable) before = limits_of(symbol->counterpart);
    append_limits(limits, own, before);
  }
  g_array_sort(limits, compare_numbers);
  return limits;
}
