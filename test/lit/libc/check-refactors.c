// RUN: %check_outcomes %s --runs 3000 | %expect

// Under `twincall check`, both sides get the same made-up world, in any sequence of calls.
#include "Inputs/sides.h"
#include <pthread.h>
#include <sys/random.h>
#include <sys/time.h>
#include <time.h>

// CHECK-DAG: other_chunks: plausible
TWINCALL_DIFF void other_chunks(int number, const char *text) {
#ifdef OLD
  printf("%d: %s\n", number, text);
#else
  fprintf(stdout, "%d: ", number);
  puts(text);
#endif
}

// CHECK-DAG: drafts: plausible
TWINCALL_DIFF void drafts(const char *text) {
  make_file(OLD_NEW("saved", "draft"), text);
  OLD_NEW((void)0, rename("draft", "./saved"));
}

// CHECK-DAG: reads_back: plausible
TWINCALL_DIFF int reads_back(void) {
  FILE *file = fopen(OLD_NEW("saved", "/twincall/saved"), "r");
  int number = -1;
  if (file) {
    fscanf(file, "%d", &number);
    fclose(file);
  }
  return number;
}

// CHECK-DAG: opens_in_other_order: plausible
TWINCALL_DIFF FILE *opens_in_other_order(int *descriptor) {
  OLD_NEW(*descriptor = creat("index", 0600), (void)0);
  FILE *log = fopen("log", "a");
  OLD_NEW((void)0, *descriptor = creat("index", 0600));
  return log;
}

// CHECK-DAG: draws_alike: plausible
TWINCALL_DIFF double draws_alike(unsigned char seed) {
  if (seed > 200)
    OLD_NEW(srand, srandom)(seed);
  return OLD_NEW(rand(), random()) + drand48();
}

// CHECK-DAG: takes_entropy: plausible
TWINCALL_DIFF long takes_entropy(void) {
  long key;
#ifdef OLD
  int device = open("/dev/urandom", O_RDONLY);
  read(device, &key, sizeof key);
  close(device);
#else
  getrandom(&key, sizeof key, 0);
#endif
  return key;
}

// CHECK-DAG: reads_clock: plausible
TWINCALL_DIFF long reads_clock(unsigned seconds) {
  OLD_NEW(sleep(seconds), nanosleep(&(struct timespec){seconds, 0}, NULL));
  struct timeval now;
  gettimeofday(&now, NULL);
  OLD_NEW(time(NULL), (void)0);
  return now.tv_sec ^ now.tv_usec;
}

// CHECK-DAG: waits: plausible
TWINCALL_DIFF void waits(unsigned char how) {
  EDITED;
  for (clock_t start = clock(); how == 1 && clock() < start + CLOCKS_PER_SEC;)
    continue;
}

// CHECK-DAG: reorders: plausible
TWINCALL_DIFF int reorders(int first, int second) {
  int sum = localtime(&(time_t){OLD_NEW(first, second)})->tm_year;
  return sum + localtime(&(time_t){OLD_NEW(second, first)})->tm_year;
}

// CHECK-DAG: next_word: plausible
TWINCALL_DIFF int next_word(void) {
  static char line[] = "one two three";
  static bool has_started;
  const char *word = strtok(has_started ? NULL : line, OLD_NEW(" ", " ,"));
  has_started = true;
  return word ? word[1] : 0;
}

// CHECK-DAG: keeps_key: plausible
TWINCALL_DIFF long keeps_key(long value) {
  EDITED;
  static pthread_key_t key = -1;
  if (key == (pthread_key_t)-1)
    pthread_key_create(&key, NULL);
  long before = (long)pthread_getspecific(key);
  pthread_setspecific(key, (void *)(value & 255));
  return before;
}

// CHECK-DAG: knows_its_world: plausible
TWINCALL_DIFF bool knows_its_world(void) {
  char folder[16];
  return OLD_NEW(true, getpid() == 4242 && strcmp(getcwd(folder, 16), "/twincall") == 0 &&
                           time(NULL) >= 1700000000);
}
