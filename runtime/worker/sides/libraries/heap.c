/* The heap from which libraries allocate. All its state lies inside it, so a copy of its bytes is a
 * copy of the heap, and the same requests give both sides the same addresses. */
#include "internal.h"

#include <errno.h>

enum { GRAIN = sizeof(struct tc_library_block), HELD = 0x7c7c0001, FREED = 0x7c7c0002 };
enum { ALWAYS_ALLOWED = 8 << 20, RESERVED = 1 << 30 };
static const size_t beyond_any_machine = (size_t)1 << 40;

struct tc_library_heap *tc_library_heap;

void tc_map_library_heap(void) {
  tc_library_heap = tc_map_pages(RESERVED);
  if (!tc_library_heap)
    tc_die("out of memory");
  tc_library_heap->used = sizeof *tc_library_heap;
}

bool tc_is_in_library_heap(uintptr_t address) {
  return tc_library_heap && address - (uintptr_t)tc_library_heap < RESERVED;
}

void tc_save_heap(struct tc_image_of_libraries *image) {
  size_t size = tc_min(tc_library_heap->used, RESERVED);
  if (image->heap.mapped < size && !tc_vector_grow(&image->heap, size))
    tc_die("out of memory");
  tc_copy(image->heap.items, tc_library_heap, size);
  image->heap.count = size;
}

void tc_load_heap(const struct tc_image_of_libraries *image) {
  tc_copy(tc_library_heap, image->heap.items, image->heap.count);
}

static struct tc_library_block *block_at(size_t offset) {
  return (struct tc_library_block *)((char *)tc_library_heap + offset);
}

static uint32_t *list_for(size_t capacity) {
  return &tc_library_heap->free_lists[tc_min(capacity / GRAIN, TC_LIST_COUNT - 1)];
}

static struct tc_library_block *reuse(size_t capacity) {
  for (uint32_t *link = list_for(capacity); *link; link = &block_at(*link)->next_free) {
    if (*link >= tc_library_heap->used || block_at(*link)->state != FREED)
      tc_fault("a write past the end of a library's block");
    struct tc_library_block *block = block_at(*link);
    if (block->capacity == capacity) {
      *link = block->next_free;
      return block;
    }
  }
  return NULL;
}

/* The search's tight limit on memory is meant for the project; a library needs room to start. */
static struct tc_library_block *append(size_t capacity) {
  struct tc_thread *thread = tc_this_thread();
  size_t limit = tc_min(tc_max(thread->apart->memory_limit, ALWAYS_ALLOWED), RESERVED);
  if (tc_library_heap->used + GRAIN + capacity > limit)
    tc_pass_memory_limit(thread);
  struct tc_library_block *block = block_at(tc_library_heap->used);
  tc_library_heap->used += GRAIN + capacity;
  *block = (struct tc_library_block){.capacity = capacity, .state = FREED};
  return block;
}

void *tc_library_allocate(size_t size, size_t alignment) {
  if (size >= beyond_any_machine) {
    errno = ENOMEM;
    return NULL;
  }
  size_t capacity = (size / GRAIN + 1) * GRAIN;
  size_t gap = alignment > GRAIN ? -(size_t)(tc_library_heap->used + GRAIN) % alignment : 0;
  if (gap)
    append(gap - GRAIN);
  struct tc_library_block *block = alignment > GRAIN ? NULL : reuse(capacity);
  block = block ? block : append(capacity);
  *block = (struct tc_library_block){size, capacity, HELD, 0};
  tc_fill(block + 1, 0, capacity);
  return block + 1;
}

bool tc_starts_library_block(const void *address) {
  size_t offset = (uintptr_t)address - (uintptr_t)tc_library_heap;
  return offset > sizeof *tc_library_heap && offset < tc_library_heap->used &&
         offset % GRAIN == 0 && block_at(offset - GRAIN)->state == HELD;
}

static struct tc_library_block *held_block(const void *address) {
  struct tc_library_block *block = (struct tc_library_block *)address - 1;
  if (!tc_starts_library_block(address))
    tc_fault(block->state == FREED ? "double free" : "free of memory that is not a heap block");
  return block;
}

size_t tc_library_block_size(const void *address) {
  return held_block(address)->size;
}

/* The block is zeroed, so that a use after free is likely to show. */
void tc_library_release(void *address) {
  struct tc_library_block *block = held_block(address);
  tc_fill(address, 0, block->size);
  block->state = FREED;
  block->next_free = *list_for(block->capacity);
  *list_for(block->capacity) = (char *)block - (char *)tc_library_heap;
}

void *tc_library_reallocate(void *address, size_t size) {
  size_t kept = tc_min(tc_library_block_size(address), size);
  void *moved = size ? tc_library_allocate(size, 0) : NULL;
  if (moved)
    tc_copy(moved, address, kept);
  if (moved || !size)
    tc_library_release(address);
  return moved;
}

/* A side may have overwritten a header, so sizes are not trusted. */
const struct tc_library_block *tc_next_library_block(const struct tc_image_of_libraries *image,
                                                     const struct tc_library_block *block) {
  const char *heap = image->heap.items;
  size_t offset = block ? (size_t)((const char *)(block + 1) - heap) + block->capacity
                        : sizeof *tc_library_heap;
  for (; offset + GRAIN <= image->heap.count; offset += GRAIN + (size_t)block->capacity) {
    block = (const struct tc_library_block *)(heap + offset);
    if (block->state == HELD && block->size < block->capacity &&
        offset + GRAIN + block->capacity <= image->heap.count)
      return block;
  }
  return NULL;
}
