// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// Bytes are compared for each stream, however they were chunked, and are sent once.
#include <story.h>

// CHECK-DAG: other_text: diverged: output stdout
TWINCALL_DIFF void other_text(int count) {
  printf(IS_OLD ? "%d items\n" : "%d item\n", count);
}

// CHECK-DAG: other_chunks: plausible
TWINCALL_DIFF void other_chunks(int count) {
  if (IS_OLD)
    printf("%d items\n", count);
  else
    putchar('0' + count), fputs(" it", stdout), puts("ems");
}

// CHECK-DAG: only_old_prints: diverged: output stdout
TWINCALL_DIFF void only_old_prints(void) {
  if (IS_OLD)
    puts("never seen");
}

// CHECK-DAG: other_stream: diverged 2 times: output stderr{{.*}}; output stdout
TWINCALL_DIFF void other_stream(void) {
  fputs("warning\n", IS_OLD ? stderr : stdout);
}

// CHECK-DAG: order_of_streams: plausible
TWINCALL_DIFF void order_of_streams(void) {
  fputs("line\n", IS_OLD ? stdout : stderr);
  fputs("line\n", IS_OLD ? stderr : stdout);
}

typedef void writer(const char *bytes, size_t size);
static char collected[16];
static void collect(const char *bytes, size_t size) {
  strncat(collected, bytes, size);
}

// CHECK-DAG: callback_chunks: plausible
TWINCALL_DIFF void callback_chunks(writer *write) {
  if (IS_OLD)
    write("abcd", 4);
  else
    write("ab", 2), write("cd", 2);
}

// CHECK-DAG: callback_bytes: diverged: state collected[4]
TWINCALL_DIFF void callback_bytes(writer *write) {
  write(IS_OLD ? "e" : "f", 1);
}

int main(void) {
  other_text(2), other_chunks(2), only_old_prints(), other_stream(), order_of_streams();
  callback_chunks(collect), callback_bytes(collect);
  puts(collected);
}
