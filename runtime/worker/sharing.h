/* How code that uses locks tells the worker which it holds, and what it touches. */
#ifndef TWINCALL_SHARING_H
#define TWINCALL_SHARING_H

#include "abi.h"

/* The locks that one side held each time that it touched one address under any. */
struct tc_lockset {
  uint64_t call; /* the latest such */
  uintptr_t address;
  uint64_t locks; /* a bit for each */
};

/* A variable, or a field in all objects of its type. Both sides have the same record for it. */
struct tc_shared_place {
  const char *name;

  /* The worker's: numbers of the latest call in which each of these happened. */
  uint64_t old_guarded;
  uint64_t old_bare;
  uint64_t old_bare_in_new_block;
  uint64_t old_unsettled; /* no one lock guards it */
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

void __twincall_locking(uint64_t locking, const void *lock, int error); /* afterwards */
void __twincall_touch(struct tc_shared_place *place, const void *pointer, uint64_t is_write);

#pragma GCC visibility pop

#endif
