#include "proposals/trial.h"

#include "search/worker.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/strings.h"
#include "support/terminal.h"

static bool conclude(json_t *row, const char *result, const char *reason) {
  json_object_update_new(row, json_pack("{ss so}", "result", result, "reason", json_text(reason)));
  return true;
}

static bool conclude_malformed(json_t *row, const char *why) {
  g_autofree char *reason = g_strdup_printf("line %lld: %s", json_get_number(row, "line"), why);
  return conclude(row, "malformed", reason);
}

static bool conclude_dead(json_t *row, const Worker *worker) {
  g_autofree char *end = worker_describe_end(worker);
  g_autofree char *reason = g_strdup_printf("the worker died (%s)", end);
  return conclude(row, "inconclusive", reason);
}

static const json_t *target_with(const Worker *worker, const char *count) {
  JSON_FOR_EACH (target, json_object_get(worker->progress, "targets"))
    if (json_get_number(target, count) > 0)
      return target;
  return NULL;
}

static bool conclude_without_difference(json_t *row, const Worker *worker, const json_t *notes) {
  const char *old_fault = json_get_text(worker->answer, "old");
  if (!worker->answer || process_exit_status(worker->process) != 0)
    return conclude_dead(row, worker);
  if (*old_fault)
    return conclude(row, "faults the old side", old_fault);
  if (target_with(worker, "inconclusive"))
    return conclude(row, "inconclusive",
                    json_get_text(target_with(worker, "inconclusive"), "reason"));
  if (target_with(worker, "dropped"))
    return conclude(row, "inconclusive", "twincall_assume dropped it");
  if (json_get_flag(json_array_get(notes, 0), "undefined"))
    return conclude(row, "faults the old side", "undefined behaviour");
  if (json_array_size(notes) > 0)
    return conclude(row, "no difference", "but for one in private state; see the notes");
  bool ran_a_change = json_array_size(json_object_get(worker->progress, "probes")) > 0;
  return conclude(row, "no difference", ran_a_change ? NULL : "it ran no changed function");
}

/* The differences that it shows wait in the row, as `events`, until they have been replayed. */
static bool run_input(const Search *search, const json_t *proposal, json_t *row, GError **error) {
  const Replay replay = {.program = json_string_value(json_object_get(proposal, "program")),
                         .input = json_get_text(proposal, "input")};
  g_autoptr(Worker) worker = worker_start_replay(search->subject, &replay, error);
  g_autoptr(json_t) events = worker ? worker_finish(worker, search->subject->options, error) : NULL;
  if (!events)
    return false;
  const char *misfit = json_get_text(worker->answer, "misfit");
  if (*misfit)
    return json_get_flag(proposal, "is_whole_file") ? conclude(row, "malformed", misfit)
                                                    : conclude_malformed(row, misfit);
  evidence_add_progress(search->evidence, worker->progress);
  g_autoptr(json_t) visible = json_array();
  JSON_FOR_EACH (event, events) {
    confirmer_offer(search->confirmer, event);
    if (!json_get_flag(event, "private"))
      json_array_append(visible, event);
  }
  if (json_array_size(visible) == 0)
    return conclude_without_difference(row, worker, events);
  json_object_set(row, "events", visible);
  confirmer_advance(search->confirmer);
  return true;
}

static bool run_one(const Search *search, const json_t *proposal, json_t *row, GError **error) {
  if (json_object_get(proposal, "reason"))
    return conclude_malformed(row, json_get_text(proposal, "reason"));
  if (!search->subject->worker)
    return conclude(row, "inconclusive",
                    "it was not run, since no function that can be driven reaches a change");
  return run_input(search, proposal, row, error);
}

static void conclude_replayed(const Search *search, json_t *row) {
  json_t *ids = json_object_get(row, "findings");
  JSON_FOR_EACH (event, json_object_get(row, "events"))
    if (casebook_knows(search->casebook, event) && !json_has_text(ids, json_get_text(event, "id")))
      json_array_append(ids, json_object_get(event, "id"));
  json_object_del(row, "events");
  if (json_array_size(ids) > 0)
    conclude(row, "confirmed", NULL);
  else
    conclude(row, "inconclusive", "it showed a difference that was not seen to repeat");
}

static bool try_in_configuration(Search *search, const json_t *proposals, json_t *rows,
                                 GError **error) {
  JSON_FOR_EACH (proposal, proposals) {
    if (interrupt_count() > 0)
      return FAIL(error, "interrupted");
    json_t *row = json_pack("{s[]}", "findings");
    json_copy_members(row, proposal, WORDS("number", "name", "line"));
    json_array_append_new(rows, row);
    progress_update("trying proposal %zu of %zu", proposal_index + 1, json_array_size(proposals));
    if (!run_one(search, proposal, row, error))
      return false;
  }
  search_settle(search);
  JSON_FOR_EACH (row, rows)
    if (json_object_get(row, "events"))
      conclude_replayed(search, row);
  return true;
}

static bool has_result(const json_t *row, const char *const *results) {
  return g_strv_contains(results, json_get_text(row, "result"));
}

/* A proposal may name a function that only some configurations can call. */
bool proposals_try(Search *search, const json_t *proposals, GError **error) {
  json_t *rows = search->evidence->proposals;
  bool has_run = search->subject->worker != NULL;
  if (!try_in_configuration(search, proposals, rows, error))
    return false;
  for (Search *further = search->next; further; further = further->next) {
    g_autoptr(json_t) more = json_array();
    if (further->subject->worker && !try_in_configuration(further, proposals, more, error))
      return false;
    JSON_FOR_EACH (row, more) {
      const json_t *known = json_array_get(rows, row_index);
      if (!has_run || has_result(known, WORDS("malformed")) ||
          (!has_result(known, WORDS("confirmed")) &&
           has_result(row, WORDS("confirmed", "inconclusive"))))
        json_array_set(rows, row_index, row);
    }
    has_run |= further->subject->worker != NULL;
  }
  return true;
}
