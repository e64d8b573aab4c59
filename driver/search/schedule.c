#include "search/schedule.h"

#include <math.h>

enum { QUIET_SECONDS = 10, QUIET_INPUTS = 1000000, QUIET_TO_BUSY = 2 };

/* The grace is half of the overrun that the manual allows, since estimates are rough. What one
 * configuration overruns or leaves over goes to the later ones, but each gets half its due. */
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

/* A difference that was seen is never dropped for want of time. The search makes room for it. */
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
