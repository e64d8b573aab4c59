#include "report/combine.h"

#include "report/report.h"
#include "report/verdict.h"
#include "support/strings.h"
#include "triage/explain.h"

static void keep_common(json_t *array, const json_t *other) {
  g_autoptr(GHashTable) texts = string_set_new();
  JSON_FOR_EACH (element, other)
    g_hash_table_add(texts, json_print(element, JSON_ENCODE_ANY));
  for (size_t i = json_array_size(array); i-- > 0;) {
    g_autofree char *text = json_print(json_array_get(array, i), JSON_ENCODE_ANY);
    if (!g_hash_table_contains(texts, text))
      json_array_remove(array, i);
  }
}

static bool has_sighting(const json_t *findings, const json_t *sighting) {
  const json_t *finding = json_find(findings, "id", json_get_text(sighting, "id"));
  const char *target = json_get_text(sighting, "target");
  return g_str_equal(json_get_text(finding, "target"), target) ||
         json_find(json_object_get(finding, "also"), "target", target);
}

static void add_sighting(json_t *findings, const json_t *sighting) {
  json_t *finding = json_find(findings, "id", json_get_text(sighting, "id"));
  if (!finding)
    json_array_append_new(findings, json_deep_copy(sighting));
  else if (!has_sighting(findings, sighting))
    finding_add_sighting(finding, sighting);
}

static json_t *all_sightings(const json_t *reports, const char *key) {
  json_t *all = json_array();
  JSON_FOR_EACH (report, reports) {
    g_autoptr(json_t) sightings = findings_sightings(json_object_get(report, key));
    json_array_extend(all, sightings);
  }
  return all;
}

static void combine_findings(json_t *sum, const json_t *reports) {
  g_autoptr(json_t) accepted = all_sightings(reports, "accepted");
  g_autoptr(json_t) found = all_sightings(reports, "findings");
  JSON_FOR_EACH (sighting, found) {
    bool is_covered = false;
    JSON_FOR_EACH (other, found)
      is_covered |= finding_explains(other, sighting);
    if (!is_covered)
      add_sighting(json_object_get(sum, "findings"), sighting);
  }
  JSON_FOR_EACH (sighting, accepted)
    if (!has_sighting(json_object_get(sum, "findings"), sighting))
      add_sighting(json_object_get(sum, "accepted"), sighting);
}

static bool is_unchecked(const json_t *row) {
  return g_str_equal(json_get_text(row, "verdict"), "inconclusive") &&
         !json_object_get(row, "unmet");
}

/* What one run could not check stays unchecked. What it only did not reach, another may have. */
static void add_row(json_t *sum, json_t *row) {
  target_counts_add(sum, row);
  if (is_unchecked(sum))
    return;
  if (is_unchecked(row) || !json_object_get(row, "unmet")) {
    json_copy_members(sum, row, WORDS("verdict", "reason", "cause"));
    json_object_del(sum, "unmet");
  } else if (json_object_get(sum, "unmet")) {
    keep_common(json_object_get(sum, "unmet"), json_object_get(row, "unmet"));
  }
}

static void judge_row(json_t *row, const json_t *sightings) {
  json_t *ids = finding_ids_in(sightings, json_get_text(row, "name"));
  json_object_set_new(row, "findings", ids);
  if (json_array_size(ids) == 0 && is_unchecked(row))
    return;
  g_autofree char *reason =
      json_array_size(ids) == 0 && json_object_get(row, "unmet") ? verdict_why_unmet(row) : NULL;
  const char *verdict = json_array_size(ids) > 0 ? "diverged"
                        : reason                 ? "inconclusive"
                                                 : "plausible";
  json_object_update_new(row,
                         json_pack("{ss so}", "verdict", verdict, "reason", json_text(reason)));
  if (!reason) {
    json_object_del(row, "unmet");
    json_object_del(row, "cause");
  }
}

