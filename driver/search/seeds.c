#include "search/seeds.h"

#include "runtime/worker/search/seed_file.h"
#include "search/kin.h"
#include "support/files.h"
#include "support/git.h"
#include "support/strings.h"
#include "syntax/commands.h"
#include "syntax/kinds.h"
#include "syntax/literals.h"
#include "syntax/passages.h"

#include <string.h>
#include <sys/stat.h>

enum { MOST_FILES = 4000, LARGEST_FILE = 2 << 20, MOST_BYTES_READ = 24 << 20 };
enum { MOST_SEEDS = 20000, LARGEST_SEED = 256 << 10, MOST_BYTES_WRITTEN = 8 << 20 };
enum { SHORT_FILE = 256, LONGEST_PASSAGE = 4096, LONGEST_WORD = 64 };

/* How promising a file or a seed is, best first. For OF_KIN, see kin.h. */
typedef enum { OF_PATCH, OF_KIN, OF_TESTS, OF_DOCS, OF_REST } Rank;

typedef struct {
  const char *path;
  Rank rank;
  /* Its index in its folder. Sorting by this keeps a huge folder from crowding out the others. */
  unsigned turn;
} Source;

typedef struct {
  GBytes *bytes;
  const char *path;
  enum tc_seed_kind kind;
  Rank rank;
  guint32 turn;
} Seed;

typedef struct {
  GArray *seeds;
  GHashTable *seen; /* their bytes */
  GHashTable *akin; /* the paths that are named for something in the patch */
  size_t bytes_read;
} Harvest;

char *seeds_path(const Subject *subject) {
  return g_build_filename(subject->workspace->scratch, "project-seeds", NULL);
}

static bool suggests_inputs(const char *path) {
  return text_matches(
      "test|fuzz|corp(us|ora)|seed|sample|example|fixture|regress|(^|/)(spec|data|input|"
      "case|bug|bench|demo)",
      path);
}

/* Hidden files, and those of the build and of packaging. */
static bool is_housekeeping(const char *path) {
  return is_build_script(path) || is_template(path) ||
         text_matches(
             "(^|/)(\\.|debian/|LICEN[CS]E|COPYING|AUTHORS|CHANGE|NEWS|config\\.(guess|sub)$|"
             "ltmain)|\\.(m4|am|ac|cmake|mak|sln|v[cs][a-z]*|filters|pc\\.in|map|pdf)$",
             path);
}

static bool is_dictionary(const char *path) {
  return ends_with_any(path, WORDS(".dict", ".dictionary"));
}

static bool is_script(const char *path, const char *text) {
  return ends_with_any(path, WORDS(".sh", ".py", ".pl", ".rb", ".t", ".test", ".bats")) ||
         g_str_has_prefix(text, "#!") || strstr(text, "\necho ");
}

/* Empty if the file is missing, too large, or a symbolic link, which may lead out of the
 * project. */
