#include "search/confirm.h"

#include "model/remarks.h"
#include "search/sanitizer.h"
#include "search/worker.h"
#include "support/strings.h"
#include "triage/edits.h"
#include "triage/explain.h"

#include <signal.h>

enum { MOST_REPLAYS_OF_ONE_CASE = 4 };

/* All that is known of one variant in one target. */
typedef struct {
  char *key;
  char *target;
  char *way;          /* NULL for a stored witness, until it has shown its way in this build */
  GPtrArray *untried; /* candidates, the latest first */
  GPtrArray *tried;
  Worker *replay;           /* of the last one tried */
  const Candidate *failure; /* the last of `tried` that is from this run and did not repeat */
  bool ended_in_time;
  bool is_given_up;
  const Candidate *replayed; /* one that a fresh process showed beside the case that it ran for */
  Finding *finding; /* once it has repeated; a `replay` then only fetches the sanitizer's report */
} Case;

struct Confirmer {
  const Subject *subject;
  Evidence *evidence;
  Casebook *casebook;
  GPtrArray *cases;
  GPtrArray *private_events; /* the latest candidate of each id */
  gint64 replays;            /* that have ended, other than of hangs */
  gint64 replay_time;        /* of those, in microseconds */
};

static void case_free(void *data) {
  Case *item = data;
  g_free(item->key);
  g_free(item->way);
  g_free(item->target);
  g_ptr_array_unref(item->untried);
  g_ptr_array_unref(item->tried);
  worker_free(item->replay);
  item_free(item->finding);
  g_free(item);
}

Confirmer *confirmer_new(const Subject *subject, Evidence *evidence, Casebook *casebook) {
  Confirmer *confirmer = g_new(Confirmer, 1);
  *confirmer = (Confirmer){.subject = subject,
                           .evidence = evidence,
                           .casebook = casebook,
                           .cases = g_ptr_array_new_with_free_func(case_free),
                           .private_events = items_new()};
  return confirmer;
}

void confirmer_free(Confirmer *confirmer) {
  g_ptr_array_unref(confirmer->cases);
  g_ptr_array_unref(confirmer->private_events);
  g_free(confirmer);
}

static bool is_at_place(const Case *item, const Candidate *event) {
  return g_str_equal(item->key, finding_key(&event->claim)) &&
         g_str_equal(item->target, event->claim.seen.target);
}

static Case *case_of(Confirmer *confirmer, const Candidate *event) {
  const char *way = event->is_stored ? NULL : event->claim.seen.way;
  FOR_EACH (Case *, item, confirmer->cases)
    if (way && is_at_place(item, event) && g_strcmp0(item->way, way) == 0)
      return item;
  Case *item = g_new(Case, 1);
  *item = (Case){.key = g_strdup(finding_key(&event->claim)),
                 .way = g_strdup(way),
                 .target = g_strdup(event->claim.seen.target),
                 .untried = items_new(),
                 .tried = items_new()};
  g_ptr_array_add(confirmer->cases, item);
  return item;
}

static void remember_private(GPtrArray *events, const Candidate *event) {
  Candidate *known = ITEMS_FIND(Candidate, events, claim.id, event->claim.id);
  if (known)
    item_assign(&candidate_type, known, event);
  else
    items_add_copy(events, event);
}

void confirmer_offer(Confirmer *confirmer, const Candidate *event) {
  if (event->is_private) {
    remember_private(confirmer->private_events, event);
    return;
  }
  Candidate *copy = item_copy(event);
  if (!event->is_stored) {
    g_autoptr(GPtrArray) edits = edits_run(confirmer->subject, event->claim.cause, event->probes);
    texts_set(&copy->claim.edits, edits);
  }
  g_ptr_array_insert(case_of(confirmer, event)->untried, 0, copy);
}

void confirmer_offer_stored(Confirmer *confirmer, const Finding *finding) {
  g_autoptr(Candidate) event = item_new(&candidate_type);
  item_assign(&finding_type, &event->claim, finding);
  event->is_stored = true;
  confirmer_offer(confirmer, event);
}

static const Candidate *last_tried(const Case *item) {
  return item->tried->pdata[item->tried->len - 1];
}

static const Candidate *next_untried(const Case *item) {
  return item->untried->len > 0 ? item->untried->pdata[0] : NULL;
}

/* A finding stands even if the sanitizer's report cannot be had. */
static void accept_finding(const Confirmer *confirmer, Case *item, const Candidate *event,
                           const Progress *progress) {
  const GArray *probes = event->probes->len == 0 && progress ? progress->probes : event->probes;
  item->finding = finding_explain(confirmer->subject, &event->claim, probes);
  if (!item->way)
    item->way = g_strdup(event->claim.seen.way);
  /* A replay answers under the id that it was asked about. */
  if (last_tried(item)->is_stored && confirmer->evidence->only_replayed)
    text_set(&item->finding->id, last_tried(item)->claim.id);
  if (event->claim.kind == FINDING_CRASH)
    item->replay = worker_start_replay(
        confirmer->subject,
        &(Replay){.input = event->claim.seen.input, .wants_sanitizer_report = true}, NULL);
  if (!item->replay)
    casebook_enter(confirmer->casebook, item->finding);
}

