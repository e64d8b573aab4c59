/* How code that uses locks tells the worker which it holds, and what it touches. */
#ifndef TWINCALL_SHARING_H
#define TWINCALL_SHARING_H

#include "abi.h"

/* The locks that one side held on every locked access to one address. */
struct tc_lockset {
  uint64_t call; /* the call that made the latest of those accesses */
  uintptr_t address;
  uint64_t locks; /* a bit for each */
};

/* A variable, or a field in all objects of its type. Both sides have the same record for it. */
struct tc_shared_place {
  const char *name;

  /* Set by the worker: the number of the latest call in which each of these happened. An access is
   * "guarded" if it was made under a lock, and "bare" if not. */
  uint64_t old_guarded;
  uint64_t old_bare;
  uint64_t old_bare_in_new_block;
  uint64_t old_unsettled; /* no single lock covered all of the old side's accesses */
  uint64_t new_written;
  uint64_t suspected;
  struct tc_lockset locksets[TC_SIDES];
};

enum tc_locking {
  TC_LOCKS,
  TC_TRIES_TO_LOCK,
  TC_LOCKS_FOR_READING,
  TC_UNLOCKS,
  TC_SYNCHRONISES_OTHERWISE, /* as by an atomic, which may stand in for a lock */
};

#pragma GCC visibility push(default)

void __twincall_locking(uint64_t locking, const void *lock, int error); /* called afterwards */
void __twincall_touch(struct tc_shared_place *place, const void *pointer, uint64_t is_write);

#pragma GCC visibility pop

#endif
