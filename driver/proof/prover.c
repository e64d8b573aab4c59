#include "proof/prover.h"

#include "compile/cache.h"
#include "compile/plan.h"
#include "compile/plugin.h"
#include "support/error.h"
#include "support/files.h"

#include <string.h>

/* A request gets a sixth of --time as processor time, within these bounds. That is divided among
 * the configurations. */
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

struct Inquiry {
  const Subject *subject;
  Process *prover; /* NULL if the cache has the answer, or if it did not start */
  char *answer;    /* the file to which the prover writes its answer */
  char *kept;
  GError *failure;
};

Inquiry *inquiry_start(const Subject *subject, unsigned configurations, json_t *request) {
  const double share =
      CLAMP(subject->options->seconds / SHARE_OF_SEARCH, LEAST_SECONDS, MOST_SECONDS);
  json_object_set_new(request, "seconds", json_integer(MAX((json_int_t)share / configurations, 1)));
  g_autoptr(json_t) plan = plan_new(subject);
  json_object_set_new(plan, "proof", request);
  Inquiry *inquiry = g_new(Inquiry, 1);
  *inquiry =
      (Inquiry){.subject = subject, .answer = subject_compiler_output(subject, "answer.json")};
  g_autofree char *entry = plugin_cache_entry(subject, plan, &inquiry->failure);
  g_autofree char *object = subject_compiler_output(subject, "empty.o");
  inquiry->kept = entry ? g_strconcat(entry, ".json", NULL) : NULL;
  if (entry && !cache_touch(inquiry->kept))
    inquiry->prover = plugin_start(subject, plan, inquiry->answer, object, &inquiry->failure);
  return inquiry;
}

void inquiry_free(Inquiry *inquiry) {
  process_free(inquiry->prover);
  g_free(inquiry->answer);
  g_free(inquiry->kept);
  g_clear_error(&inquiry->failure);
  g_free(inquiry);
}

bool inquiry_has_ended(const Inquiry *inquiry) {
  return !inquiry->prover || process_has_ended(inquiry->prover);
}

static bool keep_answer(const Inquiry *inquiry, GError **error) {
  if (inquiry->failure)
    return FAIL(error, "%s", inquiry->failure->message);
  if (!inquiry_has_ended(inquiry))
    return FAIL(error, "--time was over");
  if (!inquiry->prover)
    return true;
  g_autofree char *end = process_describe_end(inquiry->prover);
  return process_exit_status(inquiry->prover) == 0
             ? file_copy(inquiry->answer, inquiry->kept, error)
             : FAIL(error, "it failed (%s)", end);
}

ProverAnswer *inquiry_answer(const Inquiry *inquiry, GPtrArray *notes) {
  g_autoptr(GError) error = NULL;
  g_autofree char *text = NULL;
  gsize size = 0;
  g_autoptr(json_t) json =
      keep_answer(inquiry, &error) && g_file_get_contents(inquiry->kept, &text, &size, &error)
          ? json_parse(text, size, &error)
          : NULL;
  g_autoptr(ProverAnswer) answer = json ? item_from_json(&answer_type, json, &error) : NULL;
  if (answer && has_same_probes(inquiry->subject->analysis, answer, &error))
    return g_steal_pointer(&answer);
  note_add(notes, NOTE_PROOF, "the prover gave no answer: %.*s", (int)strcspn(error->message, "\n"),
           error->message);
  return NULL;
}
