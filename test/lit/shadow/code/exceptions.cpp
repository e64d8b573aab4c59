// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Leaving by an exception is compared: its type, its value and the state that it leaves.
#include <exception>
#include <story.h>

struct Error {
  int code;
};
int unwound;
struct Guard {
  ~Guard() {
    unwound++;
  }
};

// CHECK-DAG: same_throw: plausible
TWINCALL_DIFF void same_throw() {
  Guard guard;
  throw Error{1};
}

// CHECK-DAG: other_value: diverged: exit {{.*}}code: 1 => 2
TWINCALL_DIFF void other_value() {
  throw Error{IS_OLD ? 1 : 2};
}

// CHECK-DAG: other_type: diverged: exit
TWINCALL_DIFF void other_type() {
  if (IS_OLD)
    throw 1;
  throw 1L;
}

// CHECK-DAG: only_new_throws: diverged: exit only_new_throws: returns =>
TWINCALL_DIFF void only_new_throws() {
  if (!IS_OLD)
    throw Error{1};
}

// CHECK-DAG: only_old_throws: diverged: exit only_old_throws: {{.*}} => returns
TWINCALL_DIFF void only_old_throws() {
  if (IS_OLD)
    throw Error{1};
}

// CHECK-DAG: caught_inside: plausible
TWINCALL_DIFF void caught_inside() {
  try {
    Guard guard;
    if (IS_OLD)
      throw Error{1};
  } catch (const Error &) {
  }
}

// CHECK-DAG: state_at_throw: diverged: state unwound: 3 => 2
TWINCALL_DIFF void state_at_throw() {
  unwound += IS_OLD;
  throw 1;
}

// CHECK-DAG: leak_at_throw: diverged: leak
TWINCALL_DIFF void leak_at_throw() {
  int *number = OPAQUE(new int);
  if (IS_OLD)
    delete number;
  throw 1;
}

int main() {
  void (*const stories[])() = {same_throw,      other_value,   other_type,     only_new_throws,
                               only_old_throws, caught_inside, state_at_throw, leak_at_throw};
  for (auto story : stories) {
    try {
      story();
    } catch (const Error &error) {
      printf("error %d\n", error.code);
    } catch (...) {
      puts("something else");
    }
  }
  printf("%d %d\n", unwound, std::uncaught_exceptions());
}
