/* SARIF 2.1.0, with all that GitHub's code scanning requires. */
#include "build_info.h"
#include "formats/formats.h"
#include "formats/markdown.h"
#include "formats/markdown_text.h"
#include "formats/open_points.h"
#include "formats/readable.h"
#include "formats/values.h"
#include "formats/variants.h"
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
    {"slow", "error", "A function takes far more steps as its input grows", finding_help},
    {"race", "error", "A function is no longer safe between threads", finding_help},
    {"interface", "error", "A caller of the old header no longer builds", finding_help},
    {"inconclusive", "warning", "Something could not be checked",
     "No difference was found here, but that says nothing. The message names the obstacle."},
    {"waiver", "warning", "The patch narrows its own check",
     "This line keeps twincall from reporting some differences. Review it with that in mind."},
};

typedef struct {
  const Report *raw; /* for the names of files, which must stay exact */
  const Report *report;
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

/* SARIF allows links even in plain text, and `table[1](2)` looks like one, so brackets are
 * escaped. */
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
  const char *root = run->raw->settings ? text_or_empty(run->raw->settings->root) : "";
  g_autofree char *joined = g_build_filename(is_outside ? "" : root, file, NULL);
  g_autofree char *path = is_outside ? g_strdup(joined) : path_tidy(joined);
  g_autofree char *uri = g_uri_escape_string(path, "/", FALSE);
  return is_outside ? json_pack("{ss+}", "uri", "file://", uri)
                    : json_pack("{ss ss}", "uri", uri, "uriBaseId", "%SRCROOT%");
}

static json_t *new_location(const Run *run, const char *file, long long line) {
  if (!*file)
    return NULL;
  line = MAX(line, 1);
  return json_pack("{s{so s{sI si sI}}}", "physicalLocation", "artifactLocation",
                   locate_file(run, file), "region", "startLine", line, "startColumn", 1, "endLine",
                   line);
}

/* The first line of the new side, from `least` on, that is added or follows a removal; or 0. */
static long long first_changed_line(const DiffFile *file, long long least) {
  FOR_EACH (const DiffHunk *, hunk, file->hunks) {
    bool follows_removal = false;
    FOR_EACH (const DiffLine *, line, hunk->lines) {
      if (line->new >= MAX(least, 1) && (follows_removal || line->kind == LINE_ADDED))
        return line->new;
      follows_removal = line->kind == LINE_REMOVED;
    }
  }
  return 0;
}

/* A pull request shows only the alerts on its own lines, so this prefers one of those. */
static json_t *location_in_diff(const Run *run, const Row *target) {
  const GPtrArray *diff = run->raw->diff;
  const char *name = text_or_empty(target->file);
  const DiffFile *file = ITEMS_FIND(DiffFile, diff, file, name);
  if (!file && diff->len > 0 && (!*name || (target->reaches && target->reaches->len > 0)))
    file = diff->pdata[0];
  if (!file)
    return new_location(run, name, target->line);
  long long line = first_changed_line(file, target->line);
  return new_location(run, file->file, line ? line : first_changed_line(file, 0));
}

static void notify(Run *run, const char *level, json_t *message) {
  json_array_append_new(run->notifications,
                        json_pack("{ss so}", "level", level, "message", message));
}

/* Takes ownership of `message` and `location`. GitHub rejects the whole file if one result has no
 * location, so such a result becomes a notification. It tells results apart only by
 * primaryLocationLineHash, so `identity` goes there. */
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

static void append_claim(GString *plain, const Report *report, const char *title,
                         const Sighting *seen) {
  g_autofree char *old = values_old(seen);
  g_autofree char *new = values_new(seen);
  g_string_append_printf(plain, "%s: %s is %s", title, seen->path, new);
  if (!report_is_single(report))
    g_string_append_printf(plain, ", and was %s", old);
}

static void append_variants(GString *plain, const Report *report, const Finding *finding) {
  for (guint i = 1; i < variants_count(finding); i++) {
    const Finding *variant = finding->variants->pdata[i];
    g_autofree char *title = variant_title(finding, i, report_is_single(report));
    g_autofree char *witness = readable_witness(variant->seen.prelude, variant->seen.witness);
    g_string_append(plain, "\n\n");
    append_claim(plain, report, title, &variant->seen);
    if (!variant_with_same_witness(finding, i))
      g_string_append_printf(plain, ":\n\n%s", witness);
  }
}

static json_t *describe_finding(const Report *report, const Finding *finding) {
  g_autofree char *headline = wording_headline(finding, report_is_single(report));
  g_autofree char *witness = readable_witness(finding->seen.prelude, finding->seen.witness);
  g_autoptr(GString) plain = g_string_new(NULL);
  append_claim(plain, report, headline, &finding->seen);
  g_string_append_printf(plain, ". Finding %s:\n\n%s", finding->id, witness);
  append_variants(plain, report, finding);

  g_autoptr(GString) rich = g_string_new(NULL);
  markdown_prose(rich, headline);
  g_string_append(rich, ". Finding ");
  markdown_code(rich, finding->id);
  g_string_append(rich, ":\n\n");
  markdown_evidence(rich, report, &finding->seen);
  markdown_variants(rich, report, finding);
  FOR_EACH (const Sighting *, other, finding->also) {
    const char *lead = other_index ? ", " : "\n\nAlso in ";
    g_string_append_printf(plain, "%s%s", lead, other->target);
    g_string_append(rich, lead);
    markdown_code(rich, other->target);
  }
  json_t *message = new_message(plain->str);
  json_object_set_new(message, "markdown", with_doubled_braces(rich));
  return message;
}

