/* Tells one side's locks apart during an input, and remembers in which order it took them. */
#ifndef TWINCALL_WORKER_LOCK_ORDERS_H
#define TWINCALL_WORKER_LOCK_ORDERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TC_MOST_LOCKS = 64 };

struct tc_lock_orders {
  size_t count;
  const void *locks[TC_MOST_LOCKS];
  uint64_t taken_before[TC_MOST_LOCKS]; /* for each, the locks under which it was waited for */
  bool has_both_orders;
};

/* The lock's bit in a set of locks. Past TC_MOST_LOCKS locks, it returns all bits. */
uint64_t tc_bit_of_lock(struct tc_lock_orders *orders, const void *lock);

void tc_note_lock_order(struct tc_lock_orders *orders, const void *held, const void *awaited);

#endif
