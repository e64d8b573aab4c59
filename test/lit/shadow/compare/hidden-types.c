// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Types hide their shape: void pointers, a public struct heading a private one, intrusive links.
#include <story.h>

#define ALLOCATE(type) (type *)(IS_OLD ? calloc(1, sizeof(type)) : malloc(sizeof(type)))
struct padded {
  char tag;
  long value;
  TWINCALL_IGNORE int hits;
};
struct base {
  int kind;
};
struct derived {
  struct base base;
  char *name;
};
struct link {
  struct link *next;
} head;
struct item {
  char tag;
  long value;
  struct link link;
};

// CHECK-DAG: older_padding: plausible
TWINCALL_DIFF void older_padding(void *context) {
  struct padded *padded = context;
  if (IS_OLD)
    memset(padded, 0, sizeof *padded);
  padded->tag = 1, padded->value = 2;
}

// CHECK-DAG: fresh_padding: plausible
TWINCALL_DIFF void *fresh_padding(void) {
  struct padded *padded = ALLOCATE(struct padded);
  padded->tag = 1, padded->value = 2;
  return padded;
}

// CHECK-DAG: ignored_field: plausible
TWINCALL_DIFF void ignored_field(void *context) {
  struct padded *padded = context;
  padded->hits += IS_OLD ? 1 : 2;
}

static struct base *derive(const char *name) {
  struct derived *derived = ALLOCATE(struct derived);
  derived->base.kind = 1, derived->name = strdup(name);
  return &derived->base;
}

// CHECK-DAG: same_private_part: plausible
TWINCALL_DIFF struct base *same_private_part(void) {
  return derive("a");
}

// CHECK-DAG: other_private_part: diverged: return *result->name
TWINCALL_DIFF struct base *other_private_part(void) {
  return derive(IS_OLD ? "a" : "b");
}

static void add_item(long value) {
  struct item *item = ALLOCATE(struct item);
  item->tag = 1, item->value = value, item->link = head;
  head.next = &item->link;
}

// CHECK-DAG: same_item: plausible
TWINCALL_DIFF void same_item(void) {
  add_item(2);
}

// CHECK-DAG: other_item: diverged: state
TWINCALL_DIFF void other_item(void) {
  add_item(IS_OLD ? 2 : 3);
}

static uint64_t box(void *pointer) {
  return (uint64_t)pointer | 0xfffc000000000000;
}

// CHECK-DAG: same_in_nan: plausible
TWINCALL_DIFF uint64_t same_in_nan(void) {
  return box(strcpy(malloc(IS_OLD ? 2 : 200), "a"));
}

// CHECK-DAG: other_in_nan: diverged: return
TWINCALL_DIFF uint64_t other_in_nan(void) {
  return box(strdup(IS_OLD ? "a" : "b"));
}

// CHECK-DAG: unaligned_pointer: inconclusive: the sides differ in a block that no pointer is seen to lead to
TWINCALL_DIFF unsigned char *unaligned_pointer(void) {
  unsigned char *bytes = calloc(32, 1);
  memcpy(bytes + 3, &(char *){strdup(IS_OLD ? "a" : "b")}, sizeof(char *));
  return bytes;
}

int main(void) {
  struct padded dirty;
  memset(&dirty, 0x33, sizeof dirty);
  older_padding(&dirty), fresh_padding(), ignored_field(&dirty);
  same_private_part(), other_private_part(), same_item(), other_item();
  same_in_nan(), other_in_nan(), unaligned_pointer();
  printf("%ld %d\n", dirty.value, dirty.hits);
}
