/* The constants of the changed code, which are likely to matter in its inputs. */
#include "check.h"

#include <string.h>

enum { MOST_CONSTANTS = 1024, LONGEST_WORD = 64 };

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

static void add_constants_of(struct collector *collector, LLVMValueRef function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  FOR_EACH (LLVMValueRef, at, instructions) {
    const char *callee = ir_callee_name(at);
    if (LLVMIsAAllocaInst(at) || strstr(callee, "__ubsan_handle") ||
        strstr(callee, "__assert_fail"))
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
