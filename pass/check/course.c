/* Makes the changed code fill in tc_course: the latest block and branch that it ran, and how often
 * a check that the patch added rejected the input. */
#include "check.h"

#include "lines/lines.h"

#include <string.h>

static bool is_decision(LLVMValueRef last) {
  return LLVMIsABranchInst(last) && LLVMIsConditional(last) && !is_sanitizer_check(last);
}

static unsigned count_decisions(LLVMValueRef function) {
  unsigned count = 0;
  FOR_EACH_BLOCK (block, function)
    count += is_decision(LLVMGetBasicBlockTerminator(block));
  return count;
}

/* The blocks that one successor of a branch leads to before the branch is met again. */
static GHashTable *blocks_after(LLVMValueRef branch, unsigned successor) {
  GHashTable *reached = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  g_hash_table_add(reached, LLVMGetInstructionParent(branch));
  if (g_hash_table_add(reached, LLVMGetSuccessor(branch, successor)))
    g_ptr_array_add(queue, LLVMGetSuccessor(branch, successor));
  FOR_EACH (LLVMBasicBlockRef, block, queue) {
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
      if (g_hash_table_add(reached, LLVMGetSuccessor(last, i)))
        g_ptr_array_add(queue, LLVMGetSuccessor(last, i));
  }
  return reached;
}

/* How likely a block is to have undefined behaviour, from least to most. Arithmetic ranks above
 * calls and pointer accesses, since an error path has those too. */
enum risk { NO_RISK, CALLS_OR_ACCESSES, ARITHMETIC };

static enum risk risk_in(LLVMBasicBlockRef block) {
  enum risk risk = NO_RISK;
  for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
    const char *callee = ir_callee_name(at);
    if (g_str_has_prefix(callee, "__ubsan_handle") &&
        (strstr(callee, "overflow") || strstr(callee, "shift")))
      return ARITHMETIC;
    if (ir_is_call(at) && !LLVMIsAIntrinsicInst(at))
      risk = CALLS_OR_ACCESSES;
  }
  return risk;
}

static enum risk risk_only_in(GHashTable *blocks, GHashTable *others) {
  enum risk risk = NO_RISK;
  GHashTableIter members;
  g_hash_table_iter_init(&members, blocks);
  for (void *block; g_hash_table_iter_next(&members, &block, NULL);)
    if (!g_hash_table_contains(others, block))
      risk = MAX(risk, risk_in(block));
  return risk;
}

/* An i1 that is true if the branch takes its less risky side, as a check does that rejects its
 * input. NULL if both sides are equally risky. */
static LLVMValueRef build_turns_away(struct ir *ir, LLVMValueRef branch) {
  g_autoptr(GHashTable) if_true = blocks_after(branch, 0);
  g_autoptr(GHashTable) if_false = blocks_after(branch, 1);
  const enum risk risk_if_true = risk_only_in(if_true, if_false);
  const enum risk risk_if_false = risk_only_in(if_false, if_true);
  if (risk_if_true == risk_if_false)
    return NULL;
  LLVMValueRef condition = LLVMGetCondition(branch);
  return risk_if_true < risk_if_false ? condition : LLVMBuildNot(ir->builder, condition, "");
}

/* `c > 31` fails for a control character and, if char is signed, for a byte over 127 as well. The
 * sign of the compared value tells those two cases apart. */
static LLVMValueRef build_is_negative(struct ir *ir, LLVMValueRef condition) {
  if (!LLVMIsAICmpInst(condition) || LLVMGetICmpPredicate(condition) < LLVMIntSGT)
    return ir_number(ir, 0);
  LLVMValueRef value =
      LLVMGetOperand(condition, LLVMIsAConstant(LLVMGetOperand(condition, 0)) != NULL);
  return LLVMBuildZExt(
      ir->builder,
      LLVMBuildICmp(ir->builder, LLVMIntSLT, value, LLVMConstNull(LLVMTypeOf(value)), ""), ir->i64,
      "");
}

