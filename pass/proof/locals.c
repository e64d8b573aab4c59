/* Decides which locals are private, and pairs the others with those of the other revision. */
#include "graph.h"

#include <string.h>

/* Private locals get addresses only so that the sanitizers' checks of them come out as constants.
 */
static const uint64_t first_private_address = 1ULL << 40;
enum { PRIVATE_SPACING = 1 << 16 };

struct pointer {
  struct activation *frame;
  LLVMValueRef value;
  int64_t offset;
};

struct survey {
  struct local *local;
  GArray *pointers;
  bool is_border[MOST_PRIVATE_BYTES + 1];
};

const struct place *place_of(const struct activation *frame, LLVMValueRef pointer) {
  return g_hash_table_lookup(frame->places, pointer);
}

static bool note_access(struct survey *survey, int64_t offset, uint64_t size) {
  if (offset < 0 || size == 0 || size > survey->local->size ||
      (uint64_t)offset > survey->local->size - size)
    return false;
  survey->is_border[offset] = survey->is_border[offset + (int64_t)size] = true;
  return true;
}

static bool stays_private(struct survey *survey, struct pointer pointer);

/* Clang keeps each parameter in a local. If nothing else is put there, it holds this pointer. */
static bool follow_parameter(struct survey *survey, struct pointer pointer, LLVMValueRef spill) {
  LLVMValueRef home = LLVMGetOperand(spill, 1);
  if (!LLVMIsAArgument(pointer.value) || !LLVMIsAAllocaInst(home) ||
      LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(spill)))
    return false;
  FOR_EACH_USE (use, home) {
    LLVMValueRef user = LLVMGetUser(use);
    if (user != spill &&
        !(LLVMIsALoadInst(user) && is_plain_access(user) &&
          LLVMTypeOf(user) == LLVMTypeOf(pointer.value) &&
          stays_private(survey, (struct pointer){pointer.frame, user, pointer.offset})))
      return false;
  }
  return true;
}

static bool follow_call(struct survey *survey, struct pointer pointer, LLVMUseRef use) {
  LLVMValueRef call = LLVMGetUser(use);
  struct activation *callee = g_hash_table_lookup(pointer.frame->callees, call);
  if (size_of_transfer(call))
    return !is_event(pointer.frame, call) &&
           note_access(survey, pointer.offset, size_of_transfer(call));
  for (unsigned i = 0; callee && i < LLVMGetNumArgOperands(call); i++)
    if (LLVMGetOperandUse(call, i) == use)
      return stays_private(
          survey,
          (struct pointer){callee, LLVMGetParam(callee->function->value, i), pointer.offset});
  return is_report(call) || (marked_local(call) && LLVMIsAAllocaInst(pointer.value));
}

static bool follow_element(struct survey *survey, struct pointer pointer, LLVMValueRef element) {
  LLVMModuleRef module = LLVMGetGlobalParent(pointer.frame->function->value);
  int64_t to_element = 0;
  int64_t to_pointer = 0;
  return bridge_strip_offset(element, module, &to_element) ==
             bridge_strip_offset(pointer.value, module, &to_pointer) &&
         stays_private(survey, (struct pointer){pointer.frame, element,
                                                pointer.offset + to_element - to_pointer});
}

static bool follow_use(struct survey *survey, struct pointer pointer, LLVMUseRef use) {
  LLVMValueRef user = LLVMGetUser(use);
  if (is_plain_access(user)) {
    if (LLVMIsAStoreInst(user) && use == LLVMGetOperandUse(user, 0))
      return follow_parameter(survey, pointer, user);
    LLVMTypeRef type = LLVMTypeOf(LLVMIsALoadInst(user) ? user : LLVMGetOperand(user, 0));
    return note_access(survey, pointer.offset, LLVMStoreSizeOfType(pointer.frame->layout, type));
  }
  if (LLVMIsAGetElementPtrInst(user))
    return follow_element(survey, pointer, user);
  if (LLVMIsACallInst(user))
    return follow_call(survey, pointer, use);
  if (LLVMIsAICmpInst(user))
    return LLVMIsAConstantPointerNull(LLVMGetOperand(user, 1));
  return LLVMIsAPtrToIntInst(user) && is_of_sanitizer(user);
}

