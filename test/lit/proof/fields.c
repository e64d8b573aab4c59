// Private fields may be reordered, unless any code could tell. That code itself need not change.
// RUN: %prove %s %t | FileCheck %s --check-prefix=PROVED
// RUN: %prove %s %t -DFILL=bytes | FileCheck %s
// RUN: %prove %s %t -DFILL=span | FileCheck %s
// RUN: %prove %s %t -DFILL=neighbour | FileCheck %s
// RUN: %prove %s %t -DFILL=twin | FileCheck %s
// RUN: %prove %s %t -DFILL=position | FileCheck %s
// RUN: %prove %s %t -DFILL=raw | FileCheck %s
// RUN: %prove %s %t -DCROSSED | FileCheck %s --check-prefix=CROSSED
// CROSSED: crossed: {{.*}}
// PROVED: {{^}}0 not proved
// CHECK: stack_push: {{.*}} is defined in another way
#include <stdlib.h>
#include <string.h>

typedef struct {
  int V(count, limit), V(limit, count);
  V(long items[4]; struct link * last, struct link *last; long items[4]);
} stack;
struct link {
  stack *owner;
};
struct lookalike {
  int first, second;
  long rest[5];
};

#define bytes(s) memchr(s, 0, 4)
#define span(s) memset(&s->count, 0, 2 * sizeof(int))
#define neighbour(s) (&s->count)[1] = 0
#define twin(s) ((struct lookalike *)s)->first = 0
#define position(s) *s = *(stack *)(int[12]){1, 2}
#define raw(s) s = (stack *)getenv("STACK")

stack *stack_new(int limit) {
  stack *made = malloc(sizeof *made);
  if (!made)
    return NULL;
  memset(made, 0, sizeof *made);
  made->limit = limit < 4 ? limit : 4;
  return made;
}

int stack_push(stack *s, long item) {
  if (s->count == s->limit)
    return 0;
  s->items[s->count++] = item;
  return s->last && s->last->owner == s;
}

#ifdef CROSSED
int crossed(stack *s) {
  return s->V(count, limit);
}
#endif

void stack_free(stack *s) {
#ifdef FILL
  FILL(s);
#endif
  free(s);
}
