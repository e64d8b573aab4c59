#include "check.h"
#include "search/schedule.h"

#include <math.h>

static void test_one_configuration(void) {
  const Schedule schedule = schedule_plan(30, 0, 1, 1);
  CHECK(schedule_time_for_loading(&schedule) == 7.5);
  CHECK(!schedule_ends_search(&schedule, 29.9, 0));
  CHECK(schedule_ends_search(&schedule, 30, 0));
  CHECK(schedule_time_for_keeping(&schedule, 30, 0) == 2);
}

static void test_help(void) {
  Schedule schedule = schedule_plan(30, 0, 1, 1);
  CHECK(!schedule_is_advanced(&schedule, 9));
  CHECK(schedule_is_advanced(&schedule, 10));
  schedule_shorten(&schedule, 0.25, 0.5);
  CHECK(!schedule_ends_search(&schedule, 0.25, 0));
  CHECK(schedule_ends_search(&schedule, 0.5, 0));
}

static void test_room_for_replays(void) {
  const Schedule schedule = schedule_plan(30, 0, 1, 1);
  CHECK(!schedule_ends_search(&schedule, 21, 10));
  CHECK(schedule_ends_search(&schedule, 23, 10));
  CHECK(!schedule_ends_search(&schedule, 14, 1000));
}

/* Each takes all of its share and of its grace. */
static void test_overrun(void) {
  for (int round = 0; round < 1000; round++) {
    const double budget = 1 + random_below(300);
    const unsigned count = 1 + random_below(17);
    double now = 0;
    for (unsigned left = count; left > 0; left--) {
      const Schedule schedule = schedule_plan(budget, now, count, left);
      CHECK(schedule.share >= budget / count / 2);
      now += schedule_time_for_keeping(&schedule, now, 0);
    }
    CHECK(now <= (1.1 * budget) + 1);
  }
}

static void test_no_budget(void) {
  const Schedule schedule = schedule_plan(INFINITY, 5, 2, 1);
  CHECK(!schedule_ends_search(&schedule, 1e9, 1e9));
  CHECK(isinf(schedule_time_for_keeping(&schedule, 1e9, 1e9)));
}

static void test_staleness(void) {
  Schedule schedule = schedule_plan(30, 0, 1, 1);
  CHECK(!schedule_is_stale(&schedule, 1, 1000, 7));
  CHECK(!schedule_is_stale(&schedule, 10, 5000000, 7));
  CHECK(!schedule_is_stale(&schedule, 12, 900000, 7));
  CHECK(schedule_is_stale(&schedule, 12, 5000000, 7));
  CHECK(!schedule_is_stale(&schedule, 13, 6000000, 8));
  CHECK(!schedule_is_stale(&schedule, 29, 20000000, 8));
}

int main(void) {
  test_one_configuration();
  test_help();
  test_room_for_replays();
  test_overrun();
  test_no_budget();
  test_staleness();
  return 0;
}
