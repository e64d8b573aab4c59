#include "triage/explain.h"

#include "revisions/diff.h"
#include "subject/harness.h"
#include "support/files.h"
#include "support/strings.h"
#include "triage/edits.h"
#include "triage/names.h"
#include "triage/tolerance.h"

#include <string.h>

enum { MOST_LINES_SHOWN = 6, CODE_DIGITS = 16 };

/* How well a changed line explains a finding, from worst to best. Among equals, the one nearest to
 * the site wins, which is the line where the new side wrote the place or failed. */
typedef enum { ELSEWHERE, USED_BY_CAUSE, NEXT_TO_RUN_LINE, RAN, RAN_AND_LEFT, AT_SITE } Relevance;

typedef struct {
  char *site_file;
  long long site_line;
  GHashTable *run_lines; /* the changed lines of the cause that the witness ran */
  Reach *cause;          /* all source that the functions of the cause use */
} Clues;

typedef struct {
  const Hunk *hunk;
  unsigned line;
  Relevance relevance;
  long long distance;
} Suspect;

static void add_name(Reach *reach, const Subject *subject, const char *name) {
  const ChangedSymbol *change = analysis_change(subject->analysis, name);
  const Target *target = analysis_target(subject->analysis, name);
  g_autofree char *file = change   ? path_tidy(change->file)
                          : target ? path_tidy(text_or_empty(target->file))
                                   : NULL;
  reach_add(reach, name, file);
}

static void add_names(Reach *reach, const Subject *subject, const GPtrArray *names) {
  FOR_EACH (const char *, name, names)
    add_name(reach, subject, name);
}

static const GPtrArray *changes_reached(const Subject *subject, const Finding *finding) {
  static const GPtrArray none = {0};
  const Target *target = analysis_target(subject->analysis, finding->seen.target);
  return target ? target->reaches : &none;
}

bool finding_code_holds(const Subject *subject, const Finding *finding, const char *function) {
  const Target *target = analysis_target(subject->analysis, finding->seen.target);
  return strings_contain(finding->cause, function) ||
         (target && strings_contain(target->reaches, function));
}

/* The digest covers the target, the cause, and the changes that the target reaches, even through
 * function pointers. If it reaches none and no changed function ran, it must have read a changed
 * variable; which one is not known, so all changes count. */
static char *digest_of_code(const Subject *subject, const Finding *claim) {
  const GPtrArray *reached = changes_reached(subject, claim);
  g_autoptr(GPtrArray) digests = strings_new();
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_autoptr(Reach) reach = reach_new(subject->indexes[side]);
    add_name(reach, subject, claim->seen.target);
    add_names(reach, subject, claim->cause);
    add_names(reach, subject, reached);
    if (claim->cause->len == 0 && reached->len == 0)
      FOR_EACH (const ChangedSymbol *, change, subject->analysis->changed)
        add_name(reach, subject, change->name);
    g_ptr_array_add(digests, reach_digest(reach));
  }
  g_autofree char *digest = strings_digest(digests);
  return g_strndup(digest, CODE_DIGITS);
}

static GHashTable *find_run_lines(const Subject *subject, const GPtrArray *cause,
                                  const GArray *probes) {
  GHashTable *lines = string_set_new();
  for (guint i = 0; probes && i < probes->len; i++) {
    long long index = g_array_index(probes, long long, i);
    if (index < 0 || index >= subject->analysis->probes->len)
      continue;
    const Probe *probe = subject->analysis->probes->pdata[index];
    g_autofree char *file = path_tidy(probe->file);
    if (cause->len == 0 || strings_contain(cause, probe->function))
      for (guint j = 0; j < probe->lines->len; j++)
        g_hash_table_add(lines, path_with_line(file, g_array_index(probe->lines, long long, j)));
  }
  return lines;
}

static bool has_run(const Clues *clues, const Hunk *hunk, unsigned line) {
  g_autofree char *key = path_with_line(hunk->name, line);
  return g_hash_table_contains(clues->run_lines, key);
}

/* A new `return` or `goto` can change the result without writing anything, so it is a likely cause.
 */
static bool leaves(const Hunk *hunk, unsigned line) {
  guint index = line - hunk->first_line[NEW];
  const char *text = index < hunk->lines[NEW]->len ? hunk->lines[NEW]->pdata[index] : "";
  g_autoptr(GArray) tokens = tokens_split(text, strlen(text));
  const Token *first = (const Token *)tokens->data;
  return tokens->len > 0 && (token_is(first, "return") || token_is(first, "goto"));
}

