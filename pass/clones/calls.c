/* Points each call in a clone at the right code: a clone of the same side, libc itself where that
 * is harmless, or whatever the runtime finds when the call is first made. */
#include "twin.h"

#include <string.h>

static void set_callee(LLVMValueRef call, LLVMValueRef callee) {
  LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, callee);
}

static bool is_in_base(const struct twin *twin, const struct symbol *symbol) {
  return twin->base && base_definer(twin->base, symbol->name, false);
}

static const struct symbol *namesake_in_new(const struct twin *twin, const struct symbol *symbol) {
  return twin->new_unit ? unit_find(twin->new_unit, symbol->name) : NULL;
}

/* The real thing under its real name. It is weak unless the new revision needs it anyway. */
LLVMValueRef outside_declaration(struct twin *twin, const struct symbol *symbol) {
  LLVMValueRef found = ir_named(twin->ir.module, symbol->name);
  if (found && !ir_is_local(found))
    return found;
  /* A static of the new revision may have taken the name; \1 means "exactly this symbol". */
  g_autofree char *name = g_strconcat(found ? "\1" : "", symbol->name, NULL);
  LLVMTypeRef type = LLVMGlobalGetValueType(symbol->value);
  LLVMValueRef declaration = symbol->is_function ? LLVMAddFunction(twin->ir.module, name, type)
                                                 : LLVMAddGlobal(twin->ir.module, type, name);
  if (symbol->is_function && !symbol->is_defined)
    bridge_copy_attributes(symbol->value, declaration);
  if (symbol->is_thread_local)
    LLVMSetThreadLocal(declaration, true);
  LLVMSetLinkage(declaration, LLVMExternalWeakLinkage);
  bridge_set_dso_local(declaration, false);
  return declaration;
}

static LLVMValueRef plain_address(struct twin *twin, const struct symbol *symbol, bool in_base) {
  const struct symbol *now = namesake_in_new(twin, symbol);
  if (!symbol->is_function)
    return NULL;
  if (now && !now->is_local)
    return now->plain;
  return in_base ? NULL : outside_declaration(twin, symbol);
}

static LLVMValueRef import_record(struct twin *twin, const struct symbol *symbol) {
  struct ir *ir = &twin->ir;
  g_autofree char *name = g_strconcat(ir_name(symbol->value), ".import", NULL);
  LLVMValueRef found = LLVMGetNamedGlobal(ir->module, name);
  if (found)
    return found;

  const struct symbol *now = namesake_in_new(twin, symbol);
  bool in_base = symbol->is_local || is_in_base(twin, symbol);
  uint64_t flags = (symbol->unit->side == TC_NEW ? TC_IMPORT_NEW_SIDE : 0) |
                   (symbol->is_function ? 0 : TC_IMPORT_DATA) | (in_base ? TC_IMPORT_IN_BASE : 0) |
                   ((now ? now : symbol)->marks & MARK_PURE ? TC_IMPORT_PURE : 0);
  struct ir_record record = {0};
  IR_FIELD(record, struct tc_import, name) = ir_string(ir, symbol->name);
  IR_FIELD(record, struct tc_import, plain) = plain_address(twin, symbol, in_base);
  IR_FIELD(record, struct tc_import, module) = twin->module_record;
  IR_FIELD(record, struct tc_import, origin) =
      ir_number(ir, symbol->is_local ? symbol->unit->origin : 0);
  IR_FIELD(record, struct tc_import, flags) = ir_number(ir, flags);
  return ir_add_private(ir, ir_record_value(ir, &record, sizeof(struct tc_import)), name, false);
}

LLVMValueRef build_import(struct twin *twin, struct symbol *symbol) {
  return IR_HOOK(&twin->ir, "__twincall_import", twin->ir.pointer, import_record(twin, symbol));
}

static bool is_setjmp(const char *name) {
  return !strcmp(name, "_setjmp") || !strcmp(name, "setjmp") || !strcmp(name, "__sigsetjmp");
}

/* errno counts only where the code itself sets it, so such stores must stand out from libc's. */
static void route_errno_stores(struct ir *ir, LLVMValueRef location) {
  g_autoptr(GPtrArray) stores = g_ptr_array_new();
  FOR_EACH_USE (use, location)
    if (LLVMIsAStoreInst(LLVMGetUser(use)) &&
        LLVMTypeOf(LLVMGetOperand(LLVMGetUser(use), 0)) == ir->i32)
      g_ptr_array_add(stores, LLVMGetUser(use));
  FOR_EACH (LLVMValueRef, store, stores) {
    ir_position_before(ir, store);
    IR_HOOK(ir, "__twincall_set_errno", ir->nothing, LLVMGetOperand(store, 0));
    LLVMInstructionEraseFromParent(store);
  }
}

