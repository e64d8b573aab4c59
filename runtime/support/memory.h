/* Containers on pages of our own. We are a guest in the process: its allocator may be in use, be
 * broken, or be the very code under comparison. A zeroed container is an empty one. */
#ifndef TWINCALL_MEMORY_H
#define TWINCALL_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Spares each use of a variable from another file the detour through a table. */
#define TC_HIDDEN __attribute__((visibility("hidden")))

static inline size_t tc_min(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t tc_max(size_t a, size_t b) {
  return a > b ? a : b;
}

/* Keeps errno. NULL if there is no memory. */
void *tc_map_pages(size_t size);
void *tc_map_pages_near(void *wish, size_t size);
void tc_unmap_pages(void *pages, size_t size);

typedef uintptr_t __attribute__((aligned(1), may_alias)) tc_any_word;

/* memcpy and memset that no sanitizer intercepts. */
void tc_copy(void *to, const void *from, size_t size);
void tc_fill(void *to, uint8_t byte, size_t size);

/* Items move when it grows. */
struct tc_vector {
  void *items;
  size_t count;
  size_t mapped; /* bytes */
};

bool tc_vector_grow(struct tc_vector *vector, size_t bytes);
void tc_vector_free(struct tc_vector *vector);

/* Room for one more item, not initialised; or NULL. */
static inline void *tc_vector_push(struct tc_vector *vector, size_t item_size) {
  size_t end = (vector->count + 1) * item_size;
  if (UNLIKELY(end > vector->mapped) && !tc_vector_grow(vector, end))
    return NULL;
  vector->count++;
  return (char *)vector->items + end - item_size;
}

/* Sorts items that begin with an address, by that address. */
void tc_sort_by_address(void *items, size_t count, size_t item_size);

/* The number of such sorted items whose address is at most the given one. */
size_t tc_count_up_to(const void *items, size_t count, size_t item_size, uintptr_t address);

/* From a word to a number other than 0. Clearing takes constant time. */
struct tc_table {
  struct tc_table_entry {
    uintptr_t key;
    uint32_t value;
    uint32_t age; /* the entry is empty unless this is one more than the table's */
  } *entries;
  size_t capacity;
  size_t count;
  uint32_t age;
};

static inline uint64_t tc_mix(uint64_t hash, uint64_t value) {
  hash = (hash * 0xd6e8feb86659fd93u + value) * 0x9e3779b97f4a7c15u;
  return hash ^ hash >> 32;
}

uint64_t tc_mix_text(uint64_t hash, const char *text);

static inline struct tc_table_entry *tc_table_entry_for(const struct tc_table *table,
                                                        uintptr_t key) {
  for (size_t at = tc_mix(0, key);; at++) {
    struct tc_table_entry *entry = &table->entries[at & (table->capacity - 1)];
    if (entry->age != table->age + 1 || entry->key == key)
      return entry;
  }
}

/* 0 if it is absent. */
static inline uint32_t tc_table_get(const struct tc_table *table, uintptr_t key) {
  if (table->count == 0)
    return 0;
  const struct tc_table_entry *entry = tc_table_entry_for(table, key);
  return entry->age == table->age + 1 ? entry->value : 0;
}

bool tc_table_grow(struct tc_table *table);

/* Small tables stay emptier, so that a search seldom takes a second step, which is mispredicted. */
static inline bool tc_table_put(struct tc_table *table, uintptr_t key, uint32_t value) {
  enum { SMALL = 1 << 16 };
  size_t wanted = table->count * (table->capacity < SMALL ? 8 : 2);
  if (UNLIKELY(wanted >= table->capacity) && !tc_table_grow(table))
    return false;
  struct tc_table_entry *entry = tc_table_entry_for(table, key);
  table->count += entry->age != table->age + 1;
  *entry = (struct tc_table_entry){key, value, table->age + 1};
  return true;
}

void tc_table_clear(struct tc_table *table);
void tc_table_free(struct tc_table *table);

/* Zeroed blocks that never move and are freed all at once. */
struct tc_arena {
  struct tc_chunk *newest;
  size_t used;  /* of the newest chunk */
  size_t total; /* bytes handed out */
};

void *tc_arena_take(struct tc_arena *arena, size_t size);

void tc_arena_reset(struct tc_arena *arena);
void tc_arena_free(struct tc_arena *arena);

#endif
