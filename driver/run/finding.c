#include "run/finding.h"

#include "pass/run/files.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"
#include "triage/edits.h"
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

enum { UNSUSPECTED = 0, RAN_IN_CALL = 1, FIRST_RAN_IN_CALL = 2, INNER_WRITER = 4 };

static bool is_inner_writer(const Probe *probe, const LoggedFinding *event) {
  return strings_contain(event->writers, probe->function) &&
         !g_str_equal(probe->function, event->claim.seen.target);
}

/* A call whose new side faulted has no trail, so any probe that has run in its target counts. */
static bool may_have_run(const Ledger *ledger, const Probe *probe, const LoggedFinding *event) {
  return event->trail->len > 0 ? strings_contain(event->trail, probe->key)
                               : strings_contain(ledger_targets_of_probe(ledger, probe->key),
                                                 event->claim.seen.target);
}

/* How likely the changed lines of a probe are to be the cause. They are likelier if this call was
 * the first to run them, and likelier still if they lie in a function below the target that was
 * running when a side wrote the place. */
static unsigned suspicion_of(const Ledger *ledger, const Probe *probe, const LoggedFinding *event) {
  bool is_fresh = strings_contain(event->probes, text_or_empty(probe->key));
  if (probe->lines->len == 0 || !(is_fresh || may_have_run(ledger, probe, event)))
    return UNSUSPECTED;
  return (is_fresh ? FIRST_RAN_IN_CALL : RAN_IN_CALL) |
         (is_inner_writer(probe, event) ? INNER_WRITER : 0);
}

static GArray *suspected_probes(const Subject *subject, const Ledger *ledger,
                                const LoggedFinding *event) {
  GArray *suspects = g_array_new(FALSE, FALSE, sizeof(long long));
  unsigned gravest = RAN_IN_CALL;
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

/* The edits that the call ran; or, if changed functions below the target wrote the place, theirs.
 * Unlike the suspects, these do not depend on the order of the tests. */
static GPtrArray *edits_of(const Subject *subject, const LoggedFinding *event) {
  g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(long long));
  g_autoptr(GPtrArray) writers = strings_new();
  FOR_EACH (const Probe *, probe, subject->analysis->probes) {
    if (!strings_contain(event->trail, probe->key))
      continue;
    g_array_append_vals(probes, &(long long){probe_index}, 1);
    if (is_inner_writer(probe, event))
      strings_add_once(writers, probe->function);
  }
  return edits_run(subject, writers, probes);
}

/* Its function, and how many changed probes come before it there. An acceptance stores this, so it
 * must not hold a line number, as the key does. */
static char *lasting_name_of(const Ledger *ledger, const char *key) {
  const Probe *probe = ITEMS_FIND(Probe, ledger->probes, key, key);
  unsigned earlier = 0;
  for (guint i = 0; probe && ledger->probes->pdata[i] != probe; i++) {
    const Probe *other = ledger->probes->pdata[i];
    earlier += other->is_changed && other->is_old == probe->is_old &&
               g_str_equal(other->function, probe->function) &&
               g_str_equal(other->file, probe->file);
  }
  return g_strdup_printf("%s#%u", probe ? probe->function : "", earlier);
}

static char *way_of(const Ledger *ledger, const LoggedFinding *event) {
  enum { WAY_DIGITS = 8 };
  if (event->last_probes->len == 0)
    return NULL;
  g_autoptr(GPtrArray) parts = strings_new();
  strings_add_printf(parts, "%s %lld", event->claim.id, event->classes);
  FOR_EACH (const char *, key, event->last_probes)
    g_ptr_array_add(parts, lasting_name_of(ledger, key));
  g_autofree char *digest = strings_digest(parts);
  return g_strndup(digest, WAY_DIGITS);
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
  g_autoptr(GPtrArray) edits = edits_of(subject, event);
  g_autofree char *way = way_of(ledger, event);
  if (edits->len > 0)
    texts_set(&finding->edits, edits);
  text_set(&finding->seen.way, way);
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