static void combine_targets(json_t *sum, const json_t *reports, const json_t *gaps) {
  json_t *rows = json_object_get(sum, "targets");
  g_autoptr(json_t) by_name = json_object();
  g_autoptr(json_t) sightings = findings_sightings(json_object_get(sum, "findings"));
  JSON_FOR_EACH (report, reports) {
    JSON_FOR_EACH (row, json_object_get(report, "targets")) {
      json_t *known = json_object_get(by_name, json_get_text(row, "name"));
      if (known)
        add_row(known, row);
      else
        json_object_set_new(by_name, json_get_text(row, "name"), json_deep_copy(row));
    }
  }
  JSON_FOR_EACH (sighting, sightings) {
    const char *name = json_get_text(sighting, "target");
    if (!json_object_get(by_name, name))
      json_object_set_new(by_name, name,
                          json_pack("{ss ss si}", "name", name, "verdict", "diverged", "runs", 0));
  }
  for (void *at = json_object_iter(by_name); at; at = json_object_iter_next(by_name, at)) {
    judge_row(json_object_iter_value(at), sightings);
    json_array_append(rows, json_object_iter_value(at));
  }
  JSON_FOR_EACH (gap, gaps)
    json_array_append_new(rows, verdict_of_gap(gap));
}

static json_t *lines_of_diff(const json_t *report) {
  json_t *lines = json_array();
  JSON_FOR_EACH (file, json_object_get(report, "diff"))
    JSON_FOR_EACH (hunk, json_object_get(file, "hunks"))
      json_array_extend(lines, json_object_get(hunk, "lines"));
  return lines;
}

static void add_coverage(json_t *sum, const json_t *report) {
  keep_common(json_object_get(sum, "lines_not_run"), json_object_get(report, "lines_not_run"));
  g_autoptr(json_t) ours = lines_of_diff(sum);
  g_autoptr(json_t) theirs = lines_of_diff(report);
  JSON_FOR_EACH (line, ours)
    if (json_get_flag(json_array_get(theirs, line_index), "ran"))
      json_object_set_new(line, "ran", json_true());
}

/* That something never ran holds only if every run says so. */
static bool note_holds(const json_t *note, const json_t *reports) {
  JSON_FOR_EACH (report, reports)
    if (g_str_equal(json_get_text(note, "kind"), "unreached") &&
        json_object_get(report, "verdict") &&
        !json_has_equal(json_object_get(report, "notes"), note))
      return false;
  return true;
}

static void add_notes(json_t *notes, const json_t *report, const json_t *reports) {
  JSON_FOR_EACH (note, json_object_get(report, "notes")) {
    const char *id = json_get_text(note, "id");
    if (!(*id ? json_find(notes, "id", id) != NULL : json_has_equal(notes, note)) &&
        note_holds(note, reports))
      json_array_append(notes, note);
  }
}

json_t *reports_combine(const json_t *reports, const json_t *gaps) {
  json_t *sum = report_new_empty("merge");
  json_int_t runs = 0;
  bool has_model = false;
  JSON_FOR_EACH (report, reports) {
    if (!has_model) {
      g_autoptr(json_t) model = json_deep_copy(report);
      json_copy_members(
          sum, model,
          WORDS("waivers", "fixes", "changed", "lines_not_run", "diff", "configuration"));
      has_model = json_object_get(report, "verdict") != NULL;
    } else if (json_object_get(report, "verdict")) {
      add_coverage(sum, report);
    }
    runs += json_get_number(report, "runs");
    add_notes(json_object_get(sum, "notes"), report, reports);
  }
  combine_findings(sum, reports);
  combine_targets(sum, reports, gaps);
  json_object_set_new(json_object_get(sum, "configuration"), "shard", json_null());
  json_object_update_new(sum,
                         json_pack("{ss sI}", "verdict",
                                   verdict_overall(json_object_get(sum, "targets")), "runs", runs));
  return sum;
}