/* Bytes mean the same calls only in the build that made them, so a stored witness is run from its
 * program. Of one that has none, the worker is asked which calls the bytes stand for now. */
static Replay replay_of(const Candidate *event) {
  const char *input = event->claim.seen.input;
  if (!event->is_stored || event->claim.harness)
    return (Replay){.input = input};
  const char *program = event->claim.seen.program;
  return (Replay){program, input, .wants_meaning = !program && *event->claim.seen.witness};
}

static void record_misfit(const Confirmer *confirmer, const Case *item, const Worker *replay) {
  const Candidate *event = last_tried(item);
  const char *why = replay->answer.misfit;
  if (replay_of(event).wants_meaning &&
      !g_str_equal(text_or_empty(replay->answer.witness), event->claim.seen.witness))
    why = "it was stored as bytes, which now stand for other calls; run 'twincall check' again";
  if (text_is_given(why))
    gap_add(confirmer->evidence->misfits, CAUSE_CANNOT_CALL, item->target,
            "the witness of %s no longer fits the code: %s", event->claim.id, why);
}

static void record_failure(const Confirmer *confirmer, Case *item, const Worker *replay) {
  const Candidate *event = last_tried(item);
  bool has_finished = replay->progress && process_exit_status(replay->process) == 0;
  if (!event->is_stored) {
    item->failure = event;
    item->ended_in_time = has_finished && event->claim.kind == FINDING_HANG;
  }
  if (has_finished) {
    record_misfit(confirmer, item, replay);
  } else {
    g_autofree char *end = worker_describe_end(replay);
    gap_add(confirmer->evidence->doubts, CAUSE_INTERRUPTED, item->target,
            "the worker died on the %switness of %s (%s)", event->is_stored ? "stored " : "",
            event->claim.id, end);
  }
}

static void offer_bystander(Confirmer *confirmer, const Candidate *event, bool is_of_search) {
  confirmer_offer(confirmer, event);
  if (is_of_search && !event->is_private && event->probes->len > 0) {
    Case *item = case_of(confirmer, event);
    item->replayed = next_untried(item);
  }
}

/* Output stays different in later calls, and a fresh process stops at the first. That excuses
 * a later one only beside a finding, since the first may have been accepted. */
static bool has_shown_earlier(const Candidate *tried, const GPtrArray *events) {
  FOR_EACH (const Candidate *, event, events)
    if (!event->is_private && event->claim.kind == FINDING_OUTPUT &&
        tried->claim.kind == FINDING_OUTPUT &&
        g_strcmp0(event->claim.seen.path, tried->claim.seen.path) == 0)
      return true;
  return false;
}

/* An input may show other differences than the one expected. Each is a case of its own. */
static void judge_replay(Confirmer *confirmer, Case *item, Worker *replay) {
  g_autoptr(GPtrArray) events = worker_read_events(replay);
  if (last_tried(item)->is_stored)
    evidence_add_progress(confirmer->evidence, replay->progress);
  const Candidate *repeated = NULL;
  FOR_EACH (const Candidate *, event, events) {
    if (is_at_place(item, event) && !event->is_private &&
        (!repeated || g_strcmp0(item->way, event->claim.seen.way) == 0))
      repeated = event;
    else
      offer_bystander(confirmer, event, !last_tried(item)->is_stored);
  }
  if (repeated)
    accept_finding(confirmer, item, repeated, replay->progress);
  else if (casebook_count(confirmer->casebook) == 0 || !has_shown_earlier(last_tried(item), events))
    record_failure(confirmer, item, replay);
}

static void collect(Confirmer *confirmer, Case *item) {
  if (worker_is_stuck(item->replay, confirmer->subject->options))
    process_signal(item->replay->process, SIGKILL);
  if (!process_has_ended(item->replay->process))
    return;
  g_autoptr(Worker) replay = g_steal_pointer(&item->replay);
  if (last_tried(item)->claim.kind != FINDING_HANG) {
    confirmer->replays++;
    confirmer->replay_time += g_get_monotonic_time() - replay->started;
  }
  if (!item->finding) {
    judge_replay(confirmer, item, replay);
    return;
  }
  g_autofree char *output = process_errors(replay->process);
  g_autofree char *report = sanitizer_report_in(output);
  text_set(&item->finding->sanitizer_report, report);
  casebook_enter(confirmer->casebook, item->finding);
}

static bool is_ready(const Case *item) {
  return !item->finding && !item->replay && !item->is_given_up && item->untried->len > 0 &&
         item->tried->len < MOST_REPLAYS_OF_ONE_CASE;
}

static const Candidate *any_event(const Case *item) {
  return item->tried->len > 0 ? last_tried(item) : next_untried(item);
}

static bool is_covered(const Confirmer *confirmer, const Case *item) {
  return casebook_covers(confirmer->casebook, any_event(item));
}

