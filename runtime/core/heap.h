/* The program's heap during a twin call.
 *
 * The live run takes blocks from the real allocator, because the program keeps them. Nothing goes
 * back to it before the call is over, because a replay must still find everything. A replay never
 * calls it: it is handed the live run's blocks, in the same order within each size class, so that
 * matching allocations get the same address and a byte comparison is usually enough. */
#ifndef TWINCALL_HEAP_H
#define TWINCALL_HEAP_H

#include "model.h"
#include "support/memory.h"

enum tc_block_state { TC_BLOCK_UNUSED, TC_BLOCK_HELD, TC_BLOCK_FREED };

struct tc_block_use {
  size_t size;
  size_t carried; /* bytes that realloc copied from an older block, initialised or not */
  uint32_t site;
  uint8_t state;
};

struct tc_block {
  char *address;
  size_t capacity;
  struct tc_block_use use[2]; /* TC_NEW for the live run, TC_OLD for the latest replay */
  uint32_t next;              /* in a list of its class; an index plus one */
  uint8_t size_class;
  uint8_t allocator;
  uint8_t side;   /* that first asked for it */
  bool is_older;  /* it was there before the call, and is listed because a side freed it */
  bool is_zeroed; /* by the allocator, unseen by the journal */
};

enum { TC_SIZE_CLASSES = 130, TC_ALLOCATORS = TC_GENERATED_HOOK + 1 };

#define TC_WRONG_ALLOCATOR "a block goes back to another allocator than it came from"

struct tc_heap {
  struct tc_vector blocks;
  struct tc_table by_address; /* to the index plus one */
  size_t live_count;          /* later blocks belong to a replay */
  size_t freed_bytes;         /* that the allocator would have back by now */
  size_t releases;            /* ever, when the sides run apart */
  size_t smallest_refused;
  size_t last_found;
  uint32_t recycled[TC_ALLOCATORS][TC_SIZE_CLASSES];
  uint32_t unclaimed[TC_SIZE_CLASSES];
  char *spare;         /* for a replay that asks for more than the live run did */
  bool spreads_blocks; /* so that an access far out of bounds does not land in another */
  size_t spare_used;
  size_t spare_dirty;
};

static inline struct tc_block *tc_heap_blocks(const struct tc_heap *heap) {
  return heap->blocks.items;
}

void tc_heap_set_aside(struct tc_heap *heap);
void tc_heap_rewind(struct tc_heap *heap);
bool tc_heap_is_fresh(struct tc_heap *heap, const void *address); /* in a replay; may be inside */
bool tc_heap_agrees(const struct tc_heap *heap);
void tc_heap_finish(struct tc_heap *heap); /* carries out the live run's frees */
void tc_heap_free(struct tc_heap *heap);

#endif
