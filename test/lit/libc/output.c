// RUN: %twin %opt %s -o %t && %outcomes %t | %expect

// Output is compared by the bytes that reach each destination, however they got there.
#include "Inputs/sides.h"
#include <err.h>
#include <sys/uio.h>

// CHECK-DAG: other_layer: plausible
TWINCALL_DIFF static void other_layer(int number) {
  struct iovec parts[] = {{"n", 1}, {"=", 1}};
  OLD_NEW((printf("n=%d\n", number), fflush(stdout)),
          (writev(1, parts, 2), dprintf(1, "%d", number), write(1, "\n", 1)));
}

// CHECK-DAG: other_stream: diverged; output stderr; output stdout
TWINCALL_DIFF static void other_stream(void) {
  fputs("careful\n", OLD_NEW(stderr, stdout));
}

// CHECK-DAG: many_characters: plausible
TWINCALL_DIFF static void many_characters(int count) {
#ifdef OLD
  printf("%*s", count, "");
#else
  while (count-- > 0)
    putc_unlocked(' ', stdout);
#endif
}

// CHECK-DAG: complains: plausible
TWINCALL_DIFF static void complains(const char *what) {
  errno = ENOENT;
#ifdef OLD
  perror(what);
  warn("%s", what);
#else
  fprintf(stderr, "%s: %s\n", what, strerror(errno));
  fprintf(stderr, "%s: %s: %m\n", program_invocation_short_name, what);
#endif
}

// CHECK-DAG: appends_at_once: plausible
TWINCALL_DIFF static void appends_at_once(const char *path) {
#ifdef OLD
  for (int i = 0; i < 3; i++) {
    FILE *file = fopen(path, "a");
    fprintf(file, "%d", i);
    fclose(file);
  }
#else
  int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
  write(descriptor, "012", 3);
  close(descriptor);
#endif
}

// CHECK-DAG: overwrites: diverged; output file "log"
TWINCALL_DIFF static void overwrites(const char *path) {
  FILE *file = fopen(path, OLD_NEW("a", "w"));
  fputs("entry\n", file);
  fclose(file);
}

// CHECK-DAG: patches_header: plausible
TWINCALL_DIFF static long patches_header(FILE *file) {
#ifdef OLD
  long start = ftell(file);
  fputs("?body", file);
  fseek(file, start, SEEK_SET);
  fputc('4', file);
  fseek(file, 0, SEEK_END);
#else
  fputs("4body", file);
#endif
  return ftell(file);
}

// CHECK-DAG: keeps_stream: plausible
TWINCALL_DIFF static FILE *keeps_stream(const char *path) {
  FILE *file =
      OLD_NEW(fdopen(open(path, O_RDWR | O_CREAT | O_TRUNC, 0666), "w+"), fopen(path, "w+"));
  fputs("start", file);
  return file;
}

// CHECK-DAG: forgets_close: diverged; output descriptors of file "log"
TWINCALL_DIFF static void forgets_close(void) {
  int descriptor = open("log", O_RDONLY);
  OLD_NEW(close(descriptor), (void)descriptor);
}

// CHECK-DAG: closes_callers: diverged; output closing of {{.*}}
TWINCALL_DIFF static void closes_callers(FILE *file) {
  OLD_NEW(fflush(file), fclose(file));
}

// CHECK-DAG: device_is_full: plausible
TWINCALL_DIFF static int device_is_full(void) {
  FILE *file = fopen("/dev/full", "w");
  OLD_NEW(fputs("ab", file), (fputc('a', file), fputc('b', file)));
  if (fclose(file) == 0)
    return 0;
  int error = errno, descriptor = open("/dev/full", O_WRONLY);
  error += write(descriptor, "abc", OLD_NEW(1, 3)) < 0 ? errno : 0;
  close(descriptor);
  return error + (write(descriptor, "x", 1) < 0 ? errno : 0);
}

// CHECK-DAG: to_memory: inconclusive; {{.*}}fputs{{.*}}
TWINCALL_DIFF static void to_memory(FILE *stream) {
  EDITED;
  fputs("once", stream);
}

int main(void) {
  other_layer(5);
  other_stream();
  many_characters(200000);
  complains("open");
  appends_at_once("log");
  appends_at_once("log");
  overwrites("log");
  FILE *file = keeps_stream("kept");
  printf("%ld\n", patches_header(file));
  forgets_close();
  closes_callers(file);
  printf("%d\n", device_is_full());
  char *text;
  size_t size;
  file = open_memstream(&text, &size);
  to_memory(file);
  fclose(file);
  puts(text);
}
