#include "summary.h"

#include "core/registry.h"
#include "core/thread.h"
#include "events.h"
#include "support/options.h"

#include <string.h>
#include <unistd.h>

enum verdict { PLAUSIBLE, INCONCLUSIVE, DIVERGED };
static const char *const verdict_names[] = {"plausible", "inconclusive", "diverged"};

enum { BYTES_FOR_A_TARGET = 8 * TC_TALLY_TEXT };

const char *tc_obstacle;

static struct tc_tally *tallies;
static struct tc_tally **tallies_end = &tallies;
static struct tc_table tallies_by_place;
static struct tc_vector all_tallies;
static bool is_forked;
static uint64_t settled_at = UINT64_MAX;
static uint64_t summarised_at = UINT64_MAX;

void tc_obstruct(const char *reason) {
  static char kept[TC_TALLY_TEXT]; /* the reason may lie in a library that is unloaded */
  if (tc_this_thread() && tc_this_thread()->apart)
    tc_die(reason);
  if (tc_obstacle)
    return;
  struct tc_text text = tc_text_in(kept, sizeof kept);
  tc_print(&text, "%s", reason);
  tc_obstacle = kept;
  if (tc_options.is_driven)
    tc_log_inconclusive("a test program", reason);
}

/* A marked function in a header is one target, however many files include it. */
struct tc_tally *tc_tally_for(const struct tc_target *target) {
  const char *slash = strrchr(target->file, '/');
  uint64_t place = tc_mix(tc_mix_text(target->function->body, slash ? slash + 1 : target->file),
                          tc_mix_text(target->line, target->name));
  uint32_t position = tc_table_get(&tallies_by_place, place);
  if (position)
    return ((struct tc_tally **)all_tallies.items)[position - 1];
  struct tc_tally *tally = tc_try_to_keep(sizeof *tally + strlen(target->name) + 1);
  struct tc_tally **entry = tally ? tc_vector_push(&all_tallies, sizeof(void *)) : NULL;
  if (!entry || !tc_table_put(&tallies_by_place, place, all_tallies.count))
    return NULL;
  tally->name = strcpy((char *)(tally + 1), target->name);
  tally->place = place;
  *entry = *tallies_end = tally;
  tallies_end = &tally->next;
  return tally;
}

void tc_count_inconclusive(struct tc_tally *tally, const char *reason) {
  if (tc_count(tally, TC_INCONCLUSIVE_CALLS) == 0) {
    struct tc_text text = tc_text_in(tally->reason, sizeof tally->reason);
    tc_print(&text, "%s", reason);
    if (tc_options.is_driven)
      tc_log_inconclusive(tally->name, tally->reason);
  }
}

static uint64_t total(enum tc_counter counter) {
  uint64_t sum = 0;
  for (const struct tc_tally *tally = tallies; tally; tally = tally->next)
    sum += tally->counts[counter];
  return sum;
}

static void settle(const struct tc_module *module, const struct tc_target *target) {
  struct tc_tally *tally = target->tally;
  if (!tally)
    return;
  struct tc_text reason = tc_text_in(tally->unexercised, sizeof tally->unexercised);
  if (target->obstacle)
    tc_print(&reason, "%s", target->obstacle);
  else
    tc_find_unexercised(module, target, tally->counts[TC_ALL_CALLS] > 0, &reason);
}

void tc_settle_targets(void) {
  /* The files of a library unregister one by one, and each takes its part of the call graph along.
   * Keep the result from before the first, unless there were new calls or targets since. */
  uint64_t moment = total(TC_ALL_CALLS) + (all_tallies.count << 48);
  if (settled_at == moment)
    return;
  settled_at = moment;
  const struct tc_index *index = tc_index();
  for (size_t i = 0; i < index->module_count; i++)
    for (size_t j = 0; j < index->modules[i]->target_count; j++)
      settle(index->modules[i], index->modules[i]->targets[j]);
}

static bool has_unfinished_call(const struct tc_tally *tally) {
  uint64_t ended = 0;
  for (int counter = TC_ALL_CALLS + 1; counter < TC_COUNTERS; counter++)
    ended += tally->counts[counter];
  return ended < (tally->counts[TC_ALL_CALLS] + tc_options.sample - 1) / tc_options.sample;
}

static const char *reason_of(const struct tc_tally *tally) {
  const uint64_t *counts = tally->counts;
  uint64_t faults = counts[TC_FIXED_FAULTS] + counts[TC_PREEXISTING_FAULTS];
  if (tc_obstacle)
    return tc_obstacle;
  if (counts[TC_INCONCLUSIVE_CALLS])
    return tally->reason;
  if (!counts[TC_COMPARED_CALLS] && faults + counts[TC_DROPPED_CALLS] > 0)
    return faults ? "the old side faulted or hung on every call"
                  : "twincall_assume dropped every call";
  if (has_unfinished_call(tally))
    return "a call had not ended when the program did";
  return *tally->unexercised ? tally->unexercised : NULL;
}

static enum verdict verdict_of(const struct tc_tally *tally) {
  if (tally->findings)
    return DIVERGED;
  return reason_of(tally) ? INCONCLUSIVE : PLAUSIBLE;
}

