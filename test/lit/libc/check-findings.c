// RUN: %check_outcomes %s --runs 3000 | %expect

// `twincall check` finds what the two sides did differently to streams, files and generators.
#include "Inputs/sides.h"
#include <sys/file.h>

// CHECK-DAG: other_text: diverged; output stdout
TWINCALL_DIFF void other_text(int number) {
  printf(OLD_NEW("%d\n", "%u\n"), number);
}

// CHECK-DAG: falls_silent: diverged; output stderr
TWINCALL_DIFF void falls_silent(void) {
  OLD_NEW(fputs("warning\n", stderr), (void)0);
}

// CHECK-DAG: truncates: diverged; output file "log"
TWINCALL_DIFF void truncates(void) {
  make_file("log", "first\n");
  FILE *file = fopen("log", OLD_NEW("a", "w"));
  fputs("second\n", file);
  fclose(file);
}

// CHECK-DAG: leaves_draft: diverged; output file "draft"
TWINCALL_DIFF void leaves_draft(void) {
  make_file("draft", "text");
  OLD_NEW(remove("draft"), (void)0);
}

// CHECK-DAG: other_mode: diverged; output mode of file "key"
TWINCALL_DIFF void other_mode(void) {
  close(creat("key", OLD_NEW(0600, 0666)));
}

// CHECK-DAG: leaves_open: diverged; output descriptors of file "/dev/null"
TWINCALL_DIFF void leaves_open(void) {
  int descriptor = open("/dev/null", O_WRONLY);
  OLD_NEW(close(descriptor), (void)descriptor);
}

// CHECK-DAG: drops_lock: diverged; output operations on file "lock"
TWINCALL_DIFF void drops_lock(void) {
  int descriptor = creat("lock", 0600);
  OLD_NEW(flock(descriptor, LOCK_EX), (void)0);
  close(descriptor);
}

// CHECK-DAG: closes_input: diverged; output closing of stdin
TWINCALL_DIFF void closes_input(void) {
  OLD_NEW((void)0, close(STDIN_FILENO));
}

// CHECK-DAG: draws_less: diverged; state drand48(); state rand()
TWINCALL_DIFF void draws_less(void) {
  OLD_NEW((rand(), drand48()), (void)0);
}

// CHECK-DAG: forgets_check: diverged; crash{{.*}}
TWINCALL_DIFF int forgets_check(void) {
  FILE *file = fopen("missing", "r");
  return OLD_NEW(file ? fgetc(file) : EOF, fgetc(file));
}
