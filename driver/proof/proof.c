#include "proof/proof.h"

#include "proof/prover.h"
#include "proposals/form.h"
#include "proposals/trial.h"
#include "report/accounts.h"
#include "search/inputs.h"
#include "support/interrupt.h"
#include "support/json.h"
#include "support/strings.h"
#include "support/terminal.h"

/* The solver is asked for inputs that differ only if --time is at least this. It rarely finds one,
 * so a short search is not made to wait for it. */
enum { SECONDS_OF_A_LONG_SEARCH = 10 };

static bool wants_prover(const Subject *subject) {
  return !subject->options->no_proof && !options_are_single(subject->options) &&
         subject->analysis->changed->len > 0 && interrupt_count() == 0;
}

static Probe *probe_at(const Subject *subject, const GArray *indexes, guint place) {
  const long long index = g_array_index(indexes, long long, place);
  return analysis_probe(subject->analysis, index) ? subject->analysis->probes->pdata[index] : NULL;
}

/* The indexes of changed probes that are not proved, dead or run. With NULL `evidence`, none
 * ran. */
static json_t *open_probes(const Subject *subject, const Evidence *evidence) {
  json_t *open = json_array();
  FOR_EACH (const Probe *, probe, subject->analysis->probes)
    if (probe_is_of_patch(subject, probe) && probe->changes->len > 0 && !probe->is_dead &&
        !probe->is_proved && !(evidence && evidence_has_probe(evidence, probe_index)))
      json_array_append_new(open, json_integer(probe_index));
  return open;
}

static void take_proofs(const Subject *subject, const ProverAnswer *answer, Evidence *evidence) {
  for (guint i = 0; i < answer->proved->len; i++)
    if (probe_at(subject, answer->proved, i))
      probe_at(subject, answer->proved, i)->is_proved = true;
  FOR_EACH (const Gap *, gap, answer->unproved)
    if (analysis_change(subject->analysis, gap->name))
      note_about(evidence->notes, NOTE_SEARCH, gap->name, "%s is not proved: %s", gap->name,
                 gap->reason);
  g_autoptr(json_t) open = open_probes(subject, NULL);
  evidence->is_proved =
      answer->proved->len > 0 && answer->unproved->len == 0 && json_array_size(open) == 0;
}

static GHashTable *proved_functions(const Analysis *analysis) {
  GHashTable *names = string_set_new();
  FOR_EACH (const Probe *, probe, analysis->probes)
    if (probe->is_proved)
      string_set_add(names, probe->function);
  FOR_EACH (const Probe *, probe, analysis->probes)
    if (!probe->is_proved)
      g_hash_table_remove(names, probe->function);
  return names;
}

static const Finding *find_caused_by(const GPtrArray *findings, GHashTable *functions) {
  FOR_EACH (const Finding *, finding, findings) {
    bool has_no_other_cause = finding->cause && finding->cause->len > 0;
    for (guint i = 0; has_no_other_cause && i < finding->cause->len; i++)
      has_no_other_cause = g_hash_table_contains(functions, finding->cause->pdata[i]);
    if (has_no_other_cause && finding->kind != FINDING_INTERFACE)
      return finding;
  }
  return NULL;
}

/* If a finding is caused only by proved functions, the run is believed and all proofs are
 * dropped. */
static void hold_against_findings(const Search *search) {
  const Analysis *analysis = search->subject->analysis;
  g_autoptr(GHashTable) proved = proved_functions(analysis);
  const Finding *against = find_caused_by(search->evidence->findings, proved);
  if (against) {
    note_add(search->evidence->notes, NOTE_PROOF,
             "%s differs although it was proved to behave as before, so no proof is used. One of "
             "the two is a fault of twincall; please report it",
             (const char *)against->cause->pdata[0]);
    search->evidence->is_proved = false;
    FOR_EACH (Probe *, probe, analysis->probes)
      probe->is_proved = false;
  } else if (g_hash_table_size(proved) > 0) {
    note_add(search->evidence->notes, NOTE_PROOF,
             "a proof holds for this configuration on x86-64, for calls in which the old side has "
             "no memory error and no data race. It leaves out time, the use of the stack, and "
             "where locals and literals lie");
  }
}

