/* A small cache that evicts the entry used least recently. A zeroed struct is an empty cache. */
#ifndef CACHE_H
#define CACHE_H

#include <stdbool.h>

enum { CACHE_CAPACITY = 3 };

struct entry {
  int key;
  int value;
  unsigned long last_used; /* a reading of the cache's clock; 0 in an empty entry */
};

struct cache {
  struct entry entries[CACHE_CAPACITY];
  unsigned long clock; /* counts operations */
};

bool cache_get(struct cache *cache, int key, int *value);
void cache_put(struct cache *cache, int key, int value);

#endif