static bool has_room(const Confirmer *confirmer, const Case *next) {
  const Options *options = confirmer->subject->options;
  gint64 running = 0;
  gint64 possible_findings = (gint64)casebook_count(confirmer->casebook);
  FOR_EACH (const Case *, item, confirmer->cases) {
    running += item->replay != NULL;
    possible_findings += item->replay && casebook_would_grow(confirmer->casebook, any_event(item));
  }
  /* One more than the jobs, so that the replay of a hang does not hold up all others. */
  return running <= options->jobs && (possible_findings < options->max_findings ||
                                      !casebook_would_grow(confirmer->casebook, any_event(next)));
}

static void start_replay(const Confirmer *confirmer, Case *item) {
  g_autoptr(GError) error = NULL;
  guint next = 0;
  const bool has_repeated = g_ptr_array_find(item->untried, item->replayed, &next);
  g_ptr_array_add(item->tried, g_ptr_array_steal_index(item->untried, next));
  if (has_repeated) {
    accept_finding(confirmer, item, last_tried(item), NULL);
    return;
  }
  const Replay replay = replay_of(last_tried(item));
  item->replay = worker_start_replay(confirmer->subject, &replay, &error);
  if (!item->replay)
    gap_add(confirmer->evidence->doubts, CAUSE_INTERRUPTED, item->target,
            "a difference in %s could not be replayed: %s", item->target, error->message);
}

void confirmer_advance(Confirmer *confirmer) {
  FOR_EACH (Case *, item, confirmer->cases)
    if (item->replay)
      collect(confirmer, item);
  FOR_EACH (Case *, item, confirmer->cases)
    if (is_ready(item) && !is_covered(confirmer, item) && has_room(confirmer, item))
      start_replay(confirmer, item);
}

void confirmer_give_up_hangs(const Confirmer *confirmer) {
  FOR_EACH (Case *, item, confirmer->cases) {
    if (item->finding || !(item->replay || is_ready(item)) || any_event(item)->is_stored ||
        any_event(item)->claim.kind != FINDING_HANG)
      continue;
    item->is_given_up = true;
    g_clear_pointer(&item->replay, worker_free);
  }
}

bool confirmer_is_busy(const Confirmer *confirmer) {
  FOR_EACH (const Case *, item, confirmer->cases)
    if (item->replay)
      return true;
  return false;
}

double confirmer_backlog(const Confirmer *confirmer) {
  double due = 0;
  FOR_EACH (const Case *, item, confirmer->cases)
    due += item->replay || (is_ready(item) && !is_covered(confirmer, item));
  const double each =
      (double)confirmer->replay_time / G_USEC_PER_SEC / (double)MAX(confirmer->replays, 1);
  return due * each / (double)(confirmer->subject->options->jobs + 1);
}

static void add_note(Evidence *evidence, NoteKind kind, const Candidate *event, const char *what) {
  if (ITEMS_FIND(Note, evidence->notes, id, event->claim.id))
    return;
  Note *note =
      note_add(evidence->notes, kind, "%s: %s in %s (%s): old %s, new %s", event->claim.seen.target,
               what, event->claim.seen.path, finding_kind_word(&event->claim),
               event->claim.seen.old, event->claim.seen.new);
  text_set(&note->id, event->claim.id);
  text_set(&note->target, event->claim.seen.target);
  text_set(&note->path, event->claim.seen.path);
  text_set(&note->old, event->claim.seen.old);
  text_set(&note->new, event->claim.seen.new);
  text_set(&note->witness, event->claim.seen.witness);
  text_set(&note->prelude, event->claim.seen.prelude);
}

static void conclude_unconfirmed(Evidence *evidence, const Case *item) {
  const Candidate *pending =
      item->replay || item->is_given_up ? any_event(item) : next_untried(item);
  const char *target = item->target;
  if (item->failure && item->ended_in_time) {
    add_note(evidence, NOTE_FLAKY, item->failure,
             "a suspected hang that ended in time when replayed");
  } else if (item->failure) {
    add_note(evidence, NOTE_FLAKY, item->failure, "a flaky difference");
    gap_add(evidence->doubts, CAUSE_FLAKY, target,
            "%s is flaky: it showed a difference that did not repeat in a fresh process", target);
  } else if (pending) {
    gap_add(evidence->doubts, CAUSE_INTERRUPTED, target,
            "the search stopped before a difference in %s was replayed", target);
  }
}

void confirmer_conclude(Confirmer *confirmer) {
  FOR_EACH (const Case *, item, confirmer->cases) {
    if (item->finding && item->replay) /* only the sanitizer's report is missing */
      casebook_enter(confirmer->casebook, item->finding);
    else if (!item->finding && !is_covered(confirmer, item))
      conclude_unconfirmed(confirmer->evidence, item);
  }
  FOR_EACH (const Candidate *, event, confirmer->private_events)
    add_note(confirmer->evidence, NOTE_PRIVATE, event,
             event->is_undefined ? "after undefined behaviour of the old side, a difference"
                                 : "a difference that no caller was seen to notice");
}
