/* Reads a draft as a graph of actions. Leaves out what the compiler adds on its own: UBSan's
 * checks, clean-ups, the failing branch of an assertion or assumption, and va_arg's branch for
 * arguments on the stack. */
#include "drafts.h"

#include <string.h>

enum { RESULT = 1, CHOICE, BRANCH, SWITCH };
enum { MOST_BLOCKS_IN_A_STEP = 1000 };

bool is_bookkeeping(LLVMValueRef instruction) {
  static const char name[] = "nosanitize";
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(instruction));
  const char *callee = ir_callee_name(instruction);
  return LLVMGetMetadata(instruction, LLVMGetMDKindIDInContext(context, name, strlen(name))) ||
         g_str_has_prefix(callee, "llvm.lifetime.") || g_str_has_prefix(callee, "llvm.dbg.") ||
         g_str_has_prefix(callee, "llvm.stack") || g_str_has_prefix(callee, "llvm.experimental.");
}

static bool takes_argument_from_stack(LLVMValueRef instruction) {
  enum { OVERFLOW_AREA = 2 };
  LLVMTypeRef type =
      LLVMIsAGetElementPtrInst(instruction) ? LLVMGetGEPSourceElementType(instruction) : NULL;
  const char *name = type && LLVMGetTypeKind(type) == LLVMStructTypeKind &&
                             LLVMGetNumOperands(instruction) == 3 && !LLVMIsLiteralStruct(type)
                         ? LLVMGetStructName(type)
                         : NULL;
  return name && strstr(name, "__va_list_tag") &&
         LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 2)) == OVERFLOW_AREA;
}

static bool is_meant_not_to_run(LLVMBasicBlockRef block) {
  const bool is_last = LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block));
  for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
    const char *callee = ir_callee_name(at);
    if (takes_argument_from_stack(at) || g_str_has_prefix(callee, "__assert") ||
        strcmp(callee, "__twincall_drop") == 0 ||
        (is_last && (strstr(callee, "__assert") || strstr(callee, "call_terminate"))))
      return true;
  }
  return false;
}

static bool is_temporary(const struct draft *draft, LLVMValueRef address) {
  const struct local *local = local_at(draft, address);
  return local && !local->name;
}

/* With several `return`s, clang stores each result in a temporary and returns that once. The stores
 * are the actions, so passing the temporary on is not another. */
static bool is_result_already(const struct draft *draft, LLVMValueRef value) {
  return LLVMIsALoadInst(value) && is_temporary(draft, LLVMGetOperand(value, 0));
}

static LLVMValueRef result_given_by(const struct draft *draft, LLVMValueRef instruction) {
  bool gives = LLVMIsAStoreInst(instruction)
                   ? is_temporary(draft, LLVMGetOperand(instruction, 1))
                   : LLVMIsAReturnInst(instruction) && LLVMGetNumOperands(instruction) > 0;
  return gives ? LLVMGetOperand(instruction, 0) : NULL;
}

static bool is_jump(LLVMValueRef instruction) {
  return LLVMIsABranchInst(instruction) && LLVMGetNumSuccessors(instruction) == 1;
}

/* The value that an arm of ?: or && passes to the phi after this jump, or NULL. */
static LLVMValueRef value_handed_on(LLVMValueRef jump) {
  LLVMValueRef phi = is_jump(jump) ? LLVMGetFirstInstruction(LLVMGetSuccessor(jump, 0)) : NULL;
  for (unsigned i = 0; LLVMIsAPHINode(phi) && !is_bookkeeping(phi) && i < LLVMCountIncoming(phi);
       i++)
    if (LLVMGetIncomingBlock(phi, i) == LLVMGetInstructionParent(jump))
      return LLVMGetIncomingValue(phi, i);
  return NULL;
}

static bool routes_jump(const struct draft *draft, LLVMValueRef address) {
  const struct local *local = local_at(draft, address);
  return local && local->routes_jumps;
}

