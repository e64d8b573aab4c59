/* In a state machine, `case CLOSING:` runs only after `state = CLOSING`, but no edge of the flow
 * graph shows that. This file pairs such tests with the stores that satisfy them. A wrong pair only
 * costs the search some tries. */
#include "guide.h"

enum { MOST_SETTERS = 12 /* a value that is set more often is no rare state */, DEEPEST = 8 };

/* What can hold a state: a local, a global, one field of all objects of a type, or a function's
 * result. */
typedef const void *holder;

/* Stands for an option: a value that a public function stores from its parameter, and that can thus
 * satisfy any test. Real values are cut to 32 bits, so none equals this. */
static const uint64_t any_value = UINT64_MAX;

/* `at` is the instruction that sets the value, or the block that a test for it leads to. */
struct fact {
  holder holder;
  uint64_t value;
  void *at;
};

struct states {
  GHashTable *definitions;
  GHashTable *leaders; /* union-find over the holders that are copied to each other */
  GArray *settings;
  GArray *tests;
};

static holder leader_of(const struct states *states, holder member) {
  holder leader = member;
  while (g_hash_table_contains(states->leaders, leader))
    leader = g_hash_table_lookup(states->leaders, leader);
  if (leader != member)
    g_hash_table_insert(states->leaders, (void *)member, (void *)leader);
  return leader;
}

/* `shift` tells the bit-fields of one word apart. */
static holder holder_at(LLVMValueRef pointer, LLVMTypeRef type, uint64_t shift) {
  if (LLVMIsAAllocaInst(pointer) || LLVMIsAGlobalVariable(pointer))
    return pointer;
  const bool is_field = LLVMIsAGetElementPtrInst(pointer) && LLVMGetNumOperands(pointer) == 3 &&
                        LLVMIsAConstantInt(LLVMGetOperand(pointer, 2));
  g_autofree char *name = g_strdup_printf(
      "%p.%p:%" G_GUINT64_FORMAT, (void *)(is_field ? LLVMGetGEPSourceElementType(pointer) : type),
      (void *)(is_field ? LLVMGetOperand(pointer, 2) : NULL), shift);
  return g_intern_string(name);
}

static bool is_integer(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
}

static bool is_number(LLVMValueRef value) {
  return LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
}

/* The second operand, if the value is this operation and that operand is a constant. Else NULL. */
static LLVMValueRef constant_in(LLVMValueRef value, LLVMOpcode operation) {
  return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == operation &&
                 is_number(LLVMGetOperand(value, 1))
             ? LLVMGetOperand(value, 1)
             : NULL;
}

/* Looks through casts, and through the shifts and masks of a bit-field, whose offset goes in
 * `shift`. */
static LLVMValueRef strip(LLVMValueRef value, uint64_t *shift) {
  for (;; value = LLVMGetOperand(value, 0)) {
    if (constant_in(value, LLVMLShr))
      *shift = LLVMConstIntGetZExtValue(constant_in(value, LLVMLShr));
    else if (!LLVMIsACastInst(value) && !constant_in(value, LLVMAnd) &&
             !constant_in(value, LLVMShl))
      return value;
  }
}

static holder result_of(const struct states *states, LLVMValueRef function) {
  const struct symbol *definition = g_hash_table_lookup(states->definitions, function);
  return definition ? (holder)definition : function;
}

static holder source_of(const struct states *states, LLVMValueRef value) {
  uint64_t shift = 0;
  value = strip(value, &shift);
  if (LLVMIsALoadInst(value))
    return holder_at(LLVMGetOperand(value, 0), LLVMTypeOf(value), shift);
  return LLVMIsAInstruction(value) && ir_is_call(value) &&
                 LLVMIsAFunction(LLVMGetCalledValue(value))
             ? result_of(states, LLVMGetCalledValue(value))
             : NULL;
}

static void add_fact(GArray *facts, holder holder, uint64_t value, void *at) {
  if (holder)
    g_array_append_vals(facts, &(struct fact){holder, (uint32_t)value, at}, 1);
}

