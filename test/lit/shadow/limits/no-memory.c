// RUN: %twin -O1 %s -o %t
// RUN: %cc -shared -fPIC %S/Inputs/refuse-memory.c -o %t.so
// RUN: %python %S/Inputs/each_refusal.py %t %t.so
// Whenever the runtime runs out of memory, the program does what its plain build does, and each
// verdict is right or inconclusive.
#include <story.h>

enum { NODES = 3000 };
struct node {
  int key;
  struct node *next;
};
static struct node *list;

static struct node *node_of(int key, struct node *next) {
  return memcpy(malloc(sizeof *next), &(struct node){key, next}, sizeof *next);
}

// The sides allocate in another order and size, so that every part of the runtime is needed.
TWINCALL_DIFF void harmless(void) {
  char *spare = OPAQUE(malloc(IS_OLD ? 5000 : 16));
  if (IS_OLD) {
    for (int key = NODES; key-- > 0;)
      list = node_of(key, list);
  } else {
    struct node **end = &list;
    for (int key = 0; key < NODES; key++, end = &(*end)->next)
      *end = node_of(key, NULL);
  }
  free(spare);
  printf("built %d\n", list->key);
}

TWINCALL_DIFF void broken(void) {
  for (struct node *node = list; node; node = node->next)
    node->key += IS_OLD || node->next ? 1 : 2;
  printf("renumbered\n");
}

int main(void) {
  harmless();
  broken();
  long sum = 0;
  for (struct node *node = list; node; node = node->next)
    sum += node->key;
  printf("%ld\n", sum);
}
