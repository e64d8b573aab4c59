/* Decides which differences are new, and so worth examining.
 *
 * A *family* is a target, a kind and a place. A *variant* is one way in which a family differs.
 * Once a variant has been seen while some set of changed functions ran, that set *explains* it: the
 * variant is not reported again from a call that runs all of them. So an intended change neither
 * fills the report nor hides an accident in the same place. */
#include "core/registry.h"
#include "judge.h"
#include "launches.h"

enum { MOST_EXPLANATIONS = 8 };

struct knowledge {
  /* Of a family. */
  bool is_ignored;
  bool is_restless; /* a control run has shown that it can depend on where memory lies */
  bool has_variant;

  /* Of a variant. */
  uint64_t dismissed_in; /* the examination in which it failed its control run */
  size_t count;
  uint64_t explanations[MOST_EXPLANATIONS];
};

static struct tc_table positions; /* from a variant's key to its index in all_knowledge, plus one */
static struct tc_vector all_knowledge;
static struct tc_table announced;
static uint64_t examinations;

/* What is known of a whole family is stored under the variant whose way is 0. */
static uint64_t key_of(struct tc_variant variant) {
  return (uint64_t)variant.way << 32 | variant.family;
}

static const struct knowledge *recall(struct tc_variant variant) {
  static const struct knowledge nothing;
  uint32_t position = tc_table_get(&positions, key_of(variant));
  return position ? (struct knowledge *)all_knowledge.items + position - 1 : &nothing;
}

static struct knowledge *learn(struct tc_variant variant) {
  if (!tc_table_get(&positions, key_of(variant))) {
    *(struct knowledge *)tc_push(&all_knowledge, sizeof(struct knowledge)) = (struct knowledge){0};
    tc_put(&positions, key_of(variant), all_knowledge.count);
  }
  return (struct knowledge *)all_knowledge.items + tc_table_get(&positions, key_of(variant)) - 1;
}

static struct tc_variant whole(uint32_t family) {
  return (struct tc_variant){.family = family};
}

void tc_ignore_family(uint32_t family) {
  learn(whole(family))->is_ignored = true;
}

bool tc_is_restless(uint32_t family) {
  return recall(whole(family))->is_restless;
}

bool tc_has_known_variant(uint32_t family) {
  return recall(whole(family))->has_variant;
}

bool tc_is_explained(struct tc_variant variant, uint64_t functions) {
  const struct knowledge *known = recall(variant);
  for (size_t i = 0; i < known->count; i++)
    if (!(known->explanations[i] & ~functions))
      return true;
  return known->count == MOST_EXPLANATIONS || recall(whole(variant.family))->is_ignored;
}

void tc_explain_variant(struct tc_variant variant, uint64_t functions) {
  learn(whole(variant.family))->has_variant = true;
  struct knowledge *known = learn(variant);
  if (!tc_is_explained(variant, functions))
    known->explanations[known->count++] = functions;
}

void tc_begin_examining(void) {
  examinations++;
}

bool tc_dismiss_variant(struct tc_variant variant) {
  const bool is_first = recall(variant)->dismissed_in != examinations;
  learn(whole(variant.family))->is_restless = true;
  learn(variant)->dismissed_in = examinations;
  return is_first;
}

bool tc_is_new_cause(uint64_t functions) {
  const struct knowledge *known = all_knowledge.items;
  for (size_t i = 0; i < all_knowledge.count; i++)
    for (size_t j = 0; j < known[i].count; j++)
      if (known[i].explanations[j] && !(known[i].explanations[j] & ~functions))
        return false;
  return true;
}

bool tc_is_first_announcement(struct tc_variant variant, uint32_t id) {
  uint64_t key = tc_mix(key_of(variant), id) | 1;
  bool is_first = !tc_table_get(&announced, key);
  tc_put(&announced, key, 1);
  return is_first;
}

static struct tc_variant variant_at(const struct tc_judge *judge, const struct tc_spot *spot) {
  return tc_variant_of(judge, spot->kind, spot->identity, spot->is_private, spot->way);
}

static bool is_sought(const struct tc_trial *trial, struct tc_variant variant) {
  return variant.family == trial->sought &&
         (!trial->sought_way || variant.way == trial->sought_way);
}

static bool is_wanted(const struct tc_sides *sides, struct tc_variant variant) {
  if (!(sides->callable->flags & TC_IS_TARGET))
    return false;
  return sides->trial->sought ? is_sought(sides->trial, variant)
                              : !tc_is_explained(variant, tc_functions_run());
}

/* A restless family mostly differs only because addresses do, and that must not stop an input
 * before its later calls. So it is passed over, except when the search can afford control runs. */
static bool is_taken_for_noise(const struct tc_sides *sides, struct tc_variant variant) {
  return tc_is_restless(variant.family) &&
         (!sides->trial->looks_at_restless || recall(variant)->dismissed_in == examinations ||
          !is_wanted(sides, variant));
}

bool tc_would_want_note(const struct tc_judge *judge, const struct tc_spot *spot) {
  const struct tc_trial *trial = judge->sides->trial;
  struct tc_variant variant = variant_at(judge, spot);
  if (!tc_is_restless(variant.family))
    tc_follow_lead(judge->sides, variant.family);
  return is_wanted(judge->sides, variant) &&
         (trial->sought || !is_taken_for_noise(judge->sides, variant));
}

static enum tc_interest interest_of_control(struct tc_judge *judge, const struct tc_spot *spot,
                                            struct tc_variant variant) {
  const struct tc_trial *trial = judge->sides->trial;
  if (trial->control == TC_KEEPS_STEADY_SPOTS)
    return tc_is_steady_spot(judge, spot) && is_sought(trial, variant) ? TC_WANTED : TC_EXCUSED;
  if (trial->control == TC_COUNTS_SPOTS) {
    tc_count_spot(judge, spot);
  } else if (is_sought(trial, variant)) {
    tc_collect_spot(judge, spot);
    judge->has_collected_fault = spot->kind == TC_KIND_CRASH;
    /* Stop at this call, unless the family is restless: then a later call may show a real one. */
    judge->has_diverged |= !tc_is_restless(variant.family);
  }
  return TC_EXCUSED;
}

enum tc_interest tc_interest_in(struct tc_walk *walk, const struct tc_spot *spot) {
  struct tc_judge *judge = TC_OWNER_OF(walk, struct tc_judge, walk);
  const struct tc_trial *trial = judge->sides->trial;
  const struct tc_variant variant = variant_at(judge, spot);
  walk->way = variant.way; /* taken here, since later calls may run other changed code */
  tc_note_kind_of_difference(spot);
  if (tc_is_excused_by_failure(judge, spot))
    return tc_has_scouted_enough(judge) ? TC_UNWANTED : TC_EXCUSED;
  if (trial->control && variant.family == trial->sought)
    return interest_of_control(judge, spot, variant);
  if (variant.family != trial->sought && is_taken_for_noise(judge->sides, variant)) {
    judge->has_excused = true;
    return TC_EXCUSED;
  }
  if (tc_goes_past_state(judge, spot, variant.family, is_wanted(judge->sides, variant)))
    return TC_UNWANTED;
  /* Stop the input, since later differences would only follow from this one. After a private
   * difference it goes on, because a later call may make that visible. */
  judge->has_diverged |= trial->control != TC_COUNTS_SPOTS &&
                         !recall(whole(variant.family))->is_ignored &&
                         !tc_is_lasting_note(judge, spot->is_private);
  return is_wanted(judge->sides, variant) ? TC_WANTED : TC_UNWANTED;
}
