#ifndef RING_H
#define RING_H

#include <stdbool.h>
#include <stdint.h>

enum { RING_CAPACITY = 4 };

/* A queue of bytes. Only ring.c touches the fields. */
typedef struct {
  unsigned head; /* the next to be read */
  unsigned tail; /* the next to be written */
  unsigned count;
  uint8_t bytes[RING_CAPACITY];
} ring;

void ring_init(ring *r);

/* False if it is full. */
bool ring_push(ring *r, uint8_t byte);

/* -1 if it is empty. */
int ring_pop(ring *r);

/* Makes room, if it must, by dropping the oldest byte. */
void ring_overwrite(ring *r, uint8_t byte);

#endif
