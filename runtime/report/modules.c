/* Each instrumented file registers itself here when it is loaded, and leaves when it is unloaded.
 */
#include "core/registry.h"
#include "process.h"
#include "summary.h"

/* Old revisions of one project that come from different bases may not fit together. */
static void note_base(const struct tc_module *module) {
  static struct tc_table bases; /* by project */
  uint32_t base = (uint32_t)module->base | 1;
  uint32_t known = module->project ? tc_table_get(&bases, module->project) : base;
  if (!known && !tc_table_put(&bases, module->project, base))
    tc_obstruct(TC_NO_MEMORY_FOR_TABLES);
  if (known && known != base)
    tc_obstruct(
        "the program's files were built against different bases; rebuild the new revision in full");
}

void __twincall_register(const struct tc_module *module) {
  if (module->abi_version != TC_ABI_VERSION)
    tc_die("this program was built with another version of twincall; rebuild it");
  tc_lock();
  tc_set_process_hooks(); /* this file's constructor may run before the runtime's */
  if (module->options && !tc_has_modules())
    tc_read_options(module->options);
  for (size_t i = 0; i < module->target_count; i++) {
    module->targets[i]->tally = tc_tally_for(module->targets[i]);
    if (!module->targets[i]->tally)
      tc_obstruct(TC_NO_MEMORY_FOR_TABLES);
  }
  tc_add_module(module);
  note_base(module);
  if (module->obstacle)
    tc_obstruct(module->obstacle);
  tc_unlock();
}

/* At exit the main program's destructors run first, and no library is unmapped after that. So from
 * then on files stay registered, for the summary and for calls from later destructors. */
void __twincall_unregister(const struct tc_module *module) {
  static bool is_exiting;
  is_exiting = is_exiting || tc_is_in_main_program(module);
  if (is_exiting)
    return;
  tc_lock();
  tc_settle_targets();
  tc_remove_module(module);
  tc_unlock();
}
