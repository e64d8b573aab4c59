/* Clocks and sleep. A replay's nth reading of a clock is the live side's nth, whatever it asked in
 * between, and it never sleeps. */
#include "record.h"

/* A replay that keeps asking is waiting for time to pass, so it gets the real clock after all. */
enum { REPEATS_BEFORE_TIME_MOVES = 1000 };

enum { NANOSECONDS_PER_MICROSECOND = 1000, NANOSECONDS_PER_SECOND = 1000000000 };

/* From fine to coarse. */
enum interface { CLOCK_GETTIME, GETTIMEOFDAY, TIME, INTERFACE_COUNT };

struct reading {
  struct timespec time;
  int error;
};

static struct reading read_real_clock(enum interface interface, clockid_t clock) {
  struct reading reading = {0};
  if (interface == TIME) {
    reading.time.tv_sec = time(NULL);
  } else if (interface == GETTIMEOFDAY) {
    struct timeval now;
    gettimeofday(&now, NULL);
    reading.time = (struct timespec){now.tv_sec, now.tv_usec * NANOSECONDS_PER_MICROSECOND};
  } else if (clock_gettime(clock, &reading.time) != 0) {
    reading.error = errno;
  }
  return reading;
}

static struct tc_question clock_question(enum interface interface, clockid_t clock) {
  static const char source;
  return (struct tc_question){.source = &source, .details = {interface, clock}};
}

/* If the live side read this clock through another function only, those readings serve. */
static struct reading read_clock(enum interface interface, clockid_t clock) {
  struct reading reading;
  struct tc_question question = clock_question(interface, clock);
  bool is_known = tc_recall(&question, &reading, sizeof reading);
  for (int other = 0; !is_known && tc_replaying() && other < INTERFACE_COUNT; other++) {
    question = clock_question(other, clock);
    is_known = tc_recall(&question, &reading, sizeof reading);
  }
  if (is_known)
    return tc_repeats(&question) > REPEATS_BEFORE_TIME_MOVES ? read_real_clock(interface, clock)
                                                             : reading;
  question = clock_question(interface, clock);
  reading = read_real_clock(interface, clock);
  tc_remember(&question, &reading, sizeof reading);
  return reading;
}

time_t tc_model_time(time_t *result) {
  time_t now = read_clock(TIME, CLOCK_REALTIME).time.tv_sec;
  if (result)
    tc_deliver(result, &now, sizeof now);
  return now;
}

int tc_model_gettimeofday(struct timeval *result, void *zone) {
  struct timespec now = read_clock(GETTIMEOFDAY, CLOCK_REALTIME).time;
  struct timeval rounded = {now.tv_sec, now.tv_nsec / NANOSECONDS_PER_MICROSECOND};
  tc_deliver(result, &rounded, sizeof rounded);
  if (!zone)
    return 0;
  tc_will_write(zone, sizeof(struct timezone));
  return gettimeofday(&rounded, zone);
}

int tc_model_clock_gettime(clockid_t clock, struct timespec *result) {
  struct reading reading = read_clock(CLOCK_GETTIME, clock);
  if (reading.error)
    return tc_fail(reading.error);
  tc_deliver(result, &reading.time, sizeof *result);
  return 0;
}

int tc_model_timespec_get(struct timespec *result, int base) {
  return base == TIME_UTC && tc_model_clock_gettime(CLOCK_REALTIME, result) == 0 ? base : 0;
}

clock_t tc_model_clock(void) {
  struct reading reading = read_clock(CLOCK_GETTIME, CLOCK_PROCESS_CPUTIME_ID);
  if (reading.error)
    return -1;
  return reading.time.tv_sec * CLOCKS_PER_SEC + reading.time.tv_nsec / NANOSECONDS_PER_MICROSECOND;
}

int tc_model_clock_getres(clockid_t clock, struct timespec *result) {
  struct timespec resolution;
  if (clock_getres(clock, &resolution) != 0)
    return -1;
  if (result)
    tc_deliver(result, &resolution, sizeof resolution);
  return 0;
}

clock_t tc_model_times(struct tms *result) {
  struct tc_question question = {.source = __func__};
  struct {
    struct tms used;
    clock_t now;
  } answer;
  if (!tc_recall(&question, &answer, sizeof answer)) {
    answer.now = times(&answer.used);
    tc_remember(&question, &answer, sizeof answer);
  }
  if (result)
    tc_deliver(result, &answer.used, sizeof *result);
  return answer.now;
}

int tc_model_getrusage(__rusage_who_t who, struct rusage *result) {
  struct tc_question question = {.source = __func__, .details = {who}};
  struct rusage usage;
  if (!tc_recall(&question, &usage, sizeof usage)) {
    if (getrusage(who, &usage) != 0)
      return -1;
    tc_remember(&question, &usage, sizeof usage);
  }
  tc_deliver(result, &usage, sizeof usage);
  return 0;
}

/* The handler of a signal that cuts a sleep short has run on the live side alone. */
static void note_interruption(const char *function) {
  tc_give_up("calls %s, which a signal interrupts", function);
}

unsigned tc_model_sleep(unsigned seconds) {
  unsigned left = tc_replaying() ? 0 : sleep(seconds);
  if (left > 0)
    note_interruption("sleep");
  return left;
}

int tc_model_usleep(useconds_t microseconds) {
  int result = tc_replaying() ? 0 : usleep(microseconds);
  if (result != 0)
    note_interruption("usleep");
  return result;
}

int tc_model_clock_nanosleep(clockid_t clock, int flags, const struct timespec *duration,
                             struct timespec *left) {
  tc_will_read(duration, sizeof *duration);
  if (tc_replaying()) {
    bool is_valid = duration->tv_sec >= 0 && duration->tv_nsec >= 0 &&
                    duration->tv_nsec < NANOSECONDS_PER_SECOND;
    return is_valid ? clock_nanosleep(clock, TIMER_ABSTIME, &(struct timespec){0}, NULL) : EINVAL;
  }
  int error = clock_nanosleep(clock, flags, duration, left);
  if (error == EINTR)
    note_interruption("nanosleep");
  return error;
}

int tc_model_nanosleep(const struct timespec *duration, struct timespec *left) {
  int error = tc_model_clock_nanosleep(CLOCK_REALTIME, 0, duration, left);
  return error ? tc_fail(error) : 0;
}
