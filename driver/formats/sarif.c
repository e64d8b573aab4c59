/* SARIF 2.1.0, with all that GitHub's code scanning requires. */
#include "build_info.h"
#include "formats/formats.h"
#include "formats/markdown.h"
#include "formats/markdown_text.h"
#include "formats/readable.h"
#include "formats/wording.h"
#include "support/files.h"

#include <string.h>

enum { MOST_RESULTS = 5000 /* GitHub shows no more */, MOST_MESSAGE_BYTES = 8000 };

static const char finding_help[] =
    "The message holds C statements that show it. If the change is not intended, fix the code; "
    "`twincall replay ID` runs them again. If it is, record that with `twincall accept ID`.";

typedef struct {
  const char *id;
  const char *level;
  const char *title;
  const char *help;
} Rule;

/* A finding's rule is its kind. The first stands in for a kind that this release does not know. */
static const Rule rules[] = {
    {"difference", "error", "The patch changes behaviour", finding_help},
    {"return", "error", "A function returns another result", finding_help},
    {"state", "error", "A function leaves other state", finding_help},
    {"output", "error", "A function gives other output", finding_help},
    {"exit", "error", "A function leaves in another way", finding_help},
    {"crash", "error", "A function crashes", finding_help},
    {"hang", "error", "A function passes the time or memory limit", finding_help},
    {"leak", "error", "A function leaks memory", finding_help},
    {"invariant", "error", "A function breaks an invariant", finding_help},
    {"inconclusive", "warning", "Something could not be checked",
     "No difference was found here, but that says nothing. The message names the obstacle."},
    {"waiver", "warning", "The patch narrows its own check",
     "This line keeps twincall from reporting some differences. Review it with that in mind."},
};

typedef struct {
  const json_t *raw; /* for the names of files, which must stay exact */
  const json_t *report;
  json_t *results;
  json_t *notifications;
} Run;

static json_t *describe_rules(void) {
  json_t *all = json_array();
  for (const Rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++)
    json_array_append_new(all, json_pack("{ss s{ss} s{ss+} s{ss ss} s{ss} s{ss}}", "id", rule->id,
                                         "shortDescription", "text", rule->title, "fullDescription",
                                         "text", rule->title, ".", "help", "text", rule->help,
                                         "markdown", rule->help, "defaultConfiguration", "level",
                                         rule->level, "properties", "precision", "very-high"));
  return all;
}

static const Rule *find_rule(const char *id) {
  for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
    if (g_str_equal(rules[i].id, id))
      return &rules[i];
  return &rules[0];
}

/* In a message, braces mark placeholders. */
static json_t *with_doubled_braces(GString *text) {
  g_string_replace(text, "{", "{{", 0);
  g_string_replace(text, "}", "}}", 0);
  return json_string(text->str);
}

/* Even plain text may hold links, which `table[1](2)` would look like. */
static json_t *new_message(const char *plain) {
  g_autofree char *clipped = readable_clip(plain, MOST_MESSAGE_BYTES);
  g_autoptr(GString) text = g_string_new(clipped);
  if (strstr(text->str, "](")) {
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "[", "\\[", 0);
    g_string_replace(text, "]", "\\]", 0);
  }
  return json_pack("{so}", "text", with_doubled_braces(text));
}

static json_t *locate_file(const Run *run, const char *file) {
  bool is_outside = g_path_is_absolute(file);
  const char *root = json_get_text(json_object_get(run->raw, "configuration"), "root");
  g_autofree char *joined = g_build_filename(is_outside ? "" : root, file, NULL);
  g_autofree char *path = is_outside ? g_strdup(joined) : path_tidy(joined);
  g_autofree char *uri = g_uri_escape_string(path, "/", FALSE);
  return is_outside ? json_pack("{ss+}", "uri", "file://", uri)
                    : json_pack("{ss ss}", "uri", uri, "uriBaseId", "%SRCROOT%");
}

