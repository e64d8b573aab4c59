/* Makes an unmodified libFuzzer harness tell the worker about each call between it and the project.
 */
#include "executables.h"
#include "shapes.h"

#include <string.h>

bool is_harness_code(const struct check *check, const struct symbol *symbol) {
  const struct symbol *harness = check->harness[symbol->unit->side];
  if (!harness || symbol->unit != harness->unit || !symbol->file)
    return false;
  g_autofree char *name = g_path_get_basename(symbol->file);
  g_autofree char *compiled = g_path_get_basename(check->harness_file[symbol->unit->side]);
  return g_strcmp0(symbol->file, harness->file) == 0 || g_str_equal(name, compiled);
}

static void add_callee(const struct check *check, GPtrArray *callees, struct symbol *callee) {
  if (callee && callee->is_function && is_project_code(callee) && !is_harness_code(check, callee) &&
      !g_ptr_array_find(callees, callee, NULL))
    g_ptr_array_add(callees, callee);
}

static GPtrArray *harness_code(const struct check *check, enum tc_side side, GHashTable *reach) {
  GPtrArray *code = g_ptr_array_new();
  FOR_EACH (struct symbol *, symbol, check->definitions[side])
    if (is_harness_code(check, symbol) && g_hash_table_contains(reach, symbol))
      g_ptr_array_add(code, symbol);
  return code;
}

/* The functions of the project that the harness may call. The first `named` appear in its code; it
 * may reach the others through a pointer. */
static GPtrArray *project_callees(const struct check *check, enum tc_side side, guint *named) {
  GPtrArray *callees = g_ptr_array_new();
  g_autoptr(GHashTable) reach = reach_of(check->harness[side]);
  g_autoptr(GPtrArray) callers = harness_code(check, side, reach);
  FOR_EACH (const struct symbol *, caller, callers)
    FOR_EACH (struct symbol *, used, caller->references)
      add_callee(check, callees, used->definition);
  *named = callees->len;
  FOR_EACH (struct symbol *, symbol, check->definitions[side])
    if (symbol->is_address_taken && g_hash_table_contains(reach, symbol))
      FOR_EACH (const struct symbol *, caller, callers)
        if (g_ptr_array_find(caller->indirect_calls, LLVMGlobalGetValueType(symbol->value), NULL))
          add_callee(check, callees, symbol);
  return callees;
}

bool fits_frame(const struct check *check, const struct symbol *function) {
  const struct ir *ir = &check->twin.ir;
  return LLVMCountParams(function->value) <= TC_FRAME_BYTES / 16 &&
         (result_in_memory(ir, function->value) ||
          result_size(ir, function->value) <= TC_RESULT_BYTES);
}

/* The first entry is the harness itself, under which whatever could not be checked is reported. A
 * name that is a macro in one revision and a function in the other gets no entry, as only one side
 * would make the call. */
void choose_harness_entries(struct check *check) {
  json_object_set_new(check->analysis, "automatic", json_true());
  struct entry *harness = add_entry(check, check->harness[TC_NEW], TC_IS_TARGET);
  describe_entry(check, harness);
  if (unit_definition(harness->symbol->unit, HARNESS_SET_UP))
    add_reach(harness->reach, unit_definition(harness->symbol->unit, HARNESS_SET_UP));
  guint named;
  g_autoptr(GPtrArray) old_callees =
      project_callees(check, check->is_single ? TC_NEW : TC_OLD, &named);
  g_autoptr(GPtrArray) callees = project_callees(check, TC_NEW, &named);
  FOR_EACH (struct symbol *, callee, callees) {
    struct symbol *old = revision_of(check, callee, TC_OLD);
    if (!g_ptr_array_find(old_callees, old, NULL) || !fits_frame(check, callee) ||
        !fits_frame(check, old))
      continue;
    struct entry *entry =
        add_entry(check, callee, TC_IS_TARGET | (is_chosen(check, callee) ? TC_IS_STRICT : 0));
    entry->is_needed = true;
    entry->is_helper = callee_index >= named || !reaches_change(entry->reach);
    describe_entry(check, entry);
  }
  find_kinds(check);
  FOR_EACH (struct entry *, entry, check->entries) {
    const struct tc_type *signature = signature_of(check, entry, TC_NEW);
    mark_hidden_handles(check, entry);
    if (signature->member_count == 1 && name_suggests(entry->symbol->source_name, HINT_DESTRUCTOR))
      member_at(signature, 0)->uses |= TC_ENDS_OBJECT;
  }
  /* The harness's own variables are compared only where it passes them to the project. */
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    if (!symbol->is_function && is_harness_code(check, symbol))
      symbol->marks |= MARK_IGNORE;
}

