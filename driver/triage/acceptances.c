#include "triage/acceptances.h"

#include "model/remarks.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

static const char relative_path[] = ".twincall/accepted.json";

char *acceptances_path(const char *project) {
  return g_build_filename(project, relative_path, NULL);
}

static const char *flaw_of_target(const json_t *target) {
  if (!*json_get_text(target, "name") || !*json_get_text(target, "code"))
    return "each of \"targets\" needs a \"name\" and a \"code\"";
  g_autoptr(GString) input = hex_decode(json_get_text(target, "input"));
  return input ? NULL : "\"input\" must be pairs of hexadecimal digits";
}

static const char *flaw_of(const json_t *entry) {
  if (!*json_get_text(entry, "id"))
    return "an acceptance needs an \"id\"";
  if (!g_strv_contains(WORDS("fix", "equivalent"), json_get_text(entry, "as")))
    return "\"as\" must be \"fix\" or \"equivalent\"";
  if (!*json_get_text(entry, "why"))
    return "\"why\" must give the reason";
  if (json_array_size(json_object_get(entry, "targets")) == 0)
    return "\"targets\" must list what was accepted";
  JSON_FOR_EACH (target, json_object_get(entry, "targets"))
    if (flaw_of_target(target))
      return flaw_of_target(target);
  return NULL;
}

static bool validate(const json_t *file, const GArray *lines, GError **error) {
  json_int_t version = json_get_number(file, "version");
  const json_t *entries = json_object_get(file, "accepted");
  if (version > FORMAT_VERSION)
    return FAIL(error, "it is from a newer twincall: its version is %lld, and this one knows %d",
                version, FORMAT_VERSION);
  if (version < 1 || !json_is_array(entries))
    return FAIL(error, "line 1: expected {\"version\": %d, \"accepted\": [...]}", FORMAT_VERSION);
  JSON_FOR_EACH (entry, entries)
    if (flaw_of(entry))
      return FAIL(error, "line %u: %s", g_array_index(lines, unsigned, entry_index),
                  flaw_of(entry));
  return true;
}

/* The file as JSON, so that keys that twincall does not know are written back. `lines`, if not
 * NULL, gets the line on which each entry begins. */
static json_t *read_file(const char *path, GArray **lines, GError **error) {
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return json_pack("{si s[]}", "version", FORMAT_VERSION, "accepted");
  g_autofree char *bytes = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &bytes, &size, error))
    return NULL;
  g_autoptr(json_t) file = json_parse_edited(bytes, size, error);
  g_autoptr(GArray) found = file ? json_lines_of_elements(bytes, size, "accepted") : NULL;
  if (!file || !validate(file, found, error)) {
    g_prefix_error(error, "cannot use %s, which was left as it is: ", path);
    return NULL;
  }
  if (lines)
    *lines = g_steal_pointer(&found);
  return g_steal_pointer(&file);
}

static GPtrArray *read_entries(const char *root, GArray **lines, GError **error) {
  g_autofree char *path = acceptances_path(root);
  g_autoptr(json_t) file = read_file(path, lines, error);
  if (!file)
    return NULL;
  g_autoptr(GPtrArray) entries = items_new();
  JSON_FOR_EACH (written, json_object_get(file, "accepted")) {
    Acceptance *entry = item_from_json(&acceptance_type, written, error);
    if (!entry)
      return NULL;
    g_ptr_array_add(entries, entry);
  }
  return g_steal_pointer(&entries);
}

GPtrArray *acceptances_read(const char *project, GError **error) {
  return read_entries(project, NULL, error);
}

Fit acceptance_fit(const Acceptance *acceptance, const Finding *single) {
  bool has_key = false;
  Fit fit = FIT_OTHER_TARGETS;
  FOR_EACH (const AcceptedTarget *, target, acceptance->targets) {
    has_key |= g_str_equal(accepted_key(acceptance, target), finding_key(single));
    if (fit != FIT_PLACE && g_str_equal(target->name, single->seen.target))
      fit = g_strcmp0(target->code, single->seen.code) == 0 ? FIT_PLACE : FIT_LAPSED;
  }
  return has_key ? fit : FIT_NONE;
}

bool acceptances_list(const GPtrArray *acceptances, const Finding *single) {
  FOR_EACH (const Acceptance *, entry, acceptances)
    if (acceptance_fit(entry, single) == FIT_PLACE &&
        (!single->seen.way || single->acceptance ||
         (single->command ? ITEMS_FIND(AcceptedTarget, entry->targets, way, single->seen.way)
                          : ITEMS_FIND(AcceptedTarget, entry->targets, input,
                                       text_or_empty(single->seen.input)))))
      return true;
  return false;
}

/* All entries are searched, since a merge of two branches may leave one id twice. */
static bool has_target(const GPtrArray *acceptances, const char *id, const AcceptedTarget *target) {
  FOR_EACH (const Acceptance *, entry, acceptances)
    if (g_str_equal(entry->id, id) && items_contain(entry->targets, target))
      return true;
  return false;
}

static bool is_among(const GPtrArray *acceptances, const Acceptance *entry) {
  FOR_EACH (const AcceptedTarget *, target, entry->targets)
    if (!has_target(acceptances, entry->id, target))
      return false;
  return true;
}

/* Adds the entries below `root` to `all`, and a waiver for each that the old side does not have.
 * `on_old_side` is NULL if that side's file cannot be read. */
