#include "triage/explain.h"

#include "revisions/diff.h"
#include "subject/harness.h"
#include "support/files.h"
#include "support/strings.h"
#include "triage/tolerance.h"

enum { MOST_LINES_SHOWN = 6, CODE_DIGITS = 16 };

/* How well a changed line explains a finding. Among equals, the nearer to the site wins. */
typedef enum { ELSEWHERE, USED_BY_CAUSE, NEXT_TO_RUN_LINE, RAN, RAN_AND_LEFT, AT_SITE } Relevance;

typedef struct {
  char *site_file;
  json_int_t site_line;
  GHashTable *run_lines; /* of the cause */
  Reach *cause;
} Clues;

typedef struct {
  const Hunk *hunk;
  unsigned line;
  Relevance relevance;
  json_int_t distance;
} Suspect;

static void add_name(Reach *reach, const Subject *subject, const char *name) {
  const json_t *known = json_find(json_object_get(subject->analysis, "changed"), "name", name);
  if (!known)
    known = json_find(json_object_get(subject->analysis, "targets"), "name", name);
  g_autofree char *file = known ? path_tidy(json_get_text(known, "file")) : NULL;
  reach_add(reach, name, file);
}

static void add_names(Reach *reach, const Subject *subject, const json_t *names) {
  JSON_FOR_EACH (name, names)
    add_name(reach, subject, json_string_value(name));
}

static const json_t *changes_reached(const Subject *subject, const json_t *finding) {
  const json_t *targets = json_object_get(subject->analysis, "targets");
  return json_object_get(json_find(targets, "name", json_get_text(finding, "target")), "reaches");
}

bool finding_code_holds(const Subject *subject, const json_t *finding, const char *function) {
  return json_has_text(json_object_get(finding, "cause"), function) ||
         json_has_text(changes_reached(subject, finding), function);
}

/* The plugin also knows what the target reaches through pointers, which no text shows. A target
 * that reaches no change, and differs although no changed function ran, reads what a changed
 * variable left. */
static json_t *digest_of_code(const Subject *subject, const json_t *event) {
  g_autoptr(GPtrArray) digests = strings_new();
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_autoptr(Reach) reach = reach_new(subject->indexes[side]);
    add_name(reach, subject, json_get_text(event, "target"));
    add_names(reach, subject, json_object_get(event, "cause"));
    add_names(reach, subject, changes_reached(subject, event));
    if (json_array_size(json_object_get(event, "cause")) +
            json_array_size(changes_reached(subject, event)) ==
        0)
      JSON_FOR_EACH (change, json_object_get(subject->analysis, "changed"))
        add_name(reach, subject, json_get_text(change, "name"));
    g_ptr_array_add(digests, reach_digest(reach));
  }
  g_autofree char *digest = strings_digest(digests);
  return json_stringn(digest, CODE_DIGITS);
}

static GHashTable *find_run_lines(const Subject *subject, const json_t *cause,
                                  const json_t *progress) {
  GHashTable *lines = string_set_new();
  const json_t *probes = json_object_get(subject->analysis, "probes");
  JSON_FOR_EACH (index, json_object_get(progress, "probes")) {
    const json_t *probe = json_array_get(probes, (size_t)json_integer_value(index));
    g_autofree char *file = path_tidy(json_get_text(probe, "file"));
    if (json_array_size(cause) == 0 || json_has_text(cause, json_get_text(probe, "function")))
      JSON_FOR_EACH (line, json_object_get(probe, "lines"))
        g_hash_table_add(lines, path_with_line(file, json_integer_value(line)));
  }
  return lines;
}

static bool has_run(const Clues *clues, const Hunk *hunk, unsigned line) {
  g_autofree char *key = path_with_line(hunk->name, line);
  return g_hash_table_contains(clues->run_lines, key);
}

/* A new way out of a function decides what it does, without writing anything. */
static bool leaves(const Hunk *hunk, unsigned line) {
  guint index = line - hunk->first_line[NEW];
  return index < hunk->lines[NEW]->len &&
         g_regex_match_simple("^\\s*(return|goto)\\b", hunk->lines[NEW]->pdata[index], G_REGEX_RAW,
                              0);
}

static Suspect weigh(const Clues *clues, const Hunk *hunk, unsigned line) {
  json_int_t to_site =
      g_str_equal(clues->site_file, hunk->name) ? ABS(clues->site_line - line) : G_MAXUINT;
  Relevance relevance = ELSEWHERE;
  if (has_run(clues, hunk, line))
    relevance = to_site == 0 ? AT_SITE : leaves(hunk, line) ? RAN_AND_LEFT : RAN;
  else if (reach_has_line(clues->cause, hunk->path, line))
    relevance = has_run(clues, hunk, line - 1) || has_run(clues, hunk, line + 1) ? NEXT_TO_RUN_LINE
                                                                                 : USED_BY_CAUSE;
  return (Suspect){hunk, line, relevance, to_site};
}

