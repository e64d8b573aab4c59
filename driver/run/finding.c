#include "run/finding.h"

#include "pass/run/files.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"
#include "triage/explain.h"

#include <string.h>

/* The copy that the tests ran in is gone by the time anyone reads this. */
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
static char *command_of(const Subject *subject, const json_t *event) {
  GString *line = g_string_new(NULL);
  JSON_FOR_EACH (word, json_object_get(event, "command")) {
    g_autofree char *text = without_tree(subject, json_string_value(word));
    append_word(line, text);
  }
  return g_string_free(line, FALSE);
}

enum { UNSUSPECTED = 0, RAN_IN_TARGET = 1, FIRST_RAN_IN_CALL = 2, INNER_WRITER = 4 };

/* Changed lines are likelier to be the cause if no call before this one ran them, and likelier
 * still in an inner function from which a side wrote the place. */
static unsigned suspicion_of(const Ledger *ledger, const json_t *probe, const json_t *event) {
  const char *key = json_get_text(probe, "key");
  const char *target = json_get_text(event, "target");
  bool is_fresh = json_has_text(json_object_get(event, "probes"), key);
  if (json_array_size(json_object_get(probe, "lines")) == 0 ||
      !(is_fresh || json_object_get(json_object_get(ledger->ran, key), target)))
    return UNSUSPECTED;
  g_auto(GStrv) frames = g_strsplit(json_get_text(event, "frames"), "  called from:", 2);
  g_autofree char *frame = g_strdup_printf(" %s ", json_get_text(probe, "function"));
  bool has_written = frames[0] && strstr(frames[0], frame) &&
                     !g_str_equal(json_get_text(probe, "function"), target);
  return (is_fresh ? FIRST_RAN_IN_CALL : RAN_IN_TARGET) | (has_written ? INNER_WRITER : 0);
}

static json_t *suspected_probes(const Subject *subject, const Ledger *ledger, const json_t *event) {
  json_t *suspects = json_array();
  unsigned gravest = RAN_IN_TARGET;
  JSON_FOR_EACH (probe, json_object_get(subject->analysis, "probes")) {
    unsigned suspicion = suspicion_of(ledger, probe, event);
    if (suspicion > gravest)
      json_array_clear(suspects);
    gravest = MAX(gravest, suspicion);
    if (suspicion == gravest)
      json_array_append_new(suspects, json_integer((json_int_t)probe_index));
  }
  return json_pack("{so}", "probes", suspects);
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

/* What an acceptance rests on must not depend on the order in which the tests ran. So besides what
 * its text names, a target is taken to reach every change that a pointer may lead to. */
static json_t *steady_analysis(const Subject *subject, const Ledger *ledger, const char *target) {
  json_t *reaches = json_pack("[s]", target);
  JSON_FOR_EACH (change, json_object_get(subject->analysis, "changed"))
    if (json_object_get(ledger->taken, json_get_text(change, "symbol")))
      json_array_append(reaches, json_object_get(change, "name"));
  json_t *analysis = json_copy(subject->analysis);
  json_object_set_new(analysis, "targets",
                      json_pack("[{ss so}]", "name", target, "reaches", reaches));
  return analysis;
}

/* Of a file that only the test command compiles, no text is known that an acceptance could rest on.
 */
static bool is_text_known(const Subject *subject, const char *target) {
  const json_t *change = json_find(json_object_get(subject->analysis, "changed"), "name", target);
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  return !change || g_hash_table_contains(read, json_get_text(change, "file"));
}

json_t *finding_from_test(const Subject *subject, const Ledger *ledger, const json_t *event) {
  g_autoptr(json_t) located = json_copy((json_t *)event);
  g_autofree char *file = file_in_tree(subject, json_get_text(event, "file"));
  json_object_set_new(located, "file", json_text(file));
  g_autoptr(json_t) progress = suspected_probes(subject, ledger, event);
  g_autoptr(json_t) analysis = steady_analysis(subject, ledger, json_get_text(event, "target"));
  Subject steady = *subject;
  steady.analysis = analysis;
  json_t *finding = finding_from_event(&steady, located, progress);
  json_object_set_new(finding, "input", json_null());
  if (!is_text_known(subject, json_get_text(event, "target")))
    json_object_del(finding, "code");

  g_autofree char *command = command_of(subject, event);
  g_autofree char *folder = without_tree(subject, json_get_text(event, "folder"));
  g_autofree char *frames = without_tree(subject, json_get_text(event, "frames"));
  g_autofree char *witness =
      g_strdup_printf("%s\nin: %s", json_get_text(event, "witness"), command);
  json_object_update_new(finding,
                         json_pack("{ss ss ss ss}", "witness", witness, "command", command,
                                   "folder", folder, "sanitizer_report", g_strchomp(frames)));
  return finding;
}
