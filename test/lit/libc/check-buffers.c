// RUN: %check_outcomes %s --runs 300 | %expect

// What a stream holds back, or has read ahead, is not where a descriptor looks.
#include "Inputs/sides.h"

// CHECK-DAG: dropped_flush: diverged{{.*}}
void dropped_flush(void) {
  fputs("header", stdout);
  OLD_NEW(fflush(stdout), 0);
  write(1, "body", 4);
}

// CHECK-DAG: needless_flush: plausible
void needless_flush(void) {
  fputs("header", stderr);
  OLD_NEW(fflush(stderr), 0);
  write(2, "body", 4);
}

// CHECK-DAG: other_chunks: plausible
void other_chunks(void) {
  fputs("last", stdout);
  OLD_NEW((write(1, "fir", 3), write(1, "st", 2)), write(1, "first", 5));
}

// CHECK-DAG: dropped_flush_of_file: inconclusive; {{.*}} holds unflushed bytes for it
void dropped_flush_of_file(void) {
  FILE *file = fopen("log", "w");
  if (!file)
    return;
  fputs("header", file);
  OLD_NEW(fflush(file), 0);
  write(fileno(file), "body", 4);
  fclose(file);
}

// CHECK-DAG: stale_buffer: inconclusive; {{.*}} since the stream filled its buffer
int stale_buffer(void) {
  FILE *file = tmpfile();
  if (!file)
    return 0;
  fputs("abc", file);
  rewind(file);
  getc(file);
  pwrite(fileno(file), "X", 1, 1);
  OLD_NEW(fflush(file), 0);
  int byte = getc(file);
  fclose(file);
  return byte;
}

// CHECK-DAG: append_to_itself: diverged{{.*}}
int append_to_itself(void) {
  char text[16] = "start";
  return OLD_NEW(sprintf(text, "%s!", text), snprintf(text, sizeof text, "%s!", text));
}
