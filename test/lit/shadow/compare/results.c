// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Results are compared by type, and by what they point to.
#include <story.h>

// CHECK-DAG: scalar: diverged: return result: -1 => 1
TWINCALL_DIFF int scalar(int x) {
  return IS_OLD ? x : -x;
}

// CHECK-DAG: rewritten: plausible
TWINCALL_DIFF int rewritten(int x) {
  return IS_OLD ? x * 2 : x + x;
}

enum colour { RED, GREEN };
// CHECK-DAG: enumerator: diverged: return result: RED => GREEN
TWINCALL_DIFF enum colour enumerator(void) {
  return IS_OLD ? RED : GREEN;
}

// CHECK-DAG: literal: diverged: return result[2]: 's' in "yes" => 'p' in "yep"
TWINCALL_DIFF const char *literal(void) {
  return IS_OLD ? "yes" : "yep";
}

// CHECK-DAG: longer_literal: diverged: return result[2]
TWINCALL_DIFF const char *longer_literal(void) {
  return IS_OLD ? "no" : "none";
}

// CHECK-DAG: literal_from_table: plausible
TWINCALL_DIFF const char *literal_from_table(int i) {
  static const char names[][4] = {"off", "on"};
  return IS_OLD ? (i ? "on" : "off") : names[i];
}

// CHECK-DAG: null_or_empty: diverged: return result: NULL => ""
TWINCALL_DIFF const char *null_or_empty(void) {
  return IS_OLD ? NULL : "";
}

// CHECK-DAG: position: diverged: return result
TWINCALL_DIFF char *position(char *text) {
  return IS_OLD ? strchr(text, 'a') : strrchr(text, 'a');
}

// CHECK-DAG: after_terminator: plausible
TWINCALL_DIFF char *after_terminator(void) {
  char *text = malloc(16);
  memset(text, IS_OLD ? 'x' : 'y', 16);
  return strcpy(text, "abc");
}

// CHECK-DAG: after_terminator_in_static: plausible
TWINCALL_DIFF char *after_terminator_in_static(void) {
  static char text[16];
  if (IS_OLD)
    strcpy(text, "abc,");
  return strcpy(text, "abc");
}

// CHECK-DAG: after_terminator_in_buffer: plausible
TWINCALL_DIFF char *after_terminator_in_buffer(char *buffer) {
  if (IS_OLD)
    strcpy(buffer, "abc, ");
  return strcpy(buffer, "abc");
}

// CHECK-DAG: lost_terminator: diverged: return result[3]
TWINCALL_DIFF char *lost_terminator(void) {
  return memcpy(malloc(4), "abc", IS_OLD ? 4 : 3);
}

// CHECK-DAG: last_element: diverged: return result[9]: 9 => 0
TWINCALL_DIFF int *last_element(void) {
  int *numbers = calloc(10, sizeof *numbers);
  for (int i = 0; i < (IS_OLD ? 10 : 9); i++)
    numbers[i] = i;
  return numbers;
}

// CHECK-DAG: binary_after_zero: diverged: return result[2]: 1 => 2
TWINCALL_DIFF unsigned char *binary_after_zero(void) {
  return memcpy(malloc(3), IS_OLD ? "\1\0\1" : "\1\0\2", 3);
}

// CHECK-DAG: words: diverged: return {{.*}}result[1]
TWINCALL_DIFF char **words(void) {
  char **list = calloc(3, sizeof *list);
  list[0] = strdup("a");
  list[1] = strdup(IS_OLD ? "b" : "c");
  return list;
}

// CHECK-DAG: literal_for_copy: diverged: return result
TWINCALL_DIFF char *literal_for_copy(void) {
  return IS_OLD ? strdup("abc") : "abc";
}

int main(void) {
  char banana[] = "banana", buffer[8] = "";
  printf("%d %d %d\n", scalar(-1), rewritten(3), enumerator());
  printf("%s %s %s %s\n", literal(), longer_literal(), literal_from_table(1), null_or_empty());
  printf("%s %s %s\n", position(banana), after_terminator(), after_terminator_in_static());
  printf("%s %.3s\n", after_terminator_in_buffer(buffer), lost_terminator());
  printf("%d %d %s\n", last_element()[9], binary_after_zero()[2], words()[1]);
  printf("%s\n", literal_for_copy());
}
