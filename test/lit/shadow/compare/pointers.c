// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Pointers are compared by what they point to, and where inside it.
#include <story.h>

struct node {
  int key;
  struct node *next;
};
struct two {
  struct node *first, *second;
};
struct reader {
  char *text, *cursor;
};
struct message {
  int length;
  short body[];
};
struct value {
  int tag;
  union {
    long number;
    char *text;
  };
};

static struct node *node(int key, struct node *next) {
  if (!IS_OLD)
    free(OPAQUE(malloc(sizeof(struct node)))); /* so that the sides' addresses are not alike */
  return memcpy(malloc(sizeof(struct node) + (IS_OLD ? 0 : 64)), &(struct node){key, next},
                sizeof(struct node));
}

static int increase(int x) {
  return x + 1;
}
static int increase_too(int x) {
  return x + 1;
}
static int changed(int x) {
  return IS_OLD ? x * 2 : x << 1;
}
int (*handler)(int);

// CHECK-DAG: same_function: plausible
TWINCALL_DIFF int same_function(void) {
  handler = changed;
  return handler(2) + (handler == changed);
}

// CHECK-DAG: function_with_equal_body: diverged: state handler: increase => increase_too
TWINCALL_DIFF void function_with_equal_body(void) {
  handler = IS_OLD ? increase : increase_too;
}

// CHECK-DAG: copy_for_older: diverged: return result
TWINCALL_DIFF struct node *copy_for_older(struct node *older) {
  return IS_OLD ? older : node(older->key, older->next);
}

// CHECK-DAG: older_for_copy: diverged: return result
TWINCALL_DIFF struct node *older_for_copy(struct node *older) {
  return IS_OLD ? node(older->key, older->next) : older;
}

// CHECK-DAG: aliased: diverged: return result.second
TWINCALL_DIFF struct two aliased(void) {
  struct node *first = node(1, NULL);
  return (struct two){first, IS_OLD ? node(1, NULL) : first};
}

// CHECK-DAG: no_longer_aliased: diverged: return result.second
TWINCALL_DIFF struct two no_longer_aliased(void) {
  struct node *first = node(1, NULL);
  return (struct two){first, IS_OLD ? first : node(1, NULL)};
}

// CHECK-DAG: same_cycle: plausible
TWINCALL_DIFF struct node *same_cycle(void) {
  struct node *last = node(2, NULL);
  return last->next = node(1, last);
}

// CHECK-DAG: other_cycle: diverged: return result->next->next
TWINCALL_DIFF struct node *other_cycle(void) {
  struct node *last = node(1, NULL), *first = node(1, last);
  last->next = IS_OLD ? first : last;
  return first;
}

// CHECK-DAG: same_interior: plausible
TWINCALL_DIFF struct reader same_interior(void) {
  char *text = strcpy(malloc(IS_OLD ? 4 : 400), "aaa");
  return (struct reader){text, text + 4};
}

// CHECK-DAG: other_interior: diverged: return result.cursor
TWINCALL_DIFF struct reader other_interior(void) {
  char *text = strdup("aaa");
  return (struct reader){text, text + (IS_OLD ? 1 : 2)};
}

// CHECK-DAG: behind_header: diverged:
TWINCALL_DIFF char *behind_header(void) {
  long *header = malloc(sizeof *header + 4);
  *header = IS_OLD ? 3 : 4;
  return strcpy((char *)(header + 1), "abc");
}

// CHECK-DAG: flexible_array: diverged: return result->body[4]: 1 => 2
TWINCALL_DIFF struct message *flexible_array(void) {
  struct message *message = calloc(1, sizeof *message + 5 * sizeof(short));
  message->body[4] = IS_OLD ? 1 : 2;
  return message;
}

// CHECK-DAG: older_flexible_array: diverged: state message->body[3]: 1 => 2
TWINCALL_DIFF void older_flexible_array(struct message *message) {
  message->body[3] = IS_OLD ? 1 : 2;
}

// CHECK-DAG: same_in_union: plausible
TWINCALL_DIFF void same_in_union(struct value *value) {
  value->text = strcpy(malloc(IS_OLD ? 4 : 400), "abc");
}

// CHECK-DAG: other_in_union: diverged: state
TWINCALL_DIFF void other_in_union(struct value *value) {
  value->text = strdup(IS_OLD ? "abc" : "abd");
}

// CHECK-DAG: literal_in_union: diverged: state
TWINCALL_DIFF void literal_in_union(struct value *value) {
  value->text = IS_OLD ? "one" : "two";
}

// CHECK-DAG: untyped_chain: plausible
TWINCALL_DIFF void *untyped_chain(void) {
  return node(1, node(2, NULL));
}

// CHECK-DAG: other_untyped_chain: diverged: return
TWINCALL_DIFF void *other_untyped_chain(void) {
  return node(1, node(IS_OLD ? 2 : 3, NULL));
}

// CHECK-DAG: tagged: plausible
TWINCALL_DIFF uintptr_t tagged(void) {
  return (uintptr_t)node(1, NULL) | 1;
}

struct unit {
  const char *name;
  int factor;
};
#ifdef OLD
static const struct unit units[] = {{"k", 1000}, {"h", 100}};
#else
static const struct unit units[] = {{"h", 100}, {"k", 1024}};
#endif
static const struct unit *find(char name) {
  return units[0].name[0] == name ? &units[0] : &units[1];
}

// CHECK-DAG: constant_moved: plausible
TWINCALL_DIFF const struct unit *constant_moved(void) {
  return find('h');
}

// CHECK-DAG: constant_changed: diverged: return result->factor: 1000 => 1024
TWINCALL_DIFF const struct unit *constant_changed(void) {
  return find('k');
}

// CHECK-DAG: index_in_constant: inconclusive: {{.*}}units, which changed
TWINCALL_DIFF long index_in_constant(const struct unit *unit) {
  return unit - units;
}

// CHECK-DAG: constant_argument: inconclusive: {{.*}}units, which changed
TWINCALL_DIFF int constant_argument(const struct unit *unit) {
  return unit->factor;
}

int main(void) {
  struct value value;
  struct node *older = node(1, NULL);
  printf("%d\n", same_function());
  printf("%d %d\n", handler == changed, increase(increase_too(0)));
  function_with_equal_body(), copy_for_older(older), older_for_copy(older);
  aliased(), no_longer_aliased(), same_cycle(), other_cycle();
  same_interior(), other_interior(), behind_header(), older_flexible_array(flexible_array());
  same_in_union(&value), other_in_union(&value), literal_in_union(&value);
  untyped_chain(), other_untyped_chain(), tagged();
  printf("%ld %d\n", index_in_constant(&units[1]), constant_argument(&units[1]));
  printf("%d %d\n", constant_moved() == units, constant_changed()->factor);
}
