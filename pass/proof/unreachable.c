/* Shows that code cannot run, whatever the arguments and the memory are when its function is
 * called. For a private function it is enough that none of its callers can get there. */
#include "proof.h"

#include "states.h"

enum { MOST_CLIMBS = 2, MOST_CALLERS = 8, LARGEST_HELPER = 400 };

/* A guard on anything but a branch is taken to hold. */
static term narrowing(const struct segment *segment, const struct node *node,
                      const struct stretch *stretch) {
  term tested =
      stretch->start == last_of(node) ? g_hash_table_lookup(segment->choices, node) : NULL;
  if (tested && stretch->case_value)
    return equal(tested, value_of(&(struct machine){.frame = node->frame}, stretch->case_value));
  const struct guard *guard = &stretch->guard;
  return tested && guard->is_set && is_condition(tested) && guard->first == guard->last
             ? equal(tested, truth(guard->first))
             : truth(true);
}

term path_to_stretch(const struct segment *segment, const struct stretch *stretch) {
  term path = truth(false);
  GHashTableIter members;
  g_hash_table_iter_init(&members, segment->paths);
  for (void *key, *condition; g_hash_table_iter_next(&members, &key, &condition);) {
    const struct node *node = key;
    if (node->frame->function == stretch->function &&
        g_ptr_array_find(node->code, stretch->start, NULL))
      path = either(path, both(condition, narrowing(segment, node, stretch)));
  }
  return path;
}

static void go_on(struct states *states, const struct state *from, const GPtrArray *facts,
                  const struct exit *exit) {
  const struct state next = {.at = {exit->next, exit->next},
                             .values = g_ptr_array_copy(exit->values, NULL, NULL),
                             .facts = g_ptr_array_copy((GPtrArray *)facts, NULL, NULL),
                             .source = from};
  g_ptr_array_add(next.values, exit->from ? unknown_memory() : exit->memory);
  add_conjuncts(next.facts, exit->condition);
  states_add(states, next);
}

static void advance(const struct graph *graph, struct states *states, const struct state *state,
                    GPtrArray *stretches) {
  const GPtrArray *values = state->values;
  struct segment segment = run_segment(graph, state->at[0], values->pdata,
                                       values->pdata[values->len - 1], new_occasion());
  g_autoptr(GPtrArray) facts = g_ptr_array_copy(state->facts, NULL, NULL);
  for (guint i = stretches->len; i-- > 0;)
    if (!is_impossible(facts, path_to_stretch(&segment, stretches->pdata[i])))
      g_ptr_array_remove_index(stretches, i);
  FOR_EACH (const struct exit *, exit, segment.exits)
    if (exit->next)
      go_on(states, state, facts, exit);
  segment_clear(&segment);
}

/* Leaves those of the stretches that no call of `root` reaches through the inlined functions. */
static void keep_unreachable(const struct symbol *root, GHashTable *inlined, GPtrArray *stretches) {
  begin_attempt();
  struct graph *graph = graph_new(root, (struct inlining){.functions = inlined}, CUT_AT_HEAD);
  struct states *states = states_new();
  if (!why_given_up()) {
    g_autoptr(GPtrArray) arguments = unknown_arguments(root);
    const struct node *first = graph->nodes->pdata[0];
    const struct state entry = {
        .at = {first, first}, .values = g_ptr_array_new(), .facts = g_ptr_array_new()};
    place_locals(graph, graph);
    add_parameters(entry.values, graph, arguments);
    g_ptr_array_add(entry.values, unknown_memory());
    states_add(states, entry);
  }
  for (const struct state *state; stretches->len > 0 && (state = states_next(states));)
    advance(graph, states, state, stretches);
  if (why_given_up())
    g_ptr_array_set_size(stretches, 0);
  states_free(states);
  graph_free(graph);
}

/* A small function that calls no other often says what range a value has. */
static void add_helpers(GHashTable *inlined, const struct symbol *function) {
  FOR_EACH (const struct symbol *, used, function->references) {
    struct symbol *callee = used->definition;
    if (callee && callee->is_function && can_inline(callee) && is_leaf(callee) &&
        bridge_count_instructions(callee->value) <= LARGEST_HELPER)
      g_hash_table_add(inlined, callee);
  }
}

/* `chain` leads from the function of the stretches up to the one that is taken as called. */
static void keep_unreachable_from(const struct check *check, GPtrArray *chain,
                                  GPtrArray *stretches) {
  const struct symbol *root = chain->pdata[chain->len - 1];
  g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
  FOR_EACH (struct symbol *, function, chain) {
    add_helpers(inlined, function);
    if (function != root)
      g_hash_table_add(inlined, function);
  }
  g_autoptr(GPtrArray) rest = g_ptr_array_copy(stretches, NULL, NULL);
  keep_unreachable(root, inlined, stretches);
  FOR_EACH (void *, stretch, stretches)
    g_ptr_array_remove(rest, stretch);
  g_autoptr(GPtrArray) callers = chain->len <= MOST_CLIMBS ? only_callers_of(check, root) : NULL;
  if (!callers || callers->len == 0 || callers->len > MOST_CALLERS)
    return;
  FOR_EACH (struct symbol *, caller, callers) {
    if (rest->len == 0 || !caller->is_function || g_ptr_array_find(chain, caller, NULL))
      return;
    g_ptr_array_add(chain, caller);
    keep_unreachable_from(check, chain, rest);
    g_ptr_array_remove_index(chain, chain->len - 1);
  }
  g_ptr_array_extend(stretches, rest, NULL, NULL);
}

GPtrArray *find_unreachable(const struct check *check, const GPtrArray *open) {
  GPtrArray *unreachable = g_ptr_array_new();
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
  FOR_EACH (const struct stretch *, first, open) {
    if (!g_hash_table_add(done, (void *)first->function))
      continue;
    g_autoptr(GPtrArray) stretches = g_ptr_array_new();
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    FOR_EACH (struct stretch *, stretch, open)
      if (stretch->function == first->function)
        g_ptr_array_add(stretches, stretch);
    g_ptr_array_add(chain, (void *)first->function);
    keep_unreachable_from(check, chain, stretches);
    g_ptr_array_extend(unreachable, stretches, NULL, NULL);
  }
  return unreachable;
}
