#include "search/confirm.h"

#include "model/remarks.h"
#include "search/sanitizer.h"
#include "search/worker.h"
#include "support/strings.h"
#include "triage/explain.h"

#include <signal.h>

enum { MOST_REPLAYS_OF_ONE_ID = 4 };

/* All that is known under one id, in one target. */
typedef struct {
  char *id;
  char *target;
  json_t *untried; /* events, the latest first */
  json_t *tried;
  Worker *replay;  /* of the last one tried */
  json_t *failure; /* the last event of this run that did not repeat */
  bool ended_in_time;
  json_t *finding; /* once it has repeated; with a replay, that fetches the sanitizer's report */
} Case;

struct Confirmer {
  const Subject *subject;
  Evidence *evidence;
  Casebook *casebook;
  GPtrArray *cases;
  json_t *private_events; /* by id */
};

static void case_free(void *data) {
  Case *item = data;
  g_free(item->id);
  g_free(item->target);
  json_decref(item->untried);
  json_decref(item->tried);
  worker_free(item->replay);
  json_decref(item->failure);
  json_decref(item->finding);
  g_free(item);
}

Confirmer *confirmer_new(const Subject *subject, Evidence *evidence, Casebook *casebook) {
  Confirmer *confirmer = g_new(Confirmer, 1);
  *confirmer = (Confirmer){subject, evidence, casebook, g_ptr_array_new_with_free_func(case_free),
                           json_object()};
  return confirmer;
}

void confirmer_free(Confirmer *confirmer) {
  g_ptr_array_unref(confirmer->cases);
  json_decref(confirmer->private_events);
  g_free(confirmer);
}

static bool is_about(const Case *item, const json_t *event) {
  return g_str_equal(item->id, json_get_text(event, "id")) &&
         g_str_equal(item->target, json_get_text(event, "target"));
}

static Case *case_of(Confirmer *confirmer, const json_t *event) {
  FOR_EACH (Case *, item, confirmer->cases)
    if (is_about(item, event))
      return item;
  Case *item = g_new(Case, 1);
  *item = (Case){.id = g_strdup(json_get_text(event, "id")),
                 .target = g_strdup(json_get_text(event, "target")),
                 .untried = json_array(),
                 .tried = json_array()};
  g_ptr_array_add(confirmer->cases, item);
  return item;
}

void confirmer_offer(Confirmer *confirmer, json_t *event) {
  if (json_get_flag(event, "private"))
    json_object_set(confirmer->private_events, json_get_text(event, "id"), event);
  else
    json_array_insert(case_of(confirmer, event)->untried, 0, event);
}

void confirmer_offer_stored(Confirmer *confirmer, json_t *finding) {
  g_autoptr(json_t) event = json_copy(finding);
  json_object_set_new(event, "stored", json_true());
  confirmer_offer(confirmer, event);
}

static json_t *last_tried(const Case *item) {
  return json_array_get(item->tried, json_array_size(item->tried) - 1);
}

/* A finding stands even if the sanitizer's report cannot be had. */
static void accept_finding(const Confirmer *confirmer, Case *item, const json_t *event,
                           const json_t *progress) {
  item->finding = finding_from_event(confirmer->subject, event, progress);
  if (g_str_equal(json_get_text(event, "kind"), "crash"))
    item->replay = worker_start_replay(
        confirmer->subject,
        &(Replay){.input = json_get_text(event, "input"), .wants_sanitizer_report = true}, NULL);
  if (!item->replay)
    casebook_enter(confirmer->casebook, item->finding);
}

/* Bytes mean the same calls only in the build that made them, so a stored witness is run from its
 * program. Of one that has none, the worker is asked which calls the bytes stand for now. */
static Replay replay_of(const json_t *event) {
  const char *input = json_get_text(event, "input");
  if (!json_get_flag(event, "stored") || json_object_get(event, "harness"))
    return (Replay){.input = input};
  const char *program = json_string_value(json_object_get(event, "program"));
  return (Replay){program, input, .wants_meaning = !program && *json_get_text(event, "witness")};
}

static void record_misfit(const Confirmer *confirmer, const Case *item, const Worker *replay) {
  const json_t *event = last_tried(item);
  const char *why = json_get_text(replay->answer, "misfit");
  if (replay_of(event).wants_meaning &&
      !g_str_equal(json_get_text(replay->answer, "witness"), json_get_text(event, "witness")))
    why = "it was stored as bytes, which now stand for other calls; run 'twincall check' again";
  if (*why)
    gap_add(confirmer->evidence->misfits, CAUSE_CANNOT_CALL, item->target,
            "the witness of %s no longer fits the code: %s", item->id, why);
}