static json_t *new_location(const Run *run, const char *file, json_int_t line) {
  if (!*file)
    return NULL;
  line = MAX(line, 1);
  return json_pack("{s{so s{sI si sI}}}", "physicalLocation", "artifactLocation",
                   locate_file(run, file), "region", "startLine", line, "startColumn", 1, "endLine",
                   line);
}

static json_t *location_of(const Run *run, const json_t *located) {
  return new_location(run, json_get_text(located, "file"), json_get_number(located, "line"));
}

/* The first line of the new side, from `least` on, that is added or follows a removal; or 0. */
static json_int_t first_changed_line(const json_t *file, json_int_t least) {
  JSON_FOR_EACH (hunk, json_object_get(file, "hunks")) {
    bool follows_removal = false;
    JSON_FOR_EACH (line, json_object_get(hunk, "lines")) {
      const char *kind = json_get_text(line, "kind");
      if (json_get_number(line, "new") >= MAX(least, 1) &&
          (follows_removal || g_str_equal(kind, "added")))
        return json_get_number(line, "new");
      follows_removal = g_str_equal(kind, "removed");
    }
  }
  return 0;
}

/* A pull request shows only the alerts on its own lines, so this prefers one of those. */
static json_t *location_in_diff(const Run *run, const json_t *target) {
  const json_t *diff = json_object_get(run->raw, "diff");
  const char *name = json_get_text(target, "file");
  const json_t *file = json_find(diff, "file", name);
  if (!file && (!*name || json_array_size(json_object_get(target, "reaches")) > 0))
    file = json_array_get(diff, 0);
  if (!file)
    return location_of(run, target);
  json_int_t line = first_changed_line(file, json_get_number(target, "line"));
  return new_location(run, json_get_text(file, "file"), line ? line : first_changed_line(file, 0));
}

static void notify(Run *run, const char *level, json_t *message) {
  json_array_append_new(run->notifications,
                        json_pack("{ss so}", "level", level, "message", message));
}

/* Takes the message and the location. GitHub refuses a whole file for one result without a place,
 * and tells results apart by primaryLocationLineHash alone. */
static json_t *add_result(Run *run, const Rule *rule, const char *identity, json_t *message,
                          json_t *location) {
  if (!location || json_array_size(run->results) >= MOST_RESULTS) {
    json_decref(location);
    notify(run, rule->level, message);
    return NULL;
  }
  json_t *result = json_pack("{ss si ss so s[o] s{ss+} s[]}", "ruleId", rule->id, "ruleIndex",
                             (int)(rule - rules), "level", rule->level, "message", message,
                             "locations", location, "partialFingerprints",
                             "primaryLocationLineHash", identity, ":1", "suppressions");
  json_array_append_new(run->results, result);
  return result;
}

static json_t *describe_finding(const json_t *report, const json_t *finding) {
  g_autofree char *headline = wording_headline(report, finding);
  g_autofree char *witness = readable_witness(finding);
  g_autoptr(GString) plain = g_string_new(NULL);
  g_string_printf(plain, "%s: %s is %s", headline, json_get_text(finding, "path"),
                  json_get_text(finding, "new"));
  if (!report_is_single(report))
    g_string_append_printf(plain, ", and was %s", json_get_text(finding, "old"));
  g_string_append_printf(plain, ". Finding %s:\n\n%s", json_get_text(finding, "id"), witness);

  g_autoptr(GString) rich = g_string_new(NULL);
  markdown_prose(rich, headline);
  g_string_append(rich, ". Finding ");
  markdown_code(rich, json_get_text(finding, "id"));
  g_string_append(rich, ":\n\n");
  markdown_evidence(rich, report, finding);
  JSON_FOR_EACH (other, json_object_get(finding, "also")) {
    const char *lead = other_index ? ", " : "\n\nAlso in ";
    g_string_append_printf(plain, "%s%s", lead, json_get_text(other, "target"));
    g_string_append(rich, lead);
    markdown_code(rich, json_get_text(other, "target"));
  }
  json_t *message = new_message(plain->str);
  json_object_set_new(message, "markdown", with_doubled_braces(rich));
  return message;
}

