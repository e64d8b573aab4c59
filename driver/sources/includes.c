#include "sources/includes.h"

#include "sources/flags.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

typedef struct {
  Revision *revision;
  GPtrArray *flags; /* grows by the folders that are guessed */
  GHashTable *reached;
  bool starts_outside; /* the unit lies outside the tree; only then are files outside it followed */
} Walk;

static char *find_in(Revision *revision, const char *folder, const char *name) {
  g_autofree char *joined = g_build_filename(folder, name, NULL);
  return revision_has(revision, joined) ? path_tidy(joined) : NULL;
}

static char *find_as_compiler_would(const Walk *walk, const char *includer, const char *include) {
  bool is_quoted = include[0] == '"';
  g_autofree char *own_folder = g_path_get_dirname(includer);
  char *found = is_quoted ? find_in(walk->revision, own_folder, include + 1) : NULL;
  for (guint i = 0; !found && i + 1 < walk->flags->len; i++) {
    const char *flag = walk->flags->pdata[i];
    if (flag_names_include_folder(flag) && (is_quoted || !g_str_equal(flag, "-iquote")))
      found = find_in(walk->revision, walk->flags->pdata[i + 1], include + 1);
  }
  return found;
}

/* A tracked file beats a generated one, the library's beats a test's, and a near one a far one. */
static int likelihood(const Walk *walk, const char *includer, const char *path) {
  enum { TRACKED = 1 << 20, NOT_AUXILIARY = 1 << 16, PER_SHARED_FOLDER = 1 << 10 };
  return (strings_contain(walk->revision->generated, path) ? 0 : TRACKED) +
         (is_auxiliary(path) && !is_auxiliary(includer) ? 0 : NOT_AUXILIARY) +
         ((int)path_shared_depth(includer, path) * PER_SHARED_FOLDER) - (int)strlen(path);
}

static const char *find_anywhere(const Walk *walk, const char *includer, const char *name) {
  g_autofree char *suffix = g_strconcat("/", name, NULL);
  const char *best = NULL;
  FOR_EACH (const char *, path, revision_namesakes(walk->revision, name))
    if ((g_str_equal(path, name) || g_str_has_suffix(path, suffix)) &&
        (!best || likelihood(walk, includer, path) > likelihood(walk, includer, best)))
      best = path;
  return best;
}

/* The flag for a guessed include folder. For <x.h>, only the project's own include/ may come before
 * the system's folders: a compat/unistd.h must not hide the real one. */
static const char *flag_for(const char *folder, const char *includer, const char *include) {
  if (include[0] == '"')
    return "-iquote";
  size_t parent_length = (size_t)(path_name(folder) - folder);
  bool is_public =
      g_str_equal(path_name(folder), "include") && strncmp(folder, includer, parent_length) == 0;
  return is_public ? "-I" : "-idirafter";
}

static char *guess(const Walk *walk, const char *includer, const char *include) {
  const char *path = find_anywhere(walk, includer, include + 1);
  if (!path)
    return NULL;
  size_t folder_length = strlen(path) - strlen(include + 1);
  g_autofree char *folder = folder_length ? g_strndup(path, folder_length - 1) : g_strdup(".");
  strings_add_all(walk->flags, WORDS(flag_for(folder, includer, include), folder));
  return g_strdup(path);
}

static void visit(const Walk *walk, const char *path) {
  if ((g_path_is_absolute(path) && !walk->starts_outside) ||
      g_hash_table_contains(walk->reached, path))
    return;
  string_set_add(walk->reached, path);
  FOR_EACH (const char *, include, revision_outline(walk->revision, path)->includes) {
    g_autofree char *found = find_as_compiler_would(walk, path, include);
    if (!found)
      found = guess(walk, path, include);
    if (found)
      visit(walk, found);
  }
}

GHashTable *includes_reached(Revision *revision, const Unit *unit) {
  g_autoptr(GPtrArray) flags = strings_new();
  strings_extend(flags, unit->flags);
  Walk walk = {revision, flags, string_set_new(), g_path_is_absolute(unit->path)};
  visit(&walk, unit->path);
  return walk.reached;
}

void includes_guess_folders(Revision *revision, Unit *unit) {
  g_autoptr(GHashTable) reached = string_set_new();
  visit(&(Walk){revision, unit->flags, reached, g_path_is_absolute(unit->path)}, unit->path);
}

bool includes_reach_change(Revision *const revisions[SIDE_COUNT], Side side, const Unit *unit) {
  g_autoptr(GHashTable) reached = includes_reached(revisions[side], unit);
  g_autoptr(GPtrArray) paths = string_set_sorted(reached);
  FOR_EACH (const char *, path, paths)
    if (revisions_differ(revisions, path))
      return true;
  return false;
}
