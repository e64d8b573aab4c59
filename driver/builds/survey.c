/* A file's time of access shows whether the build read it. Linux updates that time if it is older
 * than the time of change, unless the file system is mounted with noatime. */
#include "builds/survey.h"

#include "builds/database.h"
#include "builds/log.h"
#include "revisions/tree.h"
#include "sources/flags.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

enum { LONG_AGO = 1, MOST_GENERATED_BYTES = 256 << 20 };

struct Survey {
  const Copy *copy;
  GHashTable *before; /* from each path to its struct stat */
  bool sees_reads;
};

static void make_unread(const char *path, struct stat *status) {
  utimensat(AT_FDCWD, path, (struct timespec[]){{LONG_AGO, 0}, {0, UTIME_OMIT}},
            AT_SYMLINK_NOFOLLOW);
  lstat(path, status);
}

static bool file_system_notes_reads(const Copy *copy) {
  g_autofree char *path = g_build_filename(copy->wrappers, "read-me", NULL);
  g_autofree char *text = NULL;
  struct stat status = {0};
  file_write(path, "x", 1, NULL);
  make_unread(path, &status);
  return g_file_get_contents(path, &text, NULL, NULL) && lstat(path, &status) == 0 &&
         status.st_atime != LONG_AGO;
}

Survey *survey_begin(const Copy *copy) {
  Survey *survey = g_new(Survey, 1);
  *survey = (Survey){copy, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     file_system_notes_reads(copy)};
  g_autoptr(GPtrArray) paths = folder_files(copy->tree);
  FOR_EACH (const char *, path, paths) {
    g_autofree char *full = g_build_filename(copy->tree, path, NULL);
    struct stat *status = g_new0(struct stat, 1);
    make_unread(full, status);
    g_hash_table_insert(survey->before, g_strdup(path), status);
  }
  return survey;
}

void survey_free(Survey *survey) {
  g_hash_table_unref(survey->before);
  g_free(survey);
}

void survey_count_all_as_read(Survey *survey) {
  survey->sees_reads = false;
}

static int compare_units(const void *a, const void *b) {
  const Unit *first = *(Unit *const *)a;
  const Unit *second = *(Unit *const *)b;
  int order = strcmp(first->path, second->path);
  if (order != 0 || first->flags->len != second->flags->len)
    return order != 0 ? order : (int)first->flags->len - (int)second->flags->len;
  g_autofree char *first_flags = strings_join(first->flags, " ");
  g_autofree char *second_flags = strings_join(second->flags, " ");
  return strcmp(first_flags, second_flags);
}

static void add_from_database(const Copy *copy, const Place *place, GPtrArray *units) {
  g_autofree char *path =
      g_build_filename(copy->folder, BUILD_FOLDER, "compile_commands.json", NULL);
  g_autofree char *real = path_resolve(path, NULL);
  g_autoptr(GPtrArray) listed = units_new();
  g_autoptr(GHashTable) logged = units_paths(units);
  if (path_below(copy->tree, real))
    database_read_units(real, place, listed, NULL);
  FOR_EACH (const Unit *, unit, listed)
    if (!g_hash_table_contains(logged, unit->path))
      units_add(units, unit->path, unit->flags);
}

/* Whether a logged source was a feature test of configure or CMake. Those have been deleted by the
 * end of the build, or lie in CMakeFiles/. */
static bool is_probe(const Copy *copy, const char *path) {
  g_autofree char *full = path_resolve(path, copy->tree);
  bool is_unity_build = strstr(path, ".dir/") != NULL;
  return (is_tool_file(path) && !is_unity_build) ||
         (!g_str_has_prefix(path, "../") && !g_file_test(full, G_FILE_TEST_IS_REGULAR));
}

void survey_list_units(const Survey *survey, bool has_database, GPtrArray *units) {
  const Copy *copy = survey->copy;
  Place place = {.root = copy->tree, .is_copy = true};
  g_autoptr(GPtrArray) entries = log_read(copy->wrappers);
  FOR_EACH (GPtrArray *, entry, entries) {
    g_autofree char *folder = g_ptr_array_steal_index(entry, 0);
    flags_from_command(entry, folder, &place, units);
  }
  if (has_database)
    add_from_database(copy, &place, units);
  for (guint i = units->len; i-- > 0;)
    if (is_probe(copy, ((const Unit *)units->pdata[i])->path))
      g_ptr_array_remove_index(units, i);
  g_ptr_array_sort(units, compare_units);
}

static bool is_untouched(const struct stat *before, const struct stat *now) {
  return before && before->st_ino == now->st_ino && before->st_mtime == now->st_mtime &&
         memcmp(&before->st_ctim, &now->st_ctim, sizeof now->st_ctim) == 0;
}

static bool may_be_compiled(const char *path, const char *full, const struct stat *status) {
  bool is_bookkeeping = strstr(path, "autom4te.cache/") || strstr(path, ".deps/") ||
                        (is_tool_file(path) && !is_source(path) && !is_header(path));
  return !is_bookkeeping && status->st_size <= MOST_GENERATED_BYTES && !is_build_product(full);
}

/* Replaces the paths of the copy and the scratch folder with fixed ones. They differ in each run,
 * and the two sides' records may come from two runs. */
static char *without_own_paths(const Copy *copy, const char *text) {
  g_autofree char *scratch = g_path_get_dirname(copy->tree);
  g_autofree char *moved = place_name_in_text(&(Place){.root = copy->tree}, text);
  return text_replace(moved, scratch, "/twincall");
}

static void keep_written(const Copy *copy, const char *path, const struct stat *status,
                         Record *record) {
  g_autofree char *full = g_build_filename(copy->tree, path, NULL);
  g_autofree char *text = g_file_read_link(full, NULL);
  gsize size = 0;
  if (text)
    g_hash_table_insert(record->links, g_strdup(path), without_own_paths(copy, text));
  else if (may_be_compiled(path, full, status) && g_file_get_contents(full, &text, &size, NULL) &&
           strlen(text) == size)
    g_hash_table_insert(record->files, g_strdup(path), without_own_paths(copy, text));
}

void survey_finish(const Survey *survey, Record *record) {
  const Copy *copy = survey->copy;
  g_autoptr(GHashTable) remaining = string_set_new();
  g_autoptr(GHashTable) unread = string_set_new();
  g_autoptr(GPtrArray) paths = folder_files(copy->tree);
  FOR_EACH (const char *, path, paths) {
    g_autofree char *full = g_build_filename(copy->tree, path, NULL);
    struct stat status = {0};
    lstat(full, &status);
    string_set_add(remaining, path);
    if (!is_untouched(g_hash_table_lookup(survey->before, path), &status))
      keep_written(copy, path, &status, record);
    else if (survey->sees_reads && status.st_atime == LONG_AGO)
      string_set_add(unread, path);
  }
  g_autoptr(GPtrArray) given = string_set_sorted(survey->before);
  FOR_EACH (const char *, path, given) {
    if (!g_hash_table_contains(unread, path))
      g_hash_table_insert(record->inputs, g_strdup(path),
                          g_strdup(revision_digest(copy->revision, path)));
    if (!g_hash_table_contains(remaining, path))
      g_hash_table_insert(record->links, g_strdup(path), g_strdup(""));
  }
}
