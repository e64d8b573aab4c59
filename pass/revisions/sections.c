/* A pointer in one of a few sections makes the loader call a function, just as an attribute does.
 */
#include "unit.h"

#include <string.h>

enum { LAST_PRIORITY = 65535 };

static const struct section {
  const char *name; /* a priority may follow it, after a dot */
  void (*add)(LLVMModuleRef module, LLVMValueRef function, int priority);
  int priority;
} sections[] = {
    {".preinit_array", bridge_add_constructor, 0},
    {".init_array", bridge_add_constructor, LAST_PRIORITY},
    {".ctors", bridge_add_constructor, LAST_PRIORITY},
    {".fini_array", bridge_add_destructor, LAST_PRIORITY},
    {".dtors", bridge_add_destructor, LAST_PRIORITY},
};

static void add_functions(LLVMModuleRef module, const struct section *section, int priority,
                          LLVMValueRef entry) {
  if (LLVMIsAFunction(entry))
    section->add(module, entry, priority);
  for (int i = 0; !LLVMIsAGlobalValue(entry) && i < LLVMGetNumOperands(entry); i++)
    add_functions(module, section, priority, LLVMGetOperand(entry, i));
}

static const struct section *section_of(LLVMValueRef global) {
  const char *name = LLVMGetInitializer(global) ? LLVMGetSection(global) : NULL;
  for (size_t i = 0; name && i < G_N_ELEMENTS(sections); i++)
    if (g_str_has_prefix(name, sections[i].name))
      return &sections[i];
  return NULL;
}

void adopt_section_hooks(LLVMModuleRef module) {
  g_autoptr(GPtrArray) entries = g_ptr_array_new();
  FOR_EACH_GLOBAL (global, module)
    if (section_of(global))
      g_ptr_array_add(entries, global);
  FOR_EACH (LLVMValueRef, global, entries) {
    const struct section *section = section_of(global);
    const char *rest = LLVMGetSection(global) + strlen(section->name);
    add_functions(module, section,
                  *rest ? (int)g_ascii_strtoll(rest + 1, NULL, 10) : section->priority,
                  LLVMGetInitializer(global));
    LLVMSetSection(global, "");
  }
}