static void store_in(struct ir *ir, LLVMValueRef course, size_t offset, LLVMValueRef value) {
  hide_from_sanitizers(ir, LLVMBuildStore(ir->builder, value, ir_offset(ir, course, offset)));
}

/* Whether the branch is on a line that the patch adds. A new layout or a renumbered enum changes
 * the IR all over a function, so the latest changed branch may have nothing to do with the edit. */
static bool is_edited(const struct check *check, const struct symbol *function,
                      LLVMValueRef branch) {
  g_autofree char *name = g_path_get_basename(function->file);
  const json_t *runs = json_object_get(json_object_get(check->plan, "edited"), name);
  const json_int_t line = LLVMGetDebugLocLine(branch);
  for (size_t i = 0; function->unit->side == TC_NEW && i < json_array_size(runs); i++)
    if (json_integer_value(json_array_get(json_array_get(runs, i), 0)) <= line &&
        line <= json_integer_value(json_array_get(json_array_get(runs, i), 1)))
      return true;
  return false;
}

static LLVMValueRef build_decision(struct ir *ir, LLVMValueRef branch, guint number) {
  LLVMValueRef condition = LLVMGetCondition(branch);
  LLVMValueRef sign =
      LLVMBuildShl(ir->builder, build_is_negative(ir, condition), ir_number(ir, 1), "");
  LLVMValueRef outcome =
      LLVMBuildOr(ir->builder, sign, LLVMBuildZExt(ir->builder, condition, ir->i64, ""), "");
  return LLVMBuildOr(ir->builder, ir_number(ir, (uint64_t)number << 2), outcome, "");
}

static void report_check(struct ir *ir, LLVMValueRef course, LLVMValueRef branch) {
  const size_t offset = offsetof(struct tc_course, refusals);
  LLVMValueRef turns_away = build_turns_away(ir, branch);
  if (turns_away)
    store_in(ir, course, offset,
             LLVMBuildAdd(ir->builder, load_state(ir, course, ir->i64, offset),
                          LLVMBuildZExt(ir->builder, turns_away, ir->i64, ""), ""));
}

static bool has_gained_checks(const struct symbol *function) {
  return function->unit->side == TC_NEW &&
         (!function->counterpart || !function->counterpart->value ||
          count_decisions(function->value) > count_decisions(function->counterpart->value));
}

LLVMValueRef add_course(struct check *check) {
  struct ir *ir = &check->twin.ir;
  LLVMValueRef course = ir_add_private(
      ir, LLVMConstNull(LLVMArrayType2(ir->i64, sizeof(struct tc_course) / sizeof(uint64_t))),
      "twincall.probes.course", false);
  g_autoptr(GHashTable) branches = g_hash_table_new(NULL, NULL);
  const struct symbol *function = NULL;
  bool may_refuse = false;
  FOR_EACH (const struct stretch *, stretch, check->twin.stretches) {
    if (!stretch->is_changed || !stretch->function->is_wanted || stretch->case_value ||
        stretch->guard.is_set)
      continue;
    if (function != stretch->function)
      may_refuse = has_gained_checks(function = stretch->function);
    position_in_stretch(ir, stretch);
    store_in(ir, course, offsetof(struct tc_course, block), ir_number(ir, stretch_index + 1));
    LLVMValueRef last = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(stretch->start));
    if (!is_decision(last) || !g_hash_table_add(branches, last))
      continue;
    ir_position_before(ir, last);
    LLVMValueRef decision = build_decision(ir, last, stretch_index + 1);
    store_in(ir, course, offsetof(struct tc_course, decision), decision);
    if (is_edited(check, function, last))
      store_in(ir, course, offsetof(struct tc_course, edited_decision), decision);
    if (may_refuse)
      report_check(ir, course, last);
  }
  return course;
}