static Suspect weigh(const Clues *clues, const Hunk *hunk, unsigned line) {
  long long to_site =
      g_str_equal(clues->site_file, hunk->name) ? ABS(clues->site_line - line) : G_MAXUINT;
  Relevance relevance = ELSEWHERE;
  if (has_run(clues, hunk, line))
    relevance = to_site == 0 ? AT_SITE : leaves(hunk, line) ? RAN_AND_LEFT : RAN;
  else if (reach_has_line(clues->cause, hunk->path, line))
    relevance = has_run(clues, hunk, line - 1) || has_run(clues, hunk, line + 1) ? NEXT_TO_RUN_LINE
                                                                                 : USED_BY_CAUSE;
  return (Suspect){hunk, line, relevance, to_site};
}

/* A function that only uses a changed layout has no edit to blame. It passes on what went wrong
 * before it, so all changed code that ran counts, as it does for an empty list. */
static const GPtrArray *functions_to_blame(const Subject *subject, const Finding *claim,
                                           const GArray *probes) {
  static const GPtrArray all = {0};
  bool ran_other_change = false;
  for (guint i = 0; probes && i < probes->len; i++) {
    const Probe *probe = analysis_probe(subject->analysis, g_array_index(probes, long long, i));
    if (probe && probe->is_changed && strings_contain(claim->cause, probe->function))
      return claim->cause;
    ran_other_change |= probe && probe->is_changed;
  }
  return ran_other_change ? &all : claim->cause;
}

static Suspect find_changed_line(const Subject *subject, const Finding *claim,
                                 const GPtrArray *cause, const GArray *probes) {
  g_autofree char *site_file = path_tidy(claim->file);
  g_autoptr(GHashTable) run_lines = find_run_lines(subject, cause, probes);
  g_autoptr(Reach) reach = reach_new(subject->indexes[NEW]);
  add_names(reach, subject, cause->len > 0 ? cause : changes_reached(subject, claim));
  Clues clues = {site_file, claim->line, run_lines, reach};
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
static void add_excerpt(GPtrArray *shown, const Suspect *suspect, Side side) {
  const GPtrArray *lines = suspect->hunk->lines[side];
  guint offset = suspect->line - suspect->hunk->first_line[NEW];
  guint end = MIN(lines->len, MAX(MOST_LINES_SHOWN, offset + (MOST_LINES_SHOWN / 2)));
  for (guint i = end > MOST_LINES_SHOWN ? end - MOST_LINES_SHOWN : 0; i < end; i++)
    source_line_add(shown, NULL, (long long)suspect->hunk->first_line[side] + i, lines->pdata[i]);
}

static void point_at_patch(Finding *finding, const Subject *subject, const Finding *claim,
                           const GArray *probes) {
  g_autofree char *site_file = path_tidy(claim->file);
  finding->site = item_new(&site_type);
  finding->site->line = claim->line;
  text_set(&finding->site->file, site_file);
  const GPtrArray *cause = functions_to_blame(subject, claim, probes);
  Suspect change = find_changed_line(subject, claim, cause, probes);
  text_set(&finding->file, change.hunk ? change.hunk->name : site_file);
  finding->line = change.hunk ? change.line : claim->line;
  if (change.hunk) {
    add_excerpt(finding->removed, &change, OLD);
    add_excerpt(finding->added, &change, NEW);
    finding->edits = edits_run(subject, cause, probes);
    if (finding->edits->len == 0)
      g_ptr_array_add(finding->edits, edit_name_in_file(subject, change.hunk));
  }
}

Finding *finding_explain(const Subject *subject, const Finding *claim, const GArray *probes) {
  Finding *finding = item_new(&finding_type);
  item_assign(&sighting_type, &finding->seen, &claim->seen);
  finding->kind = claim->kind;
  text_set(&finding->seen.key, finding_key(claim));
  texts_set(&finding->cause, claim->cause);
  text_set(&finding->configuration, claim->configuration);
  point_at_patch(finding, subject, claim, probes);
  g_autofree char *code = digest_of_code(subject, claim);
  text_set(&finding->seen.code, code);
  g_autofree char *harness = harness_name(subject);
  text_set(&finding->harness, harness);
  names_add_remarks(subject, finding);
  finding->tolerance = tolerance_covering(claim->seen.values);
  return finding;
}
