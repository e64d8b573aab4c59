/* Gives both sides the program's one state and its one address for each function. Only constants
 * that changed, and tables of labels, stay private to a side. */
#include "clones/twin.h"

static void add_caveat(struct twin *twin, const struct symbol *old, enum tc_caveat caveat,
                       const char *problem) {
  g_autofree char *reason = g_strdup_printf("needs the global %s, %s", old->source_name, problem);
  g_autoptr(GPtrArray) users = ir_instructions_using(old->value);
  FOR_EACH (LLVMValueRef, user, users) {
    ir_position_before(&twin->ir, user);
    ir_build_caveat(&twin->ir, caveat, reason);
  }
  if (users->len > 0 && caveat != TC_VOIDS_DIFFERENCE)
    ir_diagnose(twin->ir.module, LLVMGetBasicBlockParent(LLVMGetInstructionParent(users->pdata[0])),
                LLVMDSWarning, "a call that %s, will be inconclusive", reason);
}

static void check_shared_variable(struct twin *twin, const struct symbol *old,
                                  const struct symbol *new) {
  LLVMTargetDataRef layout = twin->ir.layout;
  enum tc_fit fit = tc_type_fit(type_table_get(twin->types, old->type),
                                type_table_get(twin->types, new->type), TC_THROUGH_POINTERS);
  if (fit == TC_DOES_NOT_FIT || old->is_thread_local != new->is_thread_local ||
      LLVMABISizeOfType(layout, LLVMGlobalGetValueType(old->value)) !=
          LLVMABISizeOfType(layout, LLVMGlobalGetValueType(new->plain)))
    add_caveat(twin, old, TC_STOPS_CALL, "whose layout changed");
  else if (LLVMIsGlobalConstant(new->plain))
    add_caveat(twin, old, TC_STOPS_CALL, "which has become constant");
  else if (fit == TC_FITS_RENAMED)
    add_caveat(twin, old, TC_VOIDS_DIFFERENCE, "whose fields were renamed");
  if (fit != TC_DOES_NOT_FIT && new->is_changed)
    add_caveat(twin, old, TC_VOIDS_AGREEMENT, "whose initial value changed");
}

/* An address inside a constant cannot wait for the runtime, which can only confirm it. */
static void confirm_linked_address(struct twin *twin, struct symbol *symbol) {
  struct ir *ir = &twin->ir;
  g_autoptr(GPtrArray) users = ir_instructions_using(symbol->value);
  if (users->len == 0)
    return;
  LLVMValueRef linked = outside_declaration(twin, symbol);
  g_autofree char *reason =
      g_strdup_printf("needs the address of %s, which the new revision lacks", symbol->name);
  FOR_EACH (LLVMValueRef, user, users) {
    ir_position_before(ir, user);
    LLVMValueRef bound = symbol->is_function ? linked : build_import(twin, symbol);
    IR_HOOK(ir, "__twincall_expect", ir->nothing, bound, linked, ir_string(ir, reason));
  }
  bridge_replace_address_uses(symbol->value, linked);
}

static GPtrArray *direct_users(LLVMValueRef global) {
  GPtrArray *users = g_ptr_array_new();
  FOR_EACH_USE (use, global)
    if (LLVMIsAInstruction(LLVMGetUser(use)) && !ir_is_callee_use(use))
      g_ptr_array_add(users, LLVMGetUser(use));
  return users;
}

static void replace_operand(LLVMValueRef user, LLVMValueRef from, LLVMValueRef to) {
  int count = LLVMGetNumOperands(user) - (ir_is_call(user) ? 1 : 0);
  for (int i = 0; i < count; i++)
    if (LLVMGetOperand(user, i) == from)
      LLVMSetOperand(user, i, to);
}

/* Only the runtime knows whether another file of the new revision has this variable. */
static void import_variable(struct twin *twin, struct symbol *old) {
  bridge_expand_constant_users(old->value);
  g_autoptr(GPtrArray) users = direct_users(old->value);
  FOR_EACH (LLVMValueRef, user, users) {
    ir_position_before(&twin->ir, user);
    replace_operand(user, old->value, build_import(twin, old));
  }
  if (!old->is_local)
    confirm_linked_address(twin, old);
  else
    add_caveat(twin, old, TC_STOPS_CALL, "which the new revision of this file lacks");
  if (users->len > 0 && old->is_local && !unit_find(twin->new_unit, old->name))
    ir_diagnose(twin->ir.module, LLVMGetBasicBlockParent(LLVMGetInstructionParent(users->pdata[0])),
                LLVMDSWarning,
                "the old revision uses the static variable %s, which this file no longer has; "
                "unless another file has it, a call that needs it will be inconclusive",
                old->source_name);
}

/* A pointer that was made before the call leads into the new copy of a constant that changed, and
 * means nothing when old code holds it against its own copy. */
