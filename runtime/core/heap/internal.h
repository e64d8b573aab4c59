/* What the files behind heap.h share. */
#ifndef TWINCALL_HEAP_INTERNAL_H
#define TWINCALL_HEAP_INTERNAL_H

#include "heap.h"
#include "support/asan.h"

#include <malloc.h>
#include <stdlib.h>

enum { MALLOC_ALIGNMENT = 16, LAZILY_ZEROED = 64 << 10, LARGEST_FILLED = 16 << 20, RED_ZONE = 64 };
static const size_t spare_bytes = (size_t)4 << 30;

/* C++'s operators, in the forms that return null. Only a program that calls them has them. */
TC_WEAK void *new_object(size_t, const void *) __asm__("_ZnwmRKSt9nothrow_t");
TC_WEAK void *new_array(size_t, const void *) __asm__("_ZnamRKSt9nothrow_t");
TC_WEAK void delete_object(void *) __asm__("_ZdlPv");
TC_WEAK void delete_array(void *) __asm__("_ZdaPv");

static inline void *real_allocate(enum tc_allocator allocator, size_t size, size_t alignment) {
  if (alignment > MALLOC_ALIGNMENT)
    return memalign(alignment, size);
  if (allocator == TC_MALLOC || allocator == TC_GENERATED_HOOK)
    return malloc(size);
  return (allocator == TC_NEW_OBJECT ? new_object : new_array)(size, &size);
}

static inline void real_release(enum tc_allocator allocator, void *block) {
  if (allocator == TC_MALLOC || allocator == TC_GENERATED_HOOK)
    free(block);
  else
    (allocator == TC_NEW_OBJECT ? delete_object : delete_array)(block);
}

static inline void push(struct tc_heap *heap, uint32_t *list, struct tc_block *block) {
  block->next = *list;
  *list = block - tc_heap_blocks(heap) + 1;
}

static inline bool is_spare(const struct tc_heap *heap, const void *address) {
  return heap->spare && (size_t)((const char *)address - heap->spare) <= heap->spare_used;
}

#endif
