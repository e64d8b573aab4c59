/* Keeps *leads*, inputs that came close to a finding: a changed function returned different values,
 * private state differed, or a rare block of changed code ran. In a large API they would be lost in
 * libFuzzer's corpus, most of which is about code that did not change. */
#include "judge.h"
#include "worker/executables.h"

#include <string.h>

enum { SLOTS = 64, DRAWS = 3, RENEWAL = 16, MODEST_COST = 10 };
enum lead_kind { DIFFERENCE, BLOCK, LEAD_KINDS };

struct lead {
  uint64_t hits;
  size_t cost;
  struct tc_sequence input;
};

static struct lead leads[LEAD_KINDS][SLOTS];
static uint64_t pending[LEAD_KINDS]; /* the slots that the running input belongs in */
static uint64_t filled[LEAD_KINDS];
static bool is_first; /* the running input is the first to run some block */

static size_t changed_probes_run;

size_t tc_count_changed_probes_run(void) {
  return changed_probes_run;
}

void tc_note_lead(const struct tc_sides *sides, uint64_t key) {
  pending[DIFFERENCE] |= (uint64_t)sides->trial->is_counted << key % SLOTS;
}

void tc_note_probes(const struct tc_judge *judge) {
  const struct tc_plan *plan = &__twincall_plan;
  bool is_clean = !judge->sides->failure[TC_OLD] || !judge->sides->failure[TC_NEW];
  uint8_t manner =
      TC_RAN | (is_clean ? TC_RAN_CLEAN : 0) | (tc_is_masked(judge) ? TC_RAN_MASKED : 0);
  for (const uint8_t *probe = plan->probes, *end = probe + plan->probe_count;
       (probe = memchr(probe, 1, end - probe)); probe++) {
    size_t index = probe - plan->probes;
    if (!judge->probes_run[index] || plan->probe_count <= SLOTS)
      pending[BLOCK] |= (uint64_t)1 << index % SLOTS;
    if (!judge->probes_run[index])
      leads[BLOCK][index % SLOTS].hits = 0;
    is_first |= !judge->probes_run[index];
    changed_probes_run +=
        !judge->probes_run[index] && plan->probe_flags[index] & TC_PROBE_IS_CHANGED;
    judge->probes_run[index] |= manner;
  }
}

/* A slot keeps its cheapest input. Now and then a costlier one replaces it, so that a lead can grow
 * step by step. */
bool tc_keep_leads(const struct tc_judge *judge, struct tc_input input) {
  struct tc_sides *sides = judge->sides;
  bool was_first = is_first;
  is_first = false;
  bool is_useful = !sides->was_slow && !judge->has_diverged && !sides->failure[TC_OLD] &&
                   input.size <= TC_INPUT_BYTES && !tc_executable_of(sides->harness);
  for (int kind = 0; kind < LEAD_KINDS; kind++) {
    for (uint64_t slots = is_useful ? pending[kind] : 0; slots; slots &= slots - 1) {
      struct lead *lead = &leads[kind][__builtin_ctzll(slots)];
      bool is_due =
          sides->cost < lead->cost || (lead->hits % RENEWAL == 0 && sides->cost <= MODEST_COST);
      if (lead->hits++ == 0 || is_due) {
        tc_load(&lead->input, input);
        lead->cost = sides->cost;
      }
      filled[kind] |= slots & -slots;
    }
    pending[kind] = 0;
  }
  return was_first;
}

static const struct lead *draw(enum lead_kind kind, uint64_t random) {
  uint64_t slots = filled[kind];
  for (size_t skipped = random % __builtin_popcountll(slots); skipped > 0; skipped--)
    slots &= slots - 1;
  return &leads[kind][__builtin_ctzll(slots)];
}

bool tc_recall_lead(uint64_t random, struct tc_input *input) {
  enum lead_kind kind = filled[DIFFERENCE] && random % 3 ? DIFFERENCE : BLOCK;
  if (!filled[kind])
    return false;
  const struct lead *rarest = NULL;
  for (int i = 0; i < DRAWS; i++) {
    const struct lead *lead = draw(kind, random = tc_mix(random, i));
    rarest = !rarest || lead->hits < rarest->hits ? lead : rarest;
  }
  *input = tc_view(&rarest->input);
  return true;
}
