// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// C does not say how much of a block is in use, so what each side wrote has to tell.
#include <story.h>

struct buffer {
  char *data;
  size_t size;
};
struct named {
  int length;
  char *name;
};

// CHECK-DAG: one_element_less: diverged: return result
TWINCALL_DIFF int *one_element_less(void) {
  int count = IS_OLD ? 4 : 3, *numbers = malloc(count * sizeof *numbers);
  for (int i = 0; i < count; i++)
    numbers[i] = i + 1;
  return numbers;
}

// CHECK-DAG: no_room_for_terminator: diverged: return result
TWINCALL_DIFF char *no_room_for_terminator(const char *text) {
  return strcpy(OPAQUE(malloc(strlen(text) + IS_OLD)), text);
}

// CHECK-DAG: shrunk_to_fit: plausible
TWINCALL_DIFF char *shrunk_to_fit(void) {
  char *text = strcpy(malloc(100), "abc");
  return IS_OLD ? text : realloc(text, 4);
}

// CHECK-DAG: short_binary_copy: diverged: state buffer->data[3]: 'c' {{.*}} => uninitialised
TWINCALL_DIFF void short_binary_copy(struct buffer *buffer) {
  *buffer = (struct buffer){memcpy(malloc(4), "a\0bc", IS_OLD ? 4 : 3), 4};
}

// CHECK-DAG: other_binary_byte: diverged: state buffer->data[3]: 'c' {{.*}} => 0
TWINCALL_DIFF void other_binary_byte(struct buffer *buffer) {
  *buffer = (struct buffer){memcpy(malloc(IS_OLD ? 4 : 8), IS_OLD ? "a\0bc" : "a\0b", 4), 4};
}

// CHECK-DAG: dirty_capacity: inconclusive: {{.*}}data or spare capacity
TWINCALL_DIFF int *dirty_capacity(int *numbers) {
  if (IS_OLD)
    return realloc(numbers, 64);
  int *larger = memcpy(malloc(64), numbers, 3 * sizeof *numbers);
  free(numbers);
  return larger;
}

// CHECK-DAG: two_blocks_in_one: plausible
TWINCALL_DIFF struct named *two_blocks_in_one(void) {
  struct named *named = malloc(sizeof *named + (IS_OLD ? 0 : 4));
  named->length = 3;
  named->name = strcpy(IS_OLD ? malloc(4) : (char *)(named + 1), "abc");
  return named;
}

int main(void) {
  struct buffer buffer;
  one_element_less(), no_room_for_terminator("abc");
  short_binary_copy(&buffer), other_binary_byte(&buffer),
      dirty_capacity(memset(malloc(32), 0x5a, 32));
  printf("%s %s %s\n", shrunk_to_fit(), buffer.data, two_blocks_in_one()->name);
}