static GBytes *read_file(Harvest *harvest, const Revision *revision, const char *path) {
  g_autofree char *full = revision_path(revision, path);
  struct stat status;
  char *text = NULL;
  gsize size = 0;
  if (!revision_lists(revision, path) || lstat(full, &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size > LARGEST_FILE || !g_file_get_contents(full, &text, &size, NULL))
    return g_bytes_new(NULL, 0);
  harvest->bytes_read += size;
  return g_bytes_new_take(text, size);
}

static GPtrArray *parts_of(const char *path, GBytes *contents) {
  GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  gsize size = 0;
  const char *text = g_bytes_get_data(contents, &size);
  if (size == 0 || memchr(text, 0, size))
    return parts;
  if (is_code(path))
    literals_of_code(text, size, parts);
  else if (is_dictionary(path))
    literals_of_dictionary(text, parts);
  else if (is_prose(path))
    passages_of_prose(text, parts);
  else if (size > SHORT_FILE)
    passages_of_data(text, parts);
  if (!is_code(path) && !is_prose(path) && is_script(path, text))
    literals_of_script(text, parts);
  return parts;
}

/* Whether the text is plain words with spaces. Such a literal is usually a test's message and not
 * an input, so it ranks lower. */
static bool is_sentence(GBytes *bytes) {
  gsize size = 0;
  const char *text = g_bytes_get_data(bytes, &size);
  size_t others = 0;
  for (size_t i = 0; i < size; i++)
    others += !g_ascii_isalpha(text[i]) && !(text[i] && strchr(" _.,", text[i]));
  return others <= size / 32 && memchr(text, ' ', size);
}

static void add_seed(Harvest *harvest, Seed seed) {
  const size_t longest = seed.kind == TC_FILE_SEED   ? LARGEST_SEED
                         : seed.kind == TC_WORD_SEED ? LONGEST_WORD
                                                     : LONGEST_PASSAGE;
  const size_t size = g_bytes_get_size(seed.bytes);
  if (size == 0 || size > longest ||
      (seed.kind != TC_WORD_SEED && g_hash_table_contains(harvest->seen, seed.bytes)))
    return;
  if (seed.kind == TC_TEXT_SEED && is_sentence(seed.bytes))
    seed.rank = MIN(seed.rank + 2, OF_REST);
  /* Dictionary words keep their order. Other seeds are shuffled by hash, so that every file has
   * some near the front. */
  seed.turn =
      seed.kind == TC_WORD_SEED ? harvest->seeds->len : g_bytes_hash(seed.bytes) * 0x9e3779b1u;
  g_bytes_ref(seed.bytes);
  g_array_append_val(harvest->seeds, seed);
  g_hash_table_add(harvest->seen, seed.bytes);
}

static GHashTable *set_of(const GPtrArray *parts) {
  GHashTable *set = g_hash_table_new(g_bytes_hash, g_bytes_equal);
  FOR_EACH (GBytes *, part, parts)
    g_hash_table_add(set, part);
  return set;
}

static Rank rank_by_path(const char *path) {
  return is_prose(path)                                 ? OF_DOCS
         : suggests_inputs(path) || is_dictionary(path) ? OF_TESTS
                                                        : OF_REST;
}

/* `others` are the parts of the file on the other side, or NULL if it is the same there. */
static void add_file(Harvest *harvest, const char *path, GBytes *contents, const GPtrArray *parts,
                     const GPtrArray *others) {
  g_autoptr(GHashTable) unchanged = set_of(others ? others : parts);
  const Rank changed = rank_by_path(path) == OF_REST ? OF_DOCS : OF_PATCH;
  const Rank usual = g_hash_table_contains(harvest->akin, path) && changed == OF_PATCH
                         ? OF_KIN
                         : rank_by_path(path);
  if (!is_code(path) && !is_dictionary(path))
    add_seed(harvest, (Seed){contents, path, TC_FILE_SEED, others ? changed : usual, 0});
  FOR_EACH (GBytes *, part, parts)
    add_seed(harvest, (Seed){part, path, is_dictionary(path) ? TC_WORD_SEED : TC_TEXT_SEED,
                             g_hash_table_contains(unchanged, part) ? usual : changed, 0});
}

static GPtrArray *commands_in(const char *path, GBytes *contents) {
  GPtrArray *commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  const char *text = g_bytes_get_data(contents, NULL);
  if (text && suggests_inputs(path) && !is_code(path) && !is_prose(path) &&
      !ends_with_any(path, WORDS(".py", ".pl", ".rb")) && is_script(path, text))
    commands_of_script(text, commands);
  return commands;
}

/* `before` is NULL if the file is the same on the old side. */
static void add_commands(Harvest *harvest, const char *path, GBytes *contents, GBytes *before) {
  g_autoptr(GPtrArray) commands = commands_in(path, contents);
  g_autoptr(GPtrArray) earlier = before ? commands_in(path, before) : g_ptr_array_ref(commands);
  g_autoptr(GHashTable) unchanged = set_of(earlier);
  FOR_EACH (GBytes *, command, commands)
    add_seed(harvest, (Seed){command, path, TC_COMMAND_SEED,
                             g_hash_table_contains(unchanged, command) ? OF_TESTS : OF_PATCH, 0});
}

static void add_source(Harvest *harvest, const Subject *subject, const Source *source) {
  g_autoptr(GBytes) after = read_file(harvest, subject->revisions[NEW], source->path);
  g_autoptr(GPtrArray) new_parts = parts_of(source->path, after);
  if (source->rank != OF_PATCH) {
    add_file(harvest, source->path, after, new_parts, NULL);
    add_commands(harvest, source->path, after, NULL);
    return;
  }
  g_autoptr(GBytes) before = read_file(harvest, subject->revisions[OLD], source->path);
  g_autoptr(GPtrArray) old_parts = parts_of(source->path, before);
  add_file(harvest, source->path, after, new_parts, old_parts);
  add_file(harvest, source->path, before, old_parts, new_parts);
  add_commands(harvest, source->path, after, before);
}

static int compare_sources(const void *one, const void *other) {
  const Source *a = one;
  const Source *b = other;
  return a->rank != b->rank ? (int)a->rank - (int)b->rank : (int)a->turn - (int)b->turn;
}

/* Untracked files are left out: they may be private, and a seed can end up in a report. */
static GPtrArray *list_tracked(const Subject *subject) {
  const Revision *new = subject->revisions[NEW];
  GPtrArray *paths = new->is_working_tree ? git_list_tracked(new->origin, ".") : strings_new();
  if (!new->is_working_tree)
    strings_extend(paths, new->files);
  strings_extend(paths, subject->revisions[OLD]->files);
  strings_sort_unique(paths);
  return paths;
}

static GArray *choose_sources(const Subject *subject, const GPtrArray *paths) {
  GArray *sources = g_array_new(FALSE, FALSE, sizeof(Source));
  g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  FOR_EACH (const char *, path, paths) {
    if (is_housekeeping(path) || (is_code(path) && !is_auxiliary(path) && !suggests_inputs(path)))
      continue;
    char *folder = g_path_get_dirname(path);
    bool differs = !options_are_single(subject->options) &&
                   strings_contain_sorted(subject->differing_files, path);
    Source source = {path, differs ? OF_PATCH : rank_by_path(path),
                     GPOINTER_TO_UINT(g_hash_table_lookup(counts, folder))};
    g_hash_table_insert(counts, folder, GUINT_TO_POINTER(source.turn + 1));
    g_array_append_val(sources, source);
  }
  g_array_sort(sources, compare_sources);
  return g_array_set_size(sources, MIN(sources->len, MOST_FILES));
}

static int compare_seeds(const void *one, const void *other) {
  const Seed *a = one;
  const Seed *b = other;
  return a->rank != b->rank ? (int)a->rank - (int)b->rank
                            : (a->turn > b->turn) - (a->turn < b->turn);
}

static GString *pack(const GArray *seeds) {
  GString *file = g_string_new(NULL);
  for (guint i = 0; i < MIN(seeds->len, MOST_SEEDS); i++) {
    const Seed *seed = &g_array_index(seeds, Seed, i);
    const struct tc_seed_header header = {g_bytes_get_size(seed->bytes), strlen(seed->path) + 1,
                                          seed->kind, seed->rank == OF_PATCH};
    if (header.size > LONGEST_PASSAGE && file->len > MOST_BYTES_WRITTEN / 2)
      continue;
    if (file->len > MOST_BYTES_WRITTEN)
      break;
    g_string_append_len(file, (const char *)&header, sizeof header);
    g_string_append_len(file, seed->path, header.name_size);
    g_string_append_len(file, g_bytes_get_data(seed->bytes, NULL), header.size);
  }
  return file;
}

static void clear_seed(void *seed) {
  g_bytes_unref(((Seed *)seed)->bytes);
}

bool seeds_write(const Subject *subject, GError **error) {
  g_autofree char *path = seeds_path(subject);
  if (file_is_plain(path))
    return true;
  g_autoptr(GPtrArray) paths = list_tracked(subject);
  g_autoptr(GArray) sources = choose_sources(subject, paths);
  g_autoptr(GArray) seeds = g_array_new(FALSE, FALSE, sizeof(Seed));
  g_autoptr(GHashTable) seen = g_hash_table_new(g_bytes_hash, g_bytes_equal);
  g_array_set_clear_func(seeds, clear_seed);
  g_autoptr(GHashTable) akin = kin_find(subject, paths);
  Harvest harvest = {seeds, seen, akin, 0};
  for (guint i = 0; i < sources->len && harvest.bytes_read < MOST_BYTES_READ; i++)
    add_source(&harvest, subject, &g_array_index(sources, Source, i));
  g_array_sort(seeds, compare_seeds);
  g_autoptr(GString) file = pack(seeds);
  return file_write(path, file->str, file->len, error);
}
