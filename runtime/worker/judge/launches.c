#include "launches.h"

#include "worker/executables.h"

static bool runs_with_options;
static bool has_passed_state;

void tc_begin_judging_launch(bool has_options) {
  runs_with_options = has_options;
  has_passed_state = false;
}

struct tc_variant tc_variant_with_options(const struct tc_sides *sides, struct tc_variant variant) {
  if (runs_with_options && tc_executable_of(sides->harness) &&
      !tc_is_explained(variant, UINT64_MAX))
    variant.way = (uint32_t)tc_mix(variant.way, 1) | 1;
  return variant;
}

bool tc_goes_past_state(const struct tc_judge *judge, const struct tc_spot *spot, uint32_t family,
                        bool is_wanted) {
  if (spot->kind != TC_KIND_STATE || !tc_executable_of(judge->sides->harness) ||
      tc_is_note(judge, spot->is_private) || family == judge->sides->trial->sought)
    return false;
  has_passed_state |= !is_wanted;
  return has_passed_state;
}
