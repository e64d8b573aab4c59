/* Builds a list of `size` nodes that outlives the call. The revisions build it from opposite ends,
 * so no byte agrees, and the comparison has to follow every pointer. */
#include "workload.h"

#include <stdlib.h>
#include <twincall.h>

static struct node {
  uint64_t key;
  struct node *next;
} *list;
static size_t length;

void workload_prepare(size_t size) {
  length = size;
}

static struct node *new_node(uint64_t key, struct node *next) {
  struct node *node = allocate_input(sizeof *node);
  *node = (struct node){key, next};
  return node;
}

uint64_t workload_run(uint64_t number) {
  while (list) {
    struct node *first = list;
    list = first->next;
    free(first);
  }
#ifdef OLD
  for (size_t i = length; i-- > 0;)
    list = new_node(number + i, list);
#else
  struct node **end = &list;
  for (size_t i = 0; i < length; i++, end = &(*end)->next)
    *end = new_node(number + i, NULL);
#endif
  return list ? list->key : 0;
}

TWINCALL_DIFF uint64_t workload_marked(uint64_t number) {
  return workload_run(number);
}
