#include "proposals/trial.h"

#include "proposals/form.h"
#include "search/worker.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/strings.h"
#include "support/terminal.h"

static bool conclude(ProposalResult *row, ProposalOutcome outcome, const char *reason) {
  row->outcome = outcome;
  text_set(&row->reason, reason);
  return true;
}

static bool conclude_malformed(ProposalResult *row, const char *why) {
  g_autofree char *reason = g_strdup_printf("line %lld: %s", row->line, why);
  return conclude(row, PROPOSAL_MALFORMED, reason);
}

static bool conclude_dead(ProposalResult *row, const Worker *worker) {
  g_autofree char *end = worker_describe_end(worker);
  g_autofree char *reason = g_strdup_printf("the worker died (%s)", end);
  return conclude(row, PROPOSAL_INCONCLUSIVE, reason);
}

static bool conclude_without_difference(ProposalResult *row, const Worker *worker,
                                        const GPtrArray *private_events) {
  if (!worker->answer.is_given || !worker->progress || process_exit_status(worker->process) != 0)
    return conclude_dead(row, worker);
  if (text_is_given(worker->answer.old_fault))
    return conclude(row, PROPOSAL_FAULTS_THE_OLD_SIDE, worker->answer.old_fault);
  FOR_EACH (const Tally *, tally, worker->progress->tallies)
    if (tally->counts.inconclusive > 0)
      return conclude(row, PROPOSAL_INCONCLUSIVE, text_or_empty(tally->reason));
  FOR_EACH (const Tally *, tally, worker->progress->tallies)
    if (tally->counts.dropped > 0)
      return conclude(row, PROPOSAL_INCONCLUSIVE, "twincall_assume dropped it");
  const Candidate *first = private_events->len > 0 ? private_events->pdata[0] : NULL;
  if (first && first->is_undefined)
    return conclude(row, PROPOSAL_FAULTS_THE_OLD_SIDE, "undefined behaviour");
  if (first)
    return conclude(row, PROPOSAL_NO_DIFFERENCE, "but for one in private state; see the notes");
  bool ran_a_change = worker->progress->probes->len > 0;
  return conclude(row, PROPOSAL_NO_DIFFERENCE, ran_a_change ? NULL : "it ran no changed function");
}

/* Any differences go to `shown`; conclude_replayed sets the row's outcome once they are
 * replayed. */
static bool run_input(const Search *search, const Proposal *proposal, ProposalResult *row,
                      GPtrArray *shown, GError **error) {
  const Replay replay = {.program = proposal->program, .input = proposal->input};
  g_autoptr(Worker) worker = worker_start_replay(search->subject, &replay, error);
  g_autoptr(GPtrArray) events =
      worker ? worker_finish(worker, search->subject->options, error) : NULL;
  if (!events)
    return false;
  const char *misfit = worker->answer.misfit;
  if (text_is_given(misfit))
    return proposal->is_whole_file ? conclude(row, PROPOSAL_MALFORMED, misfit)
                                   : conclude_malformed(row, misfit);
  evidence_add_progress(search->evidence, worker->progress);
  FOR_EACH (const Candidate *, event, events) {
    confirmer_offer(search->confirmer, event);
    if (!event->is_private)
      items_add_copy(shown, event);
  }
  if (shown->len == 0)
    return conclude_without_difference(row, worker, events);
  confirmer_advance(search->confirmer);
  return true;
}

static bool run_one(const Search *search, const Proposal *proposal, ProposalResult *row,
                    GPtrArray *shown, GError **error) {
  if (proposal->flaw)
    return conclude_malformed(row, proposal->flaw);
  if (!search->subject->worker)
    return conclude(row, PROPOSAL_INCONCLUSIVE,
                    "it was not run, since no function that can be driven reaches a change");
  return run_input(search, proposal, row, shown, error);
}

static void conclude_replayed(const Search *search, ProposalResult *row, const GPtrArray *shown) {
  FOR_EACH (const Candidate *, event, shown)
    if (casebook_id_of(search->casebook, event))
      strings_add_once(row->findings, casebook_id_of(search->casebook, event));
  if (row->findings->len > 0)
    conclude(row, PROPOSAL_CONFIRMED, NULL);
  else
    conclude(row, PROPOSAL_INCONCLUSIVE, "it showed a difference that was not seen to repeat");
}

/* `rows` starts empty. */
static bool try_in_configuration(Search *search, const GPtrArray *proposals, GPtrArray *rows,
                                 GError **error) {
  g_autoptr(GPtrArray) shown_by_row =
      g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  FOR_EACH (const Proposal *, proposal, proposals) {
    if (interrupt_count() > 0)
      return FAIL(error, "interrupted");
    ProposalResult *row = items_add_new(rows, &proposal_result_type);
    row->number = proposal->number;
    row->line = proposal->line;
    text_set(&row->name, proposal->name);
    GPtrArray *shown = items_new();
    g_ptr_array_add(shown_by_row, shown);
    progress_update("trying proposal %u of %u", proposal_index + 1, proposals->len);
    if (!run_one(search, proposal, row, shown, error))
      return false;
  }
  search_settle(search);
  FOR_EACH (const GPtrArray *, shown, shown_by_row)
    if (shown->len > 0)
      conclude_replayed(search, rows->pdata[shown_index], shown);
  return true;
}

bool proposals_run_unlisted(Search *search, const GPtrArray *proposals, GError **error) {
  g_autoptr(GPtrArray) rows = items_new();
  return try_in_configuration(search, proposals, rows, error);
}

/* Whether `outcome` should replace `known`, from an earlier configuration. "Malformed" always gives
 * way, since a proposal may name a function that only some configurations have. */
static bool says_more(ProposalOutcome outcome, ProposalOutcome known) {
  return known == PROPOSAL_MALFORMED ||
         (known != PROPOSAL_CONFIRMED &&
          (outcome == PROPOSAL_CONFIRMED || outcome == PROPOSAL_INCONCLUSIVE));
}

bool proposals_try(Search *search, const GPtrArray *proposals, GError **error) {
  GPtrArray *rows = search->evidence->proposals;
  bool has_run = search->subject->worker != NULL;
  if (!try_in_configuration(search, proposals, rows, error))
    return false;
  for (Search *further = search->next; further; further = further->next) {
    g_autoptr(GPtrArray) more = items_new();
    if (further->subject->worker && !try_in_configuration(further, proposals, more, error))
      return false;
    FOR_EACH (const ProposalResult *, row, more) {
      ProposalResult *known = rows->pdata[row_index];
      if (!has_run || says_more(row->outcome, known->outcome))
        item_assign(&proposal_result_type, known, row);
    }
    has_run |= further->subject->worker != NULL;
  }
  return true;
}
