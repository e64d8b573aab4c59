/* Finds what a clone needs from another file, or behind a function pointer.
 *
 * Linking clones by name would fail for files built without the plugin, behind version scripts and
 * in archives. So a clone asks by the plain function's address, and a miss is inconclusive. */
#include "exceptions.h"
#include "hooks.h"
#include "machine.h"
#include "registry.h"
#include "support/text.h"
#include "thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* An import with this flag has a library's function as `plain`. It is never bound, so that each
 * call comes here. */
#define LEADS_TO_LIBRARY ((uint64_t)1 << 63)

static struct tc_vector bound;

static void *remember(struct tc_import *import, void *target) {
  tc_lock();
  struct tc_import **entry = import->target ? NULL : tc_vector_push(&bound, sizeof(void *));
  if (entry) {
    *entry = import;
    import->target = target;
  }
  tc_unlock();
  return target;
}

void tc_forget_imports(void) {
  for (size_t i = 0; i < bound.count; i++)
    ((struct tc_import **)bound.items)[i]->target = NULL;
  bound.count = 0;
}

static tc_code *clone_at(tc_code *plain, enum tc_side side) {
  for (const struct tc_entry *entry = tc_functions_at(plain); entry; entry = entry->next) {
    const struct tc_function *function = entry->record;
    if (function->plain == plain && function->clone[side])
      return function->clone[side];
  }
  return NULL;
}

/* Several shared objects may define this name. The one nearest in memory is the importer's own. */
static tc_code *old_clone_named(const struct tc_import *import) {
  tc_code *best = NULL;
  uintptr_t least = UINTPTR_MAX;
  for (const struct tc_entry *entry = tc_functions_named(import->name); entry;
       entry = entry->next) {
    const struct tc_function *function = entry->record;
    uintptr_t distance = tc_max((uintptr_t)entry->module, (uintptr_t)import->module) -
                         tc_min((uintptr_t)entry->module, (uintptr_t)import->module);
    if (function->clone[TC_OLD] && !(function->flags & TC_FUNCTION_LOCAL) && distance < least &&
        strcmp(function->name, import->name) == 0) {
      best = function->clone[TC_OLD];
      least = distance;
    }
  }
  return best;
}

/* Gives up the comparison, and returns what uninstrumented code would call: the live run goes on.
 * The callee may install signal handlers, so those are checked again. */
static tc_code *leave_for(tc_code *plain, const char *name) {
  tc_give_up("calls %s, which twincall cannot see into", name);
  __twincall_signals_changed();
  return plain;
}

static tc_code *library_function(tc_code *function, const char *name) {
  return function && tc_hooks.libraries ? tc_hooks.libraries->find(function, name) : NULL;
}

static tc_code *enter_library(tc_code *function, const char *name) {
  tc_hooks.libraries->enter(function, name);
  return function;
}

static void *import_from_library(struct tc_import *import) {
  tc_code *function = library_function(import->plain, import->name);
  if (!function)
    return leave_for(import->plain, import->name);
  import->plain = function;
  import->flags |= LEADS_TO_LIBRARY;
  return enter_library(function, import->name);
}

static void *import_function(struct tc_import *import) {
  if (import->flags & LEADS_TO_LIBRARY)
    return enter_library(import->plain, import->name);
  enum tc_side side = import->flags & TC_IMPORT_NEW_SIDE ? TC_NEW : TC_OLD;
  bool in_base = import->flags & TC_IMPORT_IN_BASE;
  tc_code *target = tc_hooks.allocator_by_name(import->name);
  if (!target && import->plain)
    target = clone_at(import->plain, side);
  if (!target && in_base && side == TC_OLD)
    target = old_clone_named(import);
  if (!target && !in_base)
    target = tc_hooks.libc_by_name(import->name);
  if (!target)
    target = tc_exception_model(import->name);
  if (!target && !in_base && import->flags & TC_IMPORT_PURE)
    target = import->plain;
  if (!target)
    target = tc_hooks.transcribed_model(import->plain, import->name);
  return target ? remember(import, target) : import_from_library(import);
}

/* With TC_OLD, the old definition of the imported variable. With TC_NEW, the definition in a file
 * that did not have it before, which is where the variable moved to. */
static const struct tc_global *find_global(const struct tc_import *import, enum tc_side side) {
  const struct tc_global *found = NULL;
  for (const struct tc_entry *entry = tc_globals_named(import->name); entry; entry = entry->next) {
    const struct tc_global *global = entry->record;
    bool is_local = global->flags & TC_GLOBAL_LOCAL;
    bool matches = side == TC_OLD ? (import->origin ? global->origin == import->origin : !is_local)
                                  : !global->side[TC_OLD].initial_value;
    if (!matches || !global->side[side].initial_value || strcmp(global->symbol, import->name) != 0)
      continue;
    if (found && side == TC_NEW && is_local)
      return NULL;
    if (!found || global->side[TC_NEW].address)
      found = global;
  }
  return found;
}