static void add_finding(Run *run, const Finding *raw) {
  g_autoptr(Finding) finding = readable_copy(raw);
  json_t *location = new_location(run, raw->file, raw->line);
  json_t *result = add_result(run, find_rule(finding_kind_word(finding)), finding->id,
                              describe_finding(run->report, finding),
                              location ? location : location_in_diff(run, &(Row){0}));
  g_autoptr(json_t) site = raw->site ? new_location(run, raw->site->file, raw->site->line) : NULL;
  if (result && site && !json_equal(site, location)) {
    json_object_set_new(site, "message", new_message("The difference shows here."));
    json_object_set_new(result, "relatedLocations", json_pack("[O]", site));
  }
  const Approval *acceptance = finding->acceptance;
  if (result && acceptance)
    json_object_update_new(result,
                           json_pack("{ss s[{ss ss ss++}]}", "level", "note", "suppressions",
                                     "kind", "external", "status", "accepted", "justification",
                                     acceptance->as, ": ", acceptance->why));
}

/* A fingerprint for a result without an id. `text` has no line number, so the alert stays the same
 * when its line moves. */
static char *identity_of(const char *text) {
  enum { DIGITS = 16 };
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  return g_strndup(digest, DIGITS);
}

static void add_inconclusive(Run *run, const Row *raw) {
  g_autoptr(Row) target = readable_copy(raw);
  g_autofree char *identity = identity_of(target->name);
  g_autofree char *text =
      g_strdup_printf("%s is inconclusive: %s.", target->name, text_or_empty(target->reason));
  add_result(run, find_rule("inconclusive"), identity, new_message(text),
             location_in_diff(run, raw));
}

/* A removed line is shown at the line that now stands in its place. */
static json_t *location_of_line(const Run *run, const Account *account) {
  const DiffFile *file =
      account->is_old ? ITEMS_FIND(DiffFile, run->raw->diff, old_file, account->file) : NULL;
  if (!file)
    return new_location(run, account->file, account->line);
  long long last = 1;
  FOR_EACH (const DiffHunk *, hunk, file->hunks) {
    bool is_past = false;
    FOR_EACH (const DiffLine *, line, hunk->lines) {
      is_past |= line->old >= account->line;
      last = MAX(last, line->new);
      if (is_past && line->new > 0)
        return new_location(run, file->file, line->new);
    }
  }
  return new_location(run, file->file, last);
}

static void add_open_lines(Run *run, const OpenPoint *point) {
  enum { MOST_LINES = 20 };
  const Account *first = point->lines->pdata[0];
  g_autofree char *key = g_strjoin("\n", first->file, first->function, first->text, NULL);
  g_autofree char *identity = identity_of(key);
  g_autofree char *reason = open_point_text(point);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "Not accounted for, as %s. %s%s", reason, text_or_empty(point->advice),
                  point->advice ? ".\n" : "\n");
  for (guint i = 0; i < MIN(point->lines->len, MOST_LINES); i++) {
    const Account *line = point->lines->pdata[i];
    g_autofree char *label = account_label(line);
    g_autofree char *source = g_strstrip(g_strdup(line->text));
    g_string_append_printf(text, "\n%s  %s", label, source);
  }
  g_autofree char *readable = readable_string(text->str);
  add_result(run, find_rule("inconclusive"), identity, new_message(readable),
             location_of_line(run, first));
}

static void add_open_points(Run *run) {
  g_autoptr(GPtrArray) points = open_points(run->raw);
  FOR_EACH (const OpenPoint *, point, points) {
    if (point->lines->len > 0)
      add_open_lines(run, point);
    else
      add_inconclusive(run, point->row);
  }
}

/* Identical waivers in one file are numbered, so that each has its own fingerprint. */
static void add_waivers(Run *run) {
  g_autoptr(json_t) counts = json_object();
  FOR_EACH (const Waiver *, raw, run->raw->waivers) {
    g_autoptr(Waiver) waiver = readable_copy(raw);
    g_autofree char *line = g_strstrip(g_strdup(waiver->text));
    g_autofree char *text =
        g_strdup_printf("The patch adds %s: %s", waiver_description(waiver), line);
    g_autofree char *key = g_strconcat(waiver->file, "\n", text, NULL);
    long long count = json_get_number(counts, key) + 1;
    json_object_set_new(counts, key, json_integer(count));
    g_autofree char *counted = g_strdup_printf("%lld %s", count, key);
    g_autofree char *identity = identity_of(counted);
    add_result(run, find_rule("waiver"), identity, new_message(text),
               new_location(run, raw->file, raw->line));
  }
}

char *format_sarif(const Report *raw_report) {
  g_autoptr(Report) report = readable_copy(raw_report);
  Run run = {raw_report, report, json_array(), json_array()};
  FOR_EACH (const Finding *, finding, raw_report->findings)
    add_finding(&run, finding);
  add_waivers(&run);
  add_open_points(&run);
  FOR_EACH (const Finding *, finding, raw_report->accepted)
    add_finding(&run, finding);
  FOR_EACH (const Note *, note, report->notes)
    notify(&run, "note", new_message(note->text));

  g_autoptr(json_t) log = json_pack(
      "{ss ss s[{s{s{ss ss so}} s[{sb so}] so s{ss}}]}", "$schema",
      "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool", "driver",
      "name", "twincall", "semanticVersion", BUILD_VERSION, "rules", describe_rules(),
      "invocations", "executionSuccessful", true, "toolExecutionNotifications", run.notifications,
      "results", run.results, "properties", "verdict", verdict_words[report->verdict]);
  return json_print(log, JSON_INDENT(2));
}
