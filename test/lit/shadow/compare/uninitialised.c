// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Padding, and bytes that the old side left uninitialised, are no difference. The reverse is one.
#include <story.h>

struct padded {
  char tag;
  long value;
};
struct pair {
  int used, spare;
};
struct large {
  long used[5], spare;
  char name[200];
};
struct pair shared;

// CHECK-DAG: in_result: plausible
TWINCALL_DIFF struct pair in_result(void) {
  struct pair pair;
  pair.used = 1;
  if (!IS_OLD)
    pair.spare = 7;
  return pair;
}

// CHECK-DAG: in_branch: plausible
TWINCALL_DIFF bool in_branch(void) {
  int found;
  if (!IS_OLD)
    found = 0;
  return *OPAQUE(&found) != 0;
}

// CHECK-DAG: in_large_result: plausible
TWINCALL_DIFF struct large in_large_result(void) {
  struct large large;
  if (!IS_OLD)
    memset(&large, 0, sizeof large);
  large.used[0] = 1;
  strcpy(large.name, "abc");
  return large;
}

// CHECK-DAG: copied_from_stack: plausible
TWINCALL_DIFF void copied_from_stack(struct large *out) {
  struct large large;
  if (!IS_OLD)
    memset(&large, 0, sizeof large);
  large.used[0] = 1;
  *out = large;
}

// CHECK-DAG: on_heap: plausible
TWINCALL_DIFF struct pair *on_heap(void) {
  struct pair *pair = IS_OLD ? malloc(sizeof *pair) : calloc(1, sizeof *pair);
  pair->used = 1;
  return pair;
}

// CHECK-DAG: copied_from_heap: plausible
TWINCALL_DIFF void copied_from_heap(void) {
  struct pair *pair = IS_OLD ? malloc(sizeof *pair) : calloc(1, sizeof *pair);
  pair->used = 1;
  shared = *pair;
  free(pair);
}

// CHECK-DAG: only_new_on_heap: diverged: return result->spare: 0 =>
TWINCALL_DIFF struct pair *only_new_on_heap(void) {
  struct pair *pair = IS_OLD ? calloc(1, sizeof *pair) : malloc(sizeof *pair);
  pair->used = 1;
  return pair;
}

// CHECK-DAG: only_new_in_result: diverged: return result.spare: 0 =>
TWINCALL_DIFF struct pair only_new_in_result(void) {
  struct pair pair;
  pair.used = 1;
  if (IS_OLD)
    pair.spare = 0;
  return pair;
}

// CHECK-DAG: only_new_in_large_result: diverged: return result.spare: 0 =>
TWINCALL_DIFF struct large only_new_in_large_result(void) {
  struct large large;
  large.used[0] = 1;
  if (IS_OLD)
    large.spare = 0;
  return large;
}

static void set(struct padded *padded) {
  memset(padded, IS_OLD ? 0 : 0xff, sizeof *padded);
  padded->tag = 1;
  padded->value = 2;
}

// CHECK-DAG: padding_in_array: plausible
TWINCALL_DIFF void padding_in_array(struct padded *array, int count) {
  while (count-- > 0)
    set(&array[count]);
}

// CHECK-DAG: padding_in_fresh_array: plausible
TWINCALL_DIFF struct padded *padding_in_fresh_array(void) {
  struct padded *array = malloc(3 * sizeof *array);
  set(&array[0]), set(&array[1]), set(&array[2]);
  return array;
}

// CHECK-DAG: value_behind_void: diverged: state
TWINCALL_DIFF void value_behind_void(void *object) {
  ((struct padded *)object)->value = IS_OLD ? 3 : 4;
}

char *cursor;
// CHECK-DAG: dead_stack: plausible
TWINCALL_DIFF int dead_stack(void) {
  char scratch[IS_OLD ? 32 : 400];
  strcpy(cursor = scratch, IS_OLD ? "old" : "new");
  return strlen(cursor);
}

// CHECK-DAG: freed_memory: plausible
TWINCALL_DIFF void freed_memory(struct pair *pair) {
  OPAQUE(pair)->used = IS_OLD ? 1 : 2;
  free(pair);
}

int main(void) {
  struct large large;
  struct padded array[4], *block = malloc(4 * sizeof *block), dirty;
  memset(&dirty, 0x33, sizeof dirty);
  printf("%d %s %d\n", in_result().spare, in_large_result().name, on_heap()->spare);
  copied_from_stack(&large), copied_from_heap(), in_branch();
  printf("%d %d %ld\n", only_new_on_heap()->used, only_new_in_result().used,
         only_new_in_large_result().used[0]);
  padding_in_array(array, 4), padding_in_array(block, 4), padding_in_fresh_array();
  value_behind_void(&dirty);
  printf("%ld %d\n", dirty.value, dead_stack());
  freed_memory(malloc(sizeof(struct pair)));
}
