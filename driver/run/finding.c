#include "run/finding.h"

#include "pass/run/files.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"
#include "triage/explain.h"

#include <string.h>

/* Makes paths into the scratch copy relative to its top, since the copy is deleted after the run.
 */
static char *without_tree(const Subject *subject, const char *text) {
  g_autofree char *tree = g_build_filename(subject->workspace->scratch, RUN_TREE, NULL);
  g_autofree char *name = g_utf8_make_valid(tree, -1);
  g_autofree char *inside = g_strconcat(name, "/", NULL);
  GString *result = g_string_new(text);
  g_string_replace(result, inside, "", 0);
  g_string_replace(result, name, ".", 0);
  return g_string_free(result, FALSE);
}

static void append_word(GString *line, const char *word) {
  g_autofree char *quoted = g_shell_quote(word);
  bool is_plain = g_regex_match_simple("^[\\w./=:,+@%-]+\\z", word, G_REGEX_RAW, 0);
  g_string_append_printf(line, "%s%s", line->len ? " " : "", is_plain ? word : quoted);
}

/* As one would type it, with paths into the tree given from its top. */
static char *command_of(const Subject *subject, const LoggedFinding *event) {
  GString *line = g_string_new(NULL);
  FOR_EACH (const char *, word, event->command) {
    g_autofree char *text = without_tree(subject, word);
    append_word(line, text);
  }
  return g_string_free(line, FALSE);
}

enum { UNSUSPECTED = 0, RAN_IN_TARGET = 1, FIRST_RAN_IN_CALL = 2, INNER_WRITER = 4 };

/* How likely the changed lines of a probe are to be the cause. They are likelier if this call was
 * the first to run them, and likelier still if they lie in a function below the target that was
 * running when a side wrote the place. */
static unsigned suspicion_of(const Ledger *ledger, const Probe *probe, const LoggedFinding *event) {
  const char *target = event->claim.seen.target;
  bool is_fresh = strings_contain(event->probes, text_or_empty(probe->key));
  if (probe->lines->len == 0 ||
      !(is_fresh || strings_contain(ledger_targets_of_probe(ledger, probe->key), target)))
    return UNSUSPECTED;
  bool has_written =
      strings_contain(event->writers, probe->function) && !g_str_equal(probe->function, target);
  return (is_fresh ? FIRST_RAN_IN_CALL : RAN_IN_TARGET) | (has_written ? INNER_WRITER : 0);
}

static GArray *suspected_probes(const Subject *subject, const Ledger *ledger,
                                const LoggedFinding *event) {
  GArray *suspects = g_array_new(FALSE, FALSE, sizeof(long long));
  unsigned gravest = RAN_IN_TARGET;
  FOR_EACH (const Probe *, probe, subject->analysis->probes) {
    unsigned suspicion = suspicion_of(ledger, probe, event);
    if (suspicion > gravest)
      g_array_set_size(suspects, 0);
    gravest = MAX(gravest, suspicion);
    if (suspicion == gravest)
      g_array_append_vals(suspects, &(long long){probe_index}, 1);
  }
  return suspects;
}

/* The program names a file as its compiler did: from any folder of the tree, or from the root. */
static char *file_in_tree(const Subject *subject, const char *name) {
  g_autofree char *relative = without_tree(subject, name);
  g_autofree char *tidy = path_tidy(relative);
  const char *tail = tidy;
  while (g_str_has_prefix(tail, "../"))
    tail += strlen("../");
  const GPtrArray *namesakes = revision_namesakes(subject->revisions[NEW], tail);
  if (!strings_contain(namesakes, tail))
    FOR_EACH (const char *, path, namesakes)
      if (g_str_has_suffix(path, tail))
        return g_utf8_make_valid(path, -1);
  return g_strdup(tail);
}

/* The analysis from which a finding's digest of code is made. An acceptance holds only while that
 * digest stays the same, so it must not depend on which tests have run so far. Here the target
 * reaches just itself and each change whose address is taken. */
static Analysis *steady_analysis(const Subject *subject, const Ledger *ledger, const char *name) {
  Analysis *analysis = item_copy(subject->analysis);
  g_ptr_array_set_size(analysis->targets, 0);
  Target *target = items_add_new(analysis->targets, &target_type);
  text_set(&target->name, name);
  strings_add(target->reaches, name);
  FOR_EACH (const ChangedSymbol *, change, analysis->changed)
    if (g_hash_table_contains(ledger->taken, change->symbol))
      strings_add(target->reaches, change->name);
  return analysis;
}

/* False if only the test command compiles the target's file. Its headers are then not known yet, so
 * no digest can be made. */
static bool is_text_known(const Subject *subject, const char *target) {
  const ChangedSymbol *change = analysis_change(subject->analysis, target);
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  return !change || g_hash_table_contains(read, change->file);
}

Finding *finding_from_test(const Subject *subject, const Ledger *ledger,
                           const LoggedFinding *event) {
  g_autoptr(Finding) claim = item_new(&finding_type);
  item_assign(&finding_type, claim, event);
  g_autofree char *file = file_in_tree(subject, claim->file);
  text_set(&claim->file, file);
  g_autoptr(GArray) probes = suspected_probes(subject, ledger, event);
  g_autoptr(Analysis) analysis = steady_analysis(subject, ledger, claim->seen.target);
  Subject steady = *subject;
  steady.analysis = analysis;
  Finding *finding = finding_explain(&steady, claim, probes);
  if (!is_text_known(subject, claim->seen.target))
    text_set(&finding->seen.code, NULL);

  g_autofree char *command = command_of(subject, event);
  g_autofree char *folder = without_tree(subject, text_or_empty(claim->folder));
  g_autofree char *frames = without_tree(subject, event->frames);
  g_autofree char *witness = g_strdup_printf("%s\nin: %s", claim->seen.witness, command);
  text_set(&finding->seen.witness, witness);
  text_set(&finding->command, command);
  text_set(&finding->folder, folder);
  text_set(&finding->sanitizer_report, g_strchomp(frames));
  return finding;
}