static Suspect find_changed_line(const Subject *subject, const json_t *event,
                                 const json_t *progress) {
  const json_t *cause = json_object_get(event, "cause");
  g_autofree char *site_file = path_tidy(json_get_text(event, "file"));
  g_autoptr(GHashTable) run_lines = find_run_lines(subject, cause, progress);
  g_autoptr(Reach) reach = reach_new(subject->indexes[NEW]);
  add_names(reach, subject, json_array_size(cause) > 0 ? cause : changes_reached(subject, event));
  Clues clues = {site_file, json_get_number(event, "line"), run_lines, reach};
  Suspect best = {0};
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    for (guint i = 0; i < MAX(hunk->lines[NEW]->len, 1); i++) {
      Suspect suspect = weigh(&clues, hunk, hunk->first_line[NEW] + i);
      if (!best.hunk || suspect.relevance > best.relevance ||
          (suspect.relevance == best.relevance && suspect.distance < best.distance))
        best = suspect;
    }
  }
  return best;
}

/* A few lines of one side, around the same place in the hunk. */
static json_t *excerpt(const Suspect *suspect, Side side) {
  const GPtrArray *lines = suspect->hunk->lines[side];
  guint offset = suspect->line - suspect->hunk->first_line[NEW];
  guint end = MIN(lines->len, MAX(MOST_LINES_SHOWN, offset + (MOST_LINES_SHOWN / 2)));
  json_t *shown = json_array();
  for (guint i = end > MOST_LINES_SHOWN ? end - MOST_LINES_SHOWN : 0; i < end; i++)
    json_array_append_new(shown, json_pack("{sI so}", "line",
                                           (json_int_t)suspect->hunk->first_line[side] + i, "text",
                                           json_text(lines->pdata[i])));
  return shown;
}

json_t *finding_from_event(const Subject *subject, const json_t *event, const json_t *progress) {
  json_t *finding = json_object();
  json_copy_members(finding, event, WORDS("id", "target", "kind", "path", "old", "new"));
  g_autofree char *site = path_tidy(json_get_text(event, "file"));
  json_int_t site_line = json_get_number(event, "line");
  Suspect change = find_changed_line(subject, event, progress);
  json_object_update_new(
      finding,
      json_pack("{ss sI ss ss s{ss sI} so so sn}", "file", change.hunk ? change.hunk->name : site,
                "line", change.hunk ? change.line : site_line, "witness",
                json_get_text(event, "witness"), "input", json_get_text(event, "input"), "site",
                "file", site, "line", site_line, "removed",
                change.hunk ? excerpt(&change, OLD) : json_array(), "added",
                change.hunk ? excerpt(&change, NEW) : json_array(), "sanitizer_report"));
  json_object_update_new(finding,
                         json_pack("{ss s[] s[] so}", "prelude", json_get_text(event, "prelude"),
                                   "cause", "also", "code", digest_of_code(subject, event)));
  json_copy_members(finding, event, WORDS("program", "cause", "family", "call", "configuration"));
  g_autofree char *harness = harness_name(subject);
  if (harness)
    json_object_set_new(finding, "harness", json_string(harness));
  g_autoptr(json_t) tolerance =
      tolerance_covering(json_get_text(event, "old"), json_get_text(event, "new"));
  if (tolerance)
    json_object_set(finding, "tolerance", tolerance);
  return finding;
}

void finding_add_sighting(json_t *finding, const json_t *other) {
  json_t *sighting = json_object();
  json_copy_members(sighting, other,
                    WORDS("target", "path", "old", "new", "witness", "prelude", "input", "program",
                          "call", "family", "code"));
  if (!json_object_get(finding, "also"))
    json_object_set_new(finding, "also", json_array());
  json_array_append_new(json_object_get(finding, "also"), sighting);
}

json_t *finding_sightings(const json_t *finding) {
  g_autoptr(json_t) first = json_copy((json_t *)finding);
  json_object_set_new(first, "also", json_array());
  json_t *sightings = json_pack("[O]", first);
  JSON_FOR_EACH (other, json_object_get(finding, "also")) {
    json_t *sighting = json_deep_copy(first);
    json_object_update(sighting, other);
    json_array_append_new(sightings, sighting);
  }
  return sightings;
}

json_t *findings_sightings(const json_t *findings) {
  json_t *all = json_array();
  JSON_FOR_EACH (finding, findings) {
    g_autoptr(json_t) sightings = finding_sightings(finding);
    json_array_extend(all, sightings);
  }
  return all;
}

json_t *finding_ids_in(const json_t *sightings, const char *target) {
  json_t *ids = json_array();
  JSON_FOR_EACH (sighting, sightings)
    if (g_str_equal(json_get_text(sighting, "target"), target))
      json_array_append(ids, json_object_get(sighting, "id"));
  return ids;
}

bool finding_explains(const json_t *simpler, const json_t *wider) {
  const json_t *part = json_object_get(simpler, "cause");
  const json_t *whole = json_object_get(wider, "cause");
  if (json_array_size(part) >= json_array_size(whole) ||
      !json_equal(json_object_get(simpler, "family"), json_object_get(wider, "family")))
    return false;
  JSON_FOR_EACH (name, part)
    if (!json_has_text(whole, json_string_value(name)))
      return false;
  return true;
}
