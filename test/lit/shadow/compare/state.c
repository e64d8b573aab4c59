// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Whatever outlives the call is compared, and named by a C expression.
#include <errno.h>
#include <story.h>

struct account {
  int balance, refused;
  unsigned frozen : 1;
  int level : 3;
} account;
int grid[3][4];
_Thread_local int depth;
struct node {
  int key;
  struct node *next;
};
struct list {
  struct node *head;
} *registry;

// CHECK-DAG: two_fields: diverged 2 times: state account.balance: 1 => 2; state account.refused: 1 => 0
TWINCALL_DIFF void two_fields(void) {
  account.balance = IS_OLD ? 1 : 2;
  if (IS_OLD)
    account.refused++;
}

// CHECK-DAG: bit_field: diverged: state account.level: -1 => 3
TWINCALL_DIFF void bit_field(void) {
  account.frozen = 1;
  account.level = IS_OLD ? -1 : 3;
}

// CHECK-DAG: cell: diverged: state grid[2][1]: 5 => 6
TWINCALL_DIFF void cell(void) {
  grid[2][1] = IS_OLD ? 5 : 6;
}

// CHECK-DAG: function_static: diverged: state calls: 1 => 2
TWINCALL_DIFF int function_static(void) {
  static int calls;
  calls += IS_OLD ? 1 : 2;
  return calls > 100;
}

// CHECK-DAG: per_thread: diverged: state depth: 0 => 1
TWINCALL_DIFF void per_thread(void) {
  depth++;
  depth -= IS_OLD;
}

// CHECK-DAG: callers_object: diverged: state list->head->next->key: 7 => 8
TWINCALL_DIFF void callers_object(struct list *list) {
  list->head->next->key = IS_OLD ? 7 : 8;
}

// CHECK-DAG: behind_global: diverged: state registry->head->key: 1 => 2
TWINCALL_DIFF void behind_global(void) {
  registry->head->key = IS_OLD ? 1 : 2;
}

// CHECK-DAG: past_the_end: diverged: state numbers[3]: 9 => 0
TWINCALL_DIFF void past_the_end(int *numbers, int count) {
  for (int i = 0; i < count + !IS_OLD; i++)
    numbers[i] = 0;
}

// CHECK-DAG: order_of_writes: plausible
TWINCALL_DIFF void order_of_writes(int *numbers) {
  for (int i = 0; i < 4; i++)
    numbers[IS_OLD ? i : 3 - i] = 5;
}

// CHECK-DAG: value_already_there: plausible
TWINCALL_DIFF void value_already_there(int *number) {
  if (IS_OLD || *number != 5)
    *number = 5;
}

// CHECK-DAG: other_errno: diverged: state errno: EINVAL => ERANGE
TWINCALL_DIFF void other_errno(void) {
  errno = IS_OLD ? EINVAL : ERANGE;
}

// CHECK-DAG: dropped_errno: diverged: state errno: EDOM =>
TWINCALL_DIFF void dropped_errno(void) {
  if (IS_OLD)
    errno = EDOM;
}

// CHECK-DAG: cleared_errno: plausible
TWINCALL_DIFF void cleared_errno(void) {
  if (IS_OLD)
    errno = 0;
}

// CHECK-DAG: errno_of_libc: plausible
TWINCALL_DIFF void errno_of_libc(const char *text) {
  if (IS_OLD)
    (void)OPAQUE(strtol(text, NULL, 10));
}

// CHECK-DAG: saved_errno: plausible
TWINCALL_DIFF void saved_errno(const char *text) {
  if (IS_OLD)
    return;
  int saved = errno;
  (void)OPAQUE(strtol(text, NULL, 10));
  errno = saved;
}

struct cache {
  int value;
  TWINCALL_IGNORE int hits;
  TWINCALL_IGNORE unsigned warm : 1;
  TWINCALL_IGNORE char *note;
} cache;
TWINCALL_IGNORE long probes;
// CHECK-DAG: ignored: plausible
TWINCALL_DIFF void ignored(void) {
  probes += IS_OLD ? 10 : 1;
  cache.hits += IS_OLD ? 10 : 1;
  cache.warm = IS_OLD;
  cache.note = strdup(IS_OLD ? "old" : "newer");
}

// CHECK-DAG: beside_ignored: diverged: state cache.value: 1 => 2
TWINCALL_DIFF void beside_ignored(void) {
  cache.hits += IS_OLD;
  cache.value = IS_OLD ? 1 : 2;
}

int main(void) {
  struct node second = {0}, first = {0, &second};
  int numbers[4] = {9, 9, 9, 9};
  registry = malloc(sizeof *registry);
  registry->head = calloc(1, sizeof *registry->head);
  two_fields(), bit_field(), cell(), function_static(), per_thread(), behind_global();
  callers_object(&(struct list){&first});
  past_the_end(numbers, 3), order_of_writes(numbers), value_already_there(numbers);
  other_errno(), dropped_errno();
  printf("%d\n", errno);
  cleared_errno(), errno_of_libc("99999999999999999999"), saved_errno("99999999999999999999");
  printf("%d\n", errno);
  ignored(), beside_ignored();
  printf("%d %d %d %d ", account.balance, account.refused, account.level, grid[2][1]);
  printf("%d %d %d %ld %d %s\n", depth, second.key, registry->head->key, probes, cache.hits,
         cache.note);
}
