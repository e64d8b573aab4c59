#include "search/search.h"

#include "model/remarks.h"
#include "search/fixes.h"
#include "search/fuzzers.h"
#include "search/inputs.h"
#include "search/schedule.h"
#include "subject/harness.h"
#include "support/interrupt.h"
#include "support/process.h"
#include "support/strings.h"
#include "support/terminal.h"

enum { POLL_MS = 20 };
static const double seconds_after_proof = 0.5;

static Search *search_after(const Search *earlier, const Subject *subject, Database *database,
                            Announce *announce) {
  Search *search = g_new(Search, 1);
  *search = (Search){
      .subject = subject,
      .evidence = evidence_new(),
      .casebook = casebook_new(subject, database, earlier ? earlier->casebook : NULL, announce)};
  search->confirmer = confirmer_new(subject, search->evidence, search->casebook);
  search->evidence->only_replayed = true;
  return search;
}

Search *search_new(const Subject *subject, Database *database, Announce *announce) {
  Search *first = search_after(NULL, subject, database, announce);
  Search *last = first;
  FOR_EACH (const Subject *, further, subject->further)
    last = last->next = search_after(last, further, database, announce);
  return first;
}

void search_free(Search *search) {
  g_clear_pointer(&search->next, search_free);
  confirmer_free(search->confirmer);
  casebook_free(search->casebook);
  evidence_free(search->evidence);
  g_free(search);
}

size_t search_count_findings(const Search *search) {
  return search->next ? search_count_findings(search->next) : casebook_count(search->casebook);
}

/* Queues a stored witness, provided that it was made with the same harness, or likewise with none.
 * Every configuration gets it, since an edit may have moved the difference to another one. */
static void offer(const Search *search, const Finding *single) {
  const Subject *subject = search->subject;
  g_autofree char *harness = harness_name(subject);
  if (subject->worker && single->seen.input &&
      g_str_equal(text_or_empty(single->harness), text_or_empty(harness)) &&
      (analysis_target(subject->analysis, single->seen.target) || single->seen.launch))
    confirmer_offer_stored(search->confirmer, single);
  if (search->next)
    offer(search->next, single);
}

void search_offer_stored(Search *search, const GPtrArray *findings) {
  g_autoptr(GPtrArray) singles = findings_split(findings);
  FOR_EACH (const Finding *, single, singles)
    offer(search, single);
}

void search_offer_accepted(Search *search) {
  FOR_EACH (const Acceptance *, acceptance, search->subject->acceptances) {
    FOR_EACH (const AcceptedTarget *, target, acceptance->targets) {
      g_autoptr(Finding) single = item_new(&finding_type);
      single->kind = accepted_kind(acceptance, target);
      text_set(&single->seen.key, accepted_key(acceptance, target));
      text_set(&single->id, acceptance->id);
      text_set(&single->harness, acceptance->harness);
      text_set(&single->seen.target, target->name);
      text_set(&single->seen.input, target->input);
      text_set(&single->seen.program, target->program);
      offer(search, single);
    }
  }
}

static void show_progress(const Search *search, const Fuzzers *fuzzers) {
  size_t findings = casebook_count(search->casebook);
  progress_update("%.0f s, %lld inputs, %u of %u %s run, %zu finding%s", search->evidence->seconds,
                  fuzzers_count_inputs(fuzzers), g_hash_table_size(search->evidence->probes),
                  search->subject->analysis->probes->len,
                  options_are_single(search->subject->options) ? "blocks" : "changed blocks",
                  findings, plural((long long)findings));
}

/* The clock of the whole search, and the share of the configuration whose turn it is. */
typedef struct {
  GTimer *timer;
  Schedule schedule;
  Helper *help;
  void *helper_state;
} Turn;

static double now(const Turn *turn) {
  return g_timer_elapsed(turn->timer, NULL);
}

static bool has_run_all_changes(const Search *search) {
  FOR_EACH (const Probe *, probe, search->subject->analysis->probes)
    if ((probe->is_changed || options_are_single(search->subject->options)) && !probe->is_dead &&
        !evidence_has_compared(search->evidence, probe_index))
      return false;
  return true;
}

static bool has_nothing_left(const Search *search, const Fuzzers *fuzzers, Turn *turn) {
  if (!search->subject->options->may_stop_early)
    return false;
  const long long knowledge = inputs_last_change(search->subject) +
                              g_hash_table_size(search->evidence->compared) +
                              (long long)casebook_count(search->casebook);
  return schedule_is_stale(&turn->schedule, now(turn), fuzzers_count_inputs(fuzzers), knowledge) &&
         has_run_all_changes(search);
}

/* A repeatable search ignores the replays here, so that where it stops does not depend on them. */
static bool is_over(const Search *search, const Turn *turn) {
  const Options *options = search->subject->options;
  if (interrupt_count() > 0)
    return true;
  if (options->is_reproducible)
    return schedule_ends_search(&turn->schedule, now(turn), 0);
  return schedule_ends_search(&turn->schedule, now(turn), confirmer_backlog(search->confirmer)) ||
         (gint64)casebook_count(search->casebook) >= options->max_findings;
}

/* With --runs the stage stays STAGE_EARLY and a proof does not shorten the search, so that the
 * inputs tried do not depend on how fast the helper is. */
