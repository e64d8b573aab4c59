#include "inputs.h"

#include "proof/states.h"

enum { LARGEST_BYWAY = 6000, MOST_SEGMENTS = 20000 };

struct path {
  const struct node *at;
  GPtrArray *values;
  struct world world;
  bool is_checked; /* its facts are not known to be impossible */
};

static void free_path(void *data) {
  struct path *path = data;
  g_ptr_array_unref(path->values);
  g_ptr_array_unref(path->world.facts);
  g_free(path);
}

static struct path *continued(const struct path *from, const struct exit *exit) {
  struct path *path = g_new(struct path, 1);
  *path = (struct path){exit->next, g_ptr_array_copy(exit->values, NULL, NULL),
                        world_copy(&from->world), exit->condition == truth(true)};
  path->world.memory = exit->memory;
  add_conjuncts(path->world.facts, exit->condition);
  term result = exit->from ? follow_event(&path->world, exit) : NULL;
  if (result && exit->result && Z3_get_sort(z3, result) == Z3_get_sort(z3, exit->result))
    FOR_EACH (term, value, path->values)
      path->values->pdata[value_index] = value == exit->result ? result : value;
  return path;
}

/* A path that had no choice goes on at once. */
static bool advance(const struct exploration *exploration, const struct path *path, GQueue *paths) {
  struct segment segment = run_segment(exploration->graph, path->at, path->values->pdata,
                                       path->world.memory, new_occasion());
  const bool goes_on =
      why_given_up() || exploration->visit(&path->world, &segment, exploration->context);
  FOR_EACH (const struct exit *, exit, segment.exits)
    if (goes_on && exit->next && !why_given_up() &&
        (!exploration->useful || g_hash_table_contains(exploration->useful, exit->next)))
      (exit->condition == truth(true) ? g_queue_push_head
                                      : g_queue_push_tail)(paths, continued(path, exit));
  segment_clear(&segment);
  return goes_on;
}

void explore(const struct exploration *exploration, const GPtrArray *arguments,
             const struct world *world) {
  GQueue *paths = g_queue_new();
  const struct path first = {exploration->graph->nodes->pdata[0], g_ptr_array_new(),
                             world_copy(world), true};
  begin_attempt();
  add_parameters(first.values, exploration->graph, arguments);
  g_queue_push_tail(paths, g_memdup2(&first, sizeof first));
  bool goes_on = !why_given_up();
  for (unsigned choices = 0, segments = 0;
       goes_on && paths->length > 0 && choices < exploration->most_choices &&
       segments < MOST_SEGMENTS && !is_out_of_time();
       segments++) {
    struct path *path = g_queue_pop_head(paths);
    begin_attempt();
    choices += !path->is_checked;
    if (path->is_checked || ask(path->world.facts, truth(true), GLANCE) != IMPOSSIBLE)
      goes_on = advance(exploration, path, paths);
    free_path(path);
  }
  g_queue_free_full(paths, free_path);
  begin_attempt();
}

static bool is_worth_entering(struct symbol *function, GHashTable *goals) {
  g_autoptr(GHashTable) reach = reach_of(function);
  unsigned size = 0;
  FOR_EACH_SYMBOL (symbol, reach) {
    if (g_hash_table_contains(goals, symbol))
      return true;
    size += symbol->is_function ? bridge_count_instructions(symbol->value) : 0;
  }
  return size <= LARGEST_BYWAY;
}

struct graph *graph_for_paths(struct symbol *function, GHashTable *goals, struct world *world) {
  g_autoptr(GHashTable) reach = reach_of(function);
  g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
  FOR_EACH_SYMBOL (symbol, reach)
    if (symbol->is_function && !is_out_of_time() && is_worth_entering(symbol, goals))
      g_hash_table_add(inlined, symbol);
  begin_attempt();
  struct graph *graph =
      graph_new(function, (struct inlining){inlined, .is_optional = true}, CUT_AT_HEAD);
  if (why_given_up()) {
    graph_free(graph);
    return NULL;
  }
  place_locals(graph, graph);
  FOR_EACH (const struct local *, local, graph->locals)
    if (!local->is_private)
      place_object(world, local->address);
  return graph;
}

GHashTable *nodes_leading_to(const struct graph *graph, const GPtrArray *stretches) {
  GHashTable *nodes = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  FOR_EACH (struct node *, node, graph->nodes)
    FOR_EACH (const struct stretch *, stretch, stretches)
      if (node->frame->function == stretch->function &&
          g_ptr_array_find(node->code, stretch->start, NULL))
        g_ptr_array_add(queue, node);
  FOR_EACH (struct node *, node, queue)
    if (g_hash_table_add(nodes, node))
      g_ptr_array_extend(queue, node->predecessors, NULL, NULL);
  return nodes;
}
