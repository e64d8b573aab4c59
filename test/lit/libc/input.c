// RUN: %twin %opt %s -o %t
// RUN: printf 'first line\n42 second\nthird\nrest' | %outcomes %t | %expect

// Both sides read the same input, each in its own way, and the input advances once.
#include "Inputs/sides.h"

// CHECK-DAG: reads_line: plausible
TWINCALL_DIFF static char *reads_line(FILE *file) {
  char *line = NULL;
#ifdef OLD
  size_t length = 0;
  line = calloc(1, 10000);
  for (int c = 0; c != '\n' && (c = getc(file)) != EOF;)
    line[length++] = (char)c;
#else
  size_t capacity = 0;
  if (getline(&line, &capacity, file) < 0)
    *line = '\0';
#endif
  return line;
}

// CHECK-DAG: reads_number: plausible
TWINCALL_DIFF static int reads_number(FILE *file) {
  int number = 0;
#ifdef OLD
  int c;
  while ((c = fgetc(file)) >= '0' && c <= '9')
    number = number * 10 + c - '0';
  ungetc(c, file);
#else
  fscanf(file, "%d", &number);
#endif
  return number;
}

// CHECK-DAG: loses_lookahead: diverged; state position of {{.*}}
TWINCALL_DIFF static int loses_lookahead(FILE *file) {
  int c = getc(file);
  return OLD_NEW(ungetc(c, file), c);
}

// CHECK-DAG: stops_early: diverged; return{{.*}}
TWINCALL_DIFF static size_t stops_early(const char *path) {
  char buffer[9000];
  int descriptor = open(path, O_RDONLY);
  ssize_t size = read(descriptor, buffer, OLD_NEW(sizeof buffer, 10));
  close(descriptor);
  return (size_t)size;
}

// CHECK-DAG: measures: plausible
TWINCALL_DIFF static long measures(const char *path) {
#ifdef OLD
  FILE *file = fopen(path, "rb");
  if (!file)
    return -errno;
  long size = 0;
  while (getc(file) != EOF)
    size++;
  fclose(file);
  return size;
#else
  struct stat status;
  return stat(path, &status) == 0 ? status.st_size : -errno;
#endif
}

// CHECK-DAG: bypasses_stream: plausible
TWINCALL_DIFF static int bypasses_stream(const char *path) {
  int word = 0;
  FILE *file = fopen(path, "r");
  OLD_NEW(fread(&word, 1, sizeof word, file), read(fileno(file), &word, sizeof word));
  fclose(file);
  return word;
}

// The old side must see the bytes that the new one has overwritten since.
// CHECK-DAG: increments: plausible
TWINCALL_DIFF static int increments(const char *path) {
  char digits[16] = "";
  FILE *file = fopen(path, "r+");
  OLD_NEW(fgets(digits, sizeof digits, file), fread(digits, 1, sizeof digits - 1, file));
  OLD_NEW(rewind(file), (fclose(file), file = fopen(path, "w")));
  fprintf(file, "%d", atoi(digits) + 1);
  fclose(file);
  return atoi(digits);
}

// CHECK-DAG: changing_file: plausible
TWINCALL_DIFF static long changing_file(const char *path) {
  long number = 0;
  FILE *file = fopen(path, "r");
  OLD_NEW(fread(&number, 1, sizeof number, file), fread(&number, sizeof number, 1, file));
  fclose(file);
  return number;
}

// CHECK-DAG: drains_pipe: plausible
TWINCALL_DIFF static int drains_pipe(int descriptor) {
  char buffer[OLD_NEW(2, 64)];
  int total = 0;
  for (ssize_t size; (size = read(descriptor, buffer, sizeof buffer)) > 0;)
    total += (int)size;
  return total * 100 + errno;
}

// CHECK-DAG: wants_more_of_pipe: inconclusive; {{.*}}calls read on {{.*}}did not read{{.*}}
TWINCALL_DIFF static void wants_more_of_pipe(int descriptor) {
  char buffer[4];
  read(descriptor, buffer, OLD_NEW(4, 2));
}

int main(void) {
  FILE *file = fopen("text", "w+");
  fprintf(file, "%8000s\n17 and\nthe rest", "long");
  rewind(file);
  for (int i = 0; i < 2; i++, file = stdin) {
    puts(reads_line(file));
    printf("%d\n", reads_number(file));
    printf("%d\n", loses_lookahead(file));
    for (int j = 0; j < 4; j++)
      puts(reads_line(file));
  }
  printf("%zu %ld %ld\n", stops_early("text"), measures("text"), measures("missing"));
  printf("%x\n", bypasses_stream("text"));
  make_file("counter", "8");
  for (int i = 0; i < 3; i++)
    printf("%d\n", increments("counter"));
  changing_file("/dev/urandom");
  changing_file("/proc/self/stat");
  int ends[2];
  pipe2(ends, O_NONBLOCK);
  write(ends[1], "0123456", 7);
  wants_more_of_pipe(ends[0]);
  printf("%d\n", drains_pipe(ends[0]));
}
