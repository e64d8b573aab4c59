#include "graph.h"

#include <string.h>

enum { MOST_INSTRUCTIONS = 100000 };

LLVMValueRef last_of(const struct node *node) {
  return node->code->pdata[node->code->len - 1];
}

struct symbol *callee_of(const struct activation *frame, LLVMValueRef instruction) {
  const struct symbol *used =
      LLVMIsACallInst(instruction)
          ? g_hash_table_lookup(frame->function->unit->by_value, LLVMGetCalledValue(instruction))
          : NULL;
  return used && used->definition && used->definition->is_function ? used->definition : NULL;
}

bool is_leaf(const struct symbol *function) {
  FOR_EACH (const struct symbol *, used, function->references)
    if (used->definition && used->definition->is_function)
      return false;
  return true;
}

/* What these attributes promise or do would be lost in the caller's body. */
bool can_inline(const struct symbol *function) {
  static const char *const attributes[] = {"byval", "inalloca", "nonnull", "dereferenceable"};
  LLVMValueRef code = function->value;
  if (function->is_replaceable || is_allocator(function->name) ||
      LLVMIsFunctionVarArg(LLVMGlobalGetValueType(code)) ||
      ir_has_attribute(code, LLVMAttributeFunctionIndex, "naked") ||
      ir_has_attribute(code, LLVMAttributeFunctionIndex, "memory"))
    return false;
  for (unsigned i = 0; i <= LLVMCountParams(code); i++) {
    if (ir_has_attribute(code, i, "noalias") && !ir_has_attribute(code, i, "sret"))
      return false;
    for (size_t j = 0; j < G_N_ELEMENTS(attributes); j++)
      if (ir_has_attribute(code, i, attributes[j]))
        return false;
  }
  return true;
}

bool is_of_sanitizer(LLVMValueRef instruction) {
  return LLVMGetMetadata(instruction,
                         LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(instruction)),
                                                  "nosanitize", strlen("nosanitize")));
}

bool is_report(LLVMValueRef instruction) {
  return g_str_has_prefix(ir_callee_name(instruction), "__ubsan_handle_") &&
         is_of_sanitizer(instruction);
}

static unsigned count_uses(LLVMBasicBlockRef block) {
  unsigned count = 0;
  FOR_EACH_USE (use, LLVMBasicBlockAsValue(block))
    count++;
  return count;
}

LLVMValueRef report_of_check(LLVMValueRef instruction) {
  if (!LLVMIsABranchInst(instruction) || LLVMGetNumSuccessors(instruction) != 2)
    return NULL;
  LLVMBasicBlockRef onward = LLVMGetSuccessor(instruction, 0);
  LLVMValueRef back = LLVMGetBasicBlockTerminator(LLVMGetSuccessor(instruction, 1));
  LLVMValueRef report = LLVMGetPreviousInstruction(back);
  return report && is_report(report) && LLVMIsABranchInst(back) &&
                 LLVMGetNumSuccessors(back) == 1 && LLVMGetSuccessor(back, 0) == onward &&
                 count_uses(onward) == 2 && !LLVMIsAPHINode(LLVMGetFirstInstruction(onward))
             ? report
             : NULL;
}

LLVMValueRef marked_local(LLVMValueRef instruction) {
  return g_str_has_prefix(ir_callee_name(instruction), "llvm.lifetime.")
             ? LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1)
             : NULL;
}

bool is_plain_access(LLVMValueRef instruction) {
  return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
         !LLVMGetVolatile(instruction) &&
         LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

uint64_t size_of_transfer(LLVMValueRef instruction) {
  return LLVMIsAMemIntrinsic(instruction) && LLVMIsAConstantInt(LLVMGetOperand(instruction, 2)) &&
                 LLVMIsNull(LLVMGetOperand(instruction, 3))
             ? LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 2))
             : 0;
}

/* A project's own word that a function is `const` is not taken. */
bool is_pure_call(const struct activation *frame, LLVMValueRef call) {
  LLVMValueRef callee = LLVMGetCalledValue(call);
  LLVMAttributeRef effects =
      LLVMIsAFunction(callee)
          ? LLVMGetEnumAttributeAtIndex(callee, LLVMAttributeFunctionIndex,
                                        LLVMGetEnumAttributeKindForName("memory", strlen("memory")))
          : NULL;
  return effects && LLVMGetEnumAttributeValue(effects) == 0 && !callee_of(frame, call) &&
         (LLVMIsAIntrinsicInst(call) || libc_kind_of(ir_name(callee)) == LIBC_PURE);
}

bool is_event(const struct activation *frame, LLVMValueRef instruction) {
  if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
    return !is_plain_access(instruction);
  if (!LLVMIsACallInst(instruction))
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAFenceInst(instruction) ||
           LLVMIsAAtomicCmpXchgInst(instruction);
  if (marked_local(instruction))
    return !place_of(frame, marked_local(instruction));
  if (size_of_transfer(instruction))
    return size_of_transfer(instruction) > MOST_COPIED_BYTES;
  const char *name = ir_callee_name(instruction);
  return !g_hash_table_contains(frame->callees, instruction) && !is_report(instruction) &&
         !is_pure_call(frame, instruction) && strcmp(name, "llvm.assume") != 0 &&
         strcmp(name, "__asan_handle_no_return") != 0;
}

static bool is_active(const struct activation *frame, const struct symbol *function) {
  return frame && (frame->function == function || is_active(frame->caller, function));
}

static bool fits_call(const struct symbol *callee, LLVMValueRef call, LLVMValueRef caller) {
  return strcmp(ir_string_attribute(caller, "target-features"),
                ir_string_attribute(callee->value, "target-features")) == 0 &&
         shape_of_type(LLVMGetCalledFunctionType(call)) ==
             shape_of_type(LLVMGlobalGetValueType(callee->value));
}

