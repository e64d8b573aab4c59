#include "registry.h"

#include "hooks.h"
#include "support/output.h"

#include <link.h>
#include <pthread.h>
#include <string.h>

uint64_t tc_registry_age;
uint64_t tc_program_flags;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct tc_arena lasting;
static struct tc_vector modules;
static const struct tc_index *_Atomic current;

enum key_kind {
  FUNCTION_NAMED = 1,
  GLOBAL_NAMED = 2,
  STRUCT_NAMED = 3,
  STRUCT_SIZED = STRUCT_NAMED + TC_SIDES,
};

void tc_lock(void) {
  pthread_mutex_lock(&lock);
}

void tc_unlock(void) {
  pthread_mutex_unlock(&lock);
}

/* The child of a fork cannot unlock the mutex, since its thread id is not that of the owner. */
static void renew_lock(void) {
  lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

__attribute__((constructor)) static void survive_forks(void) {
  pthread_atfork(tc_lock, tc_unlock, renew_lock);
}

void *tc_try_to_keep(size_t size) {
  void *block = tc_arena_take(&lasting, size);
  if (!block)
    tc_hooks.obstruct(TC_NO_MEMORY_FOR_TABLES);
  return block;
}

void *tc_keep(size_t size) {
  void *block = tc_try_to_keep(size);
  if (!block)
    tc_die(TC_NO_MEMORY_FOR_TABLES);
  return block;
}

static void add_entry(struct tc_index *index, uint64_t key, const void *record,
                      const struct tc_module *module) {
  uint32_t first = tc_table_get(&index->keys, key);
  index->entries[index->entry_count++] =
      (struct tc_entry){(void *)record, module, first ? &index->entries[first - 1] : NULL};
  if (!tc_table_put(&index->keys, key, index->entry_count))
    tc_hooks.obstruct(TC_NO_MEMORY_FOR_TABLES);
}

static void add_to_list(const struct tc_entry **list, const void *record,
                        const struct tc_module *module) {
  struct tc_entry *entry = tc_try_to_keep(sizeof *entry);
  if (!entry)
    return;
  *entry = (struct tc_entry){(void *)record, module, *list};
  *list = entry;
}

static void index_global(struct tc_index *index, const struct tc_global *global,
                         const struct tc_module *module) {
  add_entry(index, tc_mix_text(GLOBAL_NAMED, global->symbol), global, module);
  void *old = global->side[TC_OLD].address;
  void *new = global->side[TC_NEW].address;
  if (global->flags & TC_GLOBAL_THREAD_LOCAL) {
    if (new)
      add_to_list(&index->thread_locals, global, module);
    return;
  }
  if (new)
    index->globals[index->global_count++] =
        (struct tc_placed_global){(uintptr_t)new, global, TC_NEW};
  if (old && old != new)
    index->globals[index->global_count++] =
        (struct tc_placed_global){(uintptr_t)old, global, TC_OLD};
}

static void index_module(struct tc_index *index, const struct tc_module *module) {
  for (size_t i = 0; i < module->function_count; i++) {
    const struct tc_function *function = &module->functions[i];
    add_entry(index, tc_mix_text(FUNCTION_NAMED, function->name), function, module);
    if (function->plain)
      add_entry(index, (uintptr_t)function->plain, function, module);
    if (function->flags & TC_FUNCTION_INVARIANT)
      add_to_list(&index->invariants, function, module);
  }
  for (size_t i = 0; i < module->global_count; i++)
    index_global(index, &module->globals[i], module);
  for (int side = 0; side < TC_SIDES; side++) {
    for (const struct tc_type *const *type = module->structs[side]; *type; type++) {
      add_entry(index, tc_mix_text(STRUCT_NAMED + side, tc_name_at(&(*type)->name)), *type, module);
      add_entry(index, tc_mix(STRUCT_SIZED + side, (*type)->size), *type, module);
    }
  }
}

static const struct tc_index *build_index(void) {
  static const struct tc_index empty;
  struct tc_index *index = tc_try_to_keep(sizeof *index + modules.count * sizeof(void *));
  if (!index)
    return &empty;
  index->module_count = modules.count;
  index->modules = (const struct tc_module **)(index + 1);
  tc_copy((void *)index->modules, modules.items, modules.count * sizeof(void *));
  size_t entries = 0;
  size_t globals = 0;
  for (size_t i = 0; i < modules.count; i++) {
    const struct tc_module *module = index->modules[i];
    entries += 2 * module->function_count + module->global_count;
    globals += TC_SIDES * module->global_count;
    for (int side = 0; side < TC_SIDES; side++)
      for (const struct tc_type *const *type = module->structs[side]; *type; type++)
        entries += 2;
  }
  index->entries = tc_try_to_keep(entries * sizeof *index->entries);
  index->globals = tc_try_to_keep(globals * sizeof *index->globals);
  if (!index->entries || !index->globals)
    return &empty;
  for (size_t i = 0; i < modules.count; i++)
    index_module(index, index->modules[i]);
  tc_sort_by_address(index->globals, index->global_count, sizeof *index->globals);
  return index;
}

const struct tc_index *tc_index(void) {
  const struct tc_index *index = current;
  if (LIKELY(index))
    return index;
  tc_lock();
  index = current ? current : build_index();
  current = index;
  tc_unlock();
  return index;
}

static const struct tc_entry *entries_under(uint64_t key) {
  const struct tc_index *index = tc_index();
  uint32_t first = tc_table_get(&index->keys, key);
  return first ? &index->entries[first - 1] : NULL;
}

const struct tc_entry *tc_functions_at(tc_code *plain) {
  return entries_under((uintptr_t)plain);
}

const struct tc_entry *tc_functions_named(const char *name) {
  return entries_under(tc_mix_text(FUNCTION_NAMED, name));
}

const struct tc_entry *tc_globals_named(const char *symbol) {
  return entries_under(tc_mix_text(GLOBAL_NAMED, symbol));
}

/* Returns NULL if two files define different structs of this name, as either may be meant. */
const struct tc_type *tc_struct_named(const char *name, enum tc_side side) {
  const struct tc_entry *first = entries_under(tc_mix_text(STRUCT_NAMED + side, name));
  for (const struct tc_entry *other = first; other; other = other->next) {
    const struct tc_type *a = first->record;
    const struct tc_type *b = other->record;
    if (a->size != b->size || a->member_count != b->member_count)
      return NULL;
  }
  return first ? first->record : NULL;
}

const struct tc_type *tc_complete_type(const struct tc_type *type, enum tc_side side) {
  while (type && type->kind == TC_ARRAY && type->size == 0)
    type = tc_target_of(type); /* a row of variable length */
  const struct tc_type *defined =
      type && type->kind == TC_OPAQUE ? tc_struct_named(tc_name_at(&type->name), side) : NULL;
  return defined ? defined : type;
}

static bool has_member_at(const struct tc_type *outer, const struct tc_type *inner, size_t offset) {
  for (uint32_t i = 0; outer->kind == TC_STRUCT && i < outer->member_count; i++) {
    const struct tc_member *member = &tc_members_of(outer)[i];
    const struct tc_type *type = tc_type_of(member);
    if ((size_t)member->position == 8 * offset && type && type->kind == TC_STRUCT &&
        (strcmp(tc_name_at(&type->name), tc_name_at(&inner->name)) == 0 ||
         has_member_at(type, inner, 0)))
      return true;
  }
  return false;
}

const struct tc_type *tc_enclosing_struct(const struct tc_type *inner, size_t offset, size_t size,
                                          enum tc_side side) {
  const struct tc_type *found = NULL;
  for (const struct tc_entry *entry = entries_under(tc_mix(STRUCT_SIZED + side, size)); entry;
       entry = entry->next) {
    const struct tc_type *outer = entry->record;
    if (outer->size != size || !has_member_at(outer, inner, offset))
      continue;
    if (found && strcmp(tc_name_at(&found->name), tc_name_at(&outer->name)) != 0)
      return NULL;
    found = outer;
  }
  return found;
}

const struct tc_placed_global *tc_global_around(uintptr_t address) {
  const struct tc_index *index = tc_index();
  size_t count =
      tc_count_up_to(index->globals, index->global_count, sizeof *index->globals, address);
  const struct tc_placed_global *placed = count ? &index->globals[count - 1] : NULL;
  return placed && address - placed->address < placed->global->side[placed->side].size ? placed
                                                                                       : NULL;
}

void *tc_address_of(const struct tc_global *global, enum tc_side side) {
  void *address = global->side[side].address;
  return address && global->flags & TC_GLOBAL_THREAD_LOCAL ? ((void *(*)(void))address)() : address;
}

bool tc_old_revision_has(const struct tc_global *global) {
  if (global->side[TC_OLD].initial_value)
    return true;
  for (const struct tc_entry *entry = tc_globals_named(global->symbol); entry;
       entry = entry->next) {
    const struct tc_global *moved = entry->record;
    if (moved->side[TC_OLD].initial_value && !moved->side[TC_NEW].initial_value)
      return true;
  }
  return false;
}

bool tc_is_old_constant(const void *address) {
  const struct tc_placed_global *placed = tc_global_around((uintptr_t)address);
  return placed && placed->side == TC_OLD;
}

struct segment_search {
  uintptr_t address;
  size_t objects_passed;
  bool is_read_only;
  bool is_code;
};

static int search_segments(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  struct segment_search *search = data;
  bool found = false;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &object->dlpi_phdr[i];
    if (search->address - (object->dlpi_addr + segment->p_vaddr) >= segment->p_memsz)
      continue;
    found |= segment->p_type == PT_LOAD;
    search->is_code |= segment->p_type == PT_LOAD && segment->p_flags & PF_X;
    search->is_read_only |= segment->p_type == PT_GNU_RELRO ||
                            (segment->p_type == PT_LOAD && !(segment->p_flags & (PF_W | PF_X)));
  }
  search->objects_passed += !found;
  return found;
}

static struct segment_search segment_of(const void *address) {
  struct segment_search search = {.address = (uintptr_t)address};
  dl_iterate_phdr(search_segments, &search);
  return search;
}

bool tc_is_read_only(const void *address) {
  return segment_of(address).is_read_only;
}

bool tc_is_code(const void *address) {
  return segment_of(address).is_code;
}

bool tc_is_in_main_program(const void *address) {
  return segment_of(address).objects_passed == 0;
}

bool tc_has_modules(void) {
  return modules.count > 0;
}

static void outdate_index(void) {
  current = NULL;
  tc_registry_age++;
}

void tc_add_module(const struct tc_module *module) {
  const struct tc_module **entry = tc_vector_push(&modules, sizeof(void *));
  if (entry)
    *entry = module;
  else
    tc_hooks.obstruct(TC_NO_MEMORY_FOR_TABLES);
  tc_program_flags |= module->flags;
  outdate_index();
}

void tc_remove_module(const struct tc_module *module) {
  const struct tc_module **all = modules.items;
  for (size_t i = 0; i < modules.count; i++)
    if (all[i] == module)
      all[i] = all[--modules.count];
  tc_forget_imports();
  outdate_index();
}
