/* What building a shadow program and building a worker have in common. */
#include "twin.h"

struct twin twin_open(LLVMModuleRef host, struct base *base) {
  return (struct twin){
      .ir = ir_open(host),
      .base = base,
      .units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free),
      .old_externs = g_hash_table_new(g_str_hash, g_str_equal),
      .types = type_table_new(),
      .targets = g_ptr_array_new(),
      .function_records = g_hash_table_new(NULL, NULL),
  };
}

void twin_close(struct twin *twin) {
  g_hash_table_unref(twin->function_records);
  g_ptr_array_unref(twin->targets);
  g_clear_pointer(&twin->stretches, g_ptr_array_unref);
  type_table_free(twin->types);
  g_hash_table_unref(twin->old_externs);
  g_ptr_array_unref(twin->units);
  ir_close(&twin->ir);
}

void prepare_clones(struct twin *twin) {
  struct ir *ir = &twin->ir;
  twin->module_record = LLVMAddGlobal(ir->module, ir->i8, "");
  twin->type_bytes = LLVMAddGlobal(ir->module, ir->i8, "");
  FOR_EACH (struct unit *, unit, twin->units) {
    FOR_EACH (struct symbol *, symbol, unit->symbols) {
      if (symbol->is_wanted && symbol->is_function) {
        fill_small_locals(ir, symbol->value);
        if (!twin->base)
          pad_open_formats(ir, symbol->value);
        route_calls(twin, symbol);
        if (!twin->base)
          count_turns(ir, symbol->value);
      }
    }
  }
}

/* At -O0 nothing else would remove the copies that binding left unused. */
void remove_leftovers(struct twin *twin) {
  for (bool again = true; again;) {
    again = false;
    FOR_EACH (struct unit *, unit, twin->units) {
      FOR_EACH (struct symbol *, symbol, unit->symbols) {
        if (!symbol->value)
          continue;
        bridge_remove_dead_users(symbol->value);
        if (!LLVMGetFirstUse(symbol->value)) {
          bridge_erase_global(g_steal_pointer(&symbol->value));
          again = true;
        }
      }
    }
  }
}
