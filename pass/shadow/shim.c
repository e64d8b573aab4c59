/* Replaces a marked function by a shim that packs its arguments into a frame and hands it to the
 * runtime, together with thunks that call each revision from such a frame. */
#include "run/run.h"

#include <string.h>

enum { VA_LIST_BYTES = 24 };

/* The shim takes over the name and every use; the original lives on as the plain body. */
static LLVMValueRef take_place_of(struct ir *ir, LLVMValueRef body) {
  g_autofree char *name = g_strdup(ir_name(body));
  g_autofree char *body_name = g_strconcat("twincall.plain.", name, NULL);
  ir_rename(body, body_name);
  LLVMValueRef shim = ir_add_function(ir, name, LLVMGlobalGetValueType(body));
  LLVMSetLinkage(shim, LLVMGetLinkage(body));
  bridge_copy_attributes(body, shim);
  bridge_move_comdat(body, shim);
  static const char *const untrue[] = {"memory", "willreturn", "sanitize_address"};
  for (size_t i = 0; i < G_N_ELEMENTS(untrue); i++)
    ir_remove_attribute(shim, LLVMAttributeFunctionIndex, untrue[i]);
  bridge_replace_uses(body, shim);
  ir_make_internal(body);
  return shim;
}

static LLVMValueRef build_buffer(struct ir *ir, uint64_t size) {
  LLVMValueRef buffer = LLVMBuildAlloca(ir->builder, LLVMArrayType2(ir->i8, size), "");
  LLVMSetAlignment(buffer, 2 * sizeof(uint64_t));
  return buffer;
}

static void build_shim(struct ir *ir, LLVMValueRef shim, const struct frame *frame,
                       LLVMValueRef record) {
  LLVMPositionBuilderAtEnd(ir->builder, LLVMGetEntryBasicBlock(shim));
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  LLVMValueRef arguments = build_buffer(ir, frame->offsets[frame->count] + VA_LIST_BYTES);
  LLVMValueRef result = build_buffer(ir, TC_RESULT_BYTES);
  for (unsigned i = 0; i < frame->count; i++)
    store_value(ir, LLVMGetParam(shim, i), ir_build_offset(ir, arguments, frame->offsets[i]));
  if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(shim))) {
    LLVMValueRef list = ir_build_offset(ir, arguments, frame->offsets[frame->count]);
    ir_call_intrinsic(ir, "llvm.va_start", &list, 1);
  }
  LLVMValueRef call = IR_HOOK(ir, "__twincall_call", ir->nothing, record, arguments, result);
  ir_remove_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "nounwind");
  if (result_type(shim) == ir->nothing)
    LLVMBuildRetVoid(ir->builder);
  else
    LLVMBuildRet(ir->builder, load_value(ir, result_type(shim), result));
}

static bool has_label_table(const struct symbol *function) {
  FOR_EACH (struct symbol *, used, function->references)
    if (used->holds_labels)
      return true;
  return false;
}

/* Whether the two revisions can be called with one frame, and what a difference would be worth. */
struct verdict {
  char *obstacle;
  char *doubt;
  uint64_t flags;
  type_id signature[TC_SIDES];
};

static void compare_parameters(const struct twin *twin, struct verdict *verdict) {
  const struct tc_type *old = type_table_get(twin->types, verdict->signature[TC_OLD]);
  const struct tc_type *new = type_table_get(twin->types, verdict->signature[TC_NEW]);
  for (uint32_t i = 0; i < MIN(old->member_count, new->member_count) && !verdict->obstacle; i++) {
    const struct tc_member *before = &tc_members_of(old)[i];
    const struct tc_member *now = &tc_members_of(new)[i];
    const char *name = tc_name_at(&now->name);
    const struct tc_member *namesake = *name ? tc_member_named(old, name) : NULL;
    enum tc_fit fit = tc_type_fit(tc_type_of(before), tc_type_of(now), TC_THROUGH_POINTERS);
    const struct tc_type *subject = tc_type_of(now);
    while (subject && subject->kind == TC_POINTER)
      subject = tc_target_of(subject);
    const char *type_name = subject ? tc_name_at(&subject->name) : "void";
    if (fit == TC_DOES_NOT_FIT)
      verdict->obstacle =
          g_strdup_printf("the layout behind its parameter %s (%s) changed", name, type_name);
    else if (!verdict->doubt && fit == TC_FITS_RENAMED)
      verdict->doubt =
          g_strdup_printf("fields behind its parameter %s (%s) were renamed", name, type_name);
    else if (!verdict->doubt && namesake && namesake != before)
      verdict->doubt = g_strdup_printf("its parameter %s moved to another position", name);
  }
  if (tc_type_fit(tc_target_of(old), tc_target_of(new), TC_THROUGH_POINTERS) != TC_FITS)
    verdict->flags |= TC_RESULT_RELAID;
}