const char *tc_reason_about(const char *global, const char *problem) {
  char *buffer = tc_scratch(TC_REASON_BYTES);
  if (!buffer)
    return problem;
  struct tc_text text = tc_text_in(buffer, TC_REASON_BYTES);
  tc_print(&text, "needs the global %s, %s", global, problem);
  return buffer;
}

/* Only the old side imports variables, so giving up does not return. */
static _Noreturn void give_up_over(const char *global, const char *problem) {
  tc_give_up("needs the global %s, %s", global, problem);
  __builtin_trap();
}

static void *import_variable(struct tc_import *import) {
  struct tc_thread *thread = tc_this_thread();
  const struct tc_global *before = find_global(import, TC_OLD);
  if (!before)
    give_up_over(import->name, "whose file was built without twincall");
  const struct tc_global *now = before->side[TC_NEW].address ? before : find_global(import, TC_NEW);
  const struct tc_definition *old = &before->side[TC_OLD];
  const struct tc_definition *new = now ? &now->side[TC_NEW] : NULL;
  bool same_start = new && new->initial_value == old->initial_value;
  if (old->is_constant)
    return remember(import, same_start && new->is_constant ? new->address : old->address);
  if (!new || new->is_constant)
    give_up_over(before->name, "which the new revision lacks");

  enum tc_fit fit = tc_type_fit(old->type, new->type, TC_THROUGH_POINTERS);
  if (fit == TC_DOES_NOT_FIT || old->size != new->size)
    give_up_over(before->name, "whose layout changed");
  if (fit == TC_FITS_RENAMED && !thread->doubt)
    thread->doubt = tc_reason_about(before->name, "whose fields were renamed");
  if (!same_start && !thread->unchecked)
    thread->unchecked = tc_reason_about(before->name, "whose initial value changed");
  return fit == TC_FITS && same_start ? remember(import, new->address) : new->address;
}

void *__twincall_import(struct tc_import *import) {
  int error = errno;
  void *target = import->flags & TC_IMPORT_DATA ? import_variable(import) : import_function(import);
  errno = error;
  return target;
}

const char *tc_name_of_function(tc_code *function) {
  const struct tc_entry *entry = tc_functions_at(function);
  if (entry)
    return ((const struct tc_function *)entry->record)->name;
  Dl_info info;
  return dladdr(function, &info) && info.dli_saddr == function ? info.dli_sname : NULL;
}

__attribute__((noinline)) static tc_code *find_callee(struct tc_thread *thread, tc_code *function) {
  tc_code *model = tc_hooks.libc_by_address(function);
  tc_code *target = model ? model : clone_at(function, thread->side);
  if (target)
    return target;
  if (!tc_is_running_side(thread) || !tc_probe(function))
    return function; /* a wild pointer faults as it would anywhere */
  const char *name = tc_name_of_function(function);
  target = tc_hooks.transcribed_model(function, name);
  if (target)
    return target;
  target = tc_functions_at(function) ? NULL : library_function(function, name);
  if (target)
    return enter_library(target, name);
  if (name && tc_functions_at(function))
    tc_give_up("calls %s through a pointer, and its revision has no such function", name);
  leave_for(function, name ? name : "a function from a file built without twincall");
  return function;
}

static tc_code *marked_as_librarys(tc_code *function) {
  return (tc_code *)((uintptr_t)function | LEADS_TO_LIBRARY);
}

tc_code *__twincall_callee(tc_code *function) {
  struct tc_thread *thread = tc_this_thread();
  if (UNLIKELY(!tc_is_running_side(thread)))
    return function;
  struct tc_callee *slot =
      &thread->inline_state.callees[thread->side][(uintptr_t)function / 16 % TC_CALLEE_SLOTS];
  if (LIKELY(slot->plain == function))
    return slot->clone;
  if (UNLIKELY(slot->plain == marked_as_librarys(function)))
    return enter_library(slot->clone, NULL);
  int error = errno;
  tc_code *target = find_callee(thread, function);
  errno = error;
  if (tc_is_running_side(thread)) {
    bool is_librarys = library_function(target, NULL) && !tc_hooks.libc_by_address(function);
    slot->plain = is_librarys ? marked_as_librarys(function) : function;
    slot->clone = target;
  }
  return target;
}

tc_code *tc_callback(tc_code *function) {
  return __twincall_callee(function);
}
