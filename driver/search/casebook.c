#include "search/casebook.h"

#include "model/remarks.h"
#include "support/strings.h"
#include "triage/acceptances.h"
#include "triage/explain.h"

#include <string.h>

typedef struct {
  json_t *sighting;
  const json_t *acceptance; /* NULL unless one holds */
  bool has_lapsed;
  bool was_printed;
} Entry;

struct Casebook {
  const Subject *subject;
  Database *database;
  GPtrArray *entries;
  GHashTable *counted; /* ids */
  json_t *notes;
  const Casebook *earlier;
  Announce *announce;
};

static void entry_free(void *data) {
  json_decref(((Entry *)data)->sighting);
  g_free(data);
}

Casebook *casebook_new(const Subject *subject, Database *database, const Casebook *earlier,
                       Announce *announce) {
  Casebook *casebook = g_new(Casebook, 1);
  *casebook = (Casebook){subject,          database,     g_ptr_array_new_with_free_func(entry_free),
                         string_set_new(), json_array(), earlier,
                         announce};
  return casebook;
}

void casebook_free(Casebook *casebook) {
  g_ptr_array_unref(casebook->entries);
  g_hash_table_unref(casebook->counted);
  json_decref(casebook->notes);
  g_free(casebook);
}

static const char *id_of(const Entry *entry) {
  return json_get_text(entry->sighting, "id");
}

/* An acceptance speaks only for the code whose change would make it lapse. */
static bool covers(const Casebook *casebook, const Entry *entry, const json_t *other) {
  if (!finding_explains(entry->sighting, other))
    return false;
  JSON_FOR_EACH (name, json_object_get(other, "cause"))
    if (entry->acceptance &&
        !finding_code_holds(casebook->subject, entry->sighting, json_string_value(name)))
      return false;
  return true;
}

static const Entry *find_cover(const Casebook *casebook, const json_t *sighting) {
  FOR_EACH (const Entry *, entry, casebook->entries)
    if (covers(casebook, entry, sighting))
      return entry;
  return NULL;
}

static bool is_counted_earlier(const Casebook *casebook, const json_t *event) {
  while ((casebook = casebook->earlier)) {
    g_autofree char *id = configuration_finding_id(casebook->subject->configuration,
                                                   json_get_text(event, "workers_id"));
    if (g_hash_table_contains(casebook->counted, id))
      return true;
  }
  return false;
}

bool casebook_covers(const Casebook *casebook, const json_t *event) {
  return find_cover(casebook, event) != NULL || is_counted_earlier(casebook, event);
}

bool casebook_knows(const Casebook *casebook, const json_t *event) {
  FOR_EACH (const Entry *, entry, casebook->entries)
    if (g_str_equal(id_of(entry), json_get_text(event, "id")))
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

/* Returns the finding that it began or joined, which `findings` owns. */
static json_t *join(json_t *findings, const Entry *entry) {
  json_t *finding = json_find(findings, "id", id_of(entry));
  if (finding) {
    finding_add_sighting(finding, entry->sighting);
    return finding;
  }
  finding = json_deep_copy(entry->sighting);
  json_array_append_new(findings, finding);
  return finding;
}

/* With all its targets, accepted or not, and led by one that is not. */
static bool store(const Casebook *casebook, const char *id, GError **error) {
  g_autoptr(json_t) findings = json_array();
  for (int accepted = 0; accepted <= 1; accepted++)
    FOR_EACH (const Entry *, entry, casebook->entries)
      if (g_str_equal(id_of(entry), id) && (entry->acceptance != NULL) == accepted)
        join(findings, entry);
  return !casebook->database ||
         database_add_finding(casebook->database, json_array_get(findings, 0), error);
}

void casebook_enter(Casebook *casebook, json_t *sighting) {
  const char *id = json_get_text(sighting, "id");
  bool holds = false;
  const json_t *acceptance = acceptances_find(casebook->subject->acceptances, id, sighting, &holds);
  bool was_counted = g_hash_table_contains(casebook->counted, id);
  Entry *entry = g_new(Entry, 1);
  *entry = (Entry){json_incref(sighting), holds ? acceptance : NULL, acceptance && !holds, false};
  g_ptr_array_add(casebook->entries, entry);
  recount(casebook);
  g_autoptr(GError) failure = NULL;
  if (!store(casebook, id, &failure))
    note_add(casebook->notes, "search", "%s was not stored: %s", id, failure->message);
  entry->was_printed = !was_counted && g_hash_table_contains(casebook->counted, id);
  if (entry->was_printed)
    casebook->announce(sighting, casebook->subject->options->syntax->name);
}

size_t casebook_count(const Casebook *casebook) {
  return g_hash_table_size(casebook->counted) +
         (casebook->earlier ? casebook_count(casebook->earlier) : 0);
}

bool casebook_would_grow(const Casebook *casebook, const json_t *event) {
  const char *id = json_get_text(event, "id");
  bool holds = false;
  return !g_hash_table_contains(casebook->counted, id) &&
         !acceptances_find(casebook->subject->acceptances, id, event, &holds);
}

static int compare_entries(const void *a, const void *b) {
  const Entry *first = *(Entry *const *)a;
  const Entry *second = *(Entry *const *)b;
  int order = strcmp(id_of(first), id_of(second));
  return order != 0 ? order
                    : strcmp(json_get_text(first->sighting, "target"),
                             json_get_text(second->sighting, "target"));
}

static void conclude_entry(const Casebook *casebook, const Entry *entry, Evidence *evidence) {
  const Entry *cover = find_cover(casebook, entry->sighting);
  const char *target = json_get_text(entry->sighting, "target");
  if (cover) {
    if (entry->was_printed && !g_hash_table_contains(casebook->counted, id_of(entry)))
      note_add(evidence->notes, "covered",
               "%s is not counted: %s shows the same with fewer changed functions", id_of(entry),
               id_of(cover));
  } else if (entry->acceptance) {
    json_object_set_new(join(evidence->accepted, entry), "acceptance",
                        json_pack("{ss ss}", "as", json_get_text(entry->acceptance, "as"), "why",
                                  json_get_text(entry->acceptance, "why")));
  } else {
    join(evidence->findings, entry);
    if (entry->has_lapsed)
      note_add(evidence->notes, "lapsed",
               "the acceptance of %s has lapsed: the code of %s, or code that it uses, has changed "
               "since",
               id_of(entry), target);
    else if (json_find(casebook->subject->acceptances, "id", id_of(entry)))
      note_add(evidence->notes, "lapsed", "%s was accepted for other targets, but not for %s",
               id_of(entry), target);
  }
}

void casebook_conclude(Casebook *casebook, Evidence *evidence) {
  /* The order in which replays end depends on the clock. */
  if (casebook->subject->options->is_reproducible)
    g_ptr_array_sort(casebook->entries, compare_entries);
  FOR_EACH (const Entry *, entry, casebook->entries)
    conclude_entry(casebook, entry, evidence);
  json_array_extend(evidence->notes, casebook->notes);
}