/* Makes the frames of all the calls in it, too. */
static struct activation *add_frame(struct graph *graph, struct activation made,
                                    struct inlining inlining, unsigned *size) {
  LLVMValueRef function = made.function->value;
  struct activation *frame = g_memdup2(&made, sizeof made);
  frame->layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
  frame->nodes = g_hash_table_new(NULL, NULL);
  frame->callees = g_hash_table_new(NULL, NULL);
  frame->variables = g_hash_table_new(NULL, NULL);
  frame->locals = g_hash_table_new(NULL, NULL);
  frame->places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_ptr_array_add(graph->frames, frame);
  g_autoptr(GPtrArray) code = ir_instructions(function);
  *size += code->len;
  if (*size > MOST_INSTRUCTIONS)
    give_up("it is too large");
  FOR_EACH (LLVMValueRef, call, code) {
    const struct symbol *callee = callee_of(frame, call);
    if (!callee || why_given_up() || !g_hash_table_contains(inlining.functions, callee))
      continue;
    const bool fits =
        can_inline(callee) && !is_active(frame, callee) && fits_call(callee, call, function);
    if (!fits && !inlining.is_optional)
      give_up("%s cannot be taken as a part of it", callee->source_name);
    else if (fits && (!inlining.is_optional || *size < MOST_INSTRUCTIONS / 2))
      g_hash_table_insert(
          frame->callees, call,
          add_frame(graph, (struct activation){.function = callee, .caller = frame, .call = call},
                    inlining, size));
  }
  return frame;
}

static struct node *node_at(struct graph *graph, struct activation *frame, LLVMValueRef first) {
  while (LLVMIsAPHINode(first))
    first = LLVMGetNextInstruction(first);
  struct node *node = g_hash_table_lookup(frame->nodes, first);
  if (node)
    return node;
  node = g_new(struct node, 1);
  *node = (struct node){.frame = frame,
                        .code = g_ptr_array_new(),
                        .successors = g_ptr_array_new(),
                        .predecessors = g_ptr_array_new(),
                        .live = g_array_new(false, false, sizeof(unsigned))};
  for (LLVMValueRef at = first;;) {
    g_ptr_array_add(node->code, at);
    if (report_of_check(at))
      at = LLVMGetFirstInstruction(LLVMGetSuccessor(at, 0));
    else if (LLVMIsATerminatorInst(at) || is_event(frame, at) ||
             g_hash_table_contains(frame->callees, at))
      break;
    else
      at = LLVMGetNextInstruction(at);
  }
  g_hash_table_insert(frame->nodes, first, node);
  g_ptr_array_add(graph->nodes, node);
  return node;
}

static struct node *entry_of(struct graph *graph, struct activation *frame) {
  return node_at(graph, frame,
                 LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(frame->function->value)));
}

static void connect(struct node *from, struct node *to) {
  g_ptr_array_add(from->successors, to);
  g_ptr_array_add(to->predecessors, from);
}

static void add_successors(struct graph *graph, struct node *node) {
  struct activation *frame = node->frame;
  LLVMValueRef last = last_of(node);
  if (g_hash_table_contains(frame->callees, last))
    connect(node, entry_of(graph, g_hash_table_lookup(frame->callees, last)));
  else if (!LLVMIsATerminatorInst(last))
    connect(node, node_at(graph, frame, LLVMGetNextInstruction(last)));
  else if (LLVMIsAReturnInst(last) && frame->caller)
    connect(node, node_at(graph, frame->caller, LLVMGetNextInstruction(frame->call)));
  else if (LLVMIsABranchInst(last) || LLVMIsASwitchInst(last))
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
      connect(node, node_at(graph, frame, LLVMGetFirstInstruction(LLVMGetSuccessor(last, i))));
  else if (!LLVMIsAReturnInst(last) && !LLVMIsAUnreachableInst(last))
    give_up("it has a computed goto, or handles exceptions");
}

static void free_frame(void *data) {
  struct activation *frame = data;
  GHashTable *const tables[] = {frame->nodes, frame->callees, frame->variables, frame->locals,
                                frame->places};
  for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
    g_hash_table_unref(tables[i]);
  g_free(frame);
}

static void free_node(void *data) {
  struct node *node = data;
  g_ptr_array_unref(node->code);
  g_ptr_array_unref(node->successors);
  g_ptr_array_unref(node->predecessors);
  g_array_unref(node->live);
  g_free(node);
}

static void free_local(void *data) {
  struct local *local = data;
  g_array_unref(local->borders);
  g_free(local->name);
  g_free(local);
}

struct graph *graph_new(const struct symbol *function, struct inlining inlining,
                        enum cut_style style) {
  struct graph *graph = g_new(struct graph, 1);
  *graph = (struct graph){.frames = g_ptr_array_new_with_free_func(free_frame),
                          .nodes = g_ptr_array_new_with_free_func(free_node),
                          .locals = g_ptr_array_new_with_free_func(free_local)};
  struct activation *root =
      add_frame(graph, (struct activation){.function = function}, inlining, &(unsigned){0});
  if (why_given_up())
    return graph;
  sort_out_locals(graph);
  entry_of(graph, root);
  FOR_EACH (struct node *, node, graph->nodes)
    add_successors(graph, node);
  if (why_given_up())
    return graph;
  cut_cycles(graph, style);
  find_live_variables(graph);
  return graph;
}

void graph_free(struct graph *graph) {
  g_ptr_array_unref(graph->frames);
  g_ptr_array_unref(graph->nodes);
  g_ptr_array_unref(graph->locals);
  g_free(graph);
}
