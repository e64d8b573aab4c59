#include "report/blind_spots.h"

#include "revisions/diff.h"
#include "support/files.h"
#include "support/strings.h"

static bool is_changed_line(const Subject *subject, const char *file, long long line) {
  FOR_EACH (const Hunk *, hunk, subject->hunks)
    if (g_str_equal(hunk->name, file) && line >= hunk->first_line[NEW] &&
        line < hunk->first_line[NEW] + hunk->lines[NEW]->len)
      return true;
  return false;
}

/* A line counts even if another part of it ran, as the condition of ?: does. */
static char *idle_changed_line(const Subject *subject, const Evidence *evidence,
                               const char *function) {
  FOR_EACH (const Probe *, probe, subject->analysis->probes) {
    if (!g_str_equal(probe->function, function) || evidence_has_probe(evidence, probe_index))
      continue;
    g_autofree char *file = path_tidy(probe->file);
    for (guint i = 0; i < probe->lines->len; i++) {
      long long line = g_array_index(probe->lines, long long, i);
      if (is_changed_line(subject, file, line))
        return path_with_line(file, line);
    }
  }
  return NULL;
}

static char *what_is_lacking(const Subject *subject, const BlindSpot *spot) {
  const char *variable = text_or_empty(spot->variable);
  if (spot->source == BLIND_STDIN)
    return g_strdup("stdin, which is empty; use twincall run, or let it take a FILE *");
  if (spot->source == BLIND_DESCRIPTOR)
    return g_strdup("a descriptor, and none with contents is generated; pass it a temporary file "
                    "from a --harness, or use twincall run");
  if (spot->source == BLIND_SETTING)
    return g_strdup_printf("%s, which only a caller sets; set it in a --harness", variable);
  if (!*variable)
    return g_strdup("the environment; hand its variables over with --env");
  g_auto(GStrv) environment = confinement_environment(subject->workers);
  return g_environ_getenv(environment, variable)
             ? NULL
             : g_strdup_printf("$%s; set that with --env %s=VALUE", variable, variable);
}

char *blind_spot_among(const Subject *subject, const Evidence *evidence, const GPtrArray *reaches) {
  if (evidence->only_replayed || !reaches)
    return NULL;
  FOR_EACH (const BlindSpot *, spot, subject->analysis->blind_spots) {
    const char *function = spot->function;
    g_autofree char *lack =
        strings_contain(reaches, function) ? what_is_lacking(subject, spot) : NULL;
    g_autofree char *place = lack ? idle_changed_line(subject, evidence, function) : NULL;
    if (place)
      return g_strdup_printf("changed code at %s never ran, and %s reads %s", place, function,
                             lack);
  }
  return NULL;
}
