#include "report/blind_spots.h"

#include "revisions/diff.h"
#include "support/files.h"
#include "support/strings.h"

static bool is_changed_line(const Subject *subject, const char *file, json_int_t line) {
  FOR_EACH (const Hunk *, hunk, subject->hunks)
    if (g_str_equal(hunk->name, file) && line >= hunk->first_line[NEW] &&
        line < hunk->first_line[NEW] + hunk->lines[NEW]->len)
      return true;
  return false;
}

/* A line counts even if another part of it ran, as the condition of ?: does. */
static char *idle_changed_line(const Subject *subject, const Evidence *evidence,
                               const char *function) {
  JSON_FOR_EACH (probe, json_object_get(subject->analysis, "probes")) {
    if (!g_str_equal(json_get_text(probe, "function"), function) ||
        evidence_has_probe(evidence, probe_index))
      continue;
    g_autofree char *file = path_tidy(json_get_text(probe, "file"));
    JSON_FOR_EACH (line, json_object_get(probe, "lines"))
      if (is_changed_line(subject, file, json_integer_value(line)))
        return path_with_line(file, json_integer_value(line));
  }
  return NULL;
}

static char *what_is_lacking(const Subject *subject, const json_t *spot) {
  const char *source = json_get_text(spot, "source");
  const char *variable = json_get_text(spot, "variable");
  if (g_str_equal(source, "stdin"))
    return g_strdup("stdin, which is empty; use twincall run, or let it take a FILE *");
  if (g_str_equal(source, "descriptor"))
    return g_strdup("a descriptor, and none with contents is generated; pass it a temporary file "
                    "from a --harness, or use twincall run");
  if (g_str_equal(source, "setting"))
    return g_strdup_printf("%s, which only a caller sets; set it in a --harness", variable);
  if (!*variable)
    return g_strdup("the environment; hand its variables over with --env");
  g_auto(GStrv) environment = confinement_environment(subject->workers);
  return g_environ_getenv(environment, variable)
             ? NULL
             : g_strdup_printf("$%s; set that with --env %s=VALUE", variable, variable);
}

char *blind_spot_among(const Subject *subject, const Evidence *evidence, const json_t *reaches) {
  if (evidence->only_replayed)
    return NULL;
  JSON_FOR_EACH (spot, json_object_get(subject->analysis, "blind_spots")) {
    const char *function = json_get_text(spot, "function");
    g_autofree char *lack =
        json_has_text(reaches, function) ? what_is_lacking(subject, spot) : NULL;
    g_autofree char *place = lack ? idle_changed_line(subject, evidence, function) : NULL;
    if (place)
      return g_strdup_printf("changed code at %s never ran, and %s reads %s", place, function,
                             lack);
  }
  return NULL;
}