static bool is_routing_switch(const struct draft *draft, LLVMValueRef instruction) {
  LLVMValueRef tested = LLVMIsASwitchInst(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
  return LLVMIsALoadInst(tested) && routes_jump(draft, LLVMGetOperand(tested, 0));
}

static bool has_effect(LLVMValueRef instruction) {
  return !LLVMIsALoadInst(instruction) &&
         (bridge_may_write(instruction) ||
          (ir_is_call(instruction) && !LLVMIsAIntrinsicInst(instruction)));
}

static bool is_action(const struct draft *draft, LLVMValueRef instruction) {
  if (is_bookkeeping(instruction) || is_routing_switch(draft, instruction))
    return false;
  const struct local *written =
      LLVMIsAStoreInst(instruction) ? local_at(draft, LLVMGetOperand(instruction, 1)) : NULL;
  if (written && (written->routes_jumps || written->argument))
    return false;
  LLVMValueRef result = result_given_by(draft, instruction);
  if (result)
    return !is_result_already(draft, result);
  if (is_jump(instruction))
    return value_handed_on(instruction);
  return has_effect(instruction) ||
         (LLVMIsATerminatorInst(instruction) && LLVMGetNumSuccessors(instruction) > 0);
}

static bool is_branch(LLVMValueRef instruction) {
  return LLVMIsABranchInst(instruction) && !is_jump(instruction);
}

static uint64_t code_of_action(const struct draft *draft, LLVMValueRef instruction) {
  LLVMValueRef result = result_given_by(draft, instruction);
  if (result)
    return mix_codes(RESULT, code_of(draft, result));
  if (is_jump(instruction))
    return mix_codes(CHOICE, code_of(draft, value_handed_on(instruction)));
  if (is_branch(instruction))
    return mix_codes(BRANCH, code_of(draft, LLVMGetCondition(instruction)) | NEGATED);
  return LLVMIsASwitchInst(instruction)
             ? mix_codes(SWITCH, code_of(draft, LLVMGetOperand(instruction, 0)))
             : code_of(draft, instruction);
}

void add_expression(GHashTable *parts, LLVMValueRef instruction) {
  if (!g_hash_table_add(parts, instruction))
    return;
  LLVMValueRef handed = value_handed_on(instruction);
  const int count = LLVMIsAPHINode(instruction) ? 0 : LLVMGetNumOperands(instruction);
  for (int i = 0; i < count; i++) {
    LLVMValueRef operand = handed ? handed : LLVMGetOperand(instruction, i);
    if (LLVMIsAInstruction(operand) && !LLVMIsAAllocaInst(operand) && !has_effect(operand))
      add_expression(parts, operand);
  }
}

struct walk {
  struct draft *draft;
  GHashTable *actions; /* by instruction */
};

static const struct action *action_at(const struct walk *walk, LLVMValueRef instruction) {
  struct action *action = g_hash_table_lookup(walk->actions, instruction);
  if (!action) {
    action = g_new(struct action, 1);
    *action = (struct action){instruction, code_of_action(walk->draft, instruction)};
    g_hash_table_insert(walk->actions, instruction, action);
    g_ptr_array_add(walk->draft->actions, action);
  }
  return action;
}

static LLVMValueRef start_of(LLVMBasicBlockRef block) {
  return is_meant_not_to_run(block) ? NULL : LLVMGetFirstInstruction(block);
}

/* Where control goes after a terminator that is no action. A clean-up's switch follows `route`.
 * Anything else takes its first successor, which for a UBSan check is the one where it passes. */
static LLVMValueRef continuation_of(LLVMValueRef terminator, LLVMValueRef route) {
  for (unsigned i = 1; LLVMIsASwitchInst(terminator) && i < LLVMGetNumSuccessors(terminator); i++)
    if (bridge_case_value(terminator, i - 1) == route)
      return start_of(LLVMGetSuccessor(terminator, i));
  return LLVMGetNumSuccessors(terminator) > 0 ? start_of(LLVMGetSuccessor(terminator, 0)) : NULL;
}

/* Follows jumps and clean-ups to the next action. */
static void add_step(const struct walk *walk, struct step step, LLVMValueRef at) {
  const struct draft *draft = walk->draft;
  LLVMValueRef route = NULL;
  step.jumps = g_ptr_array_new();
  for (unsigned blocks = 0; at && !is_action(draft, at);) {
    bool sets_route = LLVMIsAStoreInst(at) && routes_jump(draft, LLVMGetOperand(at, 1));
    route = sets_route ? LLVMGetOperand(at, 0) : route;
    if ((sets_route || is_jump(at)) && !is_bookkeeping(at))
      g_ptr_array_add(step.jumps, at);
    if (!LLVMIsATerminatorInst(at))
      at = LLVMGetNextInstruction(at);
    else
      at = ++blocks < MOST_BLOCKS_IN_A_STEP ? continuation_of(at, route) : NULL;
  }
  step.to = at ? action_at(walk, at) : NULL;
  /* Mix in how many locals have the name, so that `n = 0` differs from a shadowing `int n = 0`. */
  const struct local *written =
      LLVMIsAStoreInst(at) ? local_at(draft, LLVMGetOperand(at, 1)) : NULL;
  step.code = mix_codes(mix_codes(step.outcome, step.to ? step.to->code : 0),
                        written ? MAX(written->namesakes, 1) : 1);
  g_ptr_array_add(draft->steps, g_memdup2(&step, sizeof step));
}

static bool only_cleans_up(LLVMBasicBlockRef block) {
  LLVMValueRef first = LLVMGetFirstInstruction(block);
  return LLVMIsALandingPadInst(first) && LLVMGetNumClauses(first) == 0;
}

static void add_steps_from(const struct walk *walk, const struct action *action) {
  LLVMValueRef instruction = action->instruction;
  const struct step plain = {.from = action, .outcome = mix_codes(action->code, 0)};
  const unsigned ways = LLVMIsATerminatorInst(instruction) ? LLVMGetNumSuccessors(instruction) : 0;
  if (ways == 0)
    add_step(walk, plain, LLVMGetNextInstruction(instruction));
  for (unsigned i = 0; i < ways; i++) {
    struct step step = plain;
    uint64_t way = step.way = i;
    if (is_branch(instruction))
      way ^= code_of(walk->draft, LLVMGetCondition(instruction)) & NEGATED;
    step.case_value =
        LLVMIsASwitchInst(instruction) && i > 0 ? bridge_case_value(instruction, i - 1) : NULL;
    step.outcome =
        mix_codes(action->code, step.case_value ? code_of(walk->draft, step.case_value) : way);
    if (!only_cleans_up(LLVMGetSuccessor(instruction, i)))
      add_step(walk, step, start_of(LLVMGetSuccessor(instruction, i)));
  }
}

void find_actions(struct draft *draft) {
  g_autoptr(GHashTable) actions = g_hash_table_new(NULL, NULL);
  const struct walk walk = {draft, actions};
  add_step(&walk, (struct step){0}, start_of(LLVMGetEntryBasicBlock(draft->function)));
  FOR_EACH (const struct action *, action, draft->actions)
    add_steps_from(&walk, action);
}
