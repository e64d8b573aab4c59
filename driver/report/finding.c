#include "report/finding.h"

#include "revisions/diff.h"
#include "support/files.h"
#include "support/strings.h"

enum { MOST_LINES_SHOWN = 6 };

/* How well a changed line explains a finding. Among equals, the nearer to the site wins. */
typedef enum { ELSEWHERE, IN_CHANGED_CODE, NEXT_TO_RUN_LINE, RAN, AT_SITE } Relevance;

typedef struct {
  const Subject *subject;
  const json_t *event;
  const json_t *progress;
} Clues;

typedef struct {
  const Hunk *hunk;
  unsigned line;
  Relevance relevance;
  unsigned distance;
} Suspect;

static bool is_in_file(const json_t *located, const Hunk *hunk) {
  g_autofree char *file = path_tidy(json_get_text(located, "file"));
  return g_str_equal(file, hunk->name);
}

static unsigned distance_between(json_int_t a, unsigned b) {
  return (unsigned)ABS(a - b);
}

static unsigned distance_to_run_line(const Clues *clues, const Hunk *hunk, unsigned line) {
  unsigned least = G_MAXUINT;
  const json_t *probes = json_object_get(clues->subject->analysis, "probes");
  JSON_FOR_EACH (index, json_object_get(clues->progress, "probes")) {
    const json_t *probe = json_array_get(probes, (size_t)json_integer_value(index));
    if (is_in_file(probe, hunk))
      JSON_FOR_EACH (run_line, json_object_get(probe, "lines"))
        least = MIN(least, distance_between(json_integer_value(run_line), line));
  }
  return least;
}

/* To the nearest changed function or variable that starts before the line, of those that the target
 * reaches. */
static unsigned distance_to_change(const Clues *clues, const Hunk *hunk, unsigned line) {
  const json_t *analysis = clues->subject->analysis;
  const json_t *target = json_find(json_object_get(analysis, "targets"), "name",
                                   json_get_text(clues->event, "target"));
  unsigned least = G_MAXUINT;
  JSON_FOR_EACH (change, json_object_get(analysis, "changed"))
    if (is_in_file(change, hunk) && json_get_number(change, "line") <= line &&
        json_has_text(json_object_get(target, "reaches"), json_get_text(change, "name")))
      least = MIN(least, distance_between(json_get_number(change, "line"), line));
  return least;
}

static Suspect weigh(const Clues *clues, const Hunk *hunk, unsigned line) {
  unsigned to_site = is_in_file(clues->event, hunk)
                         ? distance_between(json_get_number(clues->event, "line"), line)
                         : G_MAXUINT;
  unsigned to_run_line = distance_to_run_line(clues, hunk, line);
  unsigned to_change = distance_to_change(clues, hunk, line);
  if (to_run_line == 0)
    return (Suspect){hunk, line, to_site == 0 ? AT_SITE : RAN, to_site};
  if (to_run_line == 1)
    return (Suspect){hunk, line, NEXT_TO_RUN_LINE, to_site};
  if (to_change != G_MAXUINT)
    return (Suspect){hunk, line, IN_CHANGED_CODE, to_change};
  return (Suspect){hunk, line, ELSEWHERE, to_site};
}

static Suspect find_changed_line(const Clues *clues) {
  Suspect best = {0};
  FOR_EACH (const Hunk *, hunk, clues->subject->hunks) {
    for (guint i = 0; i < MAX(hunk->lines[NEW]->len, 1); i++) {
      Suspect suspect = weigh(clues, hunk, hunk->first_line[NEW] + i);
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
  for (const char *const *key = WORDS("id", "target", "kind", "path", "old", "new"); *key; key++)
    json_object_set(finding, *key, json_object_get(event, *key));
  g_autofree char *site = path_tidy(json_get_text(event, "file"));
  json_int_t site_line = json_get_number(event, "line");
  Suspect change = find_changed_line(&(Clues){subject, event, progress});
  json_object_update_new(
      finding,
      json_pack("{ss sI ss ss s{ss sI} so so sn}", "file", change.hunk ? change.hunk->name : site,
                "line", change.hunk ? change.line : site_line, "witness",
                json_get_text(event, "witness"), "input", json_get_text(event, "input"), "site",
                "file", site, "line", site_line, "removed",
                change.hunk ? excerpt(&change, OLD) : json_array(), "added",
                change.hunk ? excerpt(&change, NEW) : json_array(), "sanitizer_report"));
  return finding;
}
