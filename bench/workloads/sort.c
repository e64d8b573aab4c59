/* Fills `size` elements of a global array at random and sorts them: quicksort, with insertion sort
 * for short ranges. Nearly every store goes to state that has to be restored. */
#include "workload.h"

#include <twincall.h>

enum { CAPACITY = 1 << 16, SHORT_RANGE = 16 };

static uint32_t keys[CAPACITY];
static int key_count;

void workload_prepare(size_t size) {
  key_count = size < CAPACITY ? (int)size : CAPACITY;
}

static void insertion_sort(int first, int last) {
  for (int next = first + 1; next <= last; next++) {
    uint32_t key = keys[next];
    int hole = next;
    for (; hole > first && keys[hole - 1] > key; hole--)
      keys[hole] = keys[hole - 1];
    keys[hole] = key;
  }
}

/* Returns the last index of the lower part. */
static int partition(int first, int last) {
#ifdef OLD
  uint32_t pivot = keys[(first + last) / 2];
#else
  uint32_t pivot = keys[first + (last - first) / 2];
#endif
  for (int low = first, high = last;; low++, high--) {
    while (keys[low] < pivot)
      low++;
    while (keys[high] > pivot)
      high--;
    if (low >= high)
      return high;
    uint32_t key = keys[low];
    keys[low] = keys[high];
    keys[high] = key;
  }
}

static void quicksort(int first, int last) {
  while (last - first >= SHORT_RANGE) {
    int middle = partition(first, last);
    quicksort(first, middle);
    first = middle + 1;
  }
  insertion_sort(first, last);
}

uint64_t workload_run(uint64_t number) {
  uint64_t state = number;
  for (int i = 0; i < key_count; i++)
    keys[i] = next_random(&state);
  quicksort(0, key_count - 1);
  return keys[key_count / 2];
}

TWINCALL_DIFF uint64_t workload_marked(uint64_t number) {
  return workload_run(number);
}
