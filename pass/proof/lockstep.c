/* Runs both revisions of a function in step. From each pair of points, both must come to the same
 * event, to the cut of a loop, or to their end, with the same memory. So one ends just if the other
 * does, and by induction they never part. */
#include "proof.h"

#include "states.h"

enum { MOST_GUESSES = 3 };

struct lockstep {
  struct graph *graphs[TC_SIDES];
  struct states *states;
  GHashTable *unmatched; /* values of the new side for which the solver found no equal */
  struct attempt *attempt;
};

static bool has_same_sort(term a, term b) {
  return Z3_get_sort(z3, a) == Z3_get_sort(z3, b);
}

/* Those that no variable of the new side has come first. */
static GPtrArray *candidates_for(term value, const GPtrArray *old, GPtrArray *new) {
  GPtrArray *candidates = g_ptr_array_new();
  for (int is_taken = 0; is_taken < 2; is_taken++)
    FOR_EACH (term, other, old)
      if (has_same_sort(other, value) && g_ptr_array_find(new, other, NULL) == is_taken &&
          !(is_number(other, NULL) && is_number(value, NULL)) &&
          !g_ptr_array_find(candidates, other, NULL))
        g_ptr_array_add(candidates, other);
  return candidates;
}

static term find_equal(term value, GPtrArray *candidates, term path) {
  for (int guess = 0; guess < MOST_GUESSES && candidates->len > 0; guess++) {
    term other = g_ptr_array_remove_index(candidates, 0);
    const enum possibility answer = ask(NULL, both(path, negation(equal(value, other))), GLANCE);
    if (answer == IMPOSSIBLE)
      return other;
    for (guint i = candidates->len; answer == POSSIBLE && i-- > 0;)
      if (in_example(candidates->pdata[i]) != in_example(value))
        g_ptr_array_remove_index(candidates, i);
  }
  return NULL;
}

/* States tell equal variables by their terms, so the new side takes the old side's where it can. */
static GPtrArray *unified_values(const struct lockstep *lockstep, const struct exit *old,
                                 const struct exit *new, term path) {
  GPtrArray *values = g_ptr_array_copy(old->values, NULL, NULL);
  FOR_EACH (term, value, new->values) {
    term same = value == new->result ? old->result : value;
    if (value != new->result && !g_ptr_array_find(old->values, value, NULL) &&
        !g_hash_table_contains(lockstep->unmatched, value)) {
      g_autoptr(GPtrArray) candidates = candidates_for(value, old->values, new->values);
      same = find_equal(value, candidates, path);
    }
    if (!same && !is_number(value, NULL))
      g_hash_table_add(lockstep->unmatched, value);
    g_ptr_array_add(values, same ? same : value);
  }
  return values;
}

static const char *what_differs(const GPtrArray *facts, const struct exit *old,
                                const struct exit *new, term path) {
  if (old->action != new->action || old->operands->len != new->operands->len)
    return "the sides may not take the same steps";
  term differ = truth(false);
  FOR_EACH (term, operand, old->operands)
    differ = either(differ, negation(equal(operand, new->operands->pdata[operand_index])));
  if (!is_impossible(facts, both(path, differ)))
    return old->next ? "a call may differ" : "the result may differ";
  if (!is_impossible(facts, both(path, memories_differ(old->memory, new->memory))))
    return "what it writes may differ";
  return NULL;
}

/* As the new revision has it, or NULL. */
static struct symbol *callee_at(const struct exit *exit) {
  struct symbol *callee = exit->from ? callee_of(exit->from->frame, last_of(exit->from)) : NULL;
  return callee && callee->unit->side == TC_OLD ? callee->counterpart : callee;
}

static unsigned count_calls(const struct graph *graph, const struct symbol *callee) {
  unsigned count = 0;
  FOR_EACH (const struct node *, node, graph->nodes)
    count += callee_of(node->frame, last_of(node)) == callee;
  return count;
}

/* A call that came or went may stand for code that moved, and that of a leaf may be free to move.
 */
static void suspect(const struct lockstep *lockstep, const struct exit *exit) {
  struct symbol *callee = callee_at(exit);
  if (callee && callee->counterpart &&
      (is_leaf(callee) || count_calls(lockstep->graphs[TC_NEW], callee) !=
                              count_calls(lockstep->graphs[TC_OLD], callee->counterpart)))
    g_ptr_array_add(lockstep->attempt->suspects, callee);
}

