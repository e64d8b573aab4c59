#include "segment.h"

#include "meanings.h"

#include <string.h>

/* One way to the start of a node. */
struct arrival {
  term path;
  GPtrArray *values; /* of the live variables, and then the memory */
};

struct runner {
  struct machine machine;
  struct segment segment;
  GTree *waiting; /* from a node to its arrivals; so is the next */
  GTree *at_cuts;
};

unsigned new_occasion(void) {
  static unsigned count;
  return ++count;
}

static void free_arrival(void *arrival) {
  g_ptr_array_unref(((struct arrival *)arrival)->values);
  g_free(arrival);
}

static GPtrArray *live_values(const struct machine *machine, const struct node *node) {
  GPtrArray *values = g_ptr_array_sized_new(node->live->len + 1);
  for (guint i = 0; i < node->live->len; i++)
    g_ptr_array_add(values, machine->variables[g_array_index(node->live, unsigned, i)]);
  return values;
}

static void set_if_live(const struct node *node, GPtrArray *values, LLVMValueRef variable,
                        term value) {
  const unsigned wanted = variable_of(node->frame, variable);
  for (guint i = 0; i < node->live->len; i++)
    if (g_array_index(node->live, unsigned, i) == wanted)
      values->pdata[i] = value;
}

static void go_to(struct runner *runner, const struct node *from, guint successor, term condition) {
  struct machine *machine = &runner->machine;
  struct node *to = from->successors->pdata[successor];
  LLVMValueRef last = last_of(from);
  const struct arrival made = {both(machine->path, condition), live_values(machine, to)};
  if (LLVMIsACallInst(last))
    for (unsigned i = 0; i < LLVMGetNumArgOperands(last); i++)
      set_if_live(to, made.values, LLVMGetParam(to->frame->function->value, i),
                  value_of(machine, LLVMGetOperand(last, i)));
  if (LLVMIsAReturnInst(last) && LLVMGetNumOperands(last) > 0)
    set_if_live(to, made.values, from->frame->call, value_of(machine, LLVMGetOperand(last, 0)));
  for (LLVMValueRef phi = first_phi(to); phi; phi = next_phi(phi))
    set_if_live(to, made.values, phi, value_of(machine, incoming_value(phi, from)));
  g_ptr_array_add(made.values, machine->memory);
  if (made.path == truth(false)) {
    g_ptr_array_unref(made.values);
    return;
  }
  GTree *queue = to->is_cut ? runner->at_cuts : runner->waiting;
  if (!g_tree_lookup(queue, to))
    g_tree_insert(queue, to, g_ptr_array_new_with_free_func(free_arrival));
  g_ptr_array_add(g_tree_lookup(queue, to), g_memdup2(&made, sizeof made));
}

static int compare_terms(const void *a, const void *b) {
  return a == b ? 0 : precedes((term)a, (term)b) ? -1 : 1;
}

/* The form of the result does not depend on the order or the number of the ways. */
static term merged_value(const GPtrArray *arrivals, guint index) {
  term first = ((const struct arrival *)arrivals->pdata[0])->values->pdata[index];
  bool varies = false;
  FOR_EACH (const struct arrival *, arrival, arrivals)
    varies |= arrival->values->pdata[index] != first;
  if (!varies)
    return first;
  g_autoptr(GTree) paths = g_tree_new(compare_terms);
  FOR_EACH (const struct arrival *, arrival, arrivals) {
    term known = g_tree_lookup(paths, arrival->values->pdata[index]);
    g_tree_insert(paths, arrival->values->pdata[index],
                  known ? either(known, arrival->path) : arrival->path);
  }
  term merged = NULL;
  for (GTreeNode *at = g_tree_node_first(paths); at; at = g_tree_node_next(at))
    merged =
        merged ? choose(g_tree_node_value(at), g_tree_node_key(at), merged) : g_tree_node_key(at);
  return merged;
}

/* Loads the machine with the state at the first node of the queue, and returns that node. */
static const struct node *take_first(struct runner *runner, GTree *queue) {
  GTreeNode *first = g_tree_node_first(queue);
  if (!first || why_given_up())
    return NULL;
  struct machine *machine = &runner->machine;
  const struct node *node = g_tree_node_key(first);
  const GPtrArray *arrivals = g_tree_node_value(first);
  machine->path = truth(false);
  FOR_EACH (const struct arrival *, arrival, arrivals)
    machine->path = either(machine->path, arrival->path);
  for (guint i = 0; i < node->live->len; i++)
    machine->variables[g_array_index(node->live, unsigned, i)] = merged_value(arrivals, i);
  machine->memory = merged_value(arrivals, node->live->len);
  g_tree_remove(queue, node);
  return node;
}

static struct exit *add_exit(struct runner *runner, const char *action, const struct node *from,
                             const struct node *next) {
  const struct machine *machine = &runner->machine;
  struct exit *exit = g_new(struct exit, 1);
  *exit = (struct exit){.action = g_intern_string(action),
                        .condition = machine->path,
                        .operands = g_ptr_array_new(),
                        .memory = machine->memory,
                        .from = from,
                        .next = next,
                        .values = next ? live_values(machine, next) : g_ptr_array_new()};
  g_ptr_array_add(runner->segment.exits, exit);
  return exit;
}

