/* Usage: PROGRAM marked|unchanged|unmarked|fork SIZE BATCHES CALLS
 * Times batches of calls to a workload. Prints the nanoseconds for one call in the fastest batch,
 * since noise only ever adds time, then a checksum of the results, and the most memory that it
 * held, in KiB. */
#include "workload.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef uint64_t Call(uint64_t number);

static _Noreturn void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(2);
}

void *allocate_input(size_t size) {
  void *block = malloc(size);
  if (!block)
    fail("no memory for the input");
  return block;
}

/* The usual way to run a call and take back its effects. It compares nothing, so it is a lower
 * bound for any checker built on fork. */
static uint64_t run_in_child(uint64_t number) {
  pid_t child = fork();
  if (child == 0) {
    workload_run(number);
    _exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
    fail("the call in a child process failed");
  return 0;
}

static Call *parse_mode(const char *mode) {
  if (strcmp(mode, "marked") == 0)
    return workload_marked;
  if (strcmp(mode, "unchanged") == 0)
    return unchanged_marked;
  if (strcmp(mode, "unmarked") == 0)
    return workload_run;
  if (strcmp(mode, "fork") == 0)
    return run_in_child;
  fail("the mode must be marked, unchanged, unmarked or fork");
}

static size_t parse_count(const char *text) {
  char *end = NULL;
  long count = strtol(text, &end, 10);
  if (count < 1 || *end != '\0')
    fail("SIZE, BATCHES and CALLS must be positive numbers");
  return (size_t)count;
}

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* getrusage would answer with the peak of the process that started this one, if that is higher. */
static long peak_kib(void) {
  FILE *status = fopen("/proc/self/status", "r");
  long peak = 0;
  for (char line[256]; status && fgets(line, sizeof line, status);)
    if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
      peak = strtol(line + strlen("VmHWM:"), NULL, 10);
  if (!status || fclose(status) != 0 || peak == 0)
    fail("cannot read /proc/self/status");
  return peak;
}

/* Not inlined, because bench/run counts the instructions inside it by name. */
__attribute__((noinline)) static uint64_t run_batch(Call *call, size_t calls) {
  uint64_t checksum = 0;
  for (size_t number = 0; number < calls; number++)
    checksum = checksum * 31 + call(number);
  return checksum;
}

int main(int argc, char **argv) {
  if (argc != 5)
    fail("arguments: marked|unchanged|unmarked|fork SIZE BATCHES CALLS");
  Call *call = parse_mode(argv[1]);
  size_t batches = parse_count(argv[3]);
  size_t calls = parse_count(argv[4]);
  workload_prepare(parse_count(argv[2]));
  if (call == unchanged_marked)
    unchanged_prepare(parse_count(argv[2]));

  /* Unmarked code, too, is measured in a process whose runtime has been at work. */
  uint64_t checksum = workload_marked(0);
  /* The first call after it pays once for glibc to merge the blocks that the twin call freed. */
  checksum += workload_run(0);
  double fastest = DBL_MAX;
  for (size_t batch = 0; batch < batches; batch++) {
    double start = now_ns();
    checksum += run_batch(call, calls);
    double elapsed = now_ns() - start;
    if (elapsed < fastest)
      fastest = elapsed;
  }
  printf("%.3f %llx %ld\n", fastest / (double)calls, (unsigned long long)checksum, peak_kib());
  return 0;
}