static void step(const struct lockstep *lockstep, const struct state *from, GPtrArray *facts,
                 const struct exit *old, const struct exit *new) {
  term path = both(old->condition, new->condition);
  const char *difference = what_differs(facts, old, new, path);
  lockstep->attempt->has_loop_out_of_step |= !old->from != !new->from;
  if (difference)
    give_up("%s", difference);
  if (difference && (callee_at(old) != callee_at(new) || old->memory != new->memory)) {
    suspect(lockstep, old);
    suspect(lockstep, new);
  }
  if (why_given_up() || !old->next)
    return;
  const struct state next = {.at = {[TC_OLD] = old->next, [TC_NEW] = new->next},
                             .values = unified_values(lockstep, old, new, path),
                             .facts = g_ptr_array_copy(facts, NULL, NULL),
                             .source = from};
  g_ptr_array_add(next.values, old->from ? unknown_memory() : old->memory);
  add_conjuncts(next.facts, path);
  states_add(lockstep->states, next);
}

static const struct exit *exit_in_example(const GPtrArray *exits) {
  FOR_EACH (const struct exit *, exit, exits)
    if (in_example(exit->condition) == truth(true))
      return exit;
  return NULL;
}

/* Steps along with each exit of the new side that may be taken when `old` is. */
static void pair_exit(const struct lockstep *lockstep, const struct state *from, GPtrArray *facts,
                      const struct exit *old, const GPtrArray *exits) {
  const struct exit *partner = NULL;
  FOR_EACH (const struct exit *, new, exits)
    if (new->condition == old->condition)
      partner = new;
  FOR_EACH (const struct exit *, new, exits)
    if (!partner && new->action == old->action && implies(old->condition, new->condition))
      partner = new;
  for (term rest = old->condition; rest != truth(false) && !why_given_up(); partner = NULL) {
    const enum possibility answer = partner ? POSSIBLE : ask(facts, rest, FULL_EFFORT);
    if (answer == IMPOSSIBLE)
      return;
    partner = partner || answer == UNDECIDED ? partner : exit_in_example(exits);
    term left = partner ? both(rest, negation(partner->condition)) : rest;
    if (left == rest) {
      give_up("the solver cannot tell which way it goes");
      return;
    }
    rest = left;
    step(lockstep, from, facts, old, partner);
  }
}

static void advance(const struct lockstep *lockstep, const struct state *state) {
  const unsigned occasion = new_occasion();
  void *const *values = state->values->pdata;
  term memory = values[state->values->len - 1];
  struct segment old =
      run_segment(lockstep->graphs[TC_OLD], state->at[TC_OLD], values, memory, occasion);
  struct segment new = run_segment(lockstep->graphs[TC_NEW], state->at[TC_NEW],
                                   values + state->at[TC_OLD]->live->len, memory, occasion);
  g_autoptr(GPtrArray) facts = g_ptr_array_copy(state->facts, NULL, NULL);
  FOR_EACH (const struct exit *, exit, old.exits)
    pair_exit(lockstep, state, facts, exit, new.exits);
  if (!why_given_up())
    compare_risks(facts, old.risks, new.risks);
  segment_clear(&old);
  segment_clear(&new);
}

static void start(const struct lockstep *lockstep, const struct symbol *function) {
  g_autoptr(GPtrArray) arguments = unknown_arguments(function);
  struct state entry = {.values = g_ptr_array_new(), .facts = g_ptr_array_new()};
  place_locals(lockstep->graphs[TC_OLD], lockstep->graphs[TC_NEW]);
  for (int i = 0; i < TC_SIDES; i++) {
    const enum tc_side side = i == 0 ? TC_OLD : TC_NEW;
    entry.at[side] = lockstep->graphs[side]->nodes->pdata[0];
    add_parameters(entry.values, lockstep->graphs[side], arguments);
  }
  g_ptr_array_add(entry.values, unknown_memory());
  states_add(lockstep->states, entry);
}

bool runs_in_step(const struct symbol *function, struct attempt *attempt) {
  begin_attempt();
  g_autoptr(GHashTable) unmatched = g_hash_table_new(NULL, NULL);
  const struct inlining inlining = {.functions = attempt->inlined};
  const struct lockstep lockstep = {
      {[TC_OLD] = graph_new(function->counterpart, inlining, attempt->style),
       [TC_NEW] = graph_new(function, inlining, attempt->style)},
      states_new(),
      unmatched,
      attempt};
  if (!why_given_up())
    start(&lockstep, function);
  for (const struct state *state; (state = states_next(lockstep.states));)
    advance(&lockstep, state);
  states_free(lockstep.states);
  for (int side = 0; side < TC_SIDES; side++)
    graph_free(lockstep.graphs[side]);
  return !why_given_up();
}
