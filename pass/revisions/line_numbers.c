/* Where code must be compiled with the true __LINE__, as in a shadow build, the old side gets the
 * numbers that the new side has. Code that only moved is then the same, and does the same. */
#include "line_numbers.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

/* A call may spread over this many further lines. */
enum { LONGEST_CALL = 32 };

/* An operand or an initial value that holds the number of its own line, or of one just below. */
struct line_use {
  struct symbol *owner;
  LLVMValueRef user; /* an instruction, or the variable */
  unsigned operand;
  unsigned number;
  uint64_t key;     /* what the user does, such as the callee and the message */
  uint64_t setting; /* the other numbers in its block, such as an error code */
  bool is_matched;
};

/* What a constant leads to if it is a literal; else the constant. */
static LLVMValueRef contents_of(LLVMValueRef value) {
  return LLVMIsAGlobalVariable(value) && is_anonymous(value) && LLVMGetInitializer(value)
             ? LLVMGetInitializer(value)
             : value;
}

static const char *text_of(LLVMValueRef value) {
  return LLVMIsAGlobalVariable(value) && is_anonymous(value) ? ir_string_in(value) : NULL;
}

static bool is_integer(LLVMValueRef value) {
  return LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) >= 16 &&
         LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
}

static unsigned count_fields(LLVMValueRef value) {
  return LLVMIsAConstantStruct(contents_of(value)) ? LLVMGetNumOperands(contents_of(value)) : 0;
}

/* A field that points at another struct is not followed, since those may form a cycle. */
static LLVMValueRef field_of(LLVMValueRef value, unsigned index) {
  LLVMValueRef field = LLVMGetOperand(contents_of(value), index);
  return LLVMIsAGlobalValue(field) && !text_of(field) ? NULL : field;
}

/* The first number from `first` to `last` in an integer of either sign, a string or a struct. */
static unsigned number_in(LLVMValueRef value, unsigned first, unsigned last) {
  if (is_integer(value)) {
    const long long number = LLVMConstIntGetSExtValue(value);
    const uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    return size >= first && size <= last ? size : 0;
  }
  if (text_of(value)) {
    const char *digits = find_number_in(text_of(value), first, last);
    return digits ? g_ascii_strtoull(digits, NULL, 10) : 0;
  }
  unsigned number = 0;
  for (unsigned i = 0; !number && i < count_fields(value); i++)
    number = field_of(value, i) ? number_in(field_of(value, i), first, last) : 0;
  return number;
}

/* With `to` in the place of `from`, which it must hold. */
static LLVMValueRef renumbered(struct ir *ir, LLVMValueRef value, unsigned from, unsigned to) {
  if (is_integer(value))
    return LLVMConstInt(LLVMTypeOf(value), LLVMConstIntGetSExtValue(value) < 0 ? -(int64_t)to : to,
                        true);
  const char *text = text_of(value);
  if (text) {
    const char *digits = find_number_in(text, from, from);
    g_autofree char *other = g_strdup_printf("%.*s%u%s", (int)(digits - text), text, to,
                                             digits + strspn(digits, G_CSET_DIGITS));
    return ir_string(ir, other);
  }
  LLVMValueRef contents = contents_of(value);
  g_autofree LLVMValueRef *fields = g_new(LLVMValueRef, count_fields(value));
  bool is_done = false;
  for (unsigned i = 0; i < count_fields(value); i++) {
    const bool holds_it =
        !is_done && field_of(value, i) && number_in(field_of(value, i), from, from);
    fields[i] =
        holds_it ? renumbered(ir, field_of(value, i), from, to) : LLVMGetOperand(contents, i);
    is_done |= holds_it;
  }
  LLVMValueRef result = LLVMConstNamedStruct(LLVMTypeOf(contents), fields, count_fields(value));
  if (contents == value)
    return result;
  LLVMValueRef copy = ir_add_private(ir, result, "twincall.renumbered", true);
  LLVMSetAlignment(copy, LLVMGetAlignment(value));
  return copy;
}

/* A hash of the strings in it, less their digits. */
static uint64_t words_in(LLVMValueRef value) {
  uint64_t hash = 0;
  for (const char *at = text_of(value); at && *at; at++)
    hash = g_ascii_isdigit(*at) ? hash : hash * 31 + (unsigned char)*at;
  for (unsigned i = 0; i < count_fields(value); i++)
    hash += field_of(value, i) ? words_in(field_of(value, i)) : 0;
  return hash;
}

static bool holds_text(LLVMValueRef value, const char *part) {
  bool holds = text_of(value) && strstr(text_of(value), part);
  for (unsigned i = 0; !holds && i < count_fields(value); i++)
    holds = field_of(value, i) && holds_text(field_of(value, i), part);
  return holds;
}

/* Other constants, such as the index of a field, are part of the instruction. */
static bool may_hold_line(LLVMValueRef user, unsigned operand) {
  if (g_str_has_prefix(ir_callee_name(user), "llvm.memcpy."))
    return operand == 1;
  if (ir_is_call(user))
    return !LLVMIsAIntrinsicInst(user);
  return LLVMIsAGlobalVariable(user) || LLVMIsAStoreInst(user) || LLVMIsAReturnInst(user) ||
         LLVMIsASelectInst(user) || LLVMGetInstructionOpcode(user) == LLVMOr;
}

