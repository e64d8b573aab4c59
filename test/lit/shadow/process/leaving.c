// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t 0 | FileCheck %s --check-prefixes=CHECK,SAME
// RUN: %verdicts %t 1 | FileCheck %s --check-prefix=STATUS
// RUN: %verdicts %t 2 | FileCheck %s --check-prefix=ONLY-NEW
// RUN: %verdicts %t 3 | FileCheck %s --check-prefix=MESSAGE
// Leaving by exit or longjmp is compared, and happens once, as the new side wants it.
#include <setjmp.h>
#include <story.h>

jmp_buf first, second;
int progress;

// CHECK-DAG: same_jump: plausible
TWINCALL_DIFF void same_jump(void) {
  progress++;
  longjmp(first, IS_OLD ? 0 : 1);
}

// CHECK-DAG: other_goal: diverged: exit other_goal: {{.*}}to another setjmp
TWINCALL_DIFF void other_goal(void) {
  longjmp(IS_OLD ? first : second, 1);
}

// CHECK-DAG: state_at_jump: diverged: state progress: 2 => 3
TWINCALL_DIFF void state_at_jump(void) {
  progress += IS_OLD ? 1 : 2;
  longjmp(first, 1);
}

// CHECK-DAG: only_old_jumps: diverged: exit only_old_jumps: longjmp with 2 => returns
TWINCALL_DIFF void only_old_jumps(void) {
  if (IS_OLD)
    longjmp(first, 2);
}

// CHECK-DAG: only_old_exits: diverged: exit only_old_exits: exit(9) => returns
TWINCALL_DIFF void only_old_exits(void) {
  if (IS_OLD)
    exit(9);
}

// SAME-DAG: finish: plausible
// STATUS: finish: diverged: exit finish: exit(3) => exit(4)
// ONLY-NEW: finish: diverged{{.*}}: exit finish: returns => exit(3)
// MESSAGE: finish: diverged: output stdout
TWINCALL_DIFF void finish(int how) {
  puts(how == 3 && !IS_OLD ? "Bye" : "bye");
  if (how != 2 || !IS_OLD)
    exit(how == 1 && !IS_OLD ? 4 : 3);
}

static void say_progress(void) {
  printf("%d\n", progress);
}

int main(int argc, char **argv) {
  atexit(say_progress);
  if (!setjmp(first))
    same_jump();
  if (!setjmp(first))
    if (!setjmp(second))
      other_goal();
  if (!setjmp(first))
    state_at_jump();
  only_old_jumps(), only_old_exits();
  finish(atoi(argv[1]));
}
