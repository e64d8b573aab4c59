/* What becomes of the heap between the runs of a call, and at its end. */
#include "internal.h"

#include <string.h>

static void keep_first_blocks(struct tc_heap *heap, size_t count) {
  for (size_t i = heap->blocks.count; i-- > count;) {
    const struct tc_block *block = &tc_heap_blocks(heap)[i];
    *tc_heap_bucket(heap, block->address) = block->next_in_bucket;
  }
  heap->blocks.count = count;
}

static void lift_poison(const struct tc_heap *heap, const struct tc_block *block) {
  if (block->use[TC_OLD].state == TC_BLOCK_FREED || block->use[TC_NEW].state == TC_BLOCK_FREED)
    __asan_unpoison_memory_region(block->address, block->capacity);
  if (!is_spare(heap, block->address))
    return;
  const struct tc_block *previous = block > tc_heap_blocks(heap) ? block - 1 : NULL;
  while (previous && !is_spare(heap, previous->address))
    previous = previous > tc_heap_blocks(heap) ? previous - 1 : NULL;
  char *gap = previous ? previous->address + previous->capacity : heap->spare;
  __asan_unpoison_memory_region(gap, block->address - gap);
  __asan_unpoison_memory_region(block->address + block->capacity, RED_ZONE + MALLOC_ALIGNMENT);
}

static void empty_lists(struct tc_heap *heap) {
  if (heap->blocks.count > TC_SIZE_CLASSES / 4 && !tc_has_asan()) {
    memset(heap->recycled, 0, sizeof heap->recycled);
    memset(heap->unclaimed, 0, sizeof heap->unclaimed);
    return;
  }
  for (size_t i = 0; i < heap->blocks.count; i++) {
    const struct tc_block *block = &tc_heap_blocks(heap)[i];
    for (int allocator = 0; allocator < TC_ALLOCATORS; allocator++)
      heap->recycled[allocator][block->size_class] = 0;
    heap->unclaimed[block->size_class] = 0;
    if (tc_has_asan())
      lift_poison(heap, block);
  }
}

void tc_heap_rewind(struct tc_heap *heap) {
  empty_lists(heap);
  if (heap->blocks.count > heap->live_count) {
    keep_first_blocks(heap, heap->live_count);
    heap->spare_used = 0;
  }
  for (size_t i = heap->live_count; i-- > 0;) {
    struct tc_block *block = &tc_heap_blocks(heap)[i];
    block->use[TC_OLD] = (struct tc_block_use){
        .size = block->capacity, .state = block->is_older ? TC_BLOCK_HELD : TC_BLOCK_UNUSED};
    if (!block->is_older)
      push(heap, &heap->unclaimed[block->size_class], block);
  }
}

void tc_heap_set_aside(struct tc_heap *heap) {
  heap->live_count = heap->blocks.count;
  tc_heap_rewind(heap);
}

bool tc_heap_is_fresh(struct tc_heap *heap, const void *address) {
  const struct tc_block *start = tc_heap_find(heap, address);
  if (start)
    return !start->is_older;
  /* Inner pointers come in runs, so the search starts where it last ended. */
  for (size_t i = 0; i < heap->blocks.count; i++) {
    size_t at = (heap->last_found + i) % heap->blocks.count;
    const struct tc_block *block = &tc_heap_blocks(heap)[at];
    if ((size_t)((const char *)address - block->address) <= block->capacity) {
      heap->last_found = at;
      return !block->is_older;
    }
  }
  return false;
}

bool tc_heap_agrees(const struct tc_heap *heap) {
  for (size_t i = 0; i < heap->blocks.count; i++) {
    const struct tc_block_use *use = tc_heap_blocks(heap)[i].use;
    bool is_held = use[TC_NEW].state == TC_BLOCK_HELD;
    if ((use[TC_OLD].state == TC_BLOCK_HELD) != is_held ||
        (is_held && use[TC_OLD].size != use[TC_NEW].size))
      return false;
  }
  return true;
}

static void free_spare(struct tc_heap *heap) {
  tc_unmap_pages(heap->spare, spare_bytes);
  heap->spare = NULL;
  heap->spare_dirty = 0;
}

static bool is_packed(const struct tc_heap *heap) {
  for (size_t i = 0; i < heap->blocks.count; i++)
    if (tc_heap_blocks(heap)[i].capacity > LAZILY_ZEROED)
      return false;
  return heap->blocks.count > 0 && !heap->scatter && !heap->spreads_blocks;
}

/* In a worker all blocks are spare ones, and ASan keeps them off the lists. */
static void wipe_at_once(struct tc_heap *heap) {
  __asan_unpoison_memory_region(heap->spare, heap->spare_used + RED_ZONE + MALLOC_ALIGNMENT);
  memset(heap->spare, 0, heap->spare_used);
  keep_first_blocks(heap, 0);
}

void tc_heap_finish(struct tc_heap *heap) {
  const bool is_apart = tc_runs_apart();
  if (is_apart && tc_has_asan() && is_packed(heap))
    wipe_at_once(heap);
  empty_lists(heap);
  for (size_t i = 0; i < heap->blocks.count; i++) {
    const struct tc_block *block = &tc_heap_blocks(heap)[i];
    const struct tc_block_use *use = &block->use[TC_NEW];
    size_t slack = use->size < block->capacity ? block->capacity - use->size : 0;
    if (is_apart && block->capacity <= LAZILY_ZEROED)
      memset(block->address, 0, block->capacity); /* spare memory starts out as zeros */
    else if (use->state == TC_BLOCK_FREED)
      real_release(block->allocator, block->address);
    else if (use->state == TC_BLOCK_HELD && slack > sizeof(void *) && slack <= LAZILY_ZEROED)
      tc_fill(block->address + use->size, 0, slack); /* a later realloc will carry it along */
  }
  keep_first_blocks(heap, 0);
  heap->live_count = heap->freed_bytes = 0;
  heap->smallest_refused = heap->spare_used = 0;
  if (heap->spare_dirty > LARGEST_FILLED)
    free_spare(heap);
}

void tc_heap_free(struct tc_heap *heap) {
  tc_vector_free(&heap->blocks);
  tc_vector_free(&heap->buckets);
  free_spare(heap);
}