static bool is_lifetime_marker(LLVMValueRef instruction) {
  return g_str_has_prefix(ir_callee_name(instruction), "llvm.lifetime");
}

static bool is_handed_out(LLVMValueRef address) {
  FOR_EACH_USE (use, address) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAGetElementPtrInst(user) || LLVMIsASelectInst(user)
            ? is_handed_out(user)
            : LLVMIsAPHINode(user) || (ir_is_call(user) && !LLVMIsAIntrinsicInst(user)) ||
                  (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == address))
      return true;
  }
  return false;
}

static void move_to_heap(struct ir *ir, LLVMValueRef local, const GPtrArray *returns) {
  g_autoptr(GPtrArray) markers = g_ptr_array_new();
  FOR_EACH_USE (use, local)
    if (is_lifetime_marker(LLVMGetUser(use)))
      g_ptr_array_add(markers, LLVMGetUser(use));
  FOR_EACH (LLVMValueRef, marker, markers)
    LLVMInstructionEraseFromParent(marker);
  LLVMBasicBlockRef block = LLVMGetInstructionParent(local);
  LLVMValueRef function = LLVMGetBasicBlockParent(block);
  if (LLVMIsAConstant(LLVMGetOperand(local, 0)) && block == LLVMGetEntryBasicBlock(function))
    ir_position_at_entry(ir, function);
  else
    ir_position_before(ir, local);
  LLVMValueRef size =
      LLVMBuildMul(ir->builder, LLVMBuildZExt(ir->builder, LLVMGetOperand(local, 0), ir->i64, ""),
                   ir_number(ir, LLVMABISizeOfType(ir->layout, LLVMGetAllocatedType(local))), "");
  LLVMValueRef moved = IR_HOOK(ir, "__twincall_open_local", ir->pointer, size,
                               ir_number(ir, LLVMGetAlignment(local)));
  LLVMReplaceAllUsesWith(local, moved);
  LLVMInstructionEraseFromParent(local);
  FOR_EACH (LLVMValueRef, at, returns) {
    ir_position_before(ir, at);
    if (block == LLVMGetEntryBasicBlock(function))
      IR_HOOK(ir, "__twincall_close_local", ir->nothing, moved);
  }
}

