/* Links private copies of both revisions into the host. Every symbol, declared or defined, first
 * gets a name of its own, so that the linker joins nothing and binding.c decides. */
#include "ir/bridge_linker.h"
#include "twin.h"
#include "worker/sides/libraries/section.h"

#include <string.h>

static char *name_in_host(const struct symbol *symbol, unsigned unit_index) {
  const char *side = symbol->unit->side == TC_NEW ? "new" : "old";
  if (unit_index == (symbol->unit->side == TC_OLD))
    return g_strdup_printf("twincall.%s.%s", side, symbol->name);
  return g_strdup_printf("twincall.%s%u.%s", side, unit_index, symbol->name);
}

static void isolate(struct symbol *symbol, const char *name) {
  if (symbol->is_defined && !symbol->is_wanted) {
    if (symbol->is_function)
      bridge_drop_body(symbol->value);
    else
      LLVMSetInitializer(symbol->value, NULL);
  }
  ir_rename(symbol->value, name);
  LLVMSetLinkage(symbol->value, LLVMExternalLinkage);
  LLVMSetVisibility(symbol->value, LLVMDefaultVisibility);
  /* A program that walks a section of its own must not find our copies there. */
  LLVMSetSection(symbol->value, "");
}

/* The optimizer may delete a loop that never ends, and the old side would then seem to return. */
static void keep_endless_loops(const struct ir *ir, LLVMValueRef function) {
  unsigned loop_hints = LLVMGetMDKindIDInContext(ir->context, "llvm.loop", strlen("llvm.loop"));
  ir_remove_attribute(function, LLVMAttributeFunctionIndex, "mustprogress");
  FOR_EACH_BLOCK (block, function)
    LLVMSetMetadata(LLVMGetBasicBlockTerminator(block), loop_hints, NULL);
}

static void adopt_clone(const struct twin *twin, const struct symbol *symbol) {
  const char *side = symbol->unit->side == TC_OLD ? "old" : "new";
  LLVMAddTargetDependentFunctionAttr(symbol->value, CLONE_ATTRIBUTE, side);
  ir_remove_attribute(symbol->value, LLVMAttributeFunctionIndex, "memory");
  ir_remove_attribute(symbol->value, LLVMAttributeFunctionIndex, "willreturn");
  if (!twin->base)
    LLVMSetSection(symbol->value, TC_SECTION_OF_SIDES);
  if (symbol->unit->side == TC_OLD || !twin->base) {
    keep_endless_loops(&twin->ir, symbol->value);
    /* So that a null access faults where it stands, and is not optimized into anything at all. */
    ir_add_attribute(symbol->value, "null_pointer_is_valid");
  }
}

static bool link_unit(struct twin *twin, struct bridge_linker *linker, unsigned index) {
  struct unit *unit = twin->units->pdata[index];
  FOR_EACH (struct symbol *, symbol, unit->symbols) {
    g_autofree char *name = name_in_host(symbol, index);
    isolate(symbol, name);
  }
  bridge_drop_module_flags(unit->module);
  if (!bridge_link(linker, g_steal_pointer(&unit->module))) {
    ir_diagnose(twin->ir.module, NULL, LLVMDSError, "cannot link in the record of %s", unit->path);
    return false;
  }
  g_hash_table_remove_all(unit->by_value);
  FOR_EACH (struct symbol *, symbol, unit->symbols) {
    g_autofree char *name = name_in_host(symbol, index);
    symbol->value = ir_named(twin->ir.module, name); /* NULL for a declaration that nothing uses */
    if (symbol->value)
      g_hash_table_insert(unit->by_value, symbol->value, symbol);
    if (symbol->is_wanted)
      ir_make_internal(symbol->value);
    if (symbol->is_wanted && symbol->is_function)
      adopt_clone(twin, symbol);
  }
  return true;
}

bool link_units(struct twin *twin) {
  struct bridge_linker *linker = bridge_open_linker(twin->ir.module);
  bool ok = true;
  for (unsigned i = 0; ok && i < twin->units->len; i++)
    ok = link_unit(twin, linker, i);
  bridge_close_linker(linker);
  return ok;
}
