/* Makes the changed code tell the worker which of its lines run, and what its functions return. */
#include "check.h"

#include "lines/lines.h"

bool is_new_code(const struct symbol *symbol) {
  return symbol->is_function && symbol->is_wanted && symbol->file &&
         !g_path_is_absolute(symbol->file) && (symbol->is_changed || !symbol->counterpart);
}

LLVMValueRef add_probes(struct check *check, uint64_t *count) {
  struct ir *ir = &check->twin.ir;
  const GPtrArray *stretches = check->twin.stretches;
  *count = stretches->len;
  LLVMValueRef flags = ir_add_private(ir, LLVMConstNull(LLVMArrayType2(ir->i8, *count + 1)),
                                      "twincall.probes", false);
  FOR_EACH (const struct stretch *, stretch, stretches) {
    if (!stretch->function->is_wanted)
      continue;
    position_in_stretch(ir, stretch);
    hide_from_sanitizers(ir, LLVMBuildStore(ir->builder, LLVMConstInt(ir->i8, 1, false),
                                            ir_offset(ir, flags, stretch_index)));
  }
  return flags;
}

/* A trail is a running hash of a changed function's calls and results on one side. Its low bit is
 * always set, so 0 means that the function did not run. */
static void add_to_trail(struct ir *ir, LLVMValueRef trail, LLVMValueRef number) {
  enum { ODD_FACTOR = 1000003 };
  LLVMValueRef before = LLVMBuildLoad2(ir->builder, ir->i64, trail, "");
  LLVMValueRef mixed =
      LLVMBuildAdd(ir->builder, LLVMBuildMul(ir->builder, before, ir_number(ir, ODD_FACTOR), ""),
                   LLVMBuildShl(ir->builder, LLVMBuildZExt(ir->builder, number, ir->i64, ""),
                                ir_number(ir, 1), ""),
                   "");
  hide_from_sanitizers(ir, before);
  hide_from_sanitizers(
      ir,
      LLVMBuildStore(ir->builder, LLVMBuildOr(ir->builder, mixed, ir_number(ir, 1), ""), trail));
}

static void leave_trail(struct ir *ir, LLVMValueRef function, LLVMValueRef trail) {
  ir_position_at_entry(ir, function);
  add_to_trail(ir, trail, ir_number(ir, 0));
  LLVMTypeRef result = result_type(function);
  bool is_number =
      LLVMGetTypeKind(result) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(result) <= 64;
  FOR_EACH_BLOCK (block, function) {
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
    if (!LLVMIsAReturnInst(last) || (!is_number && result != ir->pointer) ||
        (LLVMGetPreviousInstruction(last) && LLVMIsACallInst(LLVMGetPreviousInstruction(last)) &&
         LLVMGetTailCallKind(LLVMGetPreviousInstruction(last)) == LLVMTailCallKindMustTail))
      continue;
    ir_position_before(ir, last);
    LLVMValueRef value = LLVMGetOperand(last, 0);
    add_to_trail(ir, trail, is_number ? value : LLVMBuildIsNull(ir->builder, value, ""));
  }
}

/* The copies of an inline function share a row. */
LLVMValueRef add_trails(struct check *check, uint64_t *count) {
  struct ir *ir = &check->twin.ir;
  g_autoptr(GPtrArray) changed = g_ptr_array_new();
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
    if (!symbol->is_function || !symbol->is_wanted || !symbol->is_changed || !symbol->counterpart ||
        symbol->marks & MARK_INVARIANT)
      continue;
    g_ptr_array_add(changed, symbol);
    if (g_ptr_array_find_with_equal_func(names, symbol->source_name, g_str_equal, NULL))
      continue;
    struct ir_record record = {0};
    IR_FIELD(record, struct tc_change, name) = ir_string(ir, symbol->source_name);
    g_ptr_array_add(rows, ir_record_value(ir, &record, sizeof(struct tc_change)));
    g_ptr_array_add(names, (char *)symbol->source_name);
  }
  *count = rows->len;
  LLVMValueRef table = ir_add_rows(ir, rows, "twincall.probes.trails", false);
  FOR_EACH (struct symbol *, symbol, changed) {
    guint row = 0;
    g_ptr_array_find_with_equal_func(names, symbol->source_name, g_str_equal, &row);
    for (int side = 0; side < TC_SIDES; side++)
      if (revision_of(check, symbol, side)->is_wanted)
        leave_trail(ir, revision_of(check, symbol, side)->value,
                    ir_offset(ir, table,
                              row * sizeof(struct tc_change) + offsetof(struct tc_change, trail) +
                                  side * sizeof(uint64_t)));
  }
  return table;
}
