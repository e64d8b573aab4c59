#include "lock_orders.h"

static size_t number_of(struct tc_lock_orders *orders, const void *lock) {
  size_t number = 0;
  while (number < orders->count && orders->locks[number] != lock)
    number++;
  if (number == orders->count && number < TC_MOST_LOCKS) {
    orders->locks[orders->count++] = lock;
    orders->taken_before[number] = 0;
  }
  return number;
}

uint64_t tc_bit_of_lock(struct tc_lock_orders *orders, const void *lock) {
  const size_t number = number_of(orders, lock);
  return number < TC_MOST_LOCKS ? (uint64_t)1 << number : UINT64_MAX;
}

void tc_note_lock_order(struct tc_lock_orders *orders, const void *held, const void *awaited) {
  const size_t first = number_of(orders, held);
  const size_t second = number_of(orders, awaited);
  if (first == second || first == TC_MOST_LOCKS || second == TC_MOST_LOCKS)
    return;
  orders->taken_before[second] |= (uint64_t)1 << first;
  orders->has_both_orders |= orders->taken_before[first] >> second & 1;
}
