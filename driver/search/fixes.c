#include "search/fixes.h"

#include "model/remarks.h"
#include "search/worker.h"

static bool try_one(const Subject *subject, const json_t *fix, Evidence *evidence,
                    Confirmer *confirmer, GError **error) {
  const char *file = json_get_text(fix, "file");
  g_autoptr(Worker) worker =
      worker_start_replay(subject, &(Replay){.input = json_get_text(fix, "input")}, error);
  g_autoptr(json_t) events = worker ? worker_finish(worker, subject->options, error) : NULL;
  if (!events)
    return false;
  evidence_add_progress(evidence, worker->progress);
  bool shows_finding = false;
  JSON_FOR_EACH (event, events) {
    confirmer_offer(confirmer, event);
    shows_finding |= !json_get_flag(event, "private");
  }
  if (!worker->answer) {
    g_autofree char *end = worker_describe_end(worker);
    gap_add(evidence->doubts, CAUSE_INTERRUPTED, file, "the worker died on --fixes %s (%s)", file,
            end);
    return true;
  }
  const char *old_fault = json_string_value(json_object_get(worker->answer, "old"));
  const char *new_fault = json_string_value(json_object_get(worker->answer, "new"));
  bool is_fixed = old_fault && !new_fault;
  json_array_append_new(evidence->fixes,
                        json_pack("{ss ss? ss? sb}", "file", file, "old", old_fault, "new",
                                  new_fault, "is_fixed", is_fixed));
  if (!is_fixed && !shows_finding)
    gap_add(evidence->doubts, CAUSE_UNREACHED, file, "--fixes %s was not seen to be fixed", file);
  return true;
}

bool fixes_try(const Subject *subject, Evidence *evidence, Confirmer *confirmer, GError **error) {
  JSON_FOR_EACH (fix, subject->fixes) {
    const char *file = json_get_text(fix, "file");
    if (!confirmer)
      gap_add(evidence->doubts, CAUSE_UNREACHED, file,
              "--fixes %s cannot have been fixed: the harness reaches no changed code", file);
    else if (!try_one(subject, fix, evidence, confirmer, error))
      return false;
  }
  return true;
}
