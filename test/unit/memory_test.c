#include "check.h"
#include "support/memory.h"

#include <errno.h>

static void test_copy_and_fill_stay_in_bounds(void) {
  const char source[] = "0123456789abcdefghijklmnopqrstuvwxyz";
  for (size_t at = 0; at < 8; at++) {
    for (size_t size = 0; size < sizeof source; size++) {
      char actual[64] = {0}, expected[64] = {0};
      tc_copy(actual + at, source, size);
      memcpy(expected + at, source, size);
      CHECK(memcmp(actual, expected, sizeof actual) == 0);
      tc_fill(actual + at, 0xa5, size);
      memset(expected + at, 0xa5, size);
      CHECK(memcmp(actual, expected, sizeof actual) == 0);
    }
  }
}

static void test_vector_keeps_its_items(void) {
  enum { COUNT = 100000 };
  struct tc_vector vector = {0};
  for (int i = 0; i < COUNT; i++) {
    int *item = tc_vector_push(&vector, sizeof *item);
    CHECK(item);
    *item = i;
  }
  errno = EDOM;
  CHECK(!tc_vector_grow(&vector, SIZE_MAX / 2) && errno == EDOM);
  CHECK(vector.count == COUNT);
  for (int i = 0; i < COUNT; i++)
    CHECK(((int *)vector.items)[i] == i);
  tc_vector_free(&vector);
  CHECK(!vector.items && !vector.count);
}

static void test_sort_and_search(size_t count) {
  enum { ADDRESSES = 50 };
  struct {
    uintptr_t address, inverse;
  } items[100];
  size_t occurrences[ADDRESSES] = {0};
  for (size_t i = 0; i < count; i++) {
    items[i].address = random_below(ADDRESSES);
    items[i].inverse = ~items[i].address;
    occurrences[items[i].address]++;
  }
  tc_sort_by_address(items, count, sizeof *items);
  for (size_t address = 0, at = 0; address < ADDRESSES; address++) {
    for (size_t end = at + occurrences[address]; at < end; at++)
      CHECK(items[at].address == address && items[at].inverse == ~address);
    CHECK(tc_count_up_to(items, count, sizeof *items, address) == at);
  }
}

static void test_table_agrees_with_an_array(struct tc_table *table) {
  enum { KEYS = 3000, SPACING = 4096 };
  uint32_t expected[KEYS] = {0};
  size_t count = 0;
  for (uint32_t value = 1; value < KEYS; value++) {
    uintptr_t key = random_below(KEYS);
    CHECK(tc_table_put(table, key * SPACING, value));
    count += !expected[key];
    expected[key] = value;
  }
  CHECK(table->count == count);
  for (uintptr_t key = 0; key < KEYS; key++)
    CHECK(tc_table_get(table, key * SPACING) == expected[key]);
}

static void test_table(uint32_t first_age) {
  struct tc_table table = {.age = first_age};
  CHECK(tc_table_get(&table, 0) == 0);
  for (int round = 0; round < 4; round++) {
    test_table_agrees_with_an_array(&table);
    tc_table_clear(&table);
  }
  tc_table_free(&table);
}

static void test_arena_gives_zeroed_blocks(void) {
  struct tc_arena arena = {0};
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < 200; i++) {
      size_t size = 1 + random_below(i % 50 == 49 ? 1 << 20 : 100);
      uint8_t *block = tc_arena_take(&arena, size);
      CHECK(block && (uintptr_t)block % 16 == 0);
      CHECK(block[0] == 0 && memcmp(block, block + 1, size - 1) == 0);
      memset(block, 0xff, size);
    }
    tc_arena_reset(&arena);
    CHECK(arena.total == 0);
  }
  CHECK(!tc_arena_take(&arena, SIZE_MAX));
  tc_arena_free(&arena);
}

int main(void) {
  test_copy_and_fill_stay_in_bounds();
  test_vector_keeps_its_items();
  for (size_t count = 0; count <= 100; count++)
    test_sort_and_search(count);
  test_table(0);
  test_table(UINT32_MAX - 2);
  test_arena_gives_zeroed_blocks();
}
