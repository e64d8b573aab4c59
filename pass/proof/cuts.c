/* Chooses the nodes at which loops are cut, and orders the rest. */
#include "graph.h"

struct walk {
  bool stops_at_cuts;
  GHashTable *seen;
  GHashTable *open;
  GPtrArray *finished;
  GHashTable *latches; /* from the target of a back edge to the list of its sources */
};

static struct walk walk_new(bool stops_at_cuts) {
  return (struct walk){stops_at_cuts, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                       g_ptr_array_new(),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
}

static void walk_clear(struct walk *walk) {
  g_hash_table_unref(walk->seen);
  g_hash_table_unref(walk->open);
  g_ptr_array_unref(walk->finished);
  g_hash_table_unref(walk->latches);
}

static void visit(struct walk *walk, struct node *node) {
  if (!g_hash_table_add(walk->seen, node))
    return;
  g_hash_table_add(walk->open, node);
  for (guint i = node->successors->len; i-- > 0;) {
    struct node *next = node->successors->pdata[i];
    if (walk->stops_at_cuts && next->is_cut)
      continue;
    if (g_hash_table_contains(walk->open, next)) {
      if (!g_hash_table_contains(walk->latches, next))
        g_hash_table_insert(walk->latches, next, g_ptr_array_new());
      g_ptr_array_add(g_hash_table_lookup(walk->latches, next), node);
    }
    visit(walk, next);
  }
  g_hash_table_remove(walk->open, node);
  g_ptr_array_add(walk->finished, node);
}

static GHashTable *body_of_loop(struct node *head, GPtrArray *latches) {
  GHashTable *body = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) queue = g_ptr_array_copy(latches, NULL, NULL);
  g_hash_table_add(body, head);
  FOR_EACH (struct node *, node, queue)
    if (g_hash_table_add(body, node))
      g_ptr_array_extend(queue, node->predecessors, NULL, NULL);
  return body;
}

static bool has_effect(const struct node *node) {
  FOR_EACH (LLVMValueRef, instruction, node->code)
    if (LLVMIsAStoreInst(instruction) || is_event(node->frame, instruction))
      return true;
  return false;
}

/* The head itself, unless the loop begins with a test that may end it. */
static struct node *node_after_test(struct node *head, GPtrArray *latches) {
  g_autoptr(GHashTable) body = body_of_loop(head, latches);
  struct node *at = head;
  while (!has_effect(at) && at->successors->len == 1 && g_hash_table_remove(body, at))
    at = at->successors->pdata[0];
  if (has_effect(at) || at->successors->len != 2)
    return head;
  const bool stays = g_hash_table_contains(body, at->successors->pdata[0]);
  return stays == (bool)g_hash_table_contains(body, at->successors->pdata[1])
             ? head
             : at->successors->pdata[!stays];
}

void cut_cycles(struct graph *graph, enum cut_style style) {
  struct walk whole = walk_new(false);
  visit(&whole, graph->nodes->pdata[0]);
  FOR_EACH (struct node *, node, whole.finished) {
    GPtrArray *latches = g_hash_table_lookup(whole.latches, node);
    node->rank = whole.finished->len - 1 - node_index;
    if (latches)
      (style == CUT_AFTER_TEST ? node_after_test(node, latches) : node)->is_cut = true;
  }
  walk_clear(&whole);

  struct walk cut = walk_new(true);
  FOR_EACH (struct node *, node, graph->nodes)
    visit(&cut, node);
  FOR_EACH (struct node *, node, cut.finished)
    node->order = cut.finished->len - 1 - node_index;
  if (g_hash_table_size(cut.latches) > 0)
    give_up("its loops are tangled");
  walk_clear(&cut);
}
