#include "search/casebook.h"

#include "model/remarks.h"
#include "support/strings.h"
#include "triage/acceptances.h"
#include "triage/explain.h"

#include <string.h>

typedef struct {
  Finding *sighting;            /* a finding in one target */
  const Acceptance *acceptance; /* NULL unless one holds */
  bool has_lapsed;
  bool was_printed;
} Entry;

struct Casebook {
  const Subject *subject;
  Database *database;
  GPtrArray *entries;
  GHashTable *counted; /* ids */
  GPtrArray *notes;
  const Casebook *earlier;
  Announce *announce;
};

static void entry_free(void *data) {
  item_free(((Entry *)data)->sighting);
  g_free(data);
}

Casebook *casebook_new(const Subject *subject, Database *database, const Casebook *earlier,
                       Announce *announce) {
  Casebook *casebook = g_new(Casebook, 1);
  *casebook = (Casebook){subject,          database,    g_ptr_array_new_with_free_func(entry_free),
                         string_set_new(), items_new(), earlier,
                         announce};
  return casebook;
}

void casebook_free(Casebook *casebook) {
  g_ptr_array_unref(casebook->entries);
  g_hash_table_unref(casebook->counted);
  g_ptr_array_unref(casebook->notes);
  g_free(casebook);
}

static const char *id_of(const Entry *entry) {
  return entry->sighting->id;
}

/* An accepted entry hides a wider finding only if its digest of the code covers that finding's
 * cause. Otherwise an edit to the rest of the cause would not make the acceptance lapse. */
static bool covers(const Casebook *casebook, const Entry *entry, const Finding *other) {
  if (!finding_explains(entry->sighting, other))
    return false;
  FOR_EACH (const char *, name, other->cause)
    if (entry->acceptance && !finding_code_holds(casebook->subject, entry->sighting, name))
      return false;
  return true;
}

static const Entry *find_cover(const Casebook *casebook, const Finding *sighting) {
  FOR_EACH (const Entry *, entry, casebook->entries)
    if (covers(casebook, entry, sighting))
      return entry;
  return NULL;
}

static bool is_counted_earlier(const Casebook *casebook, const Candidate *event) {
  while (event->workers_id && (casebook = casebook->earlier)) {
    g_autofree char *id =
        configuration_finding_id(casebook->subject->configuration, event->workers_id);
    if (g_hash_table_contains(casebook->counted, id))
      return true;
  }
  return false;
}

bool casebook_covers(const Casebook *casebook, const Candidate *event) {
  return find_cover(casebook, &event->claim) != NULL || is_counted_earlier(casebook, event);
}

bool casebook_knows(const Casebook *casebook, const Candidate *event) {
  FOR_EACH (const Entry *, entry, casebook->entries)
    if (g_str_equal(id_of(entry), event->claim.id))
      return true;
  return casebook_covers(casebook, event);
}

static void recount(const Casebook *casebook) {
  g_hash_table_remove_all(casebook->counted);
  FOR_EACH (const Entry *, entry, casebook->entries)
    if (!entry->acceptance && !g_hash_table_contains(casebook->counted, id_of(entry)) &&
        !find_cover(casebook, entry->sighting))
      string_set_add(casebook->counted, id_of(entry));
}

/* Stores the finding with all its targets. Those that are not accepted come first. */
static bool store(const Casebook *casebook, const char *id, GError **error) {
  g_autoptr(GPtrArray) findings = items_new();
  for (int accepted = 0; accepted <= 1; accepted++)
    FOR_EACH (const Entry *, entry, casebook->entries)
      if (g_str_equal(id_of(entry), id) && (entry->acceptance != NULL) == accepted)
        findings_join(findings, entry->sighting);
  return !casebook->database || database_add_finding(casebook->database, findings->pdata[0], error);
}

void casebook_enter(Casebook *casebook, const Finding *sighting) {
  const char *id = sighting->id;
  bool holds = false;
  const Acceptance *acceptance =
      acceptances_find(casebook->subject->acceptances, id, &sighting->seen, &holds);
  bool was_counted = g_hash_table_contains(casebook->counted, id);
  Entry *entry = g_new(Entry, 1);
  *entry = (Entry){item_copy(sighting), holds ? acceptance : NULL, acceptance && !holds, false};
  g_ptr_array_add(casebook->entries, entry);
  recount(casebook);
  g_autoptr(GError) failure = NULL;
  if (!store(casebook, id, &failure))
    note_add(casebook->notes, NOTE_SEARCH, "%s was not stored: %s", id, failure->message);
  entry->was_printed = !was_counted && g_hash_table_contains(casebook->counted, id);
  if (entry->was_printed)
    casebook->announce(sighting, options_are_single(casebook->subject->options));
}

size_t casebook_count(const Casebook *casebook) {
  return g_hash_table_size(casebook->counted) +
         (casebook->earlier ? casebook_count(casebook->earlier) : 0);
}

bool casebook_would_grow(const Casebook *casebook, const Candidate *event) {
  const char *id = event->claim.id;
  bool holds = false;
  return !g_hash_table_contains(casebook->counted, id) &&
         !acceptances_find(casebook->subject->acceptances, id, &event->claim.seen, &holds);
}

static int compare_entries(const void *a, const void *b) {
  const Entry *first = *(Entry *const *)a;
  const Entry *second = *(Entry *const *)b;
  int order = strcmp(id_of(first), id_of(second));
  return order != 0 ? order : strcmp(first->sighting->seen.target, second->sighting->seen.target);
}

static void conclude_entry(const Casebook *casebook, const Entry *entry, Evidence *evidence) {
  const Entry *cover = find_cover(casebook, entry->sighting);
  const char *target = entry->sighting->seen.target;
  if (cover) {
    if (entry->was_printed && !g_hash_table_contains(casebook->counted, id_of(entry)))
      note_add(evidence->notes, NOTE_COVERED,
               "%s is not counted: %s shows the same with fewer changed functions", id_of(entry),
               id_of(cover));
  } else if (entry->acceptance) {
    Finding *finding = findings_join(evidence->accepted, entry->sighting);
    if (!finding->acceptance)
      finding->acceptance = item_new(&approval_type);
    text_set(&finding->acceptance->as, entry->acceptance->as);
    text_set(&finding->acceptance->why, entry->acceptance->why);
  } else {
    findings_join(evidence->findings, entry->sighting);
    if (entry->has_lapsed)
      note_add(evidence->notes, NOTE_LAPSED,
               "the acceptance of %s has lapsed: the code of %s, or code that it uses, has changed "
               "since",
               id_of(entry), target);
    else if (ITEMS_FIND(Acceptance, casebook->subject->acceptances, id, id_of(entry)))
      note_add(evidence->notes, NOTE_LAPSED, "%s was accepted for other targets, but not for %s",
               id_of(entry), target);
  }
}

void casebook_conclude(Casebook *casebook, Evidence *evidence) {
  /* The order in which replays end depends on the clock. */
  if (casebook->subject->options->is_reproducible)
    g_ptr_array_sort(casebook->entries, compare_entries);
  FOR_EACH (const Entry *, entry, casebook->entries)
    conclude_entry(casebook, entry, evidence);
  items_extend(evidence->notes, casebook->notes);
}
