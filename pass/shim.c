/* Replaces a marked function by a shim that packs its arguments into a frame and hands it to the
 * runtime, together with thunks that call each revision from such a frame. */
#include "twin.h"

#include <string.h>

enum { VA_LIST_BYTES = 24 };

struct frame {
  uint64_t *offsets; /* of each machine argument, then of the va_list */
  unsigned count;
};

static struct frame lay_out_frame(const struct ir *ir, LLVMValueRef function) {
  struct frame frame = {.count = LLVMCountParams(function)};
  frame.offsets = g_new(uint64_t, frame.count + 1);
  uint64_t at = 0;
  for (unsigned i = 0; i < frame.count; i++) {
    frame.offsets[i] = at;
    at += (LLVMABISizeOfType(ir->layout, LLVMTypeOf(LLVMGetParam(function, i))) + 7) / 8 * 8;
  }
  frame.offsets[frame.count] = at;
  return frame;
}

static LLVMTypeRef result_type(LLVMValueRef function) {
  return LLVMGetReturnType(LLVMGlobalGetValueType(function));
}

/* The C type `bool` is one bit in a register and a whole byte in memory. */
static void store_value(struct ir *ir, LLVMValueRef value, LLVMValueRef address) {
  if (LLVMTypeOf(value) == LLVMInt1TypeInContext(ir->context))
    value = LLVMBuildZExt(ir->builder, value, ir->i8, "");
  LLVMSetAlignment(LLVMBuildStore(ir->builder, value, address), sizeof(uint64_t));
}

static LLVMValueRef load_value(struct ir *ir, LLVMTypeRef type, LLVMValueRef address) {
  bool is_bit = type == LLVMInt1TypeInContext(ir->context);
  LLVMValueRef value = LLVMBuildLoad2(ir->builder, is_bit ? ir->i8 : type, address, "");
  LLVMSetAlignment(value, sizeof(uint64_t));
  return is_bit ? LLVMBuildTrunc(ir->builder, value, type, "") : value;
}

/* Variable arguments cannot be passed on. A copy of the function takes one, the address of the
 * shim's va_list, and starts from that wherever the original started from its own. */
static LLVMValueRef copy_for_va_list(struct ir *ir, LLVMValueRef function) {
  LLVMValueRef copy = bridge_clone_function(function);
  ir_make_internal(copy);
  g_autoptr(GPtrArray) instructions = ir_instructions(copy);
  FOR_EACH (LLVMValueRef, start, instructions) {
    if (!g_str_has_prefix(ir_callee_name(start), "llvm.va_start"))
      continue;
    LLVMValueRef own = LLVMGetOperand(start, 0);
    ir_position_before(ir, LLVMGetNextInstruction(start));
    LLVMValueRef shims = LLVMBuildVAArg(ir->builder, own, ir->pointer, "");
    ir_call_intrinsic(ir, "llvm.va_copy", (LLVMValueRef[]){own, shims}, 2);
  }
  return copy;
}

/* Vector arguments travel differently unless caller and callee are built for the same processor. */
static void copy_code_settings(LLVMValueRef from, LLVMValueRef to) {
  unsigned count = LLVMGetAttributeCountAtIndex(from, LLVMAttributeFunctionIndex);
  g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count + 1);
  LLVMGetAttributesAtIndex(from, LLVMAttributeFunctionIndex, attributes);
  for (unsigned i = 0; i < count; i++)
    if (LLVMIsStringAttribute(attributes[i]) ||
        LLVMGetEnumAttributeKind(attributes[i]) ==
            LLVMGetEnumAttributeKindForName("uwtable", strlen("uwtable")))
      LLVMAddAttributeAtIndex(to, LLVMAttributeFunctionIndex, attributes[i]);
  LLVMRemoveStringAttributeAtIndex(to, LLVMAttributeFunctionIndex, CLONE_ATTRIBUTE,
                                   strlen(CLONE_ATTRIBUTE));
}

