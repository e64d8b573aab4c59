/* Works out which result of an initialiser means failure. If it has results other than 0 and 1,
 * zero is success. With only those two, the first of these decides: how the project's callers
 * react, the result after a failed allocation, and the earliest return, which is taken for
 * failure. */
#include "flow.h"
#include "shapes.h"

enum { MOST_BLOCKS = 2000, DEEPEST_CALL = 3 };
enum result { ZERO = 1 << 0, ONE = 1 << 1, OTHER = 1 << 2, UNKNOWN = 1 << 3 };

/* Follows every path from a given instruction, and tracks the constants that are known on each. */
struct exploration {
  const struct unit *unit;
  LLVMValueRef watched; /* a local struct, or NULL */
  GHashTable *forks;    /* the branches that were taken both ways already */
  int blocks_left;

  unsigned results;
  const struct symbol *delegate; /* a function whose result is returned as it is */
  bool uses_watched;
  unsigned soonest_result, soonest_distance;
};

struct path {
  GHashTable *known; /* value or local to a constant, or to the call that gave it */
  LLVMBasicBlockRef previous;
  unsigned distance; /* in instructions */
};

static LLVMValueRef known_value(const struct path *path, LLVMValueRef value) {
  LLVMValueRef known = g_hash_table_lookup(path->known, value);
  return known ? known : value;
}

static LLVMValueRef fold_comparison(LLVMValueRef at, LLVMValueRef one, LLVMValueRef other) {
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(at);
  if (predicate != LLVMIntEQ && predicate != LLVMIntNE)
    return NULL;
  return LLVMConstInt(LLVMTypeOf(at), (one == other) == (predicate == LLVMIntEQ), false);
}

static LLVMValueRef fold(const struct path *path, LLVMValueRef at) {
  for (unsigned i = 0; LLVMIsAPHINode(at) && i < LLVMCountIncoming(at); i++)
    if (LLVMGetIncomingBlock(at, i) == path->previous)
      return known_value(path, LLVMGetIncomingValue(at, i));
  if (LLVMIsALoadInst(at))
    return g_hash_table_lookup(path->known, LLVMGetOperand(at, 0));
  int count = LLVMGetNumOperands(at);
  LLVMValueRef one = count ? LLVMIsAConstantInt(known_value(path, LLVMGetOperand(at, 0))) : NULL;
  if (one && (LLVMIsAZExtInst(at) || LLVMIsATruncInst(at)))
    return LLVMConstInt(LLVMTypeOf(at), LLVMConstIntGetZExtValue(one), false);
  LLVMValueRef other =
      one && count == 2 ? LLVMIsAConstantInt(known_value(path, LLVMGetOperand(at, 1))) : NULL;
  if (other && LLVMIsAICmpInst(at))
    return fold_comparison(at, one, other);
  return other && LLVMGetInstructionOpcode(at) == LLVMXor ? LLVMConstXor(one, other) : NULL;
}

static void note_use(struct exploration *exploration, LLVMValueRef call) {
  for (unsigned i = 0; !LLVMIsAIntrinsicInst(call) && i < LLVMGetNumArgOperands(call); i++)
    exploration->uses_watched |= origin_of(LLVMGetOperand(call, i)) == exploration->watched;
}

static void note_result(struct exploration *exploration, const struct path *path,
                        LLVMValueRef value) {
  value = known_value(path, value);
  if (!LLVMIsAConstantInt(value)) {
    const struct symbol *callee = body_of_callee(exploration->unit, value);
    exploration->delegate = callee ? callee : exploration->delegate;
    exploration->results |= UNKNOWN;
    return;
  }
  uint64_t number = LLVMConstIntGetZExtValue(value);
  unsigned result = number == 0 ? ZERO : number == 1 ? ONE : OTHER;
  exploration->results |= result;
  if (!exploration->soonest_result || path->distance < exploration->soonest_distance) {
    exploration->soonest_result = result;
    exploration->soonest_distance = path->distance;
  }
}

static void step(struct exploration *exploration, struct path *path, LLVMValueRef at) {
  path->distance += !is_sanitizer_check(at);
  if (LLVMIsAStoreInst(at) && LLVMIsAAllocaInst(LLVMGetOperand(at, 1)))
    g_hash_table_insert(path->known, LLVMGetOperand(at, 1),
                        known_value(path, LLVMGetOperand(at, 0)));
  else if (ir_is_call(at))
    note_use(exploration, at);
  else if (LLVMIsAReturnInst(at) && LLVMGetNumOperands(at) == 1)
    note_result(exploration, path, LLVMGetOperand(at, 0));
  else
    g_hash_table_insert(path->known, at, fold(path, at));
}

/* The block that must come next, given the known constants. NULL if there are several or none. */
static LLVMBasicBlockRef only_successor(const struct path *path, LLVMValueRef end) {
  unsigned count = LLVMGetNumSuccessors(end);
  if (count < 2 || is_sanitizer_check(end) || LLVMIsAInvokeInst(end))
    return count ? LLVMGetSuccessor(end, 0) : NULL;
  LLVMValueRef condition = LLVMIsAConstantInt(known_value(path, LLVMGetOperand(end, 0)));
  if (!condition || !LLVMIsASwitchInst(end))
    return condition ? LLVMGetSuccessor(end, LLVMIsNull(condition) ? 1 : 0) : NULL;
  for (unsigned i = 1; i < count; i++)
    if (bridge_case_value(end, i - 1) == condition)
      return LLVMGetSuccessor(end, i);
  return LLVMGetSuccessor(end, 0);
}

