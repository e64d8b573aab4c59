// RUN: %twin -O1 %s -o %t
// RUN: %same_as_plain %t 2>&1 | FileCheck %s --strict-whitespace
// Values and places are shown as a C programmer thinks of them.
#include <story.h>

enum mode { READ = 1, WRITE = 2, APPEND = 8 };
// CHECK-LABEL: divergence in flags
// CHECK: old: READ | WRITE{{$}}
// CHECK-NEXT: new: READ | APPEND | 0x40{{$}}
TWINCALL_DIFF enum mode flags(void) {
  return IS_OLD ? READ | WRITE : READ | APPEND | 64;
}

enum day { MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY };
// CHECK-LABEL: divergence in no_flags
// CHECK: old: FRIDAY{{$}}
// CHECK-NEXT: new: 5{{$}}
TWINCALL_DIFF enum day no_flags(void) {
  return IS_OLD ? FRIDAY : FRIDAY + 1;
}

// CHECK-LABEL: divergence in long_string
// CHECK: result[500]
// CHECK-NEXT: old:  'x' in ..."aaaaaaaaaaaaaaaaaaaaaaaaxaaaaaaaaaaaaaaaaaaaaaaa"...
// CHECK-NEXT: new: '\n' in ..."aaaaaaaaaaaaaaaaaaaaaaaa\naaaaaaaaaaaaaaaaaaaaaaa"...
// CHECK-NEXT: {{^ {45}\^$}}
TWINCALL_DIFF char *long_string(void) {
  char *text = memset(calloc(1, 1000), 'a', 999);
  text[500] = IS_OLD ? 'x' : '\n';
  return text;
}

// CHECK-LABEL: divergence in shorter_string
// CHECK: old: 'r' in "replace"
// CHECK-NEXT: new: 'a' in "add"
TWINCALL_DIFF char *shorter_string(void) {
  return strdup(IS_OLD ? "replace" : "add");
}

// CHECK-LABEL: divergence in text_in_bytes
// CHECK: old: 119 in "hello world"
// CHECK-NEXT: new:  87 in "hello World"
TWINCALL_DIFF unsigned char *text_in_bytes(void) {
  return (unsigned char *)strdup(IS_OLD ? "hello world" : "hello World");
}

struct node {
  struct node *prev, *next;
  int spare, key;
  const char *name;
};

// CHECK-LABEL: divergence in new_object
// CHECK: old: a new struct node {.key = 7, .name = "seven", ...}
// CHECK-NEXT: new: NULL
TWINCALL_DIFF struct node *new_object(void) {
  if (!IS_OLD)
    return NULL;
  struct node *node = malloc(sizeof *node);
  *node = (struct node){.key = 7, .name = "seven"};
  return node;
}

struct list {
  struct node *tail, *pool;
};

// CHECK-LABEL: divergence in pooled
// CHECK: {{^}}  list->pool[1].prev
// CHECK-NEXT: old: list->tail -> struct node {.key = 1, ...}
// CHECK-NEXT: new: NULL
TWINCALL_DIFF void pooled(struct list *list) {
  list->tail = list->pool = calloc(4, sizeof *list->pool);
  list->pool[0].key = 1;
  list->pool[1].prev = IS_OLD ? list->pool : NULL;
}

// CHECK-LABEL: divergence in pooled_before
// CHECK: {{^}}  list->pool[2].key
TWINCALL_DIFF void pooled_before(struct list *list) {
  list->pool[2].key = IS_OLD;
}

// CHECK-LABEL: divergence in long_line
// CHECK: old: ..."{{0+}}1 and so on{{ +}}"... (at byte
TWINCALL_DIFF void long_line(void) {
  printf("%0200d and so on%200s\n", IS_OLD, "");
}

int main(void) {
  struct list list;
  flags();
  no_flags();
  free(long_string());
  free(shorter_string());
  free(text_in_bytes());
  new_object();
  pooled(&list);
  pooled_before(&list);
  long_line();
}