static LLVMValueRef add_thunk(struct ir *ir, LLVMValueRef callee, const struct frame *frame) {
  LLVMTypeRef callee_type = LLVMGlobalGetValueType(callee);
  g_autofree char *name = g_strconcat("twincall.run.", ir_name(callee), NULL);
  if (LLVMIsFunctionVarArg(callee_type))
    callee = copy_for_va_list(ir, callee);
  /* A thunk has no barriers, so no clone may end up inside one. */
  ir_remove_attribute(callee, LLVMAttributeFunctionIndex, "alwaysinline");

  LLVMValueRef thunk = ir_add_function(
      ir, name, LLVMFunctionType(ir->nothing, (LLVMTypeRef[]){ir->pointer, ir->pointer}, 2, false));
  copy_code_settings(callee, thunk);
  g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, frame->count + 1);
  for (unsigned i = 0; i < frame->count; i++)
    arguments[i] = load_value(ir, LLVMTypeOf(LLVMGetParam(callee, i)),
                              ir_build_offset(ir, LLVMGetParam(thunk, 0), frame->offsets[i]));
  unsigned count = frame->count;
  if (LLVMIsFunctionVarArg(callee_type))
    arguments[count++] = ir_build_offset(ir, LLVMGetParam(thunk, 0), frame->offsets[frame->count]);
  LLVMValueRef call = LLVMBuildCall2(ir->builder, callee_type, callee, arguments, count, "");
  bridge_copy_call_attributes(callee, call);
  ir_add_attribute(call, "noinline");
  if (result_type(callee) != ir->nothing)
    store_value(ir, call, LLVMGetParam(thunk, 1));
  LLVMBuildRetVoid(ir->builder);
  return thunk;
}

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

static uint64_t result_in_memory(const struct ir *ir, LLVMValueRef function) {
  LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(
      function, 1, LLVMGetEnumAttributeKindForName("sret", strlen("sret")));
  return attribute ? LLVMABISizeOfType(ir->layout, LLVMGetTypeAttributeValue(attribute)) : 0;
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
  struct verdict verdict = {0};
  verdict.signature[TC_NEW] = type_table_add_signature(twin->types, new->value, frame->offsets);
  if (!old) {
    verdict.obstacle = g_strdup("the old revision has no function of that name");
  } else if (shape_of_type(LLVMGlobalGetValueType(old->value)) != shape_of_type(type) ||
             result_in_memory(ir, old->value) != result_in_memory(ir, new->value)) {
    verdict.obstacle = g_strdup("its signature changed");
  } else {
    verdict.signature[TC_OLD] = type_table_add_signature(twin->types, old->value, frame->offsets);
    compare_parameters(twin, &verdict);
  }
  return verdict;
}

static const char *unsupported(const struct ir *ir, const struct symbol *target) {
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
  uint64_t size = result_in_memory(ir, body);
  uint64_t flags = verdict->flags | (size ? TC_RESULT_IN_MEMORY : 0);
  if (result_type(body) != ir->nothing)
    size = LLVMABISizeOfType(ir->layout, result_type(body));

  struct ir_record record = {0};
  IR_FIELD(record, struct tc_target, name) = ir_string(ir, target->source_name);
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
  IR_FIELD(record, struct tc_target, result_size) = ir_number(ir, size);
  IR_FIELD(record, struct tc_target, flags) = ir_number(ir, flags);
  IR_FIELD(record, struct tc_target, obstacle) = ir_string(ir, verdict->obstacle);
  IR_FIELD(record, struct tc_target, doubt) = ir_string(ir, verdict->doubt);
  return ir_add_private(ir, ir_record_value(ir, &record, sizeof(struct tc_target)),
                        "twincall.target", false);
}

void add_shim(struct twin *twin, struct symbol *target) {
  struct ir *ir = &twin->ir;
  LLVMValueRef body = target->plain;
  const char *refusal = unsupported(ir, target);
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