static bool runs_unchanged(const struct twin *twin, const struct symbol *callee, bool has_asan) {
  if (callee->is_defined || is_in_base(twin, callee))
    return false;
  enum libc_kind kind = libc_kind_of(callee->name);
  return kind == LIBC_PURE || (kind == LIBC_READER && !has_asan) || is_setjmp(callee->name) ||
         strcmp(callee->name, "__twincall_drop") == 0 ||
         strcmp(callee->name, "__asan_handle_no_return") == 0;
}

/* A worker runs code without a model, and must hear which memory that code is given. */
static void hand_over_pointers(struct ir *ir, LLVMValueRef call) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    if (LLVMTypeOf(LLVMGetOperand(call, i)) == ir->pointer)
      LLVMSetOperand(call, i,
                     IR_HOOK(ir, "__twincall_hand_over", ir->pointer, LLVMGetOperand(call, i)));
}

static void route_named_call(struct twin *twin, LLVMValueRef call, struct symbol *callee,
                             bool has_asan) {
  struct ir *ir = &twin->ir;
  const struct symbol *definition = callee->definition;
  if (definition && definition->is_function && (!definition->is_replaceable || !twin->base) &&
      !is_allocator(callee->name)) {
    set_callee(call, definition->value);
  } else if (g_str_has_prefix(callee->name, "__ubsan_handle_")) {
    set_callee(call, route_ubsan_handler(ir, callee->name, outside_declaration(twin, callee)));
  } else if (callee->unit->side == TC_OLD && strcmp(callee->name, "__twincall_drop") == 0) {
    LLVMInstructionEraseFromParent(call); /* only the new revision's marks count */
  } else if (runs_unchanged(twin, callee, has_asan)) {
    if (is_setjmp(callee->name))
      IR_HOOK(ir, "__twincall_setjmp", ir->nothing, LLVMGetOperand(call, 0));
    set_callee(call, outside_declaration(twin, callee));
    /* An inline body from glibc's headers would bring in calls that were never routed. */
    if (!LLVMIsDeclaration(LLVMGetCalledValue(call)))
      ir_add_attribute(call, "noinline");
    if (strcmp(callee->name, "__errno_location") == 0)
      route_errno_stores(ir, call);
  } else {
    set_callee(call, build_import(twin, callee));
    if (!twin->base && !libc_kind_of(callee->name))
      hand_over_pointers(ir, call);
    /* `builtin` belongs to a named function, and operator new has it. */
    ir_remove_attribute(call, LLVMAttributeFunctionIndex, "builtin");
    ir_remove_attribute(call, LLVMAttributeFunctionIndex, "memory");
  }
}

static bool is_harmless_assembly(LLVMValueRef assembly) {
  size_t text_length;
  size_t length;
  LLVMGetInlineAsmAsmString(assembly, &text_length);
  const char *constraints = LLVMGetInlineAsmConstraintString(assembly, &length);
  return text_length == 0 || (!LLVMGetInlineAsmHasSideEffects(assembly) &&
                              !memmem(constraints, length, "=*", strlen("=*")) &&
                              !memmem(constraints, length, "~{memory}", strlen("~{memory}")));
}

void route_calls(struct twin *twin, struct symbol *clone) {
  struct ir *ir = &twin->ir;
  bool has_asan = ir_has_attribute(clone->value, LLVMAttributeFunctionIndex, "sanitize_address");
  g_autoptr(GPtrArray) calls = g_ptr_array_new();
  g_autoptr(GPtrArray) instructions = ir_instructions(clone->value);
  FOR_EACH (LLVMValueRef, instruction, instructions)
    if (ir_is_call(instruction))
      g_ptr_array_add(calls, instruction);

  FOR_EACH (LLVMValueRef, call, calls) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    struct symbol *named = g_hash_table_lookup(clone->unit->by_value, callee);
    ir_position_before(ir, call);
    if (named && named->is_function) {
      route_named_call(twin, call, named, has_asan);
    } else if (LLVMIsAInlineAsm(callee)) {
      g_autofree char *reason = g_strdup_printf("runs inline assembly in %s", clone->source_name);
      if (!is_harmless_assembly(callee)) {
        ir_build_caveat(ir, TC_STOPS_CALL, reason);
        clone->has_assembly = true;
      }
    } else if (!LLVMIsAFunction(callee)) {
      set_callee(call, IR_HOOK(ir, "__twincall_callee", ir->pointer, callee));
    } else if (clone->unit->side == TC_OLD && g_str_has_prefix(ir_name(callee), "llvm.instrprof")) {
      LLVMInstructionEraseFromParent(call); /* coverage is about the new revision */
    }
  }
}