static void note_setting(struct states *states, holder target, LLVMValueRef value, LLVMValueRef at,
                         int depth) {
  holder source = source_of(states, value);
  value = strip(value, &(uint64_t){0});
  if (is_number(value)) {
    add_fact(states->settings, target, LLVMConstIntGetSExtValue(value), at);
  } else if (source) {
    if (leader_of(states, source) != leader_of(states, target))
      g_hash_table_insert(states->leaders, (void *)leader_of(states, source),
                          (void *)leader_of(states, target));
  } else if (constant_in(value, LLVMOr)) {
    add_fact(states->settings, target, LLVMConstIntGetSExtValue(constant_in(value, LLVMOr)), at);
  } else if (depth < DEEPEST && (LLVMIsASelectInst(value) || LLVMIsAPHINode(value))) {
    for (int i = LLVMIsASelectInst(value) != NULL; i < LLVMGetNumOperands(value); i++)
      note_setting(states, target, LLVMGetOperand(value, i), at, depth + 1);
  }
}

static void add_option(GArray *facts, holder holder, LLVMValueRef pointer, void *at) {
  if (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAGlobalVariable(pointer))
    g_array_append_vals(facts, &(struct fact){holder, any_value, at}, 1);
}

static bool is_from_parameter(LLVMValueRef value) {
  value = strip(value, &(uint64_t){0});
  value = strip(constant_in(value, LLVMICmp) ? LLVMGetOperand(value, 0) : value, &(uint64_t){0});
  if (!LLVMIsALoadInst(value) || !LLVMIsAAllocaInst(LLVMGetOperand(value, 0)))
    return false;
  FOR_EACH_USE (use, LLVMGetOperand(value, 0))
    if (LLVMIsAStoreInst(LLVMGetUser(use)) && LLVMIsAArgument(LLVMGetOperand(LLVMGetUser(use), 0)))
      return true;
  return false;
}

/* A bit-field is stored as `(word & mask) | bits`. */
static void note_store(struct states *states, LLVMValueRef store, bool is_public) {
  LLVMValueRef value = LLVMGetOperand(store, 0);
  LLVMValueRef mask = LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMOr
                          ? constant_in(LLVMGetOperand(value, 0), LLVMAnd)
                          : NULL;
  const uint64_t field = mask ? ~(uint64_t)LLVMConstIntGetSExtValue(mask) : 0;
  const unsigned shift = field ? __builtin_ctzll(field) : 0;
  holder target = holder_at(LLVMGetOperand(store, 1), LLVMTypeOf(value), shift);
  value = field ? LLVMGetOperand(value, 1) : value;
  if (is_public && is_from_parameter(value))
    add_option(states->settings, target, LLVMGetOperand(store, 1), store);
  else if (field && is_number(value))
    add_fact(states->settings, target, LLVMConstIntGetZExtValue(value) >> shift, store);
  else if (is_integer(value))
    note_setting(states, target, value, store, 0);
}

/* Notes a decision that may depend on an option, as `if (parser->on_comment)` or a switch on a
 * mode. */
static void note_use_of_option(struct states *states, LLVMValueRef decision) {
  LLVMValueRef tested =
      LLVMIsASwitchInst(decision) ? LLVMGetOperand(decision, 0) : LLVMGetCondition(decision);
  if (LLVMIsAICmpInst(tested) && LLVMIsAConstant(LLVMGetOperand(tested, 1)))
    tested = LLVMGetOperand(tested, 0);
  LLVMValueRef load = LLVMIsALoadInst(strip(tested, &(uint64_t){0}));
  for (unsigned i = 0; load && i < LLVMGetNumSuccessors(decision); i++)
    add_option(states->tests, source_of(states, tested), LLVMGetOperand(load, 0),
               LLVMGetSuccessor(decision, i));
}

