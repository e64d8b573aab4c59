/* The cache's own checks. They run every line of it, and both revisions pass. */
#include "cache.h"

#include <assert.h>
#include <stdio.h>

static bool holds(struct cache *cache, int key, int expected) {
  int value = 0;
  return cache_get(cache, key, &value) && value == expected;
}

static void put_replaces_the_value(void) {
  struct cache cache = {0};
  cache_put(&cache, 7, 70);
  cache_put(&cache, 7, 71);
  assert(holds(&cache, 7, 71));
}

static void get_protects_from_eviction(void) {
  struct cache cache = {0};
  for (int key = 1; key <= CACHE_CAPACITY; key++)
    cache_put(&cache, key, 10 * key);
  assert(holds(&cache, 1, 10));
  cache_put(&cache, 4, 40);
  assert(holds(&cache, 1, 10));
  assert(!holds(&cache, 2, 20));
  assert(holds(&cache, 4, 40));
}

int main(void) {
  put_replaces_the_value();
  get_protects_from_eviction();
  puts("all checks passed");
  return 0;
}
