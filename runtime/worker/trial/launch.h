/* Runs one of the project's own executables as a harness. */
#ifndef TWINCALL_TRIAL_LAUNCH_H
#define TWINCALL_TRIAL_LAUNCH_H

#include "worker/input/launch.h"
#include "worker/judge/judge.h"

enum { TC_LONGEST_PRODUCT = 16 << 10 };

/* An argument of a test's call that could be amended. */
struct tc_opening {
  struct tc_detail detail; /* the amendment that would leave it as it is */
  const struct tc_callable *callable;
  const struct tc_type *type;
  bool is_length; /* of a buffer that is not replaced, so it may only become smaller */
  bool has_length;
  bool is_amended; /* an argument of this call has been amended already */
};

/* The call that a detail has amended. */
struct tc_amended {
  const struct tc_callable *callable; /* NULL if the amendment was applied to no call */
  const char *site;
  uint32_t occurrence_in_case;
};

static inline const struct tc_member *tc_amended_parameter(const struct tc_amended *amended,
                                                           const struct tc_detail *detail) {
  return tc_member_named(amended->callable->side[TC_NEW].signature, detail->parameter);
}

/* How far the running launch has got on one side. */
struct tc_headway {
  size_t calls;
  uint32_t history;
  uint32_t occurrence;         /* of the latest call */
  const char *site;            /* likewise */
  uint32_t occurrence_in_case; /* counted from where the chosen case begins, if there is one */
  const char *next_site;
  size_t last_amended; /* the number of the latest amended call, or 0 */
  struct tc_amended amended[TC_MOST_DETAILS];
  size_t case_depth;
  bool has_entered_case;
  bool has_strayed; /* it did what no ordinary caller would, so the rest is not judged */
};

struct tc_launch_state {
  struct tc_launch launch;
  struct tc_headway headway[TC_SIDES];
  size_t work;             /* roughly, in ticks */
  uint8_t *probes_run;     /* in any of its calls */
  struct tc_input product; /* the longest thing that a tool wrote, if that is not too long */

  /* These stay from one launch to the next. */
  /* The work after which a test is cut short; 0 for the default limit. */
  size_t most_work;
  const char *root; /* of the project, whose files a test may read; or NULL */
  void (*on_opening)(const struct tc_opening *opening); /* or NULL */
};

/* launch.c. The state is global, since the hooks in a test get no context. */
struct tc_launch_state *tc_launch_state(void);
void tc_begin_launch(struct tc_sides *sides, struct tc_input input);
const char *tc_name_of_executable(const struct tc_executable *executable); /* its argv[0] */

/* These run as part of a side. tc_start_executable returns a harness's result, or 0 for a test; for
 * a tool it calls exit. */
int tc_start_executable(struct tc_sides *sides);
void tc_enter_watched_call(struct tc_sides *sides, const struct tc_callable *callable,
                           uint8_t *frame);

/* Where a side stands when it has stopped. */
struct tc_halt {
  const struct tc_callable *callable;
  bool is_in_callback;
};

/* Whether the call that both sides have just made is to be judged. If not, the launch ends
 * there. */
bool tc_is_fair_step(struct tc_sides *sides, const struct tc_halt halts[TC_SIDES]);
bool tc_launch_goes_on(const struct tc_sides *sides);

/* After a run: false, and says why, if its case or an amended call was never reached. */
bool tc_launch_has_fitted(struct tc_text *why);

/* amendments.c: as part of a side. False if the value does not suit the parameter. */
bool tc_amend(const struct tc_sides *sides, const struct tc_callable *callable, uint8_t *frame,
              const struct tc_detail *amendment);
void tc_each_opening(const struct tc_sides *sides, const struct tc_callable *callable,
                     const uint8_t *frame, const struct tc_headway *headway,
                     void (*visit)(const struct tc_opening *opening));

/* launch_witness.c: the launch that has just run. */
void tc_print_launch(const struct tc_sides *sides, struct tc_text *text, struct tc_input input);

#endif