static LLVMValueRef add_room(struct ir *ir, LLVMValueRef function, uint64_t size) {
  ir_position_before(ir, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
  return LLVMBuildAlloca(ir->builder, LLVMArrayType2(ir->i64, size / 8 + 1), "");
}

static LLVMValueRef site_of(struct ir *ir, LLVMValueRef call) {
  unsigned length = 0;
  const char *file = LLVMGetDebugLocFilename(call, &length);
  g_autofree char *site =
      g_strdup_printf("%.*s:%u", (int)length, file ? file : "", LLVMGetDebugLocLine(call));
  return ir_string(ir, site + (g_str_has_prefix(site, "./") ? 2 : 0));
}

/* Surrounds the call with hooks that show the worker its arguments and result. In an executable the
 * arguments are then loaded back, since the worker may have altered them. */
static void report_call(struct ir *ir, const struct watch *watch, LLVMValueRef call,
                        LLVMValueRef callee, LLVMValueRef index) {
  LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
  struct frame frame = lay_out_frame(ir, callee);
  g_autofree uint64_t *offsets = frame.offsets;
  LLVMValueRef arguments = add_room(ir, caller, offsets[frame.count]);
  LLVMValueRef result = add_room(ir, caller, TC_RESULT_BYTES);
  ir_position_before(ir, call);
  const unsigned count = MIN(frame.count, LLVMGetNumArgOperands(call));
  for (unsigned i = 0; i < count; i++)
    store_value(ir, LLVMGetOperand(call, i), ir_build_offset(ir, arguments, offsets[i]));
  if (watch->is_of_executable)
    IR_HOOK(ir, "__twincall_reach_site", ir->nothing, site_of(ir, call));
  IR_HOOK(ir, "__twincall_before_call", ir->nothing, index, arguments);
  for (unsigned i = 0; watch->is_of_executable && i < count; i++)
    LLVMSetOperand(call, i,
                   load_value(ir, LLVMTypeOf(LLVMGetOperand(call, i)),
                              ir_build_offset(ir, arguments, offsets[i])));
  ir_position_before(ir, LLVMIsAInvokeInst(call)
                             ? bridge_first_insertion_point(LLVMGetNormalDest(call))
                             : LLVMGetNextInstruction(call));
  if (LLVMTypeOf(call) != ir->nothing)
    store_value(ir, call, result);
  IR_HOOK(ir, "__twincall_after_call", ir->nothing, result);
}

/* Emits code that compares the pointer with each entry, and reports the index of the match, or 0.
 */
static void report_call_through_pointer(struct check *check, const struct watch *watch,
                                        enum tc_side side, LLVMValueRef call) {
  struct ir *ir = &check->twin.ir;
  LLVMValueRef index = ir_number(ir, 0);
  LLVMValueRef example = NULL;
  ir_position_before(ir, call);
  FOR_EACH (const struct entry *, entry, watch->entries) {
    const struct symbol *function = revision_of(check, entry->symbol, side);
    const guint row = GPOINTER_TO_UINT(g_hash_table_lookup(watch->rows, function->value));
    if (row == 0 || !function->is_address_taken ||
        LLVMGlobalGetValueType(function->value) != LLVMGetCalledFunctionType(call))
      continue;
    example = function->value;
    LLVMValueRef is_it =
        LLVMBuildICmp(ir->builder, LLVMIntEQ, LLVMGetCalledValue(call), example, "");
    index = LLVMBuildSelect(ir->builder, is_it, ir_number(ir, row), index, "");
  }
  if (example)
    report_call(ir, watch, call, example, index);
}

/* Expects that each direct call has been bound to its own side's definition. */
static void report_calls(struct check *check, const struct watch *watch, enum tc_side side,
                         const GPtrArray *calls) {
  struct ir *ir = &check->twin.ir;
  FOR_EACH (LLVMValueRef, call, calls) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (!LLVMIsAConstant(callee) && !LLVMIsAInlineAsm(callee))
      report_call_through_pointer(check, watch, side, call);
    const guint row = GPOINTER_TO_UINT(g_hash_table_lookup(watch->rows, callee));
    if (row)
      report_call(ir, watch, call, callee, ir_number(ir, row));
  }
}

static bool has_same_shape(const struct tc_type *one, const struct tc_type *other) {
  bool is_same =
      one->member_count == other->member_count && !tc_target_of(one) == !tc_target_of(other);
  for (uint32_t i = 0; is_same && i < one->member_count; i++)
    is_same = strcmp(spelling_of(one, i), spelling_of(other, i)) == 0;
  return is_same;
}

/* Adds the names of the project's parameters and fields that have this callback's signature. They
 * usually say more about its purpose than the harness's name for it. */
static void add_declared_names(GString *names, const struct tc_type *owner,
                               const struct tc_type *signature) {
  for (uint32_t i = 0; i < owner->member_count; i++) {
    const struct tc_type *type = type_of(owner, i);
    if (points_to(type, TC_FUNCTION) && has_same_shape(tc_target_of(type), signature))
      g_string_append_printf(names, " %s %s", name_of(owner, i), tc_name_at(&type->name));
    else if (owner->kind == TC_FUNCTION && points_to(type, TC_STRUCT))
      add_declared_names(names, tc_target_of(type), signature);
  }
}

static bool is_callback(const struct symbol *symbol) {
  return symbol->is_function && symbol->is_wanted && symbol->is_address_taken;
}

static enum tc_callback_style style_of(const struct check *check, const struct watch *watch,
                                       const struct symbol *callback, type_id id,
                                       bool is_beside_allocator) {
  const struct tc_type *signature = type_table_get(check->twin.types, id);
  g_autoptr(GString) names = g_string_new(callback->source_name);
  FOR_EACH (const struct entry *, entry, watch->entries)
    add_declared_names(names, signature_of(check, entry, TC_NEW), signature);
  return style_of_callback(signature, names->str, is_beside_allocator);
}

