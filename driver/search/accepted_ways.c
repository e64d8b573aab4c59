#include "search/accepted_ways.h"

#include "search/worker.h"
#include "support/strings.h"
#include "triage/explain.h"

GHashTable *accepted_ways_new(void) {
  return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

/* A fault has one way at each place. */
static bool has_ways(FindingKind kind) {
  return kind == FINDING_RETURN || kind == FINDING_STATE || kind == FINDING_OUTPUT ||
         kind == FINDING_EXIT;
}

static void add_ways_shown(const Subject *subject, const Acceptance *acceptance,
                           const AcceptedTarget *target, GPtrArray *ways) {
  const Replay replay = {.program = acceptance->harness ? NULL : target->program,
                         .input = text_or_empty(target->input)};
  g_autoptr(Worker) worker = worker_start_replay(subject, &replay, NULL);
  g_autoptr(GPtrArray) events = worker ? worker_finish(worker, subject->options, NULL) : NULL;
  for (guint i = 0; events && i < events->len; i++) {
    const Finding *claim = events->pdata[i];
    if (!g_str_equal(finding_key(claim), accepted_key(acceptance, target)) ||
        !g_str_equal(claim->seen.target, target->name))
      continue;
    g_autoptr(Finding) single = finding_explain(subject, claim, NULL);
    if (g_str_equal(single->seen.code, target->code))
      strings_add_once(ways, text_or_empty(claim->seen.way));
  }
}

/* `twincall run` has no input to replay, so its acceptances name their ways. One that names none
 * stands for the first difference at its place, which is the one that was shown. */
static bool cover_logged(GPtrArray *places_taken, const Acceptance *acceptance,
                         const Finding *single) {
  bool names_none = false;
  FOR_EACH (const AcceptedTarget *, target, acceptance->targets) {
    if (!g_str_equal(accepted_key(acceptance, target), finding_key(single)) ||
        g_strcmp0(target->code, single->seen.code) != 0)
      continue;
    if (g_strcmp0(target->way, single->seen.way) == 0)
      return true;
    names_none |= !target->way;
  }
  if (!names_none || strings_contain(places_taken, finding_key(single)))
    return false;
  strings_add(places_taken, finding_key(single));
  return true;
}

bool accepted_ways_cover(GHashTable *known, const Subject *subject, const Acceptance *acceptance,
                         const Finding *single) {
  if (!single->seen.way || !has_ways(single->kind))
    return true;
  GPtrArray *ways = g_hash_table_lookup(known, acceptance);
  if (!ways) {
    ways = strings_new();
    g_hash_table_insert(known, (Acceptance *)acceptance, ways);
    FOR_EACH (const AcceptedTarget *, target, acceptance->targets)
      if (!single->command && accepted_kind(acceptance, target) != FINDING_HANG)
        add_ways_shown(subject, acceptance, target, ways);
  }
  return single->command ? cover_logged(ways, acceptance, single)
                         : strings_contain(ways, single->seen.way);
}