static void add_finding(Run *run, const json_t *raw) {
  g_autoptr(json_t) finding = readable_copy(raw);
  json_t *location = location_of(run, raw);
  json_t *result = add_result(run, find_rule(json_get_text(finding, "kind")),
                              json_get_text(finding, "id"), describe_finding(run->report, finding),
                              location ? location : location_in_diff(run, NULL));
  g_autoptr(json_t) site = location_of(run, json_object_get(raw, "site"));
  if (result && site && !json_equal(site, location)) {
    json_object_set_new(site, "message", new_message("The difference shows here."));
    json_object_set_new(result, "relatedLocations", json_pack("[O]", site));
  }
  const json_t *acceptance = json_object_get(finding, "acceptance");
  if (result && acceptance)
    json_object_update_new(
        result, json_pack("{ss s[{ss ss ss++}]}", "level", "note", "suppressions", "kind",
                          "external", "status", "accepted", "justification",
                          json_get_text(acceptance, "as"), ": ", json_get_text(acceptance, "why")));
}

/* For results without an id. It holds no line number, so it outlives edits above the line. */
static char *identity_of(const char *text) {
  enum { DIGITS = 16 };
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  return g_strndup(digest, DIGITS);
}

static void add_inconclusive(Run *run, const json_t *raw) {
  g_autoptr(json_t) target = readable_copy(raw);
  g_autofree char *identity = identity_of(json_get_text(target, "name"));
  g_autofree char *text = g_strdup_printf("%s is inconclusive: %s.", json_get_text(target, "name"),
                                          json_get_text(target, "reason"));
  add_result(run, find_rule("inconclusive"), identity, new_message(text),
             location_in_diff(run, raw));
}

/* Equal lines are told apart by their order. */
static void add_waivers(Run *run) {
  g_autoptr(json_t) counts = json_object();
  JSON_FOR_EACH (raw, json_object_get(run->raw, "waivers")) {
    g_autoptr(json_t) waiver = readable_copy(raw);
    g_autofree char *line = g_strstrip(g_strdup(json_get_text(waiver, "text")));
    g_autofree char *text =
        g_strdup_printf("The patch adds %s: %s", waiver_description(waiver), line);
    g_autofree char *key = g_strconcat(json_get_text(waiver, "file"), "\n", text, NULL);
    json_int_t count = json_get_number(counts, key) + 1;
    json_object_set_new(counts, key, json_integer(count));
    g_autofree char *counted = g_strdup_printf("%lld %s", count, key);
    g_autofree char *identity = identity_of(counted);
    add_result(run, find_rule("waiver"), identity, new_message(text), location_of(run, raw));
  }
}

char *format_sarif(const json_t *raw_report) {
  g_autoptr(json_t) report = readable_copy(raw_report);
  Run run = {raw_report, report, json_array(), json_array()};
  JSON_FOR_EACH (finding, json_object_get(raw_report, "findings"))
    add_finding(&run, finding);
  add_waivers(&run);
  JSON_FOR_EACH (target, json_object_get(raw_report, "targets"))
    if (g_str_equal(json_get_text(target, "verdict"), "inconclusive"))
      add_inconclusive(&run, target);
  JSON_FOR_EACH (finding, json_object_get(raw_report, "accepted"))
    add_finding(&run, finding);
  JSON_FOR_EACH (note, json_object_get(report, "notes"))
    notify(&run, "note", new_message(json_get_text(note, "text")));

  g_autoptr(json_t) log = json_pack(
      "{ss ss s[{s{s{ss ss so}} s[{sb so}] so s{ss}}]}", "$schema",
      "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool", "driver",
      "name", "twincall", "semanticVersion", BUILD_VERSION, "rules", describe_rules(),
      "invocations", "executionSuccessful", true, "toolExecutionNotifications", run.notifications,
      "results", run.results, "properties", "verdict", json_get_text(report, "verdict"));
  return json_print(log, JSON_INDENT(2));
}
