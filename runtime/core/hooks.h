/* The only way in which core/ and libc/ call the layers above them. No hook is on the path of a
 * store, or of a twin call that returns normally and has found its callees before. */
#ifndef TWINCALL_HOOKS_H
#define TWINCALL_HOOKS_H

#include "abi.h"
#include "support/memory.h"

struct tc_thread;
struct tc_workspace;

/* How a worker runs code that has no model; see worker/sides/libraries/. */
struct tc_library_hooks {
  /* What to call for a function, or NULL if it cannot be run. The name may be NULL. */
  tc_code *(*find)(tc_code *function, const char *name);
  void (*enter)(tc_code *function, const char *name); /* before each call of it */
  char *(*set_locale)(int category, const char *locale);

  /* A side may resize or free what a library has allocated. */
  bool (*owns)(const void *address);
  size_t (*size_of)(const void *block);
  void (*release)(void *block);
};

struct tc_hooks {
  /* report/process.c sets these in every process, before the first file is registered. */

  /* What a side calls in place of a libc function, or NULL; see libc/libc.h. */
  tc_code *(*libc_by_name)(const char *name);
  tc_code *(*libc_by_address)(tc_code *function);
  tc_code *(*allocator_by_name)(const char *name);
  tc_code *(*transcribed_model)(tc_code *function, const char *name);

  /* No call of this program can be compared any more. */
  void (*obstruct)(const char *reason);

  /* The process is about to end without running exit handlers. Returns the status to end with. */
  int (*prepare_exit)(int status);

  /* shadow/call.c sets these before the first twin call. They stay NULL in a worker, which has no
   * live runs. */

  /* The live run has ended without returning, as by exit or a fault; its outcome is set. */
  void (*conclude)(struct tc_thread *thread);

  /* The live run goes on without being compared; the thread's `reason` says why. */
  void (*abandon)(struct tc_thread *thread);

  /* A thread that has a workspace is ending. */
  void (*free_workspace)(struct tc_workspace *workspace);

  /* NULL except in a worker. */
  const struct tc_library_hooks *libraries;
};

extern TC_HIDDEN struct tc_hooks tc_hooks;

static inline bool tc_is_librarys_block(const void *address) {
  return tc_hooks.libraries && tc_hooks.libraries->owns(address);
}

#endif
