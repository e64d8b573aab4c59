#include "store/workspace.h"

#include "support/error.h"
#include "support/files.h"
#include "support/git.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const guint64 most_cache_bytes = 2ULL << 30;

static const char scratch_prefix[] = "twincall-scratch-";

/* Made once the folder is locked. With it and without the lock, the run was killed. */
static const char locked_marker[] = "locked";

/* The pattern also hides the file itself, so that `git status` stays as it was. */
static const char ignore_rules[] = "*\n!accepted.json\n!options\n";

/* As release 0.1.0 wrote them. */
static const char earlier_ignore_rules[] = "*\n!accepted.json\n";

char *workspace_find_project(void) {
  char *top = git_find_top(NULL);
  return top ? top : path_resolve(".", NULL);
}

static bool can_write_in(const char *folder) {
  g_autofree char *parent = g_path_get_dirname(folder);
  return access(folder, W_OK) == 0 || (errno == ENOENT && can_write_in(parent));
}

/* Anyone may have made a folder of this name in /tmp, so it counts only if it is ours alone. */
static char *find_stores_of_user(void) {
  g_autofree char *in_home = g_build_filename(g_get_user_data_dir(), "twincall", NULL);
  if (can_write_in(in_home))
    return g_steal_pointer(&in_home);
  g_autofree char *temporary = g_strdup_printf("%s/twincall-stores-%u", g_get_tmp_dir(), getuid());
  struct stat status;
  mkdir(temporary, S_IRWXU);
  bool is_ours = lstat(temporary, &status) == 0 && status.st_uid == getuid() &&
                 status.st_mode == (S_IFDIR | S_IRWXU);
  return is_ours ? g_steal_pointer(&temporary) : g_steal_pointer(&in_home);
}

char *workspace_find_store(const char *project) {
  const char *chosen = g_getenv("TWINCALL_STORE");
  if (chosen && *chosen)
    return g_canonicalize_filename(chosen, project);
  g_autofree char *own = g_build_filename(project, ".twincall", NULL);
  if (can_write_in(own))
    return g_steal_pointer(&own);
  g_autofree char *stores = find_stores_of_user();
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, project, -1);
  return g_strdup_printf("%s/%s-%.12s", stores, path_name(project), digest);
}

char *workspace_database_path(const char *project) {
  g_autofree char *store = workspace_find_store(project);
  return g_build_filename(store, "twincall.db", NULL);
}

static void remove_if_abandoned(const char *path) {
  int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0)
    return;
  struct stat status;
  if (fstat(folder, &status) == 0 && status.st_uid == getuid() &&
      faccessat(folder, locked_marker, F_OK, 0) == 0 && flock(folder, LOCK_EX | LOCK_NB) == 0)
    folder_remove(path);
  close(folder);
}

static bool make_scratch(Workspace *workspace, GError **error) {
  g_autofree char *temporary = path_resolve(g_get_tmp_dir(), NULL);
  g_autoptr(GPtrArray) names = folder_names(temporary);
  FOR_EACH (const char *, name, names) {
    g_autofree char *path = g_build_filename(temporary, name, NULL);
    if (g_str_has_prefix(name, scratch_prefix))
      remove_if_abandoned(path);
  }
  g_autofree char *scratch = g_strdup_printf("%s/%sXXXXXX", temporary, scratch_prefix);
  if (!g_mkdtemp(scratch))
    return FAIL(error, "cannot create a folder in %s: %s", temporary, g_strerror(errno));
  workspace->scratch = g_steal_pointer(&scratch);
  workspace->scratch_lock = open(workspace->scratch, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (workspace->scratch_lock < 0 || flock(workspace->scratch_lock, LOCK_EX) != 0)
    return FAIL(error, "cannot lock %s: %s", workspace->scratch, g_strerror(errno));
  g_autofree char *marker = g_build_filename(workspace->scratch, locked_marker, NULL);
  return file_write(marker, "", 0, error);
}

static bool keep_out_of_git(const char *store, GError **error) {
  g_autofree char *path = g_build_filename(store, ".gitignore", NULL);
  g_autofree char *rules = NULL;
  bool is_fine =
      g_file_get_contents(path, &rules, NULL, NULL) && !g_str_equal(rules, earlier_ignore_rules);
  return is_fine || file_write(path, ignore_rules, sizeof ignore_rules - 1, error);
}

/* A patch could otherwise bring its own results, or a link through which we would write. */
static bool refuse_planted_store(const char *project, GError **error) {
  g_autoptr(GPtrArray) tracked = git_list_tracked(project, ".twincall");
  FOR_EACH (const char *, path, tracked) {
    g_autofree char *full = g_build_filename(project, path, NULL);
    if (g_file_test(full, G_FILE_TEST_IS_SYMLINK) || g_str_has_prefix(path, ".twincall/cache/"))
      return FAIL(error,
                  "git tracks %s, so a patch could forge results or redirect what twincall writes. "
                  "Remove it, or keep the store elsewhere with TWINCALL_STORE=DIR",
                  path);
  }
  return true;
}

Workspace *workspace_open(const char *project, GError **error) {
  g_autofree char *store = workspace_find_store(project);
  g_autofree char *usual = g_build_filename(project, ".twincall", NULL);
  bool is_usual = g_str_equal(store, usual);
  if (is_usual && !refuse_planted_store(project, error))
    return NULL;
  if (!is_usual && !g_getenv("TWINCALL_STORE"))
    progress_step("%s is read-only, so the store is %s", project, store);
  g_autoptr(Workspace) workspace = g_new(Workspace, 1);
  *workspace = (Workspace){.project = g_strdup(project),
                           .cache = g_build_filename(store, "cache", NULL),
                           .corpus = g_build_filename(store, "corpus", NULL),
                           .scratch_lock = -1};
  bool ok = folder_make(workspace->cache, error) && folder_make(workspace->corpus, error) &&
            (!path_below(project, store) || keep_out_of_git(store, error)) &&
            make_scratch(workspace, error);
  return ok ? g_steal_pointer(&workspace) : NULL;
}

void workspace_close(Workspace *workspace) {
  if (workspace->scratch)
    folder_remove(workspace->scratch);
  if (workspace->scratch_lock >= 0)
    close(workspace->scratch_lock);
  folder_trim(workspace->cache, G_MAXUINT, most_cache_bytes);
  g_free(workspace->project);
  g_free(workspace->cache);
  g_free(workspace->corpus);
  g_free(workspace->scratch);
  g_free(workspace);
}

char *workspace_scratch_path(const Workspace *workspace, const char *name) {
  static unsigned serial;
  return g_strdup_printf("%s/%06u-%s", workspace->scratch, ++serial, name);
}
