// RUN: %twin %opt %s -o %t && %outcomes %t | %expect

// Both sides get the same time and the same random numbers, and hidden state advances once.
#include "Inputs/sides.h"
#include <sys/random.h>
#include <sys/time.h>
#include <time.h>

static long nanoseconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

// CHECK-DAG: asks_once: plausible
TWINCALL_DIFF static long asks_once(void) {
  long now = nanoseconds(CLOCK_MONOTONIC);
  return now ^ OLD_NEW(nanoseconds(CLOCK_MONOTONIC), now) / 2 ^ clock();
}

// CHECK-DAG: other_interface: plausible
TWINCALL_DIFF static long other_interface(void) {
  struct timeval now;
  return OLD_NEW((gettimeofday(&now, NULL), now.tv_sec * 1000000 + now.tv_usec),
                 nanoseconds(CLOCK_REALTIME) / 1000);
}

// CHECK-DAG: other_clock: diverged; return{{.*}}
TWINCALL_DIFF static long other_clock(void) {
  return nanoseconds(OLD_NEW(CLOCK_MONOTONIC, CLOCK_REALTIME));
}

// CHECK-DAG: waits: plausible
TWINCALL_DIFF static void waits(void) {
#ifdef OLD
  for (long start = nanoseconds(CLOCK_MONOTONIC); nanoseconds(CLOCK_MONOTONIC) < start + 100000;)
    continue;
  sleep(1000);
#else
  nanosleep(&(struct timespec){0, 100000}, NULL);
#endif
}

// CHECK-DAG: shows_date: plausible
TWINCALL_DIFF static time_t shows_date(time_t when, char *text) {
  struct tm own;
  struct tm *fields = OLD_NEW(gmtime(&when), gmtime_r(&when, &own));
  strftime(text, 32, OLD_NEW("%Y-%m-%d", "%F"), fields);
  fields->tm_mday += 40;
  return timegm(fields);
}

// CHECK-DAG: shares_buffer: diverged; state the result of asctime() or ctime()
TWINCALL_DIFF static char *shares_buffer(time_t when) {
  return ctime(&(time_t){when + OLD_NEW(0, 1)});
}

// CHECK-DAG: reorders: inconclusive{{.*}} in another order
TWINCALL_DIFF static int reorders(time_t first, time_t second) {
  int sum = localtime(OLD_NEW(&first, &second))->tm_year;
  return sum + localtime(OLD_NEW(&second, &first))->tm_year;
}

// CHECK-DAG: draws_alike: plausible
TWINCALL_DIFF static double draws_alike(int seed) {
  if (seed) {
    OLD_NEW(srand(seed), srandom(seed));
    srand48(seed);
  }
  double fraction = drand48();
  return OLD_NEW(rand(), random()) + fraction + lrand48();
}

// CHECK-DAG: draws_less: diverged; state drand48(); state rand()
TWINCALL_DIFF static void draws_less(void) {
  OLD_NEW((rand(), drand48()), (void)0);
}

// CHECK-DAG: takes_entropy: plausible
TWINCALL_DIFF static void takes_entropy(char *key) {
  OLD_NEW(getrandom(key, 16, 0), (getentropy(key, 4), getrandom(key + 4, 12, 0)));
}

// CHECK-DAG: asks_process: plausible
TWINCALL_DIFF static long asks_process(void) {
  EDITED;
  char *folder = getcwd(NULL, 0);
  long length = (long)strlen(folder);
  free(folder);
  return length + getpid() + sysconf(_SC_AVPHYS_PAGES) + (long)strlen(getenv("PATH"));
}

int main(void) {
  char text[32];
  asks_once();
  other_interface();
  other_clock();
  waits();
  const struct tm *earlier = gmtime(&(time_t){0});
  printf("%ld\n", (long)shows_date(1000000000, text));
  printf("%s %d %s", text, earlier->tm_year, shares_buffer(86400));
  reorders(0, 1000000000);
  for (int i = 0; i < 70; i++) {
    printf("%a\n", draws_alike(i % 50 == 3 ? i : 0));
    printf("%d %ld\n", rand(), lrand48());
    draws_less();
  }
  takes_entropy(text);
  asks_process();
}