static bool stays_private(struct survey *survey, struct pointer pointer) {
  g_array_append_val(survey->pointers, pointer);
  FOR_EACH_USE (use, pointer.value)
    if (!follow_use(survey, pointer, use))
      return false;
  return pointer.offset >= 0 && (uint64_t)pointer.offset <= survey->local->size;
}

static void make_private(struct graph *graph, const struct survey *survey) {
  struct local *local = survey->local;
  local->is_private = true;
  local->address = number(first_private_address + (uint64_t)graph->locals->len * PRIVATE_SPACING +
                              local->alignment,
                          ADDRESS_BITS);
  for (unsigned offset = 0; offset <= local->size; offset++)
    if (offset == 0 || offset == local->size || survey->is_border[offset])
      g_array_append_val(local->borders, offset);
  local->first_variable = graph->variable_count;
  graph->variable_count += local->borders->len - 1;
  for (guint i = 0; i < survey->pointers->len; i++) {
    const struct pointer *pointer = &g_array_index(survey->pointers, struct pointer, i);
    const struct place place = {local, pointer->offset};
    g_hash_table_insert(pointer->frame->places, pointer->value, g_memdup2(&place, sizeof place));
  }
}

static bool has_lifetime(LLVMValueRef alloca) {
  FOR_EACH_USE (use, alloca)
    if (marked_local(LLVMGetUser(use)))
      return true;
  return false;
}

static void add_local(struct graph *graph, struct activation *frame, LLVMValueRef alloca,
                      char *name) {
  LLVMValueRef count = LLVMGetOperand(alloca, 0);
  struct local *local = g_new(struct local, 1);
  *local = (struct local){.name = name,
                          .size = LLVMABISizeOfType(frame->layout, LLVMGetAllocatedType(alloca)),
                          .alignment = LLVMGetAlignment(alloca),
                          .borders = g_array_new(false, false, sizeof(unsigned))};
  g_ptr_array_add(graph->locals, local);
  g_hash_table_insert(frame->locals, alloca, local);
  if (!LLVMIsAConstantInt(count) || LLVMConstIntGetZExtValue(count) != 1 ||
      LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(alloca)))
    give_up("it has an array of variable length, or calls alloca");
  g_autoptr(GArray) pointers = g_array_new(false, false, sizeof(struct pointer));
  struct survey survey = {.local = local, .pointers = pointers};
  if (local->size <= MOST_PRIVATE_BYTES &&
      stays_private(&survey, (struct pointer){frame, alloca, 0}))
    make_private(graph, &survey);
  else if (frame->caller && !has_lifetime(alloca)) /* nothing would show where it ends */
    give_up("%s hands out the address of a parameter", frame->function->source_name);
}

static void note_name(LLVMMetadataRef variable, LLVMValueRef address, void *names) {
  g_hash_table_insert(names, address, (char *)bridge_describe(variable).name);
}

void sort_out_locals(struct graph *graph) {
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (struct activation *, frame, graph->frames) {
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) code = ir_instructions(frame->function->value);
    bridge_each_local(frame->function->value, note_name, names);
    FOR_EACH (LLVMValueRef, alloca, code) {
      if (!LLVMIsAAllocaInst(alloca))
        continue;
      char *name = g_hash_table_contains(names, alloca) ? g_hash_table_lookup(names, alloca) : "";
      const unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) + 1;
      g_hash_table_insert(counts, name, GUINT_TO_POINTER(count));
      add_local(graph, frame, alloca, g_strdup_printf("%s#%u", name, count));
    }
  }
}

static void give_address(struct local *local, struct local *partner) {
  local->address = partner->address = unknown(ADDRESS_BITS);
  declare_object(local->address, local->size);
}

static void pair_locals(const struct graph *graph, const struct graph *other, bool needs_name) {
  FOR_EACH (struct local *, local, graph->locals)
    FOR_EACH (struct local *, partner, other->locals)
      if (graph != other && !local->address && !partner->address && local->size == partner->size &&
          local->alignment == partner->alignment &&
          (!needs_name || strcmp(local->name, partner->name) == 0))
        give_address(local, partner);
}

/* Any pairing is sound: it only says which of the layouts that the stack may have are compared. */
void place_locals(const struct graph *graph, const struct graph *other) {
  pair_locals(graph, other, true);
  pair_locals(graph, other, false);
  for (int i = 0; i < 2; i++)
    FOR_EACH (struct local *, local, (i ? other : graph)->locals)
      if (!local->address)
        give_address(local, local);
}
