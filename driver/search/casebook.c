#include "search/casebook.h"

#include "model/grouping.h"
#include "model/remarks.h"
#include "search/accepted_ways.h"
#include "support/strings.h"
#include "triage/acceptances.h"
#include "triage/explain.h"

#include <string.h>

struct Casebook {
  const Subject *subject;
  Database *database;
  GPtrArray *singles;
  GPtrArray *findings; /* made of the singles, as are the accepted ones */
  GPtrArray *accepted;
  GPtrArray *printed; /* a copy of each single that was announced, with the id that it had then */
  GHashTable *accepted_ways;
  GPtrArray *notes;
  const Casebook *earlier;
  Announce *announce;
};

Casebook *casebook_new(const Subject *subject, Database *database, const Casebook *earlier,
                       Announce *announce) {
  Casebook *casebook = g_new(Casebook, 1);
  *casebook = (Casebook){subject,     database,    items_new(),         items_new(),
                         items_new(), items_new(), accepted_ways_new(), items_new(),
                         earlier,     announce};
  return casebook;
}

void casebook_free(Casebook *casebook) {
  g_ptr_array_unref(casebook->singles);
  g_ptr_array_unref(casebook->findings);
  g_ptr_array_unref(casebook->accepted);
  g_ptr_array_unref(casebook->printed);
  g_hash_table_unref(casebook->accepted_ways);
  g_ptr_array_unref(casebook->notes);
  g_free(casebook);
}

/* An accepted single hides a wider one only if its digest of the code covers that one's cause.
 * Otherwise an edit to the rest of the cause would not make the acceptance lapse. */
static bool covers(const Casebook *casebook, const Finding *single, const Finding *wider) {
  if (!finding_explains(single, wider))
    return false;
  FOR_EACH (const char *, name, wider->cause)
    if (single->acceptance && !finding_code_holds(casebook->subject, single, name))
      return false;
  return true;
}

static const Finding *find_cover(const Casebook *casebook, const Finding *wider) {
  FOR_EACH (const Finding *, single, casebook->singles)
    if (covers(casebook, single, wider))
      return single;
  return NULL;
}

static const Finding *find_by_key(const GPtrArray *findings, const char *key) {
  FOR_EACH (const Finding *, finding, findings)
    if (ITEMS_FIND(Finding, finding->variants, seen.key, key))
      return finding;
  return NULL;
}

static const Finding *find_earlier(const Casebook *casebook, const Candidate *event) {
  while (event->workers_id && (casebook = casebook->earlier)) {
    g_autofree char *key =
        configuration_finding_id(casebook->subject->configuration, event->workers_id);
    if (find_by_key(casebook->findings, key))
      return find_by_key(casebook->findings, key);
  }
  return NULL;
}

static Fit best_fit(const Casebook *casebook, const Finding *single, const Acceptance **best) {
  Fit fit = FIT_NONE;
  FOR_EACH (const Acceptance *, acceptance, casebook->subject->acceptances) {
    if (acceptance_fit(acceptance, single) > fit) {
      fit = acceptance_fit(acceptance, single);
      *best = acceptance;
    }
  }
  return fit;
}

bool casebook_covers(const Casebook *casebook, const Candidate *event) {
  const Finding *finding = findings_find_cause(casebook->findings, &event->claim);
  return (finding && !event->is_stored && !finding_would_learn(finding, &event->claim)) ||
         find_cover(casebook, &event->claim) || find_earlier(casebook, event);
}

/* The finding that a single is a part of, or would be if it said anything new. */
static const Finding *find_holder(const Casebook *casebook, const Finding *single) {
  const Finding *cover = find_cover(casebook, single);
  single = cover ? cover : single;
  const Finding *finding = findings_find_cause(casebook->findings, single);
  if (!finding || single->acceptance)
    finding = find_by_key(casebook->accepted, finding_key(single));
  return finding ? finding : find_by_key(casebook->findings, finding_key(single));
}

const char *casebook_id_of(const Casebook *casebook, const Candidate *event) {
  const Finding *finding = find_holder(casebook, &event->claim);
  finding = finding ? finding : find_earlier(casebook, event);
  return finding ? finding->id : NULL;
}

static void apply_acceptances(const Casebook *casebook, Finding *single) {
  FOR_EACH (const Acceptance *, acceptance, casebook->subject->acceptances) {
    if (acceptance_fit(acceptance, single) == FIT_PLACE &&
        accepted_ways_cover(casebook->accepted_ways, casebook->subject, acceptance, single)) {
      single->acceptance = item_new(&approval_type);
      text_set(&single->acceptance->as, acceptance->as);
      text_set(&single->acceptance->why, acceptance->why);
      text_set(&single->id, acceptance->id);
      return;
    }
  }
}

static GPtrArray *group(const Casebook *casebook, bool accepted) {
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  FOR_EACH (Finding *, single, casebook->singles)
    if ((single->acceptance != NULL) == accepted && !find_cover(casebook, single))
      g_ptr_array_add(chosen, single);
  return findings_group(chosen);
}

