/* Counts what the sides of a sequence ask of the system, and makes one request fail. */
#ifndef TWINCALL_WORKER_REQUESTS_H
#define TWINCALL_WORKER_REQUESTS_H

#include "report/report.h"
#include "worker/input/circumstances.h"

/* Which request fails on each side, and how the call is then compared. trial/failures.c decides. */
struct tc_failing {
  enum tc_request_kind kind;
  size_t call;
  uint32_t number[TC_SIDES]; /* 0 if nothing fails on that side */
  size_t rounds;             /* if not 0, the call is made that often */

  /* A bit for each tc_kind of difference to ignore. If any is set, the input ends after the
   * call. */
  uint32_t excused_kinds;
};

struct tc_request {
  uint32_t place;  /* stands for the chain of calls that made it */
  uint16_t number; /* among those of its kind, side and call */
  uint8_t kind;
  uint8_t call;
  bool is_near; /* its side had entered a changed function in that call */
};

enum { TC_MOST_LISTED_REQUESTS = 512 };

struct tc_request_list {
  size_t count;
  struct tc_request items[TC_MOST_LISTED_REQUESTS];
};

/* Of the running input. */
struct tc_requesting {
  struct tc_failing failing;
  struct tc_requests running;
  struct tc_requests of_failing_call[TC_SIDES];
  struct tc_request_list lists[TC_SIDES];
  bool is_near;
  bool has_variable; /* of the environment, which the input made up */
};

static inline bool tc_has_request_failed(const struct tc_requesting *requesting) {
  return requesting->of_failing_call[TC_OLD].has_failed ||
         requesting->of_failing_call[TC_NEW].has_failed;
}

/* Whether some differences of this call are excused. Later calls could then rightly differ too. */
static inline bool tc_is_loose_call(const struct tc_requesting *requesting, size_t call) {
  return requesting->failing.excused_kinds && requesting->failing.call == call;
}

/* A made-up variable or a failed request can send the old side into code that cannot be followed.
 * The call is then dropped, and is not reported as a gap. */
static inline bool tc_has_odd_circumstances(const struct tc_requesting *requesting,
                                            enum tc_side side) {
  return side == TC_OLD && (requesting->has_variable || tc_has_request_failed(requesting));
}

/* Much code does not expect a request to fail. So a fault of the old side after a failure is not
 * counted as preexisting, and is counted as fixed only if both sides failed at the same number. */
static inline bool tc_is_worth_counting(const struct tc_requesting *requesting,
                                        enum tc_counter counter) {
  const uint32_t *number = requesting->failing.number;
  return !tc_has_request_failed(requesting) ||
         (counter != TC_PREEXISTING_FAULTS &&
          (counter != TC_FIXED_FAULTS || number[TC_OLD] == number[TC_NEW]));
}

struct tc_sides;

void tc_forget_requests(struct tc_requesting *requesting);

/* The first runs as part of a side, before its call. The second follows any run of a side. */
void tc_enter_circumstances(struct tc_sides *sides, const struct tc_circumstances *circumstances);
void tc_stop_requests(struct tc_sides *sides, enum tc_side side);

#endif