static void end_at_event(struct runner *runner, const struct node *node) {
  struct machine *machine = &runner->machine;
  LLVMValueRef event = last_of(node);
  g_autofree char *action = describe_event(event, machine->frame->layout);
  struct exit *exit = add_exit(runner, action, node, node->successors->pdata[0]);
  const int count = LLVMGetNumOperands(event);
  /* The text and the place of an assertion are no behaviour. */
  const bool is_assertion = strcmp(ir_callee_name(event), "__assert_fail") == 0;
  for (int i = is_assertion ? count - 1 : 0; i < count; i++)
    g_ptr_array_add(exit->operands, value_of(machine, LLVMGetOperand(event, i)));
  if (LLVMGetTypeKind(LLVMTypeOf(event)) == LLVMVoidTypeKind)
    return;
  exit->result = unknown_of_type(machine->frame->layout, LLVMTypeOf(event));
  set_if_live(exit->next, exit->values, event, exit->result);
}

static void branch_on_cases(struct runner *runner, const struct node *node, LLVMValueRef choice) {
  struct machine *machine = &runner->machine;
  term value = value_of(machine, LLVMGetOperand(choice, 0));
  g_hash_table_insert(runner->segment.choices, (void *)node, value);
  g_autoptr(GTree) cases = g_tree_new(compare_terms);
  for (guint i = 1; i < node->successors->len; i++)
    g_tree_insert(cases, value_of(machine, bridge_case_value(choice, i - 1)), GUINT_TO_POINTER(i));
  /* A diagram does not know that the cases exclude each other, unless each says so. */
  for (GTreeNode *at = g_tree_node_first(cases); at; at = g_tree_node_next(at)) {
    term is_taken = equal(value, g_tree_node_key(at));
    go_to(runner, node, GPOINTER_TO_UINT(g_tree_node_value(at)), is_taken);
    machine->path = both(machine->path, negation(is_taken));
  }
  go_to(runner, node, 0, truth(true));
}

static void run_node(struct runner *runner, const struct node *node) {
  struct machine *machine = &runner->machine;
  LLVMValueRef last = last_of(node);
  machine->frame = node->frame;
  g_hash_table_insert(runner->segment.paths, (void *)node, machine->path);
  for (guint i = 0; i + 1 < node->code->len && !why_given_up(); i++)
    execute(machine, node->code->pdata[i]);
  if (why_given_up())
    return;
  if (LLVMIsASwitchInst(last)) {
    branch_on_cases(runner, node, last);
  } else if (node->successors->len == 2) {
    term condition = value_of(machine, LLVMGetCondition(last));
    g_hash_table_insert(runner->segment.choices, (void *)node, condition);
    go_to(runner, node, 0, condition);
    go_to(runner, node, 1, negation(condition));
  } else if (is_event(node->frame, last)) {
    end_at_event(runner, node);
  } else if (node->successors->len == 1) {
    go_to(runner, node, 0, truth(true));
  } else {
    struct exit *exit =
        add_exit(runner, LLVMIsAReturnInst(last) ? "return" : "unreachable", node, NULL);
    if (LLVMGetNumOperands(last) > 0)
      g_ptr_array_add(exit->operands, value_of(machine, LLVMGetOperand(last, 0)));
  }
}

static int compare_nodes(const void *a, const void *b, void *context) {
  (void)context;
  return (int)((const struct node *)a)->order - (int)((const struct node *)b)->order;
}

static void free_exit(void *data) {
  struct exit *exit = data;
  g_ptr_array_unref(exit->operands);
  g_ptr_array_unref(exit->values);
  g_free(exit);
}

struct segment run_segment(const struct graph *graph, const struct node *start, void *const *values,
                           term memory, unsigned occasion) {
  g_autofree term *variables = g_new0(term, graph->variable_count);
  g_autoptr(GTree) waiting =
      g_tree_new_full(compare_nodes, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GTree) at_cuts =
      g_tree_new_full(compare_nodes, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  const struct segment segment = {g_ptr_array_new_with_free_func(free_exit),
                                  g_array_new(false, false, sizeof(struct risk)),
                                  g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
  struct runner runner = {
      {NULL, variables, memory, truth(true), segment.risks, occasion}, segment, waiting, at_cuts};
  for (guint i = 0; i < start->live->len; i++)
    variables[g_array_index(start->live, unsigned, i)] = values[i];
  for (const struct node *node = start; node; node = take_first(&runner, waiting))
    run_node(&runner, node);
  for (const struct node *cut; (cut = take_first(&runner, at_cuts));)
    add_exit(&runner, "loop", NULL, cut);
  return segment;
}

void segment_clear(struct segment *segment) {
  g_ptr_array_unref(segment->exits);
  g_array_unref(segment->risks);
  g_hash_table_unref(segment->paths);
  g_hash_table_unref(segment->choices);
}