static void store(const Casebook *casebook, const Finding *finding) {
  g_autoptr(GError) failure = NULL;
  if (casebook->database && !database_add_finding(casebook->database, finding, &failure))
    note_add(casebook->notes, NOTE_SEARCH, "%s was not stored: %s", finding->id, failure->message);
}

/* Where some variants of a finding are accepted, the store holds the others. */
static void regroup(Casebook *casebook) {
  g_autoptr(GPtrArray) findings = casebook->findings;
  g_autoptr(GPtrArray) accepted = casebook->accepted;
  casebook->findings = group(casebook, false);
  casebook->accepted = group(casebook, true);
  FOR_EACH (const Finding *, finding, casebook->findings)
    if (!items_contain(findings, finding))
      store(casebook, finding);
  FOR_EACH (const Finding *, finding, casebook->accepted)
    if (!items_contain(accepted, finding) &&
        !ITEMS_FIND(Finding, casebook->findings, id, finding->id))
      store(casebook, finding);
}

void casebook_enter(Casebook *casebook, const Finding *sighting) {
  apply_acceptances(casebook, items_add_copy(casebook->singles, sighting));
  regroup(casebook);
  FOR_EACH (const Finding *, finding, casebook->findings) {
    if (!ITEMS_FIND(Finding, casebook->printed, id, finding->id)) {
      const Finding *first = items_add_copy(casebook->printed, finding->variants->pdata[0]);
      casebook->announce(first, options_are_single(casebook->subject->options));
    }
  }
}

size_t casebook_count(const Casebook *casebook) {
  return casebook->findings->len + (casebook->earlier ? casebook_count(casebook->earlier) : 0);
}

bool casebook_would_grow(const Casebook *casebook, const Candidate *event) {
  const Acceptance *acceptance = NULL;
  return !findings_find_cause(casebook->findings, &event->claim) &&
         best_fit(casebook, &event->claim, &acceptance) < FIT_LAPSED;
}

static int compare_singles(const void *a, const void *b) {
  const Sighting *first = &(*(Finding *const *)a)->seen;
  const Sighting *second = &(*(Finding *const *)b)->seen;
  int order = g_strcmp0(first->key, second->key);
  order = order != 0 ? order : strcmp(first->target, second->target);
  return order != 0 ? order : g_strcmp0(first->way, second->way);
}

static char *why_not_accepted(const Casebook *casebook, const Finding *single) {
  const Acceptance *acceptance = NULL;
  switch (best_fit(casebook, single, &acceptance)) {
  case FIT_LAPSED:
    return g_strdup_printf(
        "the acceptance of %s has lapsed: the code of %s, or code that it uses, has changed since",
        acceptance->id, single->seen.target);
  case FIT_OTHER_TARGETS:
    return g_strdup_printf("%s was accepted for other targets, but not for %s", acceptance->id,
                           single->seen.target);
  case FIT_NONE:
    acceptance = ITEMS_FIND(Acceptance, casebook->subject->acceptances, id, single->id);
    break;
  case FIT_PLACE:
    break;
  }
  return acceptance
             ? g_strdup_printf("%s was accepted, but differs in a way that was not shown then",
                               acceptance->id)
             : NULL;
}

static void remark_on_acceptances(const Casebook *casebook, GPtrArray *notes) {
  g_autoptr(GPtrArray) singles = findings_split(casebook->findings);
  FOR_EACH (const Finding *, single, singles) {
    g_autofree char *why = why_not_accepted(casebook, single);
    if (why && !ITEMS_FIND(Note, notes, text, why))
      note_add(notes, NOTE_LAPSED, "%s", why);
  }
}

static void account_for_printed(const Casebook *casebook, GPtrArray *notes) {
  FOR_EACH (const Finding *, printed, casebook->printed) {
    Finding *finding = ITEMS_FIND(Finding, casebook->findings, id, printed->id);
    const Finding *holder = finding ? NULL : find_holder(casebook, printed);
    if (holder)
      note_add(notes, NOTE_COVERED, "%s is not counted: it has the cause of %s", printed->id,
               holder->id);
    if (!finding)
      continue;
    finding->was_printed = true;
    FOR_EACH (Finding *, variant, finding->variants)
      variant->was_printed = g_str_equal(finding_key(variant), finding_key(printed)) &&
                             g_str_equal(variant->seen.witness, printed->seen.witness);
  }
}

void casebook_conclude(Casebook *casebook, Evidence *evidence) {
  /* The order in which replays end depends on the clock. */
  if (casebook->subject->options->is_reproducible) {
    g_ptr_array_sort(casebook->singles, compare_singles);
    regroup(casebook);
  }
  account_for_printed(casebook, evidence->notes);
  remark_on_acceptances(casebook, evidence->notes);
  items_extend(evidence->findings, casebook->findings);
  items_extend(evidence->accepted, casebook->accepted);
  items_extend(evidence->notes, casebook->notes);
}
