// RUN: %twin %opt %s -o %t 2>&1 | FileCheck %s --check-prefix=COMPILER
// RUN: %verdicts %t | FileCheck %s
// Both sides share one state. Where its shape changed, the answer is inconclusive, by name.
#include <story.h>

// COMPILER-DAG: warning: {{.*}}static variable cached
// COMPILER-DAG: warning: {{.*}}widened, whose layout changed
// COMPILER-DAG: warning: {{.*}}declarations.c:{{[0-9]+}}: twincall: brand_new is marked, but
#ifdef OLD
static int hits, cached, old_name;
int widened, table[4];
struct point {
  int x, y;
};
struct grown {
  int count;
};
struct range {
  int from, to;
};
struct flags {
  unsigned a : 1, b : 1;
};
enum state { IDLE, BUSY };
#define renamed hits
#define edited old_name
#else
static int hit_count, added, new_name;
long widened;
int table[8];
struct point {
  int y, x;
};
struct grown {
  int count, extra;
};
struct range {
  int begin, end;
};
struct flags {
  unsigned b : 1, a : 1;
};
enum state { UNKNOWN, IDLE, BUSY };
#define renamed hit_count
#define edited new_name
#endif
static int threshold = IS_OLD ? 5 : 6;
static int *pointer = &threshold;
enum state state;

// CHECK-DAG: renamed_static: plausible
TWINCALL_DIFF int renamed_static(void) {
  return ++renamed;
}

// CHECK-DAG: renamed_and_edited: plausible
TWINCALL_DIFF int renamed_and_edited(void) {
  return IS_OLD ? ++edited : (edited += 1);
}

#ifdef OLD
int removed_global(int x) {
  return cached = x;
}
int added_global(int x) {
  return x;
}
int more_parameters(int x) {
  return x;
}
int other_result(int x) {
  return x;
}
int swapped_parameters(int a, int b) {
  return a - b;
}
int renamed_parameter(int a) {
  return a;
}
int other_sign(int a) {
  return a < 0;
}
int renamed_fields(struct range *range) {
  return range->to = range->from;
}
#else
// CHECK-DAG: removed_global: inconclusive: {{.*}}cached
TWINCALL_DIFF int removed_global(int x) {
  return x;
}
// CHECK-DAG: added_global: plausible
TWINCALL_DIFF int added_global(int x) {
  added++;
  return x;
}
// CHECK-DAG: more_parameters: inconclusive: {{.*}}signature
TWINCALL_DIFF int more_parameters(int x, int y) {
  return x + y;
}
// CHECK-DAG: other_result: inconclusive: {{.*}}signature
TWINCALL_DIFF double other_result(int x) {
  return x;
}
// CHECK-DAG: swapped_parameters: inconclusive: {{.*}}position
TWINCALL_DIFF int swapped_parameters(int b, int a) {
  return a - b;
}
// CHECK-DAG: renamed_parameter: plausible
TWINCALL_DIFF int renamed_parameter(const int value) {
  return value;
}
// CHECK-DAG: other_sign: diverged: return result: 1 => 0
TWINCALL_DIFF int other_sign(unsigned a) {
  return a < 0;
}
// CHECK-DAG: renamed_fields: plausible
TWINCALL_DIFF int renamed_fields(struct range *range) {
  return range->end = range->begin;
}
// CHECK-DAG: brand_new: inconclusive: {{.*}}old revision
TWINCALL_DIFF int brand_new(void) {
  return 1;
}
#endif

// CHECK-DAG: widened_global: inconclusive: {{.*}}widened
TWINCALL_DIFF void widened_global(void) {
  widened++;
}

// CHECK-DAG: longer_array: inconclusive: {{.*}}table
TWINCALL_DIFF void longer_array(void) {
  table[1]++;
}

// CHECK-DAG: reordered_argument: inconclusive: {{.*}}point
TWINCALL_DIFF int reordered_argument(struct point *point) {
  return point->x;
}

// CHECK-DAG: reordered_by_value: inconclusive: {{.*}}point
TWINCALL_DIFF int reordered_by_value(struct point point) {
  return point.x;
}

// CHECK-DAG: reordered_bits: inconclusive: {{.*}}flags
TWINCALL_DIFF void reordered_bits(struct flags *flags) {
  flags->a = 1;
}

// CHECK-DAG: reordered_result: plausible
TWINCALL_DIFF struct point reordered_result(void) {
  return (struct point){.x = 1, .y = 2};
}

// CHECK-DAG: reordered_initialiser: diverged 2 times: return result.x: 1 => 2; return result.y: 2 => 1
TWINCALL_DIFF struct point reordered_initialiser(void) {
  return (struct point){1, 2};
}

// CHECK-DAG: reordered_block: plausible
TWINCALL_DIFF struct point *reordered_block(void) {
  struct point *point = malloc(sizeof *point);
  point->x = 1, point->y = 2;
  return point;
}

// CHECK-DAG: field_appended: inconclusive: {{.*}}grown
TWINCALL_DIFF int field_appended(struct grown *grown) {
  return ++grown->count;
}

// CHECK-DAG: renumbered_enum: inconclusive: {{.*}}state
TWINCALL_DIFF void renumbered_enum(void) {
  state = BUSY;
}

// CHECK-DAG: initial_value: inconclusive: {{.*}}threshold
TWINCALL_DIFF bool initial_value(int x) {
  return x > threshold;
}

// CHECK-DAG: initial_value_by_pointer: inconclusive: {{.*}}threshold
TWINCALL_DIFF bool initial_value_by_pointer(int x) {
  return x > *pointer;
}

// CHECK-DAG: static_initial_value: inconclusive: {{.*}}seed
TWINCALL_DIFF int static_initial_value(void) {
  static int seed = IS_OLD ? 1 : 2;
  return seed++;
}

// CHECK-DAG: unchanged_and_unused: 0 of 0 compared: plausible
TWINCALL_DIFF int unchanged_and_unused(void) {
  return 1;
}

// CHECK-DAG: changed_and_unused: inconclusive: it changed, but never ran
TWINCALL_DIFF int changed_and_unused(void) {
  return IS_OLD;
}

#ifndef OLD
int main(void) {
  struct point point = {.x = 1, .y = 2};
  renamed_static(), renamed_and_edited(), removed_global(1), added_global(1), widened_global();
  more_parameters(1, 2), other_result(1), swapped_parameters(1, 2), renamed_parameter(1);
  other_sign(-1), renamed_fields(&(struct range){1, 2}), brand_new(), longer_array();
  reordered_argument(&point), reordered_by_value(point), reordered_bits(&(struct flags){0});
  reordered_result(), reordered_initialiser(), reordered_block();
  field_appended(&(struct grown){0}), renumbered_enum();
  printf("%d %d %d ", initial_value(6), initial_value_by_pointer(6), static_initial_value());
  printf("%d %d %d %ld\n", hit_count, new_name, added, widened);
}
#endif
