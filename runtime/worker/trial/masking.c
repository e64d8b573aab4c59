/* A difference that follows undefined behaviour of the old side is *masked*: it is only a note,
 * since it may be the fix. If no other input compares the same code without undefined behaviour,
 * the masked calls are counted as inconclusive. */
#include "core/registry.h"
#include "trial.h"
#include "worker/executables.h"

struct masking {
  uint64_t masked_calls;
  bool was_defined;   /* some call that changed code could affect had no undefined behaviour */
  const char *reason; /* the undefined behaviour in the first masked call */
};

static struct masking *masking_of(size_t callable) {
  static struct masking *all;
  all = all ? all : tc_keep(tc_count_all_callables() * sizeof *all);
  return &all[callable];
}

void tc_note_masking(const struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  if (!sides->trial->is_counted)
    return;
  struct masking *masking = masking_of(sides->callable - __twincall_plan.callables);
  masking->was_defined |= !judge->old_is_undefined && tc_sides_may_differ();
  if (tc_is_masked(judge) && masking->masked_calls++ == 0)
    masking->reason = sides->failure[TC_OLD];
}

/* Whether a changed block ran in masked calls, and never in one that was clean on either side. A
 * new check against the undefined behaviour is no such block, since the new side then runs
 * clean. */
static bool has_block_that_never_ran_clean(const struct tc_judge *judge) {
  for (size_t i = 0; i < __twincall_plan.probe_count; i++)
    if ((judge->probes_run[i] & (TC_RAN_MASKED | TC_RAN_CLEAN)) == TC_RAN_MASKED)
      return true;
  return false;
}

static void add_masked_calls(const struct tc_judge *judge, struct tc_tally *tally,
                             const struct masking *masking) {
  if (masking->masked_calls == 0 ||
      (masking->was_defined && !has_block_that_never_ran_clean(judge)))
    return;
  if (tally->counts[TC_INCONCLUSIVE_CALLS] == 0) {
    struct tc_text reason = tc_text_in(tally->reason, sizeof tally->reason);
    tc_print(
        &reason,
        "the sides differ in code that the old one never ran without undefined behaviour (%s); "
        "fix that first, or define it, as -- -fwrapv does for shifts and signed overflow",
        masking->reason);
  }
  tally->counts[TC_INCONCLUSIVE_CALLS] += masking->masked_calls;
}

/* Returns a copy, since a later input may still run the code clean. A replay is left as it is: one
 * input says nothing of the others. With a harness, all masked calls count against the harness. */
struct tc_tally tc_final_tally(const struct tc_runner *runner, size_t callable) {
  struct tc_tally tally = runner->sides->tallies[callable];
  if (runner->is_replay ||
      callable >= __twincall_plan.callable_count + __twincall_executables.count)
    return tally;
  if (!__twincall_plan.harness[TC_NEW])
    add_masked_calls(runner->judge, &tally, masking_of(callable));
  else if (callable == 0)
    for (size_t i = 0; i < __twincall_plan.callable_count; i++)
      add_masked_calls(runner->judge, &tally, masking_of(i));
  return tally;
}
