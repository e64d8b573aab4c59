#include "model/evidence.h"

#include <math.h>
#include <stdarg.h>

const char *const target_counts[] = {"runs",    "fixed",        "preexisting",
                                     "dropped", "inconclusive", NULL};

void target_counts_add(json_t *sum, const json_t *target) {
  for (const char *const *count = target_counts; *count; count++)
    json_object_set_new(
        sum, *count, json_integer(json_get_number(sum, *count) + json_get_number(target, *count)));
}

Evidence *evidence_new(void) {
  Evidence *evidence = g_new(Evidence, 1);
  *evidence = (Evidence){.targets = json_object(),
                         .probes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .findings = json_array(),
                         .accepted = json_array(),
                         .fixes = json_array(),
                         .proposals = json_array(),
                         .notes = json_array(),
                         .doubts = json_array(),
                         .misfits = json_array()};
  return evidence;
}

void evidence_free(Evidence *evidence) {
  json_decref(evidence->targets);
  g_hash_table_unref(evidence->probes);
  json_decref(evidence->findings);
  json_decref(evidence->accepted);
  json_decref(evidence->fixes);
  json_decref(evidence->proposals);
  json_decref(evidence->notes);
  json_decref(evidence->doubts);
  json_decref(evidence->misfits);
  g_free(evidence->shortfall);
  g_free(evidence);
}

static void add_target(Evidence *evidence, const json_t *target) {
  const char *name = json_get_text(target, "name");
  json_t *sum = json_object_get(evidence->targets, name);
  if (!sum) {
    json_object_set_new(evidence->targets, name, json_deep_copy(target));
    return;
  }
  target_counts_add(sum, target);
  if (!*json_get_text(sum, "reason"))
    json_object_set(sum, "reason", json_object_get(target, "reason"));
}

void evidence_add_progress(Evidence *evidence, const json_t *progress) {
  evidence->inputs += json_get_number(progress, "runs");
  JSON_FOR_EACH (target, json_object_get(progress, "targets"))
    add_target(evidence, target);
  evidence_add_probes(evidence, progress);
}

void evidence_add_probes(Evidence *evidence, const json_t *progress) {
  JSON_FOR_EACH (probe, json_object_get(progress, "probes")) {
    size_t index = (size_t)json_integer_value(probe);
    if (!evidence_has_probe(evidence, index))
      g_hash_table_insert(evidence->probes, GSIZE_TO_POINTER(index),
                          g_memdup2(&evidence->seconds, sizeof evidence->seconds));
  }
}

double evidence_time_of_probe(const Evidence *evidence, size_t index) {
  const double *time = g_hash_table_lookup(evidence->probes, GSIZE_TO_POINTER(index));
  return time ? *time : (double)INFINITY;
}

void evidence_fall_short(Evidence *evidence, const char *format, ...) {
  if (evidence->shortfall)
    return;
  va_list arguments;
  va_start(arguments, format);
  evidence->shortfall = g_strdup_vprintf(format, arguments);
  va_end(arguments);
}

bool evidence_has_probe(const Evidence *evidence, size_t index) {
  return g_hash_table_contains(evidence->probes, GSIZE_TO_POINTER(index));
}
