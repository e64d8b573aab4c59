#include "search/fixes.h"

#include "model/remarks.h"
#include "search/worker.h"

static bool try_one(const Subject *subject, const FixInput *fix, Evidence *evidence,
                    Confirmer *confirmer, GError **error) {
  const char *file = fix->file;
  g_autoptr(Worker) worker = worker_start_replay(subject, &(Replay){.input = fix->input}, error);
  g_autoptr(GPtrArray) events = worker ? worker_finish(worker, subject->options, error) : NULL;
  if (!events)
    return false;
  evidence_add_progress(evidence, worker->progress);
  bool shows_finding = false;
  FOR_EACH (const Candidate *, event, events) {
    confirmer_offer(confirmer, event);
    shows_finding |= !event->is_private;
  }
  if (!worker->answer.is_given) {
    g_autofree char *end = worker_describe_end(worker);
    gap_add(evidence->doubts, CAUSE_INTERRUPTED, file, "the worker died on --fixes %s (%s)", file,
            end);
    return true;
  }
  FixResult *result = items_add_new(evidence->fixes, &fix_result_type);
  text_set(&result->file, file);
  text_set(&result->old, worker->answer.old_fault);
  text_set(&result->new, worker->answer.new_fault);
  result->is_fixed = result->old && !result->new;
  if (!result->is_fixed && !shows_finding)
    gap_add(evidence->doubts, CAUSE_UNREACHED, file, "--fixes %s was not seen to be fixed", file);
  return true;
}

bool fixes_try(const Subject *subject, Evidence *evidence, Confirmer *confirmer, GError **error) {
  FOR_EACH (const FixInput *, fix, subject->fixes) {
    const char *file = fix->file;
    if (!confirmer)
      gap_add(evidence->doubts, CAUSE_UNREACHED, file,
              "--fixes %s cannot have been fixed: the harness reaches no changed code", file);
    else if (!try_one(subject, fix, evidence, confirmer, error))
      return false;
  }
  return true;
}
