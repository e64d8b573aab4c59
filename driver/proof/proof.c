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

/* After a shorter one, a guess that mostly fails is not worth the wait. */
enum { SECONDS_OF_A_LONG_SEARCH = 10 };

static bool wants_prover(const Subject *subject) {
  return !subject->options->no_proof && !options_are_single(subject->options) &&
         subject->analysis->changed->len > 0 && interrupt_count() == 0;
}

static Probe *probe_at(const Subject *subject, const GArray *indexes, guint place) {
  const long long index = g_array_index(indexes, long long, place);
  return analysis_probe(subject->analysis, index) ? subject->analysis->probes->pdata[index] : NULL;
}

static json_t *open_probes(const Subject *subject, const Evidence *evidence) {
  json_t *open = json_array();
  FOR_EACH (const Probe *, probe, subject->analysis->probes)
    if (probe_is_of_patch(subject, probe) && probe->changes->len > 0 && !probe->is_dead &&
        !probe->is_proved && !evidence_has_probe(evidence, probe_index))
      json_array_append_new(open, json_integer(probe_index));
  return open;
}

static void prove(const Subject *subject, unsigned configurations, Evidence *evidence) {
  progress_step("trying to prove the change");
  g_autoptr(ProverAnswer) answer =
      prover_ask(subject, configurations, json_object(), evidence->notes);
  if (!answer)
    return;
  for (guint i = 0; i < answer->proved->len; i++)
    if (probe_at(subject, answer->proved, i))
      probe_at(subject, answer->proved, i)->is_proved = true;
  FOR_EACH (const Gap *, gap, answer->unproved)
    if (analysis_change(subject->analysis, gap->name))
      note_about(evidence->notes, NOTE_SEARCH, gap->name, "%s is not proved: %s", gap->name,
                 gap->reason);
  g_autoptr(json_t) open = open_probes(subject, evidence);
  evidence->is_proved =
      answer->proved->len > 0 && answer->unproved->len == 0 && json_array_size(open) == 0;
}

/* The function that stands for a macro calls it with just one choice of types. */
void proof_before_search(Search *search) {
  const unsigned configurations = 1 + search->subject->further->len;
  for (; search; search = search->next)
    if (wants_prover(search->subject) && g_hash_table_size(search->subject->wrapped) == 0)
      prove(search->subject, configurations, search->evidence);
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

/* A run outweighs a proof. */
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

void proof_help_search(Search *search, unsigned configurations, bool is_searching) {
  const Subject *subject = search->subject;
  if (!wants_prover(subject) ||
      (gint64)casebook_count(search->casebook) >= subject->options->max_findings)
    return;
  g_autoptr(json_t) open = open_probes(subject, search->evidence);
  const bool seeks_differences = subject->worker && !search->evidence->is_proved &&
                                 search_count_findings(search) == 0 &&
                                 subject->options->seconds >= SECONDS_OF_A_LONG_SEARCH;
  if (json_array_size(open) == 0 && !seeks_differences)
    return;
  progress_step("solving for what the search did not find");
  g_autoptr(ProverAnswer) answer = prover_ask(
      subject, configurations, json_pack("{sO sb}", "open", open, "differences", seeks_differences),
      search->evidence->notes);
  for (guint i = 0; answer && i < answer->unreachable->len; i++)
    if (probe_at(subject, answer->unreachable, i))
      probe_at(subject, answer->unreachable, i)->is_dead = true;
  if (answer && subject->worker)
    run_proposals(search, answer, is_searching);
}

void proof_conclude(Search *search) {
  for (; search; search = search->next)
    hold_against_findings(search);
}
