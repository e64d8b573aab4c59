/* Compares the actions of the two sides, and marks the instructions of each action that the other
 * side lacks or has in another place. */
#include "drafts.h"

#include "ir/bridge_copies.h"

/* How often each hash occurs in a draft. */
struct census {
  GHashTable *actions;
  GHashTable *steps;
  GHashTable *outcomes;
  GHashTable *operations;
};

static unsigned count_of(GHashTable *counts, uint64_t code) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(counts, GSIZE_TO_POINTER(code)));
}

static void count(GHashTable *counts, uint64_t code) {
  g_hash_table_insert(counts, GSIZE_TO_POINTER(code), GUINT_TO_POINTER(count_of(counts, code) + 1));
}

static struct census take_census(const struct draft *draft) {
  struct census census = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                          g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
  if (!draft)
    return census;
  g_autoptr(GHashTable) parts = g_hash_table_new(NULL, NULL);
  FOR_EACH (const struct action *, action, draft->actions) {
    count(census.actions, action->code);
    add_expression(parts, action->instruction);
  }
  FOR_EACH (const struct step *, step, draft->steps) {
    count(census.steps, step->code);
    count(census.outcomes, step->outcome);
  }
  g_autoptr(GList) instructions = g_hash_table_get_keys(parts);
  for (const GList *at = instructions; at; at = at->next)
    count(census.operations, code_of_operation(draft, at->data));
  return census;
}

static void clear_census(const struct census *census) {
  g_hash_table_unref(census->actions);
  g_hash_table_unref(census->steps);
  g_hash_table_unref(census->outcomes);
  g_hash_table_unref(census->operations);
}

struct comparison {
  const struct draft *draft;
  const struct census *own;
  const struct census *other;
  bool is_only_reordered;
  struct edits *edits;
  GHashTable *marked; /* a block of the draft to the edits that its instructions made */
};

#define IS_SURPLUS(comparison, kind, code)                                                         \
  (count_of((comparison)->own->kind, code) > count_of((comparison)->other->kind, code))

/* Marks the original instruction and, if it was inlined, each call that led to it: a helper's code
 * may be a change at one call site and not at another. */
static void mark(const struct comparison *comparison, LLVMValueRef instruction, struct edit news) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
  if (!g_hash_table_contains(comparison->marked, block))
    g_hash_table_insert(comparison->marked, block, g_ptr_array_new());
  for (const struct origin *origin = origin_in(comparison->draft, instruction); origin;
       origin = origin->call) {
    struct edit *edit = g_hash_table_lookup(comparison->edits->instructions, origin->original);
    if (!edit) {
      edit = g_memdup2(&news, sizeof news);
      g_hash_table_insert(comparison->edits->instructions, origin->original, edit);
    }
    edit->is_jump_only &= news.is_jump_only;
    edit->code = MAX(edit->code, news.code);
    edit->novelty = MAX(edit->novelty, news.novelty);
    g_ptr_array_add(g_hash_table_lookup(comparison->marked, block), edit);
  }
}

/* A hash of the action's operations that the other side has fewer of. One edit to a macro or a type
 * shows in many places, and gives the same hash in each. */
static uint64_t novelty_of(const struct comparison *comparison, const struct action *action,
                           const GList *parts) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  uint64_t sum = 0;
  for (const GList *at = parts; at; at = at->next) {
    uint64_t operation = code_of_operation(comparison->draft, at->data);
    if (IS_SURPLUS(comparison, operations, operation) &&
        g_hash_table_add(seen, GSIZE_TO_POINTER(operation)))
      sum += operation;
  }
  return (sum ? sum : action->code) | 1;
}

static void mark_action(const struct comparison *comparison, const struct action *action) {
  g_autoptr(GHashTable) set = g_hash_table_new(NULL, NULL);
  add_expression(set, action->instruction);
  g_autoptr(GList) parts = g_hash_table_get_keys(set);
  bool is_new = IS_SURPLUS(comparison, actions, action->code) || comparison->is_only_reordered;
  struct edit edit = {.code = action->code,
                      .novelty = is_new ? novelty_of(comparison, action, parts) : 0};
  for (const GList *at = parts; at; at = at->next)
    mark(comparison, at->data, edit);
}

/* A case label has no instruction to mark, so it is recorded apart. It is changed if the other side
 * has the same switch, but lacks the label or has it in front of other code. */
static void mark_case(const struct comparison *comparison, const struct step *step) {
  const struct origin *origin = origin_in(comparison->draft, step->from->instruction);
  bool has_moved = comparison->draft->symbol->unit->side == TC_NEW && step->to &&
                   !IS_SURPLUS(comparison, actions, step->to->code);
  if (!origin || IS_SURPLUS(comparison, actions, step->from->code) ||
      !(has_moved || IS_SURPLUS(comparison, outcomes, step->outcome)))
    return;
  GHashTable *cases = comparison->edits->cases;
  if (!g_hash_table_contains(cases, origin->original))
    g_hash_table_insert(cases, origin->original,
                        g_array_new(false, false, sizeof(struct changed_case)));
  struct changed_case changed = {
      step->case_value, IS_SURPLUS(comparison, outcomes, step->outcome) ? step->outcome : 0};
  g_array_append_val(g_hash_table_lookup(cases, origin->original), changed);
}

/* If only a brace moved, both sides have the same actions, but one direction of some branch leads
 * elsewhere. Marks that direction. */
