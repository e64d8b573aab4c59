/* Numbers the values of a graph, and finds those that each node needs. */
#include "graph.h"

struct variable {
  GPtrArray *readers; /* nodes that read it before they set it */
  GPtrArray *writers;
  const struct node *arrives_at; /* every edge to this node sets it */
};

bool is_variable(LLVMValueRef value) {
  return LLVMIsAArgument(value) || (LLVMIsAInstruction(value) && !LLVMIsAAllocaInst(value));
}

unsigned variable_of(const struct activation *frame, LLVMValueRef value) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(frame->variables, value)) - 1;
}

LLVMValueRef first_phi(const struct node *node) {
  LLVMValueRef first = node->code->pdata[0];
  LLVMValueRef before = LLVMGetPreviousInstruction(first);
  return before && LLVMIsAPHINode(before) ? LLVMGetFirstInstruction(LLVMGetInstructionParent(first))
                                          : NULL;
}

LLVMValueRef next_phi(LLVMValueRef phi) {
  return LLVMIsAPHINode(LLVMGetNextInstruction(phi));
}

LLVMValueRef incoming_value(LLVMValueRef phi, const struct node *from) {
  unsigned index = 0;
  while (LLVMGetIncomingBlock(phi, index) != LLVMGetInstructionParent(last_of(from)))
    index++;
  return LLVMGetIncomingValue(phi, index);
}

static void number_values(struct graph *graph, const struct activation *frame) {
  g_autoptr(GPtrArray) values = ir_instructions(frame->function->value);
  for (unsigned i = 0; i < LLVMCountParams(frame->function->value); i++)
    g_ptr_array_add(values, LLVMGetParam(frame->function->value, i));
  FOR_EACH (LLVMValueRef, value, values)
    g_hash_table_insert(frame->variables, value, GUINT_TO_POINTER(++graph->variable_count));
}

static bool ends_with(const GPtrArray *nodes, const struct node *node) {
  return nodes && nodes->len > 0 && nodes->pdata[nodes->len - 1] == node;
}

static void note(struct variable *variable, struct node *node, bool writes) {
  GPtrArray **list = writes ? &variable->writers : &variable->readers;
  if (ends_with(variable->writers, node) || ends_with(*list, node))
    return;
  if (!*list)
    *list = g_ptr_array_new();
  g_ptr_array_add(*list, node);
}

static void note_read(struct variable *variables, struct node *node, LLVMValueRef value) {
  if (is_variable(value))
    note(&variables[variable_of(node->frame, value)], node, false);
}

static void note_bytes(struct variable *variables, struct node *node, LLVMValueRef pointer,
                       uint64_t size, bool writes) {
  const struct place *place = place_of(node->frame, pointer);
  for (guint i = 0; place && i + 1 < place->local->borders->len; i++) {
    const int64_t offset = g_array_index(place->local->borders, unsigned, i);
    if (offset >= place->offset && (uint64_t)(offset - place->offset) < size)
      note(&variables[place->local->first_variable + i], node, writes);
  }
}

static void note_instruction(struct variable *variables, struct node *node, LLVMValueRef at) {
  LLVMTargetDataRef layout = node->frame->layout;
  for (int i = 0; i < LLVMGetNumOperands(at); i++)
    note_read(variables, node, LLVMGetOperand(at, i));
  if (LLVMIsALoadInst(at)) {
    note_bytes(variables, node, LLVMGetOperand(at, 0), LLVMStoreSizeOfType(layout, LLVMTypeOf(at)),
               false);
  } else if (LLVMIsAStoreInst(at)) {
    note_bytes(variables, node, LLVMGetOperand(at, 1),
               LLVMStoreSizeOfType(layout, LLVMTypeOf(LLVMGetOperand(at, 0))), true);
  } else if (size_of_transfer(at)) {
    note_bytes(variables, node, LLVMGetOperand(at, 1), size_of_transfer(at), false);
    note_bytes(variables, node, LLVMGetOperand(at, 0), size_of_transfer(at), true);
  } else if (LLVMIsAAllocaInst(at) || marked_local(at)) {
    note_bytes(variables, node, LLVMIsAAllocaInst(at) ? at : marked_local(at), UINT64_MAX, true);
  }
  note(&variables[variable_of(node->frame, at)], node, true);
}

static void note_node(struct variable *variables, struct node *node) {
  const struct activation *frame = node->frame;
  LLVMValueRef function = frame->function->value;
  LLVMValueRef before = LLVMGetPreviousInstruction(node->code->pdata[0]);
  if (node->code->pdata[0] == LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)))
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
      variables[variable_of(frame, LLVMGetParam(function, i))].arrives_at = node;
  if (before && !LLVMIsAPHINode(before)) /* a call or another event */
    variables[variable_of(frame, before)].arrives_at = node;
  for (LLVMValueRef phi = first_phi(node); phi; phi = next_phi(phi))
    variables[variable_of(frame, phi)].arrives_at = node;
  FOR_EACH (LLVMValueRef, instruction, node->code)
    note_instruction(variables, node, instruction);
  FOR_EACH (const struct node *, next, node->successors)
    for (LLVMValueRef phi = first_phi(next); phi; phi = next_phi(phi))
      note_read(variables, node, incoming_value(phi, node));
}

/* `writes` has, by rank, the last variable that a node was marked as writing, plus 1. */
static void spread(const struct variable *variable, unsigned index, unsigned *writes) {
  for (guint i = 0; variable->writers && i < variable->writers->len; i++)
    writes[((const struct node *)variable->writers->pdata[i])->rank] = index + 1;
  FOR_EACH (struct node *, node, variable->readers) {
    if (node->live->len > 0 && g_array_index(node->live, unsigned, node->live->len - 1) == index)
      continue;
    g_array_append_val(node->live, index);
    if (node != variable->arrives_at)
      FOR_EACH (struct node *, earlier, node->predecessors)
        if (writes[earlier->rank] != index + 1)
          g_ptr_array_add(variable->readers, earlier);
  }
}

void find_live_variables(struct graph *graph) {
  FOR_EACH (const struct activation *, frame, graph->frames)
    number_values(graph, frame);
  g_autofree struct variable *variables = g_new0(struct variable, graph->variable_count);
  g_autofree unsigned *writes = g_new0(unsigned, graph->nodes->len);
  FOR_EACH (struct node *, node, graph->nodes)
    note_node(variables, node);
  for (unsigned i = 0; i < graph->variable_count; i++) {
    if (variables[i].readers)
      spread(&variables[i], i, writes);
    g_clear_pointer(&variables[i].readers, g_ptr_array_unref);
    g_clear_pointer(&variables[i].writers, g_ptr_array_unref);
  }
}