static uint64_t key_of(const struct line_use *use) {
  uint64_t words = 0;
  for (int i = 0; i < LLVMGetNumOperands(use->user); i++)
    words += words_in(LLVMGetOperand(use->user, i));
  /* Without a message there is less to go by, so the call must also be spread as it was. */
  const unsigned spread = words ? 0 : use->number - LLVMGetDebugLocLine(use->user);
  return words + shape_of_text(ir_callee_name(use->user)) + ((uint64_t)use->operand << 8) + spread;
}

static uint64_t setting_of(const struct line_use *use) {
  uint64_t hash = 0;
  LLVMBasicBlockRef block =
      LLVMIsAInstruction(use->user) ? LLVMGetInstructionParent(use->user) : NULL;
  for (LLVMValueRef at = block ? LLVMGetFirstInstruction(block) : NULL; at;
       at = LLVMGetNextInstruction(at)) {
    const unsigned line = LLVMGetDebugLocLine(at);
    for (int i = 0; i < LLVMGetNumOperands(at); i++) {
      LLVMValueRef operand = LLVMGetOperand(at, i);
      if (may_hold_line(at, i) && is_integer(operand) && !number_in(operand, line, use->number))
        hash = hash * 31 + LLVMConstIntGetZExtValue(operand) + 1;
    }
  }
  return hash;
}

static bool came_from_line(const struct sources *sources, const struct line_use *use) {
  unsigned length;
  const char *text = LLVMGetDebugLocDirectory(use->user, &length);
  g_autofree char *folder = g_strndup(text ? text : "", length);
  text = LLVMGetDebugLocFilename(use->user, &length);
  g_autofree char *file = g_strndup(text ? text : "", length);
  g_autofree char *name = g_path_get_basename(file);
  struct source_place place = {folder,
                               file,
                               LLVMGetDebugLocLine(use->user),
                               LLVMIsAInstruction(use->user) ? LLVMGetDebugLocColumn(use->user) : 0,
                               ir_callee_name(use->user),
                               false};
  for (int i = 0; i < LLVMGetNumOperands(use->user); i++)
    place.is_beside_file_name |= holds_text(LLVMGetOperand(use->user, i), name);
  return is_line_number(sources, &place, use->number);
}

static void add_uses(GArray *uses, struct symbol *owner, LLVMValueRef user,
                     const struct sources *sources) {
  const unsigned line = LLVMGetDebugLocLine(user);
  for (int i = 0; line && i < LLVMGetNumOperands(user); i++) {
    LLVMValueRef value = LLVMGetOperand(user, i);
    const unsigned number =
        LLVMIsAConstant(value) ? number_in(value, line, line + LONGEST_CALL) : 0;
    struct line_use use = {.owner = owner, .user = user, .operand = i, .number = number};
    if (!number || !may_hold_line(user, i) || (sources && !came_from_line(sources, &use)))
      continue;
    use.key = key_of(&use);
    use.setting = setting_of(&use);
    g_array_append_val(uses, use);
  }
}

/* The old side's source may be gone, so without `sources` every candidate is listed. */
static GArray *find_uses(const GPtrArray *symbols, const struct sources *sources) {
  GArray *uses = g_array_new(false, false, sizeof(struct line_use));
  FOR_EACH (struct symbol *, symbol, symbols) {
    if (symbol->is_defined && symbol->is_function) {
      g_autoptr(GPtrArray) instructions = ir_instructions(symbol->value);
      FOR_EACH (LLVMValueRef, instruction, instructions)
        add_uses(uses, symbol, instruction, sources);
    } else if (symbol->is_defined && LLVMIsAGlobalVariable(symbol->value)) {
      add_uses(uses, symbol, symbol->value, sources);
    }
  }
  return uses;
}

/* From the surest match to the weakest. The last is for a message that moved to a helper. */
enum likeness { SAME_SETTING, SAME_FUNCTION, SAME_MESSAGE, LIKENESSES };

static bool are_alike(const struct line_use *old, const struct line_use *new,
                      enum likeness likeness) {
  if (old->is_matched || old->key != new->key)
    return false;
  if (likeness == SAME_MESSAGE)
    return ir_is_call(old->user);
  return old->owner->counterpart == new->owner &&
         (likeness == SAME_FUNCTION || old->setting == new->setting);
}

static void adopt(const struct line_use *old, unsigned number) {
  struct ir ir = ir_open(old->owner->unit->module);
  LLVMValueRef value = LLVMGetOperand(old->user, old->operand);
  LLVMSetOperand(old->user, old->operand, renumbered(&ir, value, old->number, number));
  ir_close(&ir);
}

void adopt_line_numbers(const GPtrArray *new_symbols, const GPtrArray *old_symbols,
                        const char *root) {
  g_autoptr(GHashTable) files =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
  g_autoptr(GArray) new_uses = find_uses(new_symbols, &(struct sources){root, files});
  if (new_uses->len == 0)
    return;
  g_autoptr(GArray) old_uses = find_uses(old_symbols, NULL);
  g_autoptr(GHashTable) altered = g_hash_table_new(NULL, NULL);
  for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++) {
    for (guint i = 0; i < new_uses->len; i++) {
      struct line_use *new = &g_array_index(new_uses, struct line_use, i);
      for (guint j = 0; !new->is_matched &&j < old_uses->len; j++) {
        struct line_use *old = &g_array_index(old_uses, struct line_use, j);
        if (!are_alike(old, new, likeness))
          continue;
        old->is_matched = new->is_matched = true;
        adopt(old, new->number);
        g_hash_table_add(altered, old->owner);
      }
    }
  }
  FOR_EACH (struct symbol *, symbol, old_symbols)
    if (g_hash_table_contains(altered, symbol))
      shape_measure(symbol);
}
