/* Clocks and sleep. A replay's nth reading of a clock is the live side's nth, whatever it asked in
 * between, and it never sleeps. Sides that run apart get made-up clocks. */
#include "apart.h"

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

static bool counts_work(clockid_t clock) {
  return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

static bool tells_date(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

/* The others belong to devices, descriptors and other processes. */
static bool can_make_up(clockid_t clock) {
  return (clock >= CLOCK_REALTIME && clock <= CLOCK_BOOTTIME) || clock == CLOCK_TAI;
}

/* Returns the nanoseconds that this side had slept before. */
static uint64_t sleep_apart(uint64_t seconds, uint64_t nanoseconds) {
  uint64_t total = tc_smaller(seconds, UINT32_MAX) * NANOSECONDS_PER_SECOND + nanoseconds;
  return tc_advance(__func__, 0, total);
}

/* Each reading takes a microsecond. A side that keeps asking is waiting, so time speeds up. */
static struct reading made_up_reading(clockid_t clock, uint64_t step) {
  enum { UPTIME = 1000, STEADY_READINGS = 10000, MICROSECONDS_PER_SECOND = 1000000 };
  if (!can_make_up(clock))
    return (struct reading){.error = EINVAL};
  uint64_t count = tc_smaller(tc_advance(__func__, clock, step) + step, INT32_MAX);
  uint64_t excess = count > STEADY_READINGS ? count - STEADY_READINGS : 0;
  uint64_t slept = counts_work(clock) ? 0 : sleep_apart(0, 0);
  uint64_t now = count + excess * excess + slept / NANOSECONDS_PER_MICROSECOND;
  time_t start = tells_date(clock) ? TC_EPOCH : UPTIME;
  return (struct reading){
      .time = {(counts_work(clock) ? 0 : start) + (time_t)(now / MICROSECONDS_PER_SECOND),
               (long)(now % MICROSECONDS_PER_SECOND) * NANOSECONDS_PER_MICROSECOND}};
}

static struct tc_question clock_question(enum interface interface, clockid_t clock) {
  static const char source;
  return (struct tc_question){.source = &source, .details = {interface, clock}};
}

/* If the live side read this clock through another function only, those readings serve. */
static struct reading read_clock(enum interface interface, clockid_t clock) {
  if (tc_replaying_apart())
    return made_up_reading(clock, 1);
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

int tc_model_gettimeofday(struct timeval *result, TC_TIME_ZONE *zone) {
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
  if (tc_replaying_apart() && !can_make_up(clock))
    return tc_fail(EINVAL);
  if (clock_getres(clock, &resolution) != 0)
    return -1;
  if (result)
    tc_deliver(result, &resolution, sizeof resolution);
  return 0;
}

static clock_t made_up_ticks(clockid_t clock) {
  enum { TICKS_PER_SECOND = 100 };
  struct timespec now = made_up_reading(clock, 1).time;
  return now.tv_sec * TICKS_PER_SECOND + now.tv_nsec / (NANOSECONDS_PER_SECOND / TICKS_PER_SECOND);
}

clock_t tc_model_times(struct tms *result) {
  struct tc_question question = {.source = __func__};
  struct {
    struct tms used;
    clock_t now;
  } answer;
  if (tc_replaying_apart()) {
    answer.used = (struct tms){.tms_utime = made_up_ticks(CLOCK_PROCESS_CPUTIME_ID)};
    answer.now = made_up_ticks(CLOCK_MONOTONIC);
  } else if (!tc_recall(&question, &answer, sizeof answer)) {
    answer.now = times(&answer.used);
    tc_remember(&question, &answer, sizeof answer);
  }
  if (result)
    tc_deliver(result, &answer.used, sizeof *result);
  return answer.now;
}

static struct rusage made_up_usage(void) {
  struct timespec used = made_up_reading(CLOCK_PROCESS_CPUTIME_ID, 1).time;
  return (struct rusage){.ru_utime = {used.tv_sec, used.tv_nsec / NANOSECONDS_PER_MICROSECOND}};
}

int tc_model_getrusage(__rusage_who_t who, struct rusage *result) {
  struct tc_question question = {.source = __func__, .details = {who}};
  struct rusage usage;
  if (tc_replaying_apart()) {
    if (who != RUSAGE_SELF && who != RUSAGE_THREAD && who != RUSAGE_CHILDREN)
      return tc_fail(EINVAL);
    usage = who == RUSAGE_CHILDREN ? (struct rusage){0} : made_up_usage();
  } else if (!tc_recall(&question, &usage, sizeof usage)) {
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
  if (tc_replaying_apart())
    sleep_apart(seconds, 0);
  unsigned left = tc_replaying() ? 0 : sleep(seconds);
  if (left > 0)
    note_interruption("sleep");
  return left;
}

int tc_model_usleep(useconds_t microseconds) {
  if (tc_replaying_apart())
    sleep_apart(0, (uint64_t)microseconds * NANOSECONDS_PER_MICROSECOND);
  int result = tc_replaying() ? 0 : usleep(microseconds);
  if (result != 0)
    note_interruption("usleep");
  return result;
}

static int nanosleep_apart(clockid_t clock, int flags, struct timespec duration) {
  struct reading now = made_up_reading(clock, 0);
  if (now.error || counts_work(clock))
    return EINVAL;
  if (flags & TIMER_ABSTIME) {
    bool borrows = duration.tv_nsec < now.time.tv_nsec;
    duration.tv_sec -= now.time.tv_sec + borrows;
    duration.tv_nsec += (borrows ? NANOSECONDS_PER_SECOND : 0) - now.time.tv_nsec;
  }
  if (duration.tv_sec >= 0)
    sleep_apart((uint64_t)duration.tv_sec, (uint64_t)duration.tv_nsec);
  return 0;
}

int tc_model_clock_nanosleep(clockid_t clock, int flags, const struct timespec *duration,
                             struct timespec *left) {
  tc_will_read(duration, sizeof *duration);
  if (tc_replaying()) {
    bool is_valid = duration->tv_sec >= 0 && duration->tv_nsec >= 0 &&
                    duration->tv_nsec < NANOSECONDS_PER_SECOND;
    if (is_valid && tc_runs_apart())
      return nanosleep_apart(clock, flags, *duration);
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
