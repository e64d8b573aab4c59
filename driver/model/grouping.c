#include "model/grouping.h"

#include <string.h>

/* Limits on the variants of one finding. Further ones are not shown, so no acceptance covers
 * them. */
enum { MOST_PLACES = 12, MOST_WAYS = 24 };

enum { ID_DIGITS = 8 };

/* Lower ranks are shown first: faults, then the result, then output and exits, then state. */
static int rank_of(FindingKind kind) {
  switch (kind) {
  case FINDING_CRASH:
    return 0;
  case FINDING_RETURN:
    return 2;
  case FINDING_EXIT:
  case FINDING_OUTPUT:
    return 3;
  case FINDING_STATE:
    return 4;
  case FINDING_SLOW:
    return 5;
  default:
    return 1;
  }
}

static int compare_visibility(const void *a, const void *b) {
  return rank_of((*(Finding *const *)a)->kind) - rank_of((*(Finding *const *)b)->kind);
}

static int count_edits(const Finding *single) {
  return single->edits ? (int)single->edits->len : 0;
}

/* Singles with an id come first, and then those with the fewest edits. */
static int compare_as_causes(const void *a, const void *b) {
  const Finding *first = *(Finding *const *)a;
  const Finding *second = *(Finding *const *)b;
  if (!*first->id != !*second->id)
    return *first->id ? -1 : 1;
  int order = count_edits(first) - count_edits(second);
  for (int i = 0; order == 0 && i < count_edits(first); i++)
    order = strcmp(first->edits->pdata[i], second->edits->pdata[i]);
  return order;
}

static bool is_cause_of(const Finding *cause, const Finding *single) {
  if (g_strcmp0(cause->configuration, single->configuration) != 0)
    return false;
  if (count_edits(cause) == 0 || count_edits(single) == 0)
    return g_str_equal(finding_key(cause), finding_key(single));
  FOR_EACH (const char *, edit, cause->edits)
    if (!strings_contain(single->edits, edit))
      return false;
  return true;
}

static char *new_id(const Finding *single) {
  if (count_edits(single) == 0)
    return g_strdup(finding_key(single));
  g_autoptr(GPtrArray) parts = strings_of(WORDS(text_or_empty(single->configuration)));
  strings_extend(parts, single->edits);
  g_autofree char *digest = strings_digest(parts);
  return g_strndup(digest, ID_DIGITS);
}

static void give_ids(const GPtrArray *singles) {
  g_autoptr(GPtrArray) sorted = g_ptr_array_new();
  g_ptr_array_extend(sorted, (GPtrArray *)singles, NULL, NULL);
  g_ptr_array_sort(sorted, compare_as_causes);
  FOR_EACH (Finding *, single, sorted) {
    for (guint i = 0; !*single->id && i < single_index; i++)
      if (is_cause_of(sorted->pdata[i], single))
        text_set(&single->id, ((const Finding *)sorted->pdata[i])->id);
    if (!*single->id) {
      g_free(single->id);
      single->id = new_id(single);
    }
  }
}

const Finding *findings_find_cause(const GPtrArray *findings, const Finding *single) {
  FOR_EACH (const Finding *, finding, findings)
    FOR_EACH (const Finding *, variant, finding->variants)
      if (is_cause_of(variant, single))
        return finding;
  return NULL;
}

static Finding *variant_at_place(const Finding *finding, const Finding *single) {
  FOR_EACH (Finding *, variant, finding->variants)
    if (g_str_equal(finding_key(variant), finding_key(single)))
      return variant;
  return NULL;
}

static bool has_target(const Finding *finding, const char *target) {
  return g_str_equal(finding->seen.target, target) ||
         ITEMS_FIND(Sighting, finding->also, target, target);
}

/* Only variants of the same or a lower rank count towards MOST_WAYS, so that many differences in
 * state do not crowd out a difference in the result. */
static bool is_new_variant(const Finding *finding, const Finding *single) {
  g_autoptr(GPtrArray) ways = strings_new();
  g_autoptr(GPtrArray) places = strings_new();
  FOR_EACH (const Finding *, variant, finding->variants) {
    if (rank_of(variant->kind) <= rank_of(single->kind))
      strings_add_once(ways, text_or_empty(variant->seen.way));
    strings_add_once(places, finding_key(variant));
  }
  return (ways->len < MOST_WAYS && !strings_contain(ways, text_or_empty(single->seen.way))) ||
         (places->len < MOST_PLACES && !strings_contain(places, finding_key(single)));
}

bool finding_would_learn(const Finding *finding, const Finding *single) {
  return is_new_variant(finding, single) || !has_target(finding, single->seen.target);
}

static void add_other_target(Finding *finding, const Finding *single) {
  item_assign(&sighting_type, items_add_new(finding->also, &sighting_type), &single->seen);
}

static void learn(Finding *finding, const Finding *single) {
  Finding *at_place = variant_at_place(finding, single);
  if (at_place && !is_new_variant(finding, single))
    add_other_target(at_place, single);
  else
    items_add_copy(finding->variants, single);
  if (!has_target(finding, single->seen.target))
    add_other_target(finding, single);
}

static Finding *finding_of(GPtrArray *members) {
  g_ptr_array_sort(members, compare_visibility);
  Finding *finding = item_copy(members->pdata[0]);
  finding->variants = items_new();
  FOR_EACH (const Finding *, single, members)
    if (finding_would_learn(finding, single))
      learn(finding, single);
  return finding;
}

GPtrArray *findings_group(const GPtrArray *singles) {
  g_autoptr(GPtrArray) named = items_new();
  items_extend(named, singles);
  give_ids(named);
  GPtrArray *findings = items_new();
  FOR_EACH (const Finding *, first, named) {
    if (ITEMS_FIND(Finding, findings, id, first->id))
      continue;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    FOR_EACH (Finding *, single, named)
      if (g_str_equal(single->id, first->id))
        g_ptr_array_add(members, single);
    g_ptr_array_add(findings, finding_of(members));
  }
  return findings;
}