static void guard_address_arithmetic(struct twin *twin, const struct symbol *old,
                                     LLVMValueRef address, int depth) {
  struct ir *ir = &twin->ir;
  g_autofree char *reason = g_strdup_printf(
      "compares an older pointer with the address of %s, which changed", old->source_name);
  g_autoptr(GPtrArray) users = ir_instructions_using(address);
  FOR_EACH (LLVMValueRef, user, users) {
    if ((LLVMIsAGetElementPtrInst(user) || LLVMIsAPtrToIntInst(user)) && depth < 2)
      guard_address_arithmetic(twin, old, user, depth + 1);
    bool relates = LLVMIsAICmpInst(user) || LLVMGetInstructionOpcode(user) == LLVMSub;
    for (int i = 0; relates && i < 2; i++) {
      LLVMValueRef other = LLVMGetOperand(user, i);
      other = LLVMIsAPtrToIntInst(other) ? LLVMGetOperand(other, 0) : other;
      if (other == address || LLVMIsAConstant(other) || LLVMTypeOf(other) != ir->pointer)
        continue;
      ir_position_before(ir, user);
      IR_HOOK(ir, "__twincall_relaid", ir->nothing, other,
              LLVMConstInt(ir->i32, TC_VOIDS_DIFFERENCE, false), ir_string(ir, reason));
    }
  }
}

static void bind_old_variable(struct twin *twin, struct symbol *old) {
  const struct symbol *definition = old->definition;
  const struct symbol *new = definition ? definition->counterpart : NULL;
  /* Landing pads need C++'s type descriptors as constants. */
  bool is_linked = old->is_thread_local || g_str_has_prefix(old->name, "_ZT");

  if (definition && definition->is_constant) {
    bool shared = new && new->is_constant && !new->is_changed && !new->holds_labels;
    if (!shared && new && !new->holds_labels)
      guard_address_arithmetic(twin, old, old->value, 0);
    if (shared || definition != old)
      bridge_replace_uses(old->value, shared ? new->plain : definition->value);
  } else if (new) {
    if (definition == old)
      check_shared_variable(twin, old, new);
    bridge_replace_uses(old->value, new->plain);
  } else if ((!definition && !base_definer(twin->base, old->name, false)) ||
             (is_linked && !old->is_local && unit_find(twin->new_unit, old->name))) {
    bridge_replace_uses(old->value, outside_declaration(twin, old));
  } else if (!is_linked) {
    import_variable(twin, old);
  } else {
    add_caveat(twin, old, TC_STOPS_CALL, "which the new revision of this file lacks");
    if (!old->is_wanted)
      bridge_replace_uses(old->value, outside_declaration(twin, old));
  }
}

/* An extern function that this file no longer names may be gone, or live on elsewhere. */
static void prefer_surviving_address(struct twin *twin, struct symbol *old,
                                     const struct symbol *definition) {
  struct ir *ir = &twin->ir;
  g_autoptr(GPtrArray) users = direct_users(old->value);
  FOR_EACH (LLVMValueRef, user, users) {
    LLVMValueRef survivor = outside_declaration(twin, old);
    ir_position_before(ir, user);
    replace_operand(user, old->value,
                    LLVMBuildSelect(ir->builder, LLVMBuildIsNull(ir->builder, survivor, ""),
                                    definition->value, survivor, ""));
  }
}

static void bind_old_function(struct twin *twin, struct symbol *old) {
  struct symbol *definition = old->definition;
  const struct symbol *now = unit_find(twin->new_unit, old->name);
  if (definition)
    definition->is_address_taken |= old->is_address_taken;
  if (definition && definition->counterpart) {
    bridge_replace_address_uses(old->value, definition->counterpart->plain);
  } else if (!old->is_local && now && !now->is_local) {
    bridge_replace_address_uses(old->value, now->plain);
  } else if (definition) {
    if (!old->is_local)
      prefer_surviving_address(twin, old, definition);
    if (definition != old)
      bridge_replace_address_uses(old->value, definition->value);
  } else if (old->is_address_taken && base_definer(twin->base, old->name, false)) {
    confirm_linked_address(twin, old);
  } else if (LLVMGetFirstUse(old->value)) {
    bridge_replace_address_uses(old->value, outside_declaration(twin, old));
  }
}

static void bind(struct twin *twin, struct symbol *symbol) {
  if (symbol->holds_labels && !symbol->is_constant)
    add_caveat(twin, symbol, TC_STOPS_CALL, "which holds the addresses of labels and is written");
  if (symbol->holds_labels)
    return;
  if (symbol->unit->side == TC_NEW)
    bridge_replace_address_uses(symbol->value, symbol->plain);
  else if (symbol->is_function)
    bind_old_function(twin, symbol);
  else
    bind_old_variable(twin, symbol);
}

void bind_symbols(struct twin *twin) {
  FOR_EACH (struct unit *, unit, twin->units)
    FOR_EACH (struct symbol *, symbol, unit->symbols)
      if (symbol->value)
        bind(twin, symbol);
}