static void record_failure(const Confirmer *confirmer, Case *item, const Worker *replay) {
  json_t *event = last_tried(item);
  bool has_finished = replay->progress && process_exit_status(replay->process) == 0;
  if (!json_get_flag(event, "stored")) {
    json_decref(item->failure);
    item->failure = json_incref(event);
    item->ended_in_time = has_finished && g_str_equal(json_get_text(event, "kind"), "hang");
  }
  if (has_finished) {
    record_misfit(confirmer, item, replay);
  } else {
    g_autofree char *end = worker_describe_end(replay);
    gap_add(confirmer->evidence->doubts, CAUSE_INTERRUPTED, item->target,
            "the worker died on the %switness of %s (%s)",
            json_get_flag(event, "stored") ? "stored " : "", item->id, end);
  }
}

/* An input may show other differences than the one expected. Each is a case of its own. */
static void judge_replay(Confirmer *confirmer, Case *item, Worker *replay) {
  g_autoptr(json_t) events = worker_read_events(replay);
  if (json_get_flag(last_tried(item), "stored"))
    evidence_add_progress(confirmer->evidence, replay->progress);
  const json_t *repeated = NULL;
  JSON_FOR_EACH (event, events) {
    if (is_about(item, event) && !json_get_flag(event, "private"))
      repeated = event;
    else
      confirmer_offer(confirmer, event);
  }
  if (repeated)
    accept_finding(confirmer, item, repeated, replay->progress);
  else
    record_failure(confirmer, item, replay);
}

static void collect(Confirmer *confirmer, Case *item) {
  if (worker_is_stuck(item->replay, confirmer->subject->options))
    process_signal(item->replay->process, SIGKILL);
  if (!process_has_ended(item->replay->process))
    return;
  g_autoptr(Worker) replay = g_steal_pointer(&item->replay);
  if (!item->finding) {
    judge_replay(confirmer, item, replay);
    return;
  }
  g_autofree char *output = process_errors(replay->process);
  g_autofree char *report = sanitizer_report_in(output);
  json_object_set_new(item->finding, "sanitizer_report", json_text(report));
  casebook_enter(confirmer->casebook, item->finding);
}

static bool is_ready(const Case *item) {
  return !item->finding && !item->replay && json_array_size(item->untried) > 0 &&
         json_array_size(item->tried) < MOST_REPLAYS_OF_ONE_ID;
}

static const json_t *any_event(const Case *item) {
  return json_array_size(item->tried) > 0 ? last_tried(item) : json_array_get(item->untried, 0);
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
  json_array_append(item->tried, json_array_get(item->untried, 0));
  json_array_remove(item->untried, 0);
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

bool confirmer_is_busy(const Confirmer *confirmer) {
  FOR_EACH (const Case *, item, confirmer->cases)
    if (item->replay)
      return true;
  return false;
}

static void add_note(Evidence *evidence, const char *kind, const json_t *event, const char *what) {
  json_t *note = note_add(evidence->notes, kind, "%s: %s in %s (%s): old %s, new %s",
                          json_get_text(event, "target"), what, json_get_text(event, "path"),
                          json_get_text(event, "kind"), json_get_text(event, "old"),
                          json_get_text(event, "new"));
  json_copy_members(note, event, WORDS("id", "target", "path", "old", "new", "witness", "prelude"));
}

static void conclude_unconfirmed(Evidence *evidence, const Case *item) {
  const json_t *pending = item->replay ? last_tried(item) : json_array_get(item->untried, 0);
  const char *target = json_get_text(item->failure ? item->failure : pending, "target");
  if (item->failure && item->ended_in_time) {
    add_note(evidence, "flaky", item->failure, "a suspected hang that ended in time when replayed");
  } else if (item->failure) {
    add_note(evidence, "flaky", item->failure, "a flaky difference");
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
  for (void *at = json_object_iter(confirmer->private_events); at;
       at = json_object_iter_next(confirmer->private_events, at))
    add_note(confirmer->evidence, "private", json_object_iter_value(at),
             json_get_flag(json_object_iter_value(at), "undefined")
                 ? "after undefined behaviour of the old side, a difference"
                 : "a difference that no caller was seen to notice");
}
