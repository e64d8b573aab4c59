/* Finds out whether the new side's steps grow faster than the old side's, by running an input at a
 * half and a quarter of its size. */
#include "findings.h"

enum { SIZES = 3 };

/* Doubling the input doubles the ratio of the sides' steps if, say, linear code became
 * quadratic. */
static const double least_widening = 1.4;

static bool widens(double new_before, double old_before, double new, double old) {
  return new / old >= least_widening *new_before / old_before;
}

static double rise(uint64_t from, uint64_t to) {
  return to > from ? (double)(to - from) : 1;
}

/* `at` goes from the smallest size to the largest. The increases between sizes are compared too,
 * which cancels any fixed cost. */
static bool grows_faster(const struct tc_steps at[static SIZES]) {
  for (int i = 1; i < SIZES; i++)
    if (!widens((double)at[i - 1].new, (double)at[i - 1].old, (double)at[i].new, (double)at[i].old))
      return false;
  return widens(rise(at[0].new, at[1].new), rise(at[0].old, at[1].old), rise(at[1].new, at[2].new),
                rise(at[1].old, at[2].old));
}

static bool grows_by(struct tc_runner *runner, struct tc_input input, const struct tc_trial *trial,
                     enum tc_measure measure) {
  static struct tc_sequence room;
  struct tc_steps at[SIZES];
  for (int i = SIZES; i-- > 0; input = runner->feeder->halve(input, measure, &room)) {
    tc_execute(runner, input, trial);
    at[i] = tc_steps_of(runner->sides);
    if (runner->sides->failure[TC_OLD] || runner->sides->failure[TC_NEW] ||
        (i + 1 < SIZES && at[i].new >= at[i + 1].new))
      return false;
  }
  return grows_faster(at);
}

bool tc_grows_faster(struct tc_runner *runner, struct tc_input input, enum tc_patience patience) {
  const struct tc_trial trial = {.patience = patience, .is_observed = true, .sought = UINT32_MAX};
  for (int measure = 0; runner->feeder->halve && measure < TC_MEASURES; measure++)
    if (grows_by(runner, input, &trial, measure))
      return true;
  return false;
}

/* The limit may have been used up by our models, as in checking the rest of a long string. That is
 * no hang, so the new side's own steps must be well above the old side's. */
static bool is_new_sides_doing(const struct tc_sides *sides) {
  enum { TIMES_THE_OLD_SIDE = 8 };
  const struct tc_steps steps = tc_steps_of(sides);
  return steps.new > TIMES_THE_OLD_SIDE *steps.old;
}

static struct tc_input halved(struct tc_input input, size_t times) {
  static struct tc_sequence room;
  for (; times > 0; times--)
    input = tc_halve_calls(input, TC_BY_BULK, &room);
  return input;
}

/* How often the input can be halved with the new side still exceeding the quick limits. */
static size_t spare_halvings(struct tc_runner *runner, struct tc_input input) {
  const struct tc_trial trial = {.is_observed = true, .sought = UINT32_MAX};
  const struct tc_sides *sides = runner->sides;
  for (size_t bulk = sides->bulk, halvings = 0;; bulk = sides->bulk, halvings++) {
    tc_execute(runner, halved(input, halvings + 1), &trial);
    if (sides->bulk >= bulk || sides->failure[TC_OLD] || !sides->failure[TC_NEW])
      return halvings;
  }
}

static bool is_known(const struct tc_judge *judge, struct tc_variant hang) {
  return tc_is_explained(hang, 0) ||
         tc_has_known_variant(tc_variant_of(judge, TC_KIND_SLOW, 0, false, 0).family);
}

bool tc_is_worth_waiting(const struct tc_judge *judge, struct tc_variant hang) {
  return !is_known(judge, hang) && is_new_sides_doing(judge->sides);
}

void tc_climb_to_hang(const struct tc_examiner *examiner, struct tc_input input,
                      struct tc_variant hang) {
  const struct tc_sides *sides = examiner->sides;
  if (!tc_is_worth_waiting(examiner->judge, hang))
    return;
  struct tc_steps before = {.old = 1};
  for (size_t left = spare_halvings(examiner->runner, input) + 1; left-- > 0;) {
    tc_examine(examiner, halved(input, left), TC_PATIENT);
    const struct tc_steps now = tc_steps_of(sides);
    if (sides->failure[TC_NEW] || is_known(examiner->judge, hang) ||
        !widens((double)before.new, (double)before.old, (double)now.new, (double)now.old))
      return;
    before = now;
  }
}