static void mark_way(const struct comparison *comparison, const struct step *step) {
  const struct origin *origin =
      step->from ? origin_in(comparison->draft, step->from->instruction) : NULL;
  if (!origin || !comparison->is_only_reordered ||
      comparison->draft->symbol->unit->side != TC_NEW ||
      !LLVMIsABranchInst(step->from->instruction) ||
      LLVMGetNumSuccessors(step->from->instruction) != 2 ||
      LLVMIsAConstant(LLVMGetCondition(step->from->instruction)))
    return;
  GHashTable *ways = comparison->edits->ways;
  const unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(ways, origin->original));
  g_hash_table_insert(ways, origin->original, GUINT_TO_POINTER(known | 1u << step->way));
}

static void mark_live_edits(const struct comparison *comparison, bool is_simplified) {
  guint count = 0;
  g_autofree void **blocks = g_hash_table_get_keys_as_array(comparison->marked, &count);
  g_autofree bool *are_live = g_new(bool, count + 1);
  if (count > 0 && is_simplified)
    bridge_find_live_blocks(comparison->draft->function, (LLVMBasicBlockRef *)blocks, count,
                            are_live);
  for (guint i = 0; i < count; i++) {
    const GPtrArray *edits = g_hash_table_lookup(comparison->marked, blocks[i]);
    FOR_EACH (struct edit *, edit, edits)
      edit->is_live |= !is_simplified || are_live[i];
  }
}

static void mark_edits(struct comparison comparison) {
  const struct draft *draft = comparison.draft;
  g_autoptr(GHashTable) marked =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  comparison.marked = marked;
  FOR_EACH (const struct step *, step, draft->steps) {
    if (!IS_SURPLUS(&comparison, steps, step->code))
      continue;
    if (step->to)
      mark_action(&comparison, step->to);
    FOR_EACH (LLVMValueRef, jump, step->jumps)
      mark(&comparison, jump,
           (struct edit){.is_jump_only = true,
                         .code = step->code,
                         .novelty = comparison.is_only_reordered && !step->to ? step->code : 0});
    if (step->case_value)
      mark_case(&comparison, step);
    mark_way(&comparison, step);
  }
  mark_live_edits(&comparison, draft->symbol->counterpart ||
                                   g_hash_table_contains(comparison.edits->users, draft->symbol));
}

static bool are_equal(GHashTable *one, GHashTable *other) {
  GHashTableIter counts;
  void *code;
  void *count;
  g_hash_table_iter_init(&counts, one);
  while (g_hash_table_iter_next(&counts, &code, &count))
    if (g_hash_table_lookup(other, code) != count)
      return false;
  return g_hash_table_size(one) == g_hash_table_size(other);
}

/* Frees both drafts. The second may be NULL. */
static void compare_drafts(struct edits *edits, struct draft *one, struct draft *other) {
  struct draft *drafts[] = {one, other};
  struct census censuses[G_N_ELEMENTS(drafts)];
  for (size_t i = 0; i < G_N_ELEMENTS(drafts); i++) {
    if (drafts[i]) {
      identify_locals(drafts[i], drafts[!i]);
      find_actions(drafts[i]);
    }
    censuses[i] = take_census(drafts[i]);
  }
  const bool is_only_reordered = are_equal(censuses[0].actions, censuses[1].actions) &&
                                 are_equal(censuses[0].outcomes, censuses[1].outcomes);
  for (size_t i = 0; i < G_N_ELEMENTS(drafts); i++)
    if (drafts[i])
      mark_edits((struct comparison){drafts[i], &censuses[i], &censuses[!i], is_only_reordered,
                                     edits, NULL});
  for (size_t i = 0; i < G_N_ELEMENTS(drafts); i++) {
    clear_census(&censuses[i]);
    draft_free(drafts[i]);
  }
}

static void add_user(GHashTable *users, struct symbol *user, const struct symbol *through) {
  FOR_EACH (const struct symbol *, named, through->references) {
    struct symbol *used = named->definition;
    if (!used || used->counterpart)
      continue;
    if (!g_hash_table_contains(users, used))
      g_hash_table_insert(users, used, g_ptr_array_new());
    GPtrArray *known = g_hash_table_lookup(users, used);
    if (known->len > 0 && known->pdata[known->len - 1] == user)
      continue;
    g_ptr_array_add(known, user);
    add_user(users, user, used);
  }
}

static GHashTable *find_users(const struct twin *twin) {
  GHashTable *users = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  FOR_EACH (const struct unit *, unit, twin->units)
    FOR_EACH (struct symbol *, symbol, unit->symbols)
      if (symbol->counterpart && symbol->is_changed && !symbol->is_test)
        add_user(users, symbol, symbol);
  return users;
}

struct edits find_edits(const struct twin *twin, const GPtrArray *functions) {
  struct edits edits = {g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                        g_hash_table_new(NULL, NULL), find_users(twin)};
  g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) refused = g_hash_table_new(NULL, NULL);
  FOR_EACH (const struct symbol *, function, functions)
    if (function->counterpart && function->unit->side == TC_NEW)
      compare_drafts(&edits, draft_new(twin, function, inlined, refused),
                     draft_new(twin, function->counterpart, inlined, refused));
  FOR_EACH (const struct symbol *, function, functions)
    if (!function->counterpart &&
        (!g_hash_table_contains(inlined, function) || g_hash_table_contains(refused, function) ||
         function->is_address_taken))
      compare_drafts(&edits, draft_new(twin, function, NULL, NULL), NULL);
  return edits;
}

void clear_edits(struct edits *edits) {
  g_hash_table_unref(edits->instructions);
  g_hash_table_unref(edits->cases);
  g_hash_table_unref(edits->ways);
  g_hash_table_unref(edits->users);
}