static void copy_entry(void *key, void *value, void *table) {
  g_hash_table_insert(table, key, value);
}

static void explore(struct exploration *exploration, struct path path, LLVMValueRef at) {
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  if (path.known)
    g_hash_table_foreach(path.known, copy_entry, known);
  path.known = known;
  while (exploration->blocks_left-- > 0) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(at);
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    for (; at; at = LLVMGetNextInstruction(at))
      step(exploration, &path, at);
    path.previous = block;
    LLVMBasicBlockRef next = only_successor(&path, end);
    if (next) {
      at = LLVMGetFirstInstruction(next);
      continue;
    }
    if (g_hash_table_add(exploration->forks, end))
      for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
        explore(exploration, path, LLVMGetFirstInstruction(LLVMGetSuccessor(end, i)));
    return;
  }
}

static struct exploration explore_from(struct exploration exploration, struct path path,
                                       LLVMValueRef start) {
  g_autoptr(GHashTable) forks = g_hash_table_new(NULL, NULL);
  exploration.forks = forks;
  exploration.blocks_left = MOST_BLOCKS;
  explore(&exploration, path, start);
  exploration.forks = NULL;
  return exploration;
}

static bool uses_struct_after(const struct unit *unit, LLVMValueRef call, LLVMValueRef local,
                              unsigned result) {
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  g_hash_table_insert(known, call, LLVMConstInt(LLVMTypeOf(call), result, false));
  return explore_from((struct exploration){.unit = unit, .watched = local},
                      (struct path){.known = known}, LLVMGetNextInstruction(call))
      .uses_watched;
}

/* A caller goes on to use its struct after success, and not after failure. */
static enum answer callers_fail_on_zero(const struct check *check, const struct symbol *function,
                                        unsigned argument) {
  g_autoptr(GPtrArray) calls = calls_of(check, function);
  int votes = 0;
  FOR_EACH (LLVMValueRef, call, calls) {
    if (!LLVMIsACallInst(call) || argument >= LLVMGetNumArgOperands(call) ||
        LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMIntegerTypeKind)
      continue;
    LLVMValueRef local = LLVMIsAAllocaInst(origin_of(LLVMGetOperand(call, argument)));
    if (local)
      votes += uses_struct_after(function->unit, call, local, 1) -
               uses_struct_after(function->unit, call, local, 0);
  }
  return votes > 0 ? YES : no_if(votes < 0);
}

static bool is_same_place(LLVMValueRef one, LLVMValueRef other) {
  return one == other || is_same_field(one, other);
}

static bool comes_from_call(const GPtrArray *instructions, LLVMValueRef pointer) {
  FOR_EACH (LLVMValueRef, at, instructions)
    if (LLVMIsALoadInst(pointer) && LLVMIsAStoreInst(at) && ir_is_call(LLVMGetOperand(at, 0)) &&
        is_same_place(LLVMGetOperand(at, 1), LLVMGetOperand(pointer, 0)))
      return true;
  return ir_is_call(pointer);
}

/* The results that the function gives after a call, presumably an allocation, has returned NULL. */
static unsigned results_without_memory(const struct symbol *function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  unsigned results = 0;
  FOR_EACH (LLVMValueRef, test, instructions) {
    if (!LLVMIsAICmpInst(test) || is_sanitizer_check(test))
      continue;
    bool is_null_first = LLVMIsAConstantPointerNull(LLVMGetOperand(test, 0));
    LLVMValueRef null = LLVMIsAConstantPointerNull(LLVMGetOperand(test, !is_null_first));
    if (!null || !comes_from_call(instructions, LLVMGetOperand(test, is_null_first)))
      continue;
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(known, test, fold_comparison(test, null, null));
    unsigned after = explore_from((struct exploration){.unit = function->unit},
                                  (struct path){.known = known}, LLVMGetNextInstruction(test))
                         .results;
    results |= after == ZERO || after == ONE ? after : 0;
  }
  return results;
}

static uint64_t read_sign(const struct symbol *function, enum answer callers, int depth) {
  const struct exploration all =
      explore_from((struct exploration){.unit = function->unit}, (struct path){0},
                   LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function->value)));
  unsigned constants = all.results & ~UNKNOWN;
  if (constants & OTHER)
    return constants & ZERO ? TC_FAILS_UNLESS_ZERO : 0;
  if (callers == SILENT && constants != (ZERO | ONE) && all.delegate && depth < DEEPEST_CALL)
    return read_sign(all.delegate, SILENT, depth + 1);
  if (callers == SILENT && constants != (ZERO | ONE))
    return 0;
  unsigned without_memory = results_without_memory(function);
  return decide((struct evidence){
             .callers = callers,
             .code = without_memory == ZERO ? YES : no_if(without_memory == ONE),
             .otherwise = all.soonest_result == ZERO,
         })
             ? TC_FAILS_IF_ZERO
             : TC_FAILS_UNLESS_ZERO;
}

uint64_t sign_of_failure(const struct check *check, const struct symbol *function,
                         const struct tc_member *parameter) {
  LLVMValueRef argument = argument_for(check, function, parameter);
  LLVMTypeRef result = result_type(function->value);
  if (!argument || LLVMGetTypeKind(result) != LLVMIntegerTypeKind ||
      LLVMGetIntTypeWidth(result) > 64)
    return 0;
  return read_sign(function, callers_fail_on_zero(check, function, number_of_argument(argument)),
                   0);
}
