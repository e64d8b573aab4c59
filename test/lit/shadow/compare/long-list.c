// RUN: %twin -O2 %s -o %t
// RUN: %capped 1024 prlimit --stack=262144 %verdicts %t | FileCheck %s
// Depth is no limit: a million nodes are compared, and one cause makes one finding.
#include <story.h>

enum { NODES = 1000000 };
struct node {
  long key;
  struct node *next;
};

// CHECK-DAG: build: diverged: return result->...->next->{{.*}}->key: 0 => -1
TWINCALL_DIFF struct node *build(void) {
  struct node *head = NULL;
  for (long i = 0; i < NODES; i++)
    head = memcpy(malloc(sizeof *head), &(struct node){i || IS_OLD ? i : -1, head}, sizeof *head);
  return head;
}

// CHECK-DAG: renumber: diverged: state node->key: 1000000 => 1000001
TWINCALL_DIFF void renumber(struct node *node) {
  for (; node; node = node->next)
    node->key += IS_OLD ? 1 : 2;
}

int main(void) {
  struct node *head = build();
  renumber(head);
  printf("%ld\n", head->key);
}
