/* What the worker learns from the changed code: which of its lines run, and its constants. */
#include "check.h"

#include <string.h>

enum { MOST_CONSTANTS = 1024, LONGEST_WORD = 64 };

static bool is_new_code(const struct symbol *symbol) {
  return symbol->is_function && symbol->is_wanted && symbol->file &&
         !g_path_is_absolute(symbol->file) && (symbol->is_changed || !symbol->counterpart);
}

/* A block that only reports a failed check is not the user's line that never ran. */
static json_t *lines_of(LLVMBasicBlockRef block) {
  json_t *lines = json_array();
  unsigned last = 0;
  for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
    if (strstr(ir_callee_name(at), "__ubsan_handle")) {
      json_array_clear(lines);
      break;
    }
    unsigned line = LLVMGetDebugLocLine(at);
    if (line && line != last && !g_str_has_prefix(ir_callee_name(at), "llvm.lifetime"))
      json_array_append_new(lines, json_integer(last = line));
  }
  return lines;
}

LLVMValueRef add_probes(struct check *check, uint64_t *count) {
  struct ir *ir = &check->twin.ir;
  json_t *probes = json_object_get(check->analysis, "probes");
  g_autoptr(GPtrArray) blocks = g_ptr_array_new();
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
    if (!is_new_code(symbol))
      continue;
    FOR_EACH_BLOCK (block, symbol->value) {
      json_t *lines = lines_of(block);
      if (block == LLVMGetEntryBasicBlock(symbol->value))
        json_array_insert_new(lines, 0, json_integer(symbol->line));
      if (json_array_size(lines) > 0) {
        g_ptr_array_add(blocks, block);
        json_array_append_new(probes, json_pack("{s:o, s:o, s:O}", "function",
                                                json_text(symbol->source_name), "file",
                                                json_text(symbol->file), "lines", lines));
      }
      json_decref(lines);
    }
  }
  *count = blocks->len;
  LLVMValueRef flags = ir_add_private(ir, LLVMConstNull(LLVMArrayType2(ir->i8, blocks->len + 1)),
                                      "twincall.probes", false);
  for (guint i = 0; i < blocks->len; i++) {
    ir_position_before(ir, bridge_first_insertion_point(blocks->pdata[i]));
    hide_from_sanitizers(
        ir, LLVMBuildStore(ir->builder, LLVMConstInt(ir->i8, 1, false), ir_offset(ir, flags, i)));
  }
  return flags;
}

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