static void report_callback(struct check *check, const struct watch *watch,
                            const struct symbol *callback, const GPtrArray *returns,
                            bool has_allocator) {
  struct ir *ir = &check->twin.ir;
  type_id signature = describe_function(check, callback);
  struct ir_record record = {0};
  IR_FIELD(record, struct tc_harness_callback, name) = ir_string(ir, callback->source_name);
  IR_FIELD(record, struct tc_harness_callback, signature) = type_reference(&check->twin, signature);
  const enum tc_callback_style style = style_of(check, watch, callback, signature, has_allocator);
  IR_FIELD(record, struct tc_harness_callback, style) = ir_number(ir, style);
  struct frame frame = lay_out_frame(ir, callback->value);
  g_autofree uint64_t *offsets = frame.offsets;
  LLVMValueRef arguments = add_room(ir, callback->value, offsets[frame.count]);
  ir_position_at_entry(ir, callback->value);
  for (unsigned i = 0; i < frame.count; i++)
    store_value(ir, LLVMGetParam(callback->value, i), ir_build_offset(ir, arguments, offsets[i]));
  LLVMValueRef row =
      ir_add_private(ir, ir_record_value(ir, &record, sizeof(struct tc_harness_callback)),
                     "twincall.callback", true);
  IR_HOOK(ir, "__twincall_called_back", ir->nothing, row, arguments);
  FOR_EACH (LLVMValueRef, at, returns) {
    ir_position_before(ir, at);
    if (watch->is_of_executable && style == TC_ALLOCATES &&
        result_type(callback->value) == ir->pointer)
      IR_HOOK(ir, "__twincall_allocator_returns", ir->nothing, row, arguments,
              LLVMGetOperand(at, 0));
    IR_HOOK(ir, "__twincall_callback_returns", ir->nothing, arguments);
  }
}

static void instrument_function(struct check *check, const struct watch *watch,
                                const struct symbol *function, bool has_allocator) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  g_autoptr(GPtrArray) locals = g_ptr_array_new();
  g_autoptr(GPtrArray) calls = g_ptr_array_new();
  g_autoptr(GPtrArray) returns = g_ptr_array_new();
  FOR_EACH (LLVMValueRef, at, instructions) {
    if (LLVMIsAAllocaInst(at) && is_handed_out(at))
      g_ptr_array_add(locals, at);
    else if (LLVMIsAReturnInst(at))
      g_ptr_array_add(returns, at);
    else if (ir_is_call(at) && !LLVMIsAIntrinsicInst(at))
      g_ptr_array_add(calls, at);
  }
  FOR_EACH (LLVMValueRef, local, locals)
    move_to_heap(&check->twin.ir, local, returns);
  report_calls(check, watch, function->unit->side, calls);
  FOR_EACH (LLVMValueRef, call, calls) {
    if (LLVMIsACallInst(call) && g_str_has_suffix(ir_callee_name(call), "setjmp") &&
        LLVMTypeOf(call) == check->twin.ir.i32) {
      ir_position_before(&check->twin.ir, LLVMGetNextInstruction(call));
      IR_HOOK(&check->twin.ir, "__twincall_after_setjmp", check->twin.ir.nothing, call);
    }
  }
  if (is_callback(function))
    report_callback(check, watch, function, returns, has_allocator);
}

void watch_code(struct check *check, const struct watch *watch, GPtrArray *const code[TC_SIDES]) {
  bool has_allocator = false;
  FOR_EACH (struct symbol *, symbol, code[TC_NEW])
    if (is_callback(symbol))
      has_allocator |=
          style_of(check, watch, symbol, describe_function(check, symbol), false) == TC_ALLOCATES;
  for (int side = 0; side < TC_SIDES; side++)
    FOR_EACH (struct symbol *, symbol, code[side])
      if (symbol->is_function && symbol->is_wanted)
        instrument_function(check, watch, symbol, has_allocator);
}

void instrument_harness(struct check *check) {
  g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) old = g_ptr_array_new();
  g_autoptr(GPtrArray) new = g_ptr_array_new();
  GPtrArray *const code[] = {[TC_OLD] = old, [TC_NEW] = new};
  for (int side = 0; side < TC_SIDES; side++) {
    FOR_EACH (const struct entry *, entry, check->entries)
      g_hash_table_insert(rows, revision_of(check, entry->symbol, side)->value,
                          GUINT_TO_POINTER(entry_index));
    FOR_EACH (struct symbol *, symbol, check->definitions[side])
      if (is_harness_code(check, symbol))
        g_ptr_array_add(code[side], symbol);
  }
  watch_code(check, &(struct watch){.entries = check->entries, .rows = rows}, code);
}
