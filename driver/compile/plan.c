#include "compile/plan.h"

#include "revisions/diff.h"
#include "sources/unit.h"
#include "subject/guests.h"
#include "subject/internals.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

/* The identifiers in the project's headers, which tell the plugin what is public. A test's headers
 * count only if a unit reads them. Headers that all declare nothing, like a config.h, give null. */
static json_t *header_names(const Subject *subject) {
  Revision *revision = subject->revisions[NEW];
  g_autoptr(GHashTable) candidates = units_dependencies(subject->units[NEW]);
  FOR_EACH (const char *, path, revision->files)
    if (!is_auxiliary(path) && !options_exclude(subject->options, path))
      string_set_add(candidates, path);
  g_autoptr(GPtrArray) paths = string_set_sorted(candidates);
  g_autoptr(GHashTable) names = string_set_new();
  bool has_interface = subject->adapters->len > 0;
  FOR_EACH (const char *, path, paths) {
    if (!is_header(path) || g_path_is_absolute(path))
      continue;
    const Outline *outline = revision_outline(revision, path);
    string_set_merge(names, outline->words);
    has_interface |= g_hash_table_size(outline->declarations) > 0;
  }
  g_autoptr(GList) wrappers = g_hash_table_get_values(subject->wrapped);
  for (const GList *wrapper = wrappers; wrapper; wrapper = wrapper->next)
    string_set_add(names, wrapper->data);
  g_autoptr(GPtrArray) sorted = string_set_sorted(names);
  return has_interface ? json_texts(sorted) : json_null();
}

static json_t *bitcode_names(const GPtrArray *units) {
  json_t *names = json_array();
  FOR_EACH (const Unit *, unit, units)
    json_array_append_new(names, json_string(unit->bitcode));
  return names;
}

static bool links_other_library(const Subject *subject) {
  const char *const *parts_of_libc = WORDS("-lm", "-lc", "-ldl", "-lrt", "-lpthread", "-pthread");
  FOR_EACH (const char *, flag, subject->link_flags)
    if ((g_str_has_prefix(flag, "-l") || *flag != '-') && !g_strv_contains(parts_of_libc, flag))
      return true;
  return false;
}

/* The uncompiled files, which may define a function that the compiled ones only declare. Null if a
 * linked library could define it too. */
static json_t *uncompiled_files(const Subject *subject) {
  g_autoptr(GPtrArray) paths = strings_new();
  FOR_EACH (const char *, path, subject->revisions[NEW]->files) {
    const Unit *unit = units_find(subject->units[NEW], path);
    if ((is_source(path) || is_other_language(path) || is_template(path)) && !is_auxiliary(path) &&
        (!unit || unit->errors))
      strings_add(paths, path);
  }
  return links_other_library(subject) ? json_null() : json_texts(paths);
}

static json_t *describe_guests(const Subject *subject) {
  json_t *guests = json_array();
  FOR_EACH (const Guest *, guest, subject->guests) {
    json_t *row = json_pack("{so sb s[] s[]}", "file", json_text(guest->paths->pdata[0]), "is_tool",
                            guest->is_tool, "old", "new");
    for (Side side = OLD; side < SIDE_COUNT; side++)
      FOR_EACH (const char *, path, guest->paths)
        json_array_append_new(json_object_get(row, side_name(side)),
                              json_string(units_find(subject->guest_units[side], path)->bitcode));
    json_object_set_new(row, "new_names", json_texts(guest->new_names));
    json_array_append_new(guests, row);
  }
  return guests;
}

/* The project's headers that the units read. The plugin looks in their comments for how a function
 * can be called. */
static json_t *included_headers(const Subject *subject) {
  g_autoptr(GHashTable) files = units_dependencies(subject->units[NEW]);
  g_autoptr(GPtrArray) paths = string_set_sorted(files);
  g_autoptr(GPtrArray) headers = strings_new();
  FOR_EACH (const char *, path, paths)
    if (is_header(path) && !g_path_is_absolute(path))
      strings_add(headers, path);
  return json_texts(headers);
}

/* For each file, by its name alone, the first and last line of each run that the patch adds. */
static json_t *edited_lines(const Subject *subject) {
  json_t *files = json_object();
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    const char *name = path_name(hunk->name);
    if (!json_object_get(files, name))
      json_object_set_new(files, name, json_array());
    json_array_append_new(json_object_get(files, name),
                          json_pack("[ii]", (int)hunk->first_line[NEW],
                                    (int)(hunk->first_line[NEW] + hunk->lines[NEW]->len) - 1));
  }
  return files;
}

json_t *plan_new(const Subject *subject) {
  g_autoptr(GPtrArray) functions = strings_of((const char *const *)subject->options->functions);
  strings_sort_unique(functions);
  json_t *plan = json_pack("{so so so so}", "old", bitcode_names(subject->units[OLD]), "new",
                           bitcode_names(subject->units[NEW]), "functions", json_texts(functions),
                           "header_names", header_names(subject));
  json_object_set_new(plan, "headers", included_headers(subject));
  json_object_set_new(plan, "edited", edited_lines(subject));
  json_object_set_new(plan, "uncompiled", uncompiled_files(subject));
  if (options_are_single(subject->options))
    json_object_set_new(plan, "single", json_true());
  g_auto(Internals) internals = internals_find(subject);
  json_object_set_new(plan, "internal_headers", json_texts(internals.headers));
  json_object_set_new(plan, "internal_names", json_texts(internals.names));
  json_object_set_new(plan, "is_program", json_boolean(internals.is_program));
  if (guests_are_welcome(subject))
    json_object_set_new(plan, "guests", describe_guests(subject));
  g_autoptr(json_t) harness = json_object();
  for (Side side = OLD; side < SIDE_COUNT; side++)
    FOR_EACH (const Unit *, unit, subject->harness[side])
      json_object_set_new(harness, side_name(side), json_string(unit->bitcode));
  if (json_object_size(harness) > 0)
    json_object_set(plan, "harness", harness);
  return plan;
}
