/* Shares out --time among loading the corpus, searching, replaying and keeping the new inputs. */
#ifndef TWINCALL_SEARCH_SCHEDULE_H
#define TWINCALL_SEARCH_SCHEDULE_H

#include <stdbool.h>

/* The schedule of one configuration. Times are in seconds from the start of the whole search.
 * Without a time limit, `share` and `grace` are infinite. */
typedef struct {
  double start;
  double share;
  double grace; /* how long replays and saving the corpus may run past `share` */

  /* For schedule_is_stale: when the search last learnt something, and its totals at that time. */
  double last_news;
  long long inputs_at_news;
  long long knowledge;
} Schedule;

/* For the next of `count` configurations, of which `left` are still to be searched. */
Schedule schedule_plan(double budget, double now, unsigned count, unsigned left);

/* Ends the search now, or once it has run for `least` seconds. */
void schedule_shorten(Schedule *schedule, double now, double least);

bool schedule_is_advanced(const Schedule *schedule, double now);
double schedule_time_for_loading(const Schedule *schedule);

/* `backlog` is how long the replays that are due will take. */
bool schedule_ends_search(const Schedule *schedule, double now, double backlog);
double schedule_time_for_keeping(const Schedule *schedule, double now, double backlog);
bool schedule_is_overdue(const Schedule *schedule, double now); /* time to abandon running work */

/* `knowledge` is any number that changes when the search learns something. Returns whether it has
 * not changed for so long that searching on is unlikely to help. */
bool schedule_is_stale(Schedule *schedule, double now, long long inputs, long long knowledge);

#endif
