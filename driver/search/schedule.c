#include "search/schedule.h"

#include <math.h>

enum { QUIET_SECONDS = 10, QUIET_INPUTS = 1000000, QUIET_TO_BUSY = 2 };

/* docs/check.md allows --time to be overrun by a tenth plus a second. The grace is half of that,
 * since estimates are rough. The configurations that are left split the remaining time, but each
 * gets at least half of an even share of the budget. */
Schedule schedule_plan(double budget, double now, unsigned count, unsigned left) {
  const double share = fmax((budget - now) / left, budget / count / 2);
  return (Schedule){
      .start = now, .share = share, .grace = (share / 20) + (0.5 / count), .last_news = now};
}

void schedule_shorten(Schedule *schedule, double now, double least) {
  schedule->share = fmin(schedule->share, fmax(now - schedule->start, least));
}

bool schedule_is_advanced(const Schedule *schedule, double now) {
  return now - schedule->start >= schedule->share / 3;
}

static bool is_past_half(const Schedule *schedule, double now) {
  return now - schedule->start >= schedule->share / 2;
}

double schedule_time_for_loading(const Schedule *schedule) {
  return schedule->share / 4;
}

double schedule_time_for_keeping(const Schedule *schedule, double now, double backlog) {
  return schedule->start + schedule->share + schedule->grace - now - backlog;
}

bool schedule_is_overdue(const Schedule *schedule, double now) {
  return now - schedule->start > schedule->share + (1.5 * schedule->grace);
}

/* The search ends early, by up to half its share, to leave time for the pending replays. They are
 * not dropped for lack of time. */
bool schedule_ends_search(const Schedule *schedule, double now, double backlog) {
  return now - schedule->start >= schedule->share ||
         (is_past_half(schedule, now) && schedule_time_for_keeping(schedule, now, backlog) < 0);
}

bool schedule_is_stale(Schedule *schedule, double now, long long inputs, long long knowledge) {
  if (knowledge != schedule->knowledge) {
    schedule->knowledge = knowledge;
    schedule->last_news = now;
    schedule->inputs_at_news = inputs;
  }
  const double quiet = now - schedule->last_news;
  return quiet >= QUIET_SECONDS && inputs - schedule->inputs_at_news >= QUIET_INPUTS &&
         quiet >= QUIET_TO_BUSY * (schedule->last_news - schedule->start);
}
