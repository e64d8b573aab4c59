// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// The order, count and spare capacity of allocations are no difference. Who owns a block is.
#include <story.h>

struct vector {
  int *items;
  int count;
};
struct two {
  char *first, *second;
};

static void append(struct vector *vector, bool reallocates, int capacity, int copied) {
  if (reallocates) {
    vector->items = realloc(vector->items, capacity * sizeof(int));
  } else {
    int *items = memcpy(malloc(capacity * sizeof(int)), vector->items, copied * sizeof(int));
    free(vector->items);
    vector->items = items;
  }
  vector->items[vector->count++] = 42;
}

// CHECK-DAG: realloc_to_copy: plausible
TWINCALL_DIFF void realloc_to_copy(struct vector *vector) {
  append(vector, IS_OLD, 16, vector->count);
}

// CHECK-DAG: copy_to_realloc: plausible
TWINCALL_DIFF void copy_to_realloc(struct vector *vector) {
  append(vector, !IS_OLD, 16, vector->count);
}

// CHECK-DAG: other_capacity: plausible
TWINCALL_DIFF void other_capacity(struct vector *vector) {
  append(vector, true, IS_OLD ? 100 : 9, 0);
}

// CHECK-DAG: grows_later: plausible
TWINCALL_DIFF void grows_later(struct vector *vector) {
  if (IS_OLD)
    vector->items = realloc(vector->items, 100 * sizeof(int));
  vector->items[vector->count++] = 42;
}

// CHECK-DAG: grows_sooner: plausible
TWINCALL_DIFF void grows_sooner(struct vector *vector) {
  if (!IS_OLD)
    vector->items = realloc(vector->items, 100 * sizeof(int));
  vector->items[vector->count++] = 42;
}

// CHECK-DAG: short_copy: diverged: state vector->items[2]: 3 => uninitialised
TWINCALL_DIFF void short_copy(struct vector *vector) {
  append(vector, IS_OLD, 16, vector->count - 1);
}

// CHECK-DAG: zeroed_capacity: plausible
TWINCALL_DIFF struct vector zeroed_capacity(void) {
  struct vector vector = {calloc(IS_OLD ? 8 : 4, sizeof(int)), 1};
  vector.items[0] = 5;
  return vector;
}

// CHECK-DAG: other_order: plausible
TWINCALL_DIFF void other_order(struct two *two) {
  if (IS_OLD)
    two->first = strdup("a"), two->second = strdup("b");
  else
    two->second = strdup("b"), free(OPAQUE(malloc(2))), two->first = strdup("a");
}

// CHECK-DAG: swapped: diverged 2 times: state {{.*}}two->first
TWINCALL_DIFF void swapped(struct two *two) {
  char *a = strdup("a"), *b = strdup("b");
  *two = IS_OLD ? (struct two){a, b} : (struct two){b, a};
}

// CHECK-DAG: lost_temporary: diverged: leak heap: loses nothing => loses 1 block of 24 bytes
TWINCALL_DIFF void lost_temporary(void) {
  void *block = OPAQUE(malloc(24));
  if (IS_OLD)
    free(block);
}

// CHECK-DAG: lost_older: diverged: leak two->first: freed => not freed
TWINCALL_DIFF void lost_older(struct two *two) {
  if (IS_OLD)
    free(two->first);
  two->first = NULL;
}

// CHECK-DAG: mended_leak: plausible
TWINCALL_DIFF void mended_leak(struct two *two) {
  if (!IS_OLD)
    free(two->first);
  two->first = NULL;
}

// CHECK-DAG: lost_by_both: plausible
TWINCALL_DIFF void lost_by_both(void) {
  (void)OPAQUE(malloc(IS_OLD ? 8 : 80));
}

// CHECK-DAG: left_dangling: diverged: state two->second: not freed => freed
TWINCALL_DIFF void left_dangling(struct two *two) {
  if (!IS_OLD)
    free(two->second);
}

// CHECK-DAG: freed_argument: diverged: state text: not freed => freed
TWINCALL_DIFF void freed_argument(char *text) {
  if (!IS_OLD)
    free(text);
}

// CHECK-DAG: kept_argument: diverged: leak
TWINCALL_DIFF void kept_argument(char *text) {
  if (IS_OLD)
    free(text);
}

static struct vector *filled(void) {
  struct vector *vector = malloc(sizeof *vector);
  *vector = (struct vector){calloc(8, sizeof(int)), 3};
  memcpy(vector->items, (int[]){1, 2, 3}, 3 * sizeof(int));
  return vector;
}

int main(void) {
  void (*const steps[])(struct vector *) = {realloc_to_copy, copy_to_realloc, other_capacity,
                                            grows_later,     grows_sooner,    short_copy};
  for (int i = 0; i < 6; i++) {
    struct vector *vector = filled();
    steps[i](vector);
    printf("%d %d\n", vector->items[0], vector->items[3]);
    free(vector->items);
  }
  struct two two;
  zeroed_capacity(), lost_temporary(), lost_by_both();
  swapped(&two), lost_older(&two), other_order(&two), mended_leak(&two), left_dangling(&two);
  freed_argument(strdup("a")), kept_argument(strdup("a"));
}