static void run_proposals(Search *search, const ProverAnswer *answer, bool is_searching) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) proposals = items_new();
  FOR_EACH (const char *, program, answer->programs)
    text_set(&((Proposal *)items_add_new(proposals, &proposal_type))->program, program);
  FOR_EACH (const char *, input, answer->inputs)
    text_set(&((Proposal *)items_add_new(proposals, &proposal_type))->input, input);
  if (is_searching ? !inputs_share(search->subject, answer->programs, answer->inputs, &error)
                   : !proposals_run_unlisted(search, proposals, &error))
    evidence_fall_short(search->evidence, "the solver's inputs were not all run: %s",
                        error->message);
}

static void take_solutions(Search *search, const ProverAnswer *answer, bool is_searching) {
  const Subject *subject = search->subject;
  for (guint i = 0; i < answer->unreachable->len; i++)
    if (probe_at(subject, answer->unreachable, i))
      probe_at(subject, answer->unreachable, i)->is_dead = true;
  if (subject->worker)
    run_proposals(search, answer, is_searching);
}

/* The work on the configuration whose turn it is. */
typedef struct {
  unsigned configurations;
  enum { TO_PROVE, TO_SOLVE, DONE } step;
  Inquiry *inquiry; /* of that step, once it has started */
} Reasoning;

/* NULL if a macro or C++ is checked through a generated wrapper. A wrapper uses a macro with only
 * one choice of argument types, so a proof about it would not cover other uses. */
static json_t *request_for_proofs(const Search *search) {
  if (g_hash_table_size(search->subject->wrapped) > 0)
    return NULL;
  progress_step("trying to prove the change");
  return json_object();
}

static json_t *request_for_solutions(const Search *search) {
  const Subject *subject = search->subject;
  g_autoptr(json_t) open = open_probes(subject, search->evidence);
  const bool seeks_differences = subject->worker && !search->evidence->is_proved &&
                                 search_count_findings(search) == 0 &&
                                 subject->options->seconds >= SECONDS_OF_A_LONG_SEARCH;
  if (json_array_size(open) == 0 && !seeks_differences)
    return NULL;
  progress_step("solving for what the search did not find");
  return json_pack("{sO sb}", "open", open, "differences", seeks_differences);
}

static void end_step(Reasoning *reasoning) {
  g_clear_pointer(&reasoning->inquiry, inquiry_free);
  reasoning->step = reasoning->step == TO_PROVE ? TO_SOLVE : DONE;
}

static void start_step(const Search *search, Reasoning *reasoning) {
  json_t *request =
      (reasoning->step == TO_PROVE ? request_for_proofs : request_for_solutions)(search);
  if (request)
    reasoning->inquiry = inquiry_start(search->subject, reasoning->configurations, request);
  else
    end_step(reasoning);
}

static void take_answer(Search *search, Reasoning *reasoning, bool is_searching) {
  g_autoptr(ProverAnswer) answer = inquiry_answer(reasoning->inquiry, search->evidence->notes);
  if (answer && reasoning->step == TO_PROVE)
    take_proofs(search->subject, answer, search->evidence);
  else if (answer)
    take_solutions(search, answer, is_searching);
  end_step(reasoning);
}

static bool help(Search *search, Stage stage, void *state) {
  Reasoning *reasoning = state;
  if (stage == STAGE_STARTING)
    reasoning->step = TO_PROVE;
  while (reasoning->step != DONE) {
    if (!wants_prover(search->subject) ||
        (gint64)casebook_count(search->casebook) >= search->subject->options->max_findings ||
        (stage == STAGE_OUT_OF_TIME && !reasoning->inquiry))
      end_step(reasoning);
    else if (!reasoning->inquiry && (reasoning->step == TO_PROVE || stage >= STAGE_ADVANCED))
      start_step(search, reasoning);
    else if (reasoning->inquiry &&
             (stage == STAGE_OUT_OF_TIME || inquiry_has_ended(reasoning->inquiry)))
      take_answer(search, reasoning, stage < STAGE_ENDED);
    else
      return true;
  }
  return false;
}

void proof_search(Search *search) {
  Reasoning reasoning = {.configurations = 1 + search->subject->further->len};
  search_fuzz(search, help, &reasoning);
}

void proof_conclude(Search *search) {
  for (; search; search = search->next)
    hold_against_findings(search);
}
