#include "ring.h"

#include <twincall.h>

TWINCALL_INVARIANT static bool indices_are_in_range(const ring *r) {
  return r->head < RING_CAPACITY && r->tail < RING_CAPACITY && r->count <= RING_CAPACITY;
}

TWINCALL_INVARIANT static bool count_spans_head_to_tail(const ring *r) {
  return (r->head + r->count) % RING_CAPACITY == r->tail;
}

static void store(ring *r, uint8_t byte) {
  r->bytes[r->tail] = byte;
  r->tail = (r->tail + 1) % RING_CAPACITY;
}

void ring_init(ring *r) {
  *r = (ring){0};
}

bool ring_push(ring *r, uint8_t byte) {
  if (r->count == RING_CAPACITY)
    return false;
  store(r, byte);
  r->count++;
  return true;
}

int ring_pop(ring *r) {
  if (r->count == 0)
    return -1;
  uint8_t byte = r->bytes[r->head];
  r->head = (r->head + 1) % RING_CAPACITY;
  r->count--;
  return byte;
}

void ring_overwrite(ring *r, uint8_t byte) {
  if (!ring_push(r, byte))
    store(r, byte);
}
