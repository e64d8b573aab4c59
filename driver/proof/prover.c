#include "proof/prover.h"

#include "compile/link.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/json.h"

#include <string.h>

/* Seconds of processor time for one request, which the configurations share. */
enum { SHARE_OF_SEARCH = 6, LEAST_SECONDS = 2, MOST_SECONDS = 10 };

static const Field answer_fields[] = {
    {"probes", TEXTS_AT(ProverAnswer, probes), .presence = REQUIRED},
    {"proved", NUMBERS_AT(ProverAnswer, proved), .presence = DEFAULTED},
    {"unproved", ITEMS_AT(ProverAnswer, unproved, gap_type), .presence = DEFAULTED},
    {"unreachable", NUMBERS_AT(ProverAnswer, unreachable), .presence = DEFAULTED},
    {"programs", TEXTS_AT(ProverAnswer, programs), .presence = DEFAULTED},
    {"inputs", TEXTS_AT(ProverAnswer, inputs), .presence = DEFAULTED},
};
static const ItemType answer_type = ITEM_TYPE(ProverAnswer, answer_fields, NULL);

static bool has_same_probes(const Analysis *analysis, const ProverAnswer *answer, GError **error) {
  bool are_same = answer->probes->len == analysis->probes->len;
  FOR_EACH (const Probe *, probe, analysis->probes)
    are_same = are_same && g_str_equal(probe->key, answer->probes->pdata[probe_index]);
  return are_same || FAIL(error, "it saw other code than the worker has");
}

ProverAnswer *prover_ask(const Subject *subject, unsigned configurations, json_t *request,
                         GPtrArray *notes) {
  g_autoptr(GError) error = NULL;
  const double share =
      CLAMP(subject->options->seconds / SHARE_OF_SEARCH, LEAST_SECONDS, MOST_SECONDS);
  json_object_set_new(request, "seconds", json_integer(MAX((json_int_t)share / configurations, 1)));
  g_autoptr(json_t) json = link_ask_prover(subject, request, &error);
  g_autoptr(ProverAnswer) answer = json ? item_from_json(&answer_type, json, &error) : NULL;
  if (answer && has_same_probes(subject->analysis, answer, &error))
    return g_steal_pointer(&answer);
  if (interrupt_count() == 0)
    note_add(notes, NOTE_PROOF, "the prover gave no answer: %.*s",
             (int)strcspn(error->message, "\n"), error->message);
  return NULL;
}