static enum verdict overall_verdict(void) {
  enum verdict worst = tallies ? PLAUSIBLE : INCONCLUSIVE;
  for (const struct tc_tally *tally = tallies; tally; tally = tally->next)
    worst = verdict_of(tally) > worst ? verdict_of(tally) : worst;
  return worst;
}

void tc_print_tally_json(struct tc_text *text, const struct tc_tally *tally, const char *reason) {
  static const char *const keys[TC_COUNTERS] = {"calls",       "runs",    "inconclusive", "fixed",
                                                "preexisting", "dropped", "unchanged"};
  tc_print(text, "\"name\":");
  tc_print_json(text, tally->name);
  for (int i = 0; i < TC_COUNTERS; i++)
    tc_print(text, ",\"%s\":%lu", keys[i], tally->counts[i]);
  tc_print(text, ",\"reason\":");
  if (reason)
    tc_print_json(text, reason);
  else
    tc_print(text, "null");
}

/* `listed` is the first of the targets to show, or NULL for none. */
static void log_summary(struct tc_text *line, const struct tc_tally *listed) {
  tc_print(line, "{\"event\":\"summary\",\"schema\":1,\"verdict\":\"%s\",\"runs\":%lu,\"pid\":%d",
           verdict_names[overall_verdict()], total(TC_COMPARED_CALLS), getpid());
  tc_print(line, ",\"targets\":[");
  for (const struct tc_tally *tally = listed; tally; tally = tally->next) {
    tc_print(line, "{");
    tc_print_tally_json(line, tally, reason_of(tally));
    tc_print(line, ",\"verdict\":\"%s\"}%s", verdict_names[verdict_of(tally)],
             tally->next ? "," : "");
  }
  tc_print(line, "]}\n");
  tc_log(line);
}

static void print_target(struct tc_text *text, const struct tc_tally *tally) {
  const uint64_t *counts = tally->counts;
  tc_print(text, "  %s: %s, %lu of %lu calls compared", tally->name,
           verdict_names[verdict_of(tally)], counts[TC_COMPARED_CALLS], counts[TC_ALL_CALLS]);
  if (counts[TC_UNCHANGED_CALLS])
    tc_print(text, ", %lu met no change", counts[TC_UNCHANGED_CALLS]);
  if (tally->findings)
    tc_print(text, ", %lu finding%s", tally->findings, tally->findings == 1 ? "" : "s");
  if (counts[TC_FIXED_FAULTS] || counts[TC_PREEXISTING_FAULTS])
    tc_print(text, "; the old side faulted: %lu fixed, %lu preexisting", counts[TC_FIXED_FAULTS],
             counts[TC_PREEXISTING_FAULTS]);
  tc_print(text, reason_of(tally) ? "; %s\n" : "\n", reason_of(tally));
}

static void print_summary(struct tc_text *text, const struct tc_tally *listed) {
  static const enum tc_style styles[] = {TC_GREEN, TC_YELLOW, TC_RED};
  enum verdict verdict = overall_verdict();
  if (verdict == PLAUSIBLE && !tc_options.prints_summary &&
      total(TC_FIXED_FAULTS) + total(TC_PREEXISTING_FAULTS) == 0)
    return;
  tc_print(text, "==%d==twincall: %s%s%s", getpid(), tc_style(styles[verdict]),
           verdict_names[verdict], tc_style(TC_PLAIN_TEXT));
  tc_print(text, tallies ? "\n" : ": %s\n",
           tc_obstacle ? tc_obstacle : "no function of this program is marked TWINCALL_DIFF");
  for (const struct tc_tally *tally = listed; tally; tally = tally->next)
    print_target(text, tally);
  tc_say(text);
}

/* A forked child that made no call has nothing to add to its parent's summary. */
static void print_and_log_summary(void) {
  uint64_t calls = total(TC_ALL_CALLS);
  if (summarised_at == calls || (!calls && is_forked))
    return;
  summarised_at = calls;
  tc_settle_targets();
  /* If no pages can be mapped, this still holds the verdict, without the list of targets. */
  static char reserve[BYTES_FOR_A_TARGET];
  size_t size = (all_tallies.count + 1) * BYTES_FOR_A_TARGET;
  char *pages = tc_map_pages(size);
  struct tc_text text = pages ? tc_text_in(pages, size) : tc_text_in(reserve, sizeof reserve);
  print_summary(&text, pages ? tallies : NULL);
  text = tc_text_in(text.bytes, text.capacity);
  log_summary(&text, pages ? tallies : NULL);
  tc_unmap_pages(pages, size);
}

void tc_summarise(void) {
  tc_lock();
  if (tc_options.is_driven)
    for (struct tc_tally *tally = tallies; tally; tally = tally->next)
      tc_log_counts(tally, has_unfinished_call(tally));
  else
    print_and_log_summary();
  tc_unlock();
}

bool tc_has_diverged(void) {
  for (const struct tc_tally *tally = tallies; tally; tally = tally->next)
    if (tally->findings)
      return true;
  return false;
}

void tc_reset_summary_in_child(void) {
  is_forked = true;
  settled_at = summarised_at = UINT64_MAX;
  for (struct tc_tally *tally = tallies; tally; tally = tally->next) {
    memset(tally->counts, 0, sizeof tally->counts);
    memset(tally->logged, 0, sizeof tally->logged);
    tally->findings = 0;
  }
}