static struct verdict judge(struct twin *twin, const struct symbol *new,
                            const struct frame *frame) {
  const struct ir *ir = &twin->ir;
  const struct symbol *old = new->counterpart;
  LLVMTypeRef type = LLVMGlobalGetValueType(new->value);
  struct verdict verdict = {.flags = new->is_retyped ? TC_RESULT_RELAID : 0};
  verdict.signature[TC_NEW] =
      type_table_add_signature(twin->types, new->value, frame->offsets, true);
  if (!old) {
    verdict.obstacle = g_strdup("the old revision has no function of that name");
  } else if (shape_of_type(LLVMGlobalGetValueType(old->value)) != shape_of_type(type) ||
             result_in_memory(ir, old->value) != result_in_memory(ir, new->value)) {
    verdict.obstacle = g_strdup("its signature changed");
  } else {
    verdict.signature[TC_OLD] =
        type_table_add_signature(twin->types, old->value, frame->offsets, true);
    verdict.doubt = twin->run ? g_strdup(twin->run->doubt) : NULL;
    compare_parameters(twin, &verdict);
  }
  return verdict;
}

const char *why_no_shim_fits(const struct ir *ir, const struct symbol *target) {
  LLVMTypeRef type = LLVMGlobalGetValueType(target->value);
  if (ir_has_attribute(target->value, LLVMAttributeFunctionIndex, "naked") ||
      ir_has_attribute(target->value, LLVMAttributeFunctionIndex, "returns_twice"))
    return "it depends on its caller's frame";
  if (result_type(target->value) != ir->nothing &&
      LLVMABISizeOfType(ir->layout, result_type(target->value)) > TC_RESULT_BYTES)
    return "its result is a vector of more than 64 bytes";
  if (LLVMIsFunctionVarArg(type) &&
      (has_label_table(target) || (target->counterpart && has_label_table(target->counterpart))))
    return "it has both variable arguments and a table of labels";
  return NULL;
}

static LLVMValueRef emit_record(struct twin *twin, struct symbol *target, LLVMValueRef body,
                                const struct frame *frame, const struct verdict *verdict) {
  struct ir *ir = &twin->ir;
  LLVMMetadataRef subprogram = LLVMGetSubprogram(body);
  struct debug_node source =
      subprogram ? bridge_describe(subprogram) : (struct debug_node){.file = twin->new_unit->path};
  uint64_t flags = verdict->flags | (result_in_memory(ir, body) ? TC_RESULT_IN_MEMORY : 0);

  struct ir_record record = {0};
  IR_FIELD(record, struct tc_target, name) = ir_string(ir, target->source_name);
  IR_FIELD(record, struct tc_target, module) = twin->module_record;
  IR_FIELD(record, struct tc_target, file) = ir_string(ir, source.file);
  IR_FIELD(record, struct tc_target, line) = ir_number(ir, source.line);
  IR_FIELD(record, struct tc_target, function) = function_record(twin, target);
  IR_FIELD(record, struct tc_target, run[TC_PLAIN]) = add_thunk(ir, body, frame);
  if (!verdict->obstacle) {
    IR_FIELD(record, struct tc_target, run[TC_NEW]) = add_thunk(ir, target->value, frame);
    IR_FIELD(record, struct tc_target, run[TC_OLD]) =
        add_thunk(ir, target->counterpart->value, frame);
  }
  for (int side = 0; side < TC_SIDES; side++)
    (&IR_FIELD(record, struct tc_target, signature))[side] =
        type_reference(twin, verdict->signature[side]);
  IR_FIELD(record, struct tc_target, result_size) = ir_number(ir, result_size(ir, body));
  IR_FIELD(record, struct tc_target, flags) = ir_number(ir, flags);
  IR_FIELD(record, struct tc_target, obstacle) = ir_string(ir, verdict->obstacle);
  IR_FIELD(record, struct tc_target, doubt) = ir_string(ir, verdict->doubt);
  return ir_add_private(ir, ir_record_value(ir, &record, sizeof(struct tc_target)),
                        "twincall.target", false);
}

void add_shim(struct twin *twin, struct symbol *target) {
  struct ir *ir = &twin->ir;
  LLVMValueRef body = target->plain;
  const char *refusal = why_no_shim_fits(ir, target);
  if (refusal) {
    ir_diagnose(ir->module, body, LLVMDSError, "cannot compare %s: %s", target->source_name,
                refusal);
    return;
  }
  struct frame frame = lay_out_frame(ir, body);
  struct verdict verdict = judge(twin, target, &frame);
  if (verdict.obstacle)
    ir_diagnose(ir->module, body, LLVMDSWarning, "%s is marked, but will be inconclusive: %s",
                target->source_name, verdict.obstacle);

  target->plain = take_place_of(ir, body);
  LLVMValueRef record = emit_record(twin, target, body, &frame, &verdict);
  build_shim(ir, target->plain, &frame, record);
  g_ptr_array_add(twin->targets, record);
  g_free(verdict.obstacle);
  g_free(verdict.doubt);
  g_free(frame.offsets);
}
