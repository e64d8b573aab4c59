/* In a shadow build both sides share one state, laid out by the new revision. Where a struct
 * changed, old code may still use objects of its own; so each place at which it takes hold of one
 * asks the runtime whose memory that is. */
#include "clones/twin.h"

#include <string.h>

struct layout_guard {
  struct twin *twin;
  struct ir ir;
  GHashTable *changed; /* struct name to its tc_fit */
};

static enum tc_fit fit_of(const struct twin *twin, const char *name, type_id old_id) {
  const struct tc_type *old = type_table_get(twin->types, old_id);
  type_id new_id = GPOINTER_TO_UINT(g_hash_table_lookup(twin->new_unit->structs, name));
  if (new_id)
    return tc_type_fit(old, type_table_get(twin->types, new_id), TC_SHALLOW);
  if (old->kind == TC_IGNORED)
    return TC_FITS;

  GHashTableIter others;
  void *other;
  g_hash_table_iter_init(&others, twin->new_unit->structs);
  while (g_hash_table_iter_next(&others, NULL, &other)) {
    const struct tc_type *renamed = type_table_get(twin->types, GPOINTER_TO_UINT(other));
    if (renamed->size == old->size && tc_type_fit(old, renamed, TC_SHALLOW) == TC_FITS)
      return TC_FITS;
  }
  /* It may be gone, or this file may just have stopped using it. */
  return TC_FITS_RENAMED;
}

static void guard(struct layout_guard *guard, LLVMValueRef object, const char *name,
                  LLVMValueRef before) {
  enum tc_fit fit = GPOINTER_TO_INT(g_hash_table_lookup(guard->changed, name));
  if (fit == TC_FITS || LLVMIsAAllocaInst(bridge_underlying_object(object)))
    return;
  struct ir *ir = &guard->ir;
  g_autofree char *reason = g_strdup_printf("needs a shared object of type %s, whose %s changed",
                                            name, fit == TC_DOES_NOT_FIT ? "layout" : "definition");
  ir_position_before(ir, before);
  IR_HOOK(
      ir, "__twincall_relaid", ir->nothing, object,
      LLVMConstInt(ir->i32, fit == TC_DOES_NOT_FIT ? TC_STOPS_CALL : TC_VOIDS_DIFFERENCE, false),
      ir_string(ir, reason));
}

/* Clang names the type "struct.name", and a second module in one context adds ".7". */
static void guard_field_access(struct layout_guard *layouts, LLVMValueRef instruction) {
  if (!LLVMIsAGetElementPtrInst(instruction))
    return;
  LLVMTypeRef type = LLVMGetGEPSourceElementType(instruction);
  const char *full = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
  const char *dot = full ? strchr(full, '.') : NULL;
  if (!dot || LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMPointerTypeKind)
    return;
  const char *scope = strrchr(dot, ':');
  const char *start = (scope ? scope : dot) + 1;
  g_autofree char *name = g_strndup(start, strcspn(start, "."));
  guard(layouts, LLVMGetOperand(instruction, 0), name, instruction);
}

/* Unions, leading bit-fields and whole copies are reached with no field access to show for it. */
static void guard_variable(LLVMMetadataRef variable, LLVMValueRef address, void *context) {
  struct layout_guard *layouts = context;
  struct type_table *types = layouts->twin->types;
  const struct tc_type *type =
      type_table_get(types, type_table_add(types, bridge_describe(variable).type));
  const struct tc_type *pointee = type && type->kind == TC_POINTER ? tc_target_of(type) : NULL;
  if (!pointee || pointee->kind == TC_OPAQUE || !address || !LLVMIsAAllocaInst(address))
    return;
  FOR_EACH_USE (use, address) {
    LLVMValueRef store = LLVMGetUser(use);
    if (LLVMIsAStoreInst(store) && LLVMGetOperand(store, 0) != address &&
        LLVMTypeOf(LLVMGetOperand(store, 0)) == layouts->ir.pointer)
      guard(layouts, LLVMGetOperand(store, 0), tc_name_at(&pointee->name), store);
  }
}

static void guard_unit(struct twin *twin, const struct unit *old) {
  g_autoptr(GHashTable) changed = g_hash_table_new(g_str_hash, g_str_equal);
  GHashTableIter structs;
  void *name;
  void *id;
  g_hash_table_iter_init(&structs, old->structs);
  while (g_hash_table_iter_next(&structs, &name, &id)) {
    enum tc_fit fit = fit_of(twin, name, GPOINTER_TO_UINT(id));
    if (fit != TC_FITS)
      g_hash_table_insert(changed, name, GINT_TO_POINTER(fit));
  }
  if (g_hash_table_size(changed) == 0)
    return;

  twin->has_changed_layouts = true;
  struct layout_guard layouts = {twin, ir_open(old->module), changed};
  FOR_EACH (struct symbol *, symbol, old->symbols) {
    if (!symbol->is_function || !symbol->is_wanted)
      continue;
    g_autoptr(GPtrArray) instructions = ir_instructions(symbol->value);
    bridge_each_local(symbol->value, guard_variable, &layouts);
    FOR_EACH (LLVMValueRef, instruction, instructions)
      guard_field_access(&layouts, instruction);
  }
  ir_close(&layouts.ir);
}

void guard_changed_layouts(struct twin *twin) {
  FOR_EACH (struct unit *, unit, twin->units)
    if (unit->side == TC_OLD)
      guard_unit(twin, unit);
}
