/* Compares how two calls ended, their results, errno and output. Shadow builds and the worker both
 * use it. */
#ifndef TWINCALL_ENDINGS_H
#define TWINCALL_ENDINGS_H

#include "core/exceptions.h"
#include "walk.h"

static inline bool tc_has_failed(const struct tc_outcome *outcome) {
  return outcome->ending == TC_FAULTED || outcome->ending == TC_HUNG;
}

/* The old side must not have failed. `fault_place` is a hash of where the new side faulted, so
 * that the same fault in two functions makes two findings. Returns whether
 * both runs got equally far, so that the rest is worth comparing. */
bool tc_compare_endings(struct tc_walk *walk, const struct tc_outcome outcome[TC_SIDES],
                        const char *target, uint64_t fault_place);

void tc_compare_results(struct tc_walk *walk, const uintptr_t at[TC_SIDES],
                        const struct tc_type *const signature[TC_SIDES], size_t size);
void tc_compare_errno(struct tc_walk *walk, const struct tc_outcome outcome[TC_SIDES], int before);

/* A tc_effect_sink for a walk. */
void tc_note_effect(const struct tc_effect_difference *effect, void *walk);

/* Where the value of a parameter is. */
uintptr_t tc_argument_at(const void *frame, const struct tc_member *parameter);

/* exceptions.c; the outcomes must be TC_THREW. */
void tc_print_exception(struct tc_text *text, const struct tc_outcome *outcome);
void tc_compare_exceptions(struct tc_walk *walk, const struct tc_outcome outcome[TC_SIDES]);

/* The same with an identity of the caller's choice. */
void tc_note_effect_as(struct tc_walk *walk, const struct tc_effect_difference *effect,
                       uint64_t identity);
struct tc_spot tc_spot_of_effect(const struct tc_effect_difference *effect, uint64_t identity);

#endif
