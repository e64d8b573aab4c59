/* What the files of the program have registered: their functions, variables and types. */
#ifndef TWINCALL_REGISTRY_H
#define TWINCALL_REGISTRY_H

#include "abi.h"
#include "support/memory.h"

#define TC_NO_MEMORY_FOR_TABLES "twincall has no memory for its tables"

/* Changes whenever a file comes or goes, which outdates what was looked up before. */
extern TC_HIDDEN uint64_t tc_registry_age;
extern TC_HIDDEN uint64_t tc_program_flags; /* those of every file that has registered */

/* A record, the file it is from, and the next entry under the same key. */
struct tc_entry {
  void *record;
  const struct tc_module *module;
  const struct tc_entry *next;
};

struct tc_placed_global {
  uintptr_t address;
  const struct tc_global *global;
  uint64_t side; /* TC_OLD for a constant of which the old side has its own copy */
};

/* Never changes once it is built, and is never freed: threads read it without a lock. */
struct tc_index {
  const struct tc_module **modules;
  size_t module_count;
  struct tc_placed_global *globals; /* by address; without the thread-local ones */
  size_t global_count;
  const struct tc_entry *thread_locals;
  const struct tc_entry *invariants;

  struct tc_table keys;
  struct tc_entry *entries;
  size_t entry_count;
};

const struct tc_index *tc_index(void); /* empty if there is no memory; comparisons then stop */

/* Different names may share a hash, so callers check the name. */
const struct tc_entry *tc_functions_at(tc_code *plain);
const struct tc_entry *tc_functions_named(const char *name);
const struct tc_entry *tc_globals_named(const char *symbol);

const struct tc_type *tc_struct_named(const char *name, enum tc_side side); /* or NULL */

/* The definition of a struct that some file only declares, or else the type itself. */
const struct tc_type *tc_complete_type(const struct tc_type *type, enum tc_side side);

/* The one struct of this size that has `inner` at this offset: for example, the item around an
 * embedded list node. NULL if there is none, or more than one. */
const struct tc_type *tc_enclosing_struct(const struct tc_type *inner, size_t offset, size_t size,
                                          enum tc_side side);

const struct tc_placed_global *tc_global_around(uintptr_t address);
void *tc_address_of(const struct tc_global *global, enum tc_side side);
bool tc_old_revision_has(const struct tc_global *global);
bool tc_is_old_constant(const void *address);
bool tc_is_read_only(const void *address);
bool tc_is_code(const void *address);
bool tc_is_in_main_program(const void *address); /* and not in a shared library */

/* Call these under the lock. */
bool tc_has_modules(void);
void tc_add_module(const struct tc_module *module);
void tc_remove_module(const struct tc_module *module);

void tc_lock(void);
void tc_unlock(void);
/* Zeroed memory that is never freed; call them under the lock. If memory runs out, the first
 * returns NULL and stops all comparisons, and the second ends the process. */
void *tc_try_to_keep(size_t size);
void *tc_keep(size_t size);

/* imports.c */
void tc_forget_imports(void);
const char *tc_reason_about(const char *global, const char *problem); /* lasts for the call */
const char *tc_name_of_function(tc_code *function);                   /* or NULL */

#endif
