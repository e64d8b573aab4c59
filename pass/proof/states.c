#include "states.h"

struct states {
  GTree *all;
  GTree *changed;
};

static int compare_states(const void *a, const void *b, void *context) {
  (void)context;
  const struct node *const *first = ((const struct state *)a)->at;
  const struct node *const *second = ((const struct state *)b)->at;
  const int side = first[0] == second[0];
  return (int)first[side]->rank - (int)second[side]->rank;
}

static void clear_state(struct state *state) {
  g_ptr_array_unref(state->values);
  g_ptr_array_unref(state->facts);
  g_clear_pointer(&state->unknowns, g_hash_table_unref);
}

static void free_state(void *state) {
  clear_state(state);
  g_free(state);
}

struct states *states_new(void) {
  struct states *states = g_new(struct states, 1);
  *states = (struct states){g_tree_new_full(compare_states, NULL, free_state, NULL),
                            g_tree_new_with_data(compare_states, NULL)};
  return states;
}

void states_free(struct states *states) {
  g_tree_unref(states->changed);
  g_tree_unref(states->all);
  g_free(states);
}

/* Whether some values of the state's own unknowns turn its terms into these. Its other terms and
 * its facts are older than those unknowns, and so do not depend on them. */
static bool covers(const struct state *state, const GPtrArray *values) {
  g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
  FOR_EACH (term, known, state->values) {
    if (g_hash_table_contains(state->unknowns, known) && !g_hash_table_contains(chosen, known))
      g_hash_table_insert(chosen, known, values->pdata[known_index]);
    term instance = g_hash_table_lookup(chosen, known);
    if ((instance ? instance : known) != values->pdata[known_index])
      return false;
  }
  return true;
}

/* Variables share an unknown if they are equal in the state, and also in the values. */
static void generalise(struct state *state, const GPtrArray *values) {
  g_autoptr(GHashTable) earlier = g_steal_pointer(&state->unknowns);
  g_autoptr(GHashTable) by_pair = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  state->unknowns = g_hash_table_new(NULL, NULL);
  FOR_EACH (term, known, state->values) {
    if (known == values->pdata[known_index] && !g_hash_table_contains(earlier, known))
      continue;
    char *pair = g_strdup_printf("%p %p", (void *)known, values->pdata[known_index]);
    term shared = g_hash_table_lookup(by_pair, pair);
    shared = shared ? shared : unknown_like(known);
    g_hash_table_insert(by_pair, pair, shared);
    g_hash_table_add(state->unknowns, shared);
    state->values->pdata[known_index] = shared;
  }
}

/* Returns whether the state changed. */
static bool widen(struct state *state, const struct state *arrival) {
  const guint fact_count = state->facts->len;
  for (guint i = fact_count; i-- > 0;)
    if (!g_ptr_array_find(arrival->facts, state->facts->pdata[i], NULL))
      g_ptr_array_remove_index(state->facts, i);
  if (!state->unknowns)
    state->unknowns = g_hash_table_new(NULL, NULL);
  if (covers(state, arrival->values))
    return state->facts->len < fact_count;
  generalise(state, arrival->values);
  return true;
}

void states_add(struct states *states, struct state arrival) {
  struct state *state = g_tree_lookup(states->all, &arrival);
  bool has_changed = true;
  if (!state) {
    state = g_memdup2(&arrival, sizeof arrival);
    g_tree_insert(states->all, state, state);
  } else if (!state->unknowns && state->source == arrival.source) {
    clear_state(state);
    *state = arrival;
  } else {
    has_changed = widen(state, &arrival);
    clear_state(&arrival);
  }
  if (has_changed)
    g_tree_insert(states->changed, state, state);
}

const struct state *states_next(struct states *states) {
  GTreeNode *first = g_tree_node_first(states->changed);
  const struct state *state = first && !why_given_up() ? g_tree_node_key(first) : NULL;
  if (state)
    g_tree_remove(states->changed, state);
  return state;
}

GPtrArray *unknown_arguments(const struct symbol *function) {
  GPtrArray *arguments = g_ptr_array_new();
  for (unsigned i = 0; i < LLVMCountParams(function->value); i++)
    g_ptr_array_add(arguments, unknown_of_type(LLVMGetModuleDataLayout(function->unit->module),
                                               LLVMTypeOf(LLVMGetParam(function->value, i))));
  return arguments;
}

void add_parameters(GPtrArray *values, const struct graph *graph, const GPtrArray *arguments) {
  const struct node *entry = graph->nodes->pdata[0];
  const guint before = values->len;
  for (guint i = 0; i < entry->live->len; i++)
    FOR_EACH (term, argument, arguments)
      if (variable_of(entry->frame, LLVMGetParam(entry->frame->function->value, argument_index)) ==
          g_array_index(entry->live, unsigned, i))
        g_ptr_array_add(values, argument);
  if (values->len - before != entry->live->len)
    give_up("it uses a local before that exists");
}