/* Notes a test for one value, as `state == CLOSING` or `flags & DIRTY`. */
static void note_branch(struct states *states, LLVMValueRef branch) {
  LLVMValueRef test = LLVMGetCondition(branch);
  if (!constant_in(test, LLVMICmp) ||
      (LLVMGetICmpPredicate(test) != LLVMIntEQ && LLVMGetICmpPredicate(test) != LLVMIntNE))
    return;
  LLVMValueRef tested = LLVMGetOperand(test, 0);
  LLVMValueRef flag = LLVMIsNull(LLVMGetOperand(test, 1)) ? constant_in(tested, LLVMAnd) : NULL;
  LLVMValueRef wanted = flag ? flag : LLVMGetOperand(test, 1);
  const bool holds_if_true = (LLVMGetICmpPredicate(test) == LLVMIntEQ) == !flag;
  if (!LLVMIsNull(wanted))
    add_fact(states->tests, source_of(states, tested), LLVMConstIntGetSExtValue(wanted),
             LLVMGetSuccessor(branch, !holds_if_true));
}

static void note_instruction(struct states *states, const struct symbol *function,
                             LLVMValueRef at) {
  const bool is_branch = LLVMIsABranchInst(at) && LLVMIsConditional(at) && !is_sanitizer_check(at);
  if (is_branch || LLVMIsASwitchInst(at))
    note_use_of_option(states, at);
  if (LLVMIsAStoreInst(at))
    note_store(states, at, !function->is_local);
  else if (LLVMIsAReturnInst(at) && LLVMGetNumOperands(at) > 0 && is_integer(LLVMGetOperand(at, 0)))
    note_setting(states, result_of(states, function->value), LLVMGetOperand(at, 0), at, 0);
  else if (is_branch)
    note_branch(states, at);
  for (unsigned i = 1; LLVMIsASwitchInst(at) && i < LLVMGetNumSuccessors(at); i++)
    if (is_number(bridge_case_value(at, i - 1)))
      add_fact(states->tests, source_of(states, LLVMGetOperand(at, 0)),
               LLVMConstIntGetSExtValue(bridge_case_value(at, i - 1)), LLVMGetSuccessor(at, i));
}

static GPtrArray *list_at(GHashTable *lists, void *key) {
  if (!g_hash_table_contains(lists, key))
    g_hash_table_insert(lists, key, g_ptr_array_new());
  return g_hash_table_lookup(lists, key);
}

static GHashTable *lists_new(void) {
  return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void *key_of(const struct states *states, const struct fact *fact) {
  g_autofree char *key = g_strdup_printf(
      "%p=%" G_GUINT64_FORMAT,
      fact->value == any_value ? fact->holder : leader_of(states, fact->holder), fact->value);
  return (void *)g_intern_string(key);
}

GHashTable *find_enabled_blocks(const GPtrArray *functions, GHashTable *definitions) {
  g_autoptr(GHashTable) leaders = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) settings = g_array_new(false, false, sizeof(struct fact));
  g_autoptr(GArray) tests = g_array_new(false, false, sizeof(struct fact));
  struct states states = {definitions, leaders, settings, tests};
  FOR_EACH (const struct symbol *, function, functions) {
    g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
    FOR_EACH (LLVMValueRef, at, instructions)
      note_instruction(&states, function, at);
  }
  g_autoptr(GHashTable) setters = lists_new();
  for (guint i = 0; i < settings->len; i++) {
    const struct fact *setting = &g_array_index(settings, struct fact, i);
    g_ptr_array_add(list_at(setters, key_of(&states, setting)), setting->at);
  }
  GHashTable *enabled = lists_new();
  for (guint i = 0; i < tests->len; i++) {
    const struct fact *test = &g_array_index(tests, struct fact, i);
    const GPtrArray *instructions = list_at(setters, key_of(&states, test));
    for (guint j = 0; instructions->len <= MOST_SETTERS && j < instructions->len; j++)
      g_ptr_array_add(list_at(enabled, instructions->pdata[j]), test->at);
  }
  return enabled;
}
