#include "memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, FIRST_TABLE = 256, FIRST_CHUNK = 256 << 10, LARGEST_KEPT_CHUNK = 16 << 20 };

void *tc_map_pages(size_t size) {
  return tc_map_pages_near(NULL, size);
}

void *tc_map_pages_near(void *wish, size_t size) {
  int saved = errno;
  void *pages =
      mmap(wish, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  errno = saved;
  return pages == MAP_FAILED ? NULL : pages;
}

void tc_unmap_pages(void *pages, size_t size) {
  if (pages)
    munmap(pages, size);
}

/* The empty statements keep the compiler from turning these loops back into calls. */
void tc_copy(void *to, const void *from, size_t size) {
  size_t at = 0;
  for (; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
    *(tc_any_word *)((char *)to + at) = *(const tc_any_word *)((const char *)from + at);
    __asm__("" : "+r"(at));
  }
  for (; at < size; at++) {
    ((char *)to)[at] = ((const char *)from)[at];
    __asm__("" : "+r"(at));
  }
}

void tc_fill(void *to, uint8_t byte, size_t size) {
  size_t at = 0;
  for (; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
    *(tc_any_word *)((char *)to + at) = byte * 0x0101010101010101u;
    __asm__("" : "+r"(at));
  }
  for (; at < size; at++) {
    ((uint8_t *)to)[at] = byte;
    __asm__("" : "+r"(at));
  }
}

bool tc_vector_grow(struct tc_vector *vector, size_t bytes) {
  size_t size = (tc_max(bytes, 2 * vector->mapped) + PAGE - 1) / PAGE * PAGE;
  int saved = errno;
  void *items = vector->items ? mremap(vector->items, vector->mapped, size, MREMAP_MAYMOVE)
                              : tc_map_pages(size);
  errno = saved;
  if (!items || items == MAP_FAILED)
    return false;
  vector->items = items;
  vector->mapped = size;
  return true;
}

void tc_vector_free(struct tc_vector *vector) {
  tc_unmap_pages(vector->items, vector->mapped);
  *vector = (struct tc_vector){0};
}

static uintptr_t *item_at(const void *items, size_t index, size_t item_size) {
  return (uintptr_t *)((const char *)items + index * item_size);
}

static void swap_items(void *items, size_t a, size_t b, size_t item_size) {
  for (size_t i = 0; i < item_size / sizeof(uintptr_t); i++) {
    uintptr_t held = item_at(items, a, item_size)[i];
    item_at(items, a, item_size)[i] = item_at(items, b, item_size)[i];
    item_at(items, b, item_size)[i] = held;
  }
}

static void sift_down(void *items, size_t parent, size_t count, size_t item_size) {
  for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
    if (child + 1 < count &&
        *item_at(items, child + 1, item_size) > *item_at(items, child, item_size))
      child++;
    if (*item_at(items, parent, item_size) >= *item_at(items, child, item_size))
      return;
    swap_items(items, parent, child, item_size);
  }
}

/* A heap sort, because glibc's qsort calls malloc. */
void tc_sort_by_address(void *items, size_t count, size_t item_size) {
  size_t sorted = 1;
  while (sorted < count &&
         *item_at(items, sorted - 1, item_size) <= *item_at(items, sorted, item_size))
    sorted++;
  if (sorted >= count)
    return;
  for (size_t parent = count / 2; parent-- > 0;)
    sift_down(items, parent, count, item_size);
  while (count-- > 1) {
    swap_items(items, 0, count, item_size);
    sift_down(items, 0, count, item_size);
  }
}

size_t tc_count_up_to(const void *items, size_t count, size_t item_size, uintptr_t address) {
  size_t low = 0;
  while (low < count) {
    size_t middle = low + (count - low) / 2;
    if (*item_at(items, middle, item_size) <= address)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

uint64_t tc_mix_text(uint64_t hash, const char *text) {
  for (; *text; text++)
    hash = tc_mix(hash, (unsigned char)*text);
  return tc_mix(hash, 1);
}

bool tc_table_grow(struct tc_table *table) {
  struct tc_table larger = *table;
  larger.capacity = tc_max(FIRST_TABLE, 2 * table->capacity);
  larger.entries = tc_map_pages(larger.capacity * sizeof *larger.entries);
  if (!larger.entries)
    return false;
  for (size_t i = 0; i < table->capacity; i++)
    if (table->entries[i].age == table->age + 1)
      *tc_table_entry_for(&larger, table->entries[i].key) = table->entries[i];
  tc_table_free(table);
  *table = larger;
  return true;
}

void tc_table_clear(struct tc_table *table) {
  if (table->count == 0)
    return;
  table->count = 0;
  if (++table->age == UINT32_MAX)
    tc_table_free(table);
}

void tc_table_free(struct tc_table *table) {
  tc_unmap_pages(table->entries, table->capacity * sizeof *table->entries);
  *table = (struct tc_table){0};
}

struct tc_chunk {
  struct tc_chunk *older;
  size_t size;
};

void *tc_arena_take(struct tc_arena *arena, size_t size) {
  if (size > SIZE_MAX / 4)
    return NULL;
  size = (size + 15) / 16 * 16;
  if (!arena->newest || size > arena->newest->size - arena->used) {
    size_t chunk_size = tc_max(FIRST_CHUNK, tc_max(size + sizeof *arena->newest, arena->total));
    struct tc_chunk *chunk = tc_map_pages(chunk_size);
    if (!chunk)
      return NULL;
    *chunk = (struct tc_chunk){arena->newest, chunk_size};
    arena->newest = chunk;
    arena->used = sizeof *chunk;
  }
  arena->used += size;
  arena->total += size;
  return (char *)arena->newest + arena->used - size;
}

static void free_chunks(struct tc_chunk *chunk) {
  while (chunk) {
    struct tc_chunk *older = chunk->older;
    tc_unmap_pages(chunk, chunk->size);
    chunk = older;
  }
}

void tc_arena_reset(struct tc_arena *arena) {
  struct tc_chunk *kept = arena->newest;
  if (!kept || kept->size > LARGEST_KEPT_CHUNK) {
    tc_arena_free(arena);
    return;
  }
  free_chunks(kept->older);
  kept->older = NULL;
  memset(kept + 1, 0, arena->used - sizeof *kept);
  *arena = (struct tc_arena){.newest = kept, .used = sizeof *kept};
}

void tc_arena_free(struct tc_arena *arena) {
  free_chunks(arena->newest);
  *arena = (struct tc_arena){0};
}
