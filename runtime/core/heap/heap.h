/* The program's heap during a twin call.
 *
 * The live run takes blocks from the real allocator, because the program keeps them. Nothing goes
 * back to it before the call is over, because a replay must still find everything. A replay never
 * calls it: it is handed the live run's blocks, in the same order within each size class, so that
 * matching allocations get the same address and a byte comparison is usually enough. */
#ifndef TWINCALL_HEAP_H
#define TWINCALL_HEAP_H

#include "core/model.h"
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
  uint32_t next_in_bucket;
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
  struct tc_vector buckets; /* by address: the latest block in each; a power of two of them */
  size_t live_count;        /* later blocks belong to a replay */
  size_t freed_bytes;       /* that the allocator would have back by now */
  size_t releases;          /* ever, when the sides run apart */
  size_t smallest_refused;
  size_t last_found;
  uint32_t recycled[TC_ALLOCATORS][TC_SIZE_CLASSES];
  uint32_t unclaimed[TC_SIZE_CLASSES];
  char *spare;         /* for a replay that asks for more than the live run did */
  bool spreads_blocks; /* so that an access far out of bounds does not land in another */
  uint64_t scatter;    /* unless it is 0, all blocks are spare ones, and it draws their gaps */
  size_t spare_used;
  size_t spare_dirty;
};

static inline struct tc_block *tc_heap_blocks(const struct tc_heap *heap) {
  return heap->blocks.items;
}

/* Neighbours in memory are neighbours here, which keeps the buckets in the processor's cache. */
static inline uint32_t *tc_heap_bucket(const struct tc_heap *heap, const void *address) {
  enum { SMALLEST_BLOCK = 32, PAGE = 4096 };
  size_t page_start = (uintptr_t)address / PAGE * 0x9e3779b97f4a7c15u >> 32;
  size_t bucket = (page_start + (uintptr_t)address / SMALLEST_BLOCK) & (heap->buckets.count - 1);
  return (uint32_t *)heap->buckets.items + bucket;
}

/* The block that starts at the address, or NULL. */
static inline struct tc_block *tc_heap_find(const struct tc_heap *heap, const void *address) {
  if (heap->blocks.count == 0)
    return NULL;
  for (uint32_t position = *tc_heap_bucket(heap, address); position;) {
    struct tc_block *block = &tc_heap_blocks(heap)[position - 1];
    if (LIKELY(block->address == address))
      return block;
    position = block->next_in_bucket;
  }
  return NULL;
}

void tc_heap_set_aside(struct tc_heap *heap);
void tc_heap_rewind(struct tc_heap *heap);
bool tc_heap_is_fresh(struct tc_heap *heap, const void *address); /* in a replay; may be inside */
bool tc_heap_agrees(const struct tc_heap *heap);
void tc_heap_finish(struct tc_heap *heap); /* carries out the live run's frees */
void tc_heap_free(struct tc_heap *heap);

#endif
