#include "report/join.h"

#include "report/report.h"
#include "report/verdict.h"
#include "support/files.h"
#include "support/strings.h"

static int gravity(const json_t *row) {
  const char *verdict = json_get_text(row, "verdict");
  if (g_str_equal(verdict, "inconclusive")) /* a longer search cures one that has `unmet` */
    return json_object_get(row, "unmet") ? 1 : 2;
  return g_str_equal(verdict, "diverged") ? 3 : 0;
}

static void add_missing(json_t *sum, const json_t *part, const char *key) {
  if (json_object_get(part, key) && !json_object_get(sum, key))
    json_object_set_new(sum, key, json_array());
  json_t *list = json_object_get(sum, key);
  JSON_FOR_EACH (element, json_object_get(part, key))
    if (!json_has_equal(list, element))
      json_array_append(list, element);
}

static void add_row(json_t *rows, json_t *row, const char *configuration) {
  if (*json_get_text(row, "reason"))
    json_object_set_new(
        row, "reason",
        json_text_printf("with %s, %s", configuration, json_get_text(row, "reason")));
  json_t *known = json_find(rows, "name", json_get_text(row, "name"));
  if (!known) {
    json_array_append(rows, row);
    return;
  }
  target_counts_add(known, row);
  if (gravity(row) > gravity(known)) {
    json_object_del(known, "unmet");
    json_object_del(known, "cause");
    json_copy_members(known, row, WORDS("verdict", "reason", "cause"));
  }
  if (gravity(row) == 1 && (gravity(known) == 1 || json_equal(json_object_get(known, "reason"),
                                                              json_object_get(row, "reason"))))
    add_missing(known, row, "unmet");
  add_missing(known, row, "findings");
  add_missing(known, row, "reaches");
  if (!json_get_flag(row, "is_helper"))
    json_object_set_new(known, "is_helper", json_false());
}

/* Both have the same text, and differ in which lines have code and which ran. */
static void add_marks(json_t *sum, const json_t *other, GHashTable *ran) {
  JSON_FOR_EACH (hunk, json_object_get(sum, "hunks")) {
    const json_t *others =
        json_object_get(json_array_get(json_object_get(other, "hunks"), hunk_index), "lines");
    JSON_FOR_EACH (line, json_object_get(hunk, "lines")) {
      json_t *mark = json_object_get(json_array_get(others, line_index), "ran");
      if (json_is_boolean(mark) && !json_get_flag(line, "ran"))
        json_object_set(line, "ran", mark);
      if (json_get_flag(line, "ran"))
        g_hash_table_add(ran,
                         path_with_line(json_get_text(sum, "file"), json_get_number(line, "new")));
    }
  }
}

static void add_coverage(json_t *sum, const json_t *part) {
  json_t *files = json_object_get(sum, "diff");
  g_autoptr(GHashTable) ran = string_set_new();
  JSON_FOR_EACH (file, json_object_get(part, "diff")) {
    json_t *known = json_find(files, "file", json_get_text(file, "file"));
    if (known)
      add_marks(known, file, ran);
    else
      json_array_append(files, file);
  }
  add_missing(sum, part, "lines_not_run");
  json_t *lines = json_object_get(sum, "lines_not_run");
  for (size_t i = json_array_size(lines); i-- > 0;) {
    const json_t *line = json_array_get(lines, i);
    g_autofree char *key =
        path_with_line(json_get_text(line, "file"), json_get_number(line, "line"));
    if (g_hash_table_contains(ran, key))
      json_array_remove(lines, i);
  }
  if (json_get_number(json_object_get(sum, "progress"), "lines") == 0)
    json_copy_members(sum, part, WORDS("progress"));
}

static void add_configuration(json_t *sum, const Search *search) {
  const char *name = search->subject->configuration->name;
  g_autoptr(json_t) part = report_new(search->subject, search->evidence);
  JSON_FOR_EACH (row, json_object_get(part, "targets"))
    add_row(json_object_get(sum, "targets"), row, name);
  for (const char *const *key = WORDS("findings", "accepted", "waivers", "notes", "changed"); *key;
       key++)
    add_missing(sum, part, *key);
  add_coverage(sum, part);
  json_object_set_new(sum, "runs",
                      json_integer(json_get_number(sum, "runs") + json_get_number(part, "runs")));
}

json_t *report_of_search(const Search *search) {
  g_autoptr(json_t) first = report_new(search->subject, search->evidence);
  json_t *report = json_deep_copy(first); /* its lists are the evidence's own */
  while ((search = search->next))
    add_configuration(report, search);
  json_object_set_new(report, "verdict",
                      json_string(verdict_overall(json_object_get(report, "targets"))));
  return report;
}
