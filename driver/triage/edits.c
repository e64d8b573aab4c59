#include "triage/edits.h"

#include "support/files.h"

static bool lies_in(const Probe *probe, const Hunk *hunk) {
  const Side side = probe->is_old ? OLD : NEW;
  for (guint i = 0; i < probe->changed->len; i++) {
    const long long offset = g_array_index(probe->changed, long long, i) - hunk->first_line[side];
    if (offset >= 0 && offset < hunk->lines[side]->len) {
      g_autofree char *file = path_tidy(probe->file);
      return g_str_equal(file, hunk->name);
    }
  }
  return false;
}

static guint first_hunk_of(const Subject *subject, const char *function) {
  guint first = subject->hunks->len;
  FOR_EACH (const Probe *, probe, subject->analysis->probes)
    if (probe->is_changed && g_str_equal(probe->function, function))
      for (guint i = 0; i < first; i++)
        first = lies_in(probe, subject->hunks->pdata[i]) ? i : first;
  return first;
}

static void add_edits_of(const Subject *subject, const Probe *probe, GPtrArray *names) {
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    if (lies_in(probe, hunk)) {
      g_autofree char *name = g_strdup_printf("%s#%u", probe->function,
                                              hunk_index - first_hunk_of(subject, probe->function));
      strings_add_once(names, name);
    }
  }
}

GPtrArray *edits_run(const Subject *subject, const GPtrArray *functions, const GArray *probes) {
  GPtrArray *names = strings_new();
  for (guint i = 0; probes && i < probes->len; i++) {
    const Probe *probe = analysis_probe(subject->analysis, g_array_index(probes, long long, i));
    if (probe && probe->is_changed &&
        (functions->len == 0 || strings_contain(functions, probe->function)))
      add_edits_of(subject, probe, names);
  }
  strings_sort_unique(names);
  return names;
}

char *edit_name_in_file(const Subject *subject, const Hunk *hunk) {
  unsigned earlier = 0;
  FOR_EACH (const Hunk *, other, subject->hunks) {
    if (other == hunk)
      break;
    earlier += g_str_equal(other->name, hunk->name);
  }
  return g_strdup_printf("%s#%u", hunk->name, earlier);
}
