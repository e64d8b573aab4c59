/* The only way in which core/ and libc/ call the layers above them. No hook is on the path of a
 * store, or of a twin call that returns normally and has found its callees before. */
#ifndef TWINCALL_HOOKS_H
#define TWINCALL_HOOKS_H

#include "abi.h"
#include "support/memory.h"

struct tc_thread;
struct tc_workspace;

struct tc_hooks {
  /* report/process.c sets these in every process, before the first file is registered. */

  /* What a side calls in place of a libc function, or NULL; see libc/libc.h. */
  tc_code *(*libc_by_name)(const char *name);
  tc_code *(*libc_by_address)(tc_code *function);
  tc_code *(*allocator_by_name)(const char *name);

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
};

extern TC_HIDDEN struct tc_hooks tc_hooks;

#endif
