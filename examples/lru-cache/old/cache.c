#include "cache.h"

#include <stddef.h>

static struct entry *find(struct cache *cache, int key) {
  for (int i = 0; i < CACHE_CAPACITY; i++)
    if (cache->entries[i].last_used && cache->entries[i].key == key)
      return &cache->entries[i];
  return NULL;
}

static struct entry *least_recently_used(struct cache *cache) {
  struct entry *oldest = &cache->entries[0];
  for (int i = 1; i < CACHE_CAPACITY; i++)
    if (cache->entries[i].last_used < oldest->last_used)
      oldest = &cache->entries[i];
  return oldest;
}

bool cache_get(struct cache *cache, int key, int *value) {
  unsigned long now = ++cache->clock;
  struct entry *entry = find(cache, key);
  if (!entry)
    return false;
  entry->last_used = now;
  *value = entry->value;
  return true;
}

void cache_put(struct cache *cache, int key, int value) {
  unsigned long now = ++cache->clock;
  struct entry *entry = find(cache, key);
  if (!entry) {
    entry = least_recently_used(cache);
    entry->key = key;
  }
  entry->value = value;
  entry->last_used = now;
}