static void take_help(Search *search, Turn *turn) {
  const bool is_timed = search->subject->options->runs == NOT_GIVEN;
  const bool is_advanced = is_timed && schedule_is_advanced(&turn->schedule, now(turn));
  turn->help(search, is_advanced ? STAGE_ADVANCED : STAGE_EARLY, turn->helper_state);
  if (search->evidence->is_proved && is_timed)
    schedule_shorten(&turn->schedule, now(turn), seconds_after_proof);
}

static void await_help(Search *search, const Turn *turn) {
  while (turn->help(search,
                    schedule_time_for_keeping(&turn->schedule, now(turn), 0) > 0
                        ? STAGE_ENDED
                        : STAGE_OUT_OF_TIME,
                    turn->helper_state)) {
    process_await_any(POLL_MS);
    confirmer_advance(search->confirmer);
  }
}

/* The first Ctrl-C ends the search, and a second one the replays too. */
static bool run_fuzzers(Search *search, Turn *turn, GError **error) {
  const Options *options = search->subject->options;
  const Configuration *configuration = search->subject->configuration;
  progress_step("searching with %ld job%s, seed %ld%s%s", options->jobs, plural(options->jobs),
                options->seed, configuration ? ", and with " : "",
                configuration ? configuration->name : "");
  confirmer_advance(search->confirmer);
  g_autoptr(Fuzzers) fuzzers = fuzzers_start(search->subject, search->evidence, search->confirmer,
                                             schedule_time_for_loading(&turn->schedule), error);
  if (!fuzzers)
    return false;
  while (fuzzers_are_running(fuzzers) && interrupt_count() < 2) {
    process_await_any(POLL_MS);
    search->evidence->seconds = now(turn) - turn->schedule.start;
    if (is_over(search, turn) || has_nothing_left(search, fuzzers, turn))
      fuzzers_stop(fuzzers);
    else if (!fuzzers_are_stopping(fuzzers))
      take_help(search, turn);
    if (schedule_is_overdue(&turn->schedule, now(turn)))
      fuzzers_break_off(fuzzers);
    if (!fuzzers_advance(fuzzers, error))
      return false;
    confirmer_advance(search->confirmer);
    show_progress(search, fuzzers);
  }
  return true;
}

static bool keep_inputs(const Search *search, const Turn *turn, GError **error) {
  const double backlog = confirmer_backlog(search->confirmer);
  return inputs_keep(search->subject,
                     schedule_time_for_keeping(&turn->schedule, now(turn), backlog), error);
}

static void fuzz_one(Search *search, Turn *turn) {
  const Subject *subject = search->subject;
  g_autoptr(GError) error = NULL;
  search->evidence->only_replayed = false;
  if (!fixes_try(subject, search->evidence, subject->worker ? search->confirmer : NULL, &error) ||
      (subject->worker && !run_fuzzers(search, turn, &error)))
    evidence_fall_short(search->evidence, "the search was cut short: %s", error->message);
  else if (subject->worker && !keep_inputs(search, turn, &error))
    note_add(search->evidence->notes, NOTE_SEARCH, "the new inputs were not kept: %s",
             error->message);
}

/* Waits for the replays. That of a hang takes all of --timeout, so once --time is overrun it is
 * given up if there already is a finding. */
static void settle_one(Search *search, const Turn *turn) {
  while (interrupt_count() < 2) {
    if (turn && schedule_is_overdue(&turn->schedule, now(turn)) &&
        casebook_count(search->casebook) > 0 && !search->subject->options->is_reproducible)
      confirmer_give_up_hangs(search->confirmer);
    confirmer_advance(search->confirmer);
    if (!confirmer_is_busy(search->confirmer))
      break;
    progress_update("replaying in a fresh process");
    process_await_any(POLL_MS);
  }
}

/* The configurations share the time. Each one's replays finish before the next starts, so that the
 * next does not report the same findings again. */
void search_fuzz(Search *search, Helper *help, void *state) {
  const Options *options = search->subject->options;
  unsigned workers = 0;
  for (const Search *each = search; each; each = each->next)
    workers += each->subject->worker != NULL;
  g_autoptr(GTimer) timer = g_timer_new();
  for (unsigned left = workers; search; search = search->next) {
    Turn turn = {timer,
                 schedule_plan(options->seconds, g_timer_elapsed(timer, NULL), MAX(workers, 1),
                               MAX(left, 1)),
                 help, state};
    left -= search->subject->worker != NULL;
    help(search, STAGE_STARTING, state);
    fuzz_one(search, &turn);
    await_help(search, &turn);
    settle_one(search, &turn);
  }
}

void search_settle(Search *search) {
  for (; search; search = search->next)
    settle_one(search, NULL);
}

/* A misfit is a stored witness that no longer fits the code. It is a gap if only witnesses were
 * replayed. After a search it is just a note, since the verdict rests on what the search ran. */
static void remark_on_misfits(Evidence *evidence) {
  if (evidence->only_replayed)
    items_extend(evidence->doubts, evidence->misfits);
  else
    FOR_EACH (const Gap *, gap, evidence->misfits)
      note_add(evidence->notes, NOTE_SEARCH, "%s", gap->reason);
}

void search_conclude(Search *search) {
  search_settle(search);
  for (; search; search = search->next) {
    if (interrupt_count() > 0 && search->subject->worker)
      evidence_fall_short(search->evidence, "the search was interrupted");
    confirmer_conclude(search->confirmer);
    remark_on_misfits(search->evidence);
    casebook_conclude(search->casebook, search->evidence);
  }
}