static bool add_from(const char *root, GPtrArray *all, const GPtrArray *on_old_side,
                     GPtrArray *waivers, GError **error) {
  g_autoptr(GArray) lines = NULL;
  g_autoptr(GPtrArray) entries = read_entries(root, &lines, error);
  if (!entries)
    return false;
  FOR_EACH (const Acceptance *, entry, entries) {
    if (is_among(all, entry))
      continue;
    items_add_copy(all, entry);
    if (waivers && !(on_old_side && is_among(on_old_side, entry)))
      waiver_add(waivers, WAIVER_ACCEPTANCE, relative_path,
                 g_array_index(lines, unsigned, entry_index), "%s as %s: %s", entry->id, entry->as,
                 entry->why);
  }
  return true;
}

GPtrArray *acceptances_in_force(const char *project, Revision *const revisions[SIDE_COUNT],
                                GPtrArray *waivers, GError **error) {
  g_autoptr(GPtrArray) all = items_new();
  g_autoptr(GPtrArray) earlier = read_entries(revisions[OLD]->root, NULL, NULL);
  bool is_in_patch = g_str_equal(revisions[NEW]->origin, project) && revisions[OLD]->files->len > 0;
  if (revisions[NEW]->commit && !add_from(revisions[NEW]->root, all, earlier, waivers, error))
    return NULL;
  return add_from(project, all, earlier, is_in_patch ? waivers : NULL, error)
             ? g_steal_pointer(&all)
             : NULL;
}

static json_t *new_target(const Finding *single) {
  const Sighting *seen = &single->seen;
  return json_pack("{ss ss ss ss ss ss ss ss ss* ss*}", "name", seen->target, "code",
                   text_or_empty(seen->code), "key", finding_key(single), "kind",
                   finding_kind_word(single), "path", seen->path, "old", seen->old, "new",
                   seen->new, "input", text_or_empty(seen->input), "program", seen->program, "way",
                   single->command ? seen->way : NULL);
}

static json_t *new_entry(const Finding *finding, const char *as, const char *why) {
  json_t *targets = json_array();
  g_autoptr(GPtrArray) singles = finding_split(finding);
  FOR_EACH (const Finding *, single, singles)
    json_array_append_new(targets, new_target(single));
  return json_pack("{ss ss so ss ss ss ss ss* so}", "id", finding->id, "as", as, "why",
                   json_text(why), "kind", finding_kind_word(finding), "path", finding->seen.path,
                   "old", finding->seen.old, "new", finding->seen.new, "harness", finding->harness,
                   "targets", targets);
}

static bool have_same(const json_t *a, const json_t *b, const char *key) {
  return g_str_equal(json_get_text(a, key), json_get_text(b, key));
}

/* Whether the list has the same sighting, or its target with other code. */
static bool is_superseded(const json_t *earlier, const json_t *targets) {
  bool has_other_code = false;
  bool has_same_code = false;
  JSON_FOR_EACH (target, targets) {
    if (!have_same(earlier, target, "name"))
      continue;
    if (have_same(earlier, target, "key") && have_same(earlier, target, "way") &&
        have_same(earlier, target, json_object_get(target, "program") ? "program" : "input"))
      return true;
    has_same_code |= have_same(earlier, target, "code");
    has_other_code |= !have_same(earlier, target, "code");
  }
  return has_other_code && !has_same_code;
}

/* Entries are sorted by id, so that two branches that each add one seldom conflict. An entry with
 * the same id is replaced, but keeps the sightings that the new one lacks. */
static void insert(json_t *entries, json_t *entry) {
  json_t *targets = json_object_get(entry, "targets");
  size_t place = 0;
  for (size_t i = json_array_size(entries); i-- > 0;) {
    json_t *other = json_array_get(entries, i);
    if (!g_str_equal(json_get_text(other, "id"), json_get_text(entry, "id")))
      continue;
    JSON_FOR_EACH (target, json_object_get(other, "targets"))
      if (!is_superseded(target, targets))
        json_array_append(targets, target);
    json_object_update_missing(entry, other);
    json_array_remove(entries, i);
  }
  while (place < json_array_size(entries) &&
         strcmp(json_get_text(json_array_get(entries, place), "id"), json_get_text(entry, "id")) <
             0)
    place++;
  json_array_insert(entries, place, entry);
}

static bool rewrite(const char *path, json_t *entry, GError **error) {
  g_autoptr(json_t) file = read_file(path, NULL, error);
  if (!file)
    return false;
  insert(json_object_get(file, "accepted"), entry);
  g_autofree char *json = json_print(file, JSON_INDENT(2));
  g_autofree char *text = g_strconcat(json, "\n", NULL);
  return file_write(path, text, strlen(text), error);
}

bool acceptances_add(const char *project, const Finding *finding, const char *as, const char *why,
                     GError **error) {
  g_autofree char *path = acceptances_path(project);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(json_t) entry = new_entry(finding, as, why);
  if (!folder_make(folder, error))
    return false;
  int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock < 0)
    return FAIL(error, "cannot open %s: %s", folder, g_strerror(errno));
  bool ok = flock(lock, LOCK_EX) == 0
                ? rewrite(path, entry, error)
                : FAIL(error, "cannot lock %s: %s", folder, g_strerror(errno));
  close(lock);
  return ok;
}
