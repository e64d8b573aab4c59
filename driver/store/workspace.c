#include "store/workspace.h"

#include "revisions/git.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"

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
static const char ignore_rules[] = "*\n!accepted.json\n";

char *workspace_find_project(void) {
  char *top = git_find_top(NULL);
  return top ? top : path_resolve(".", NULL);
}

char *workspace_database_path(const char *project) {
  return g_build_filename(project, ".twincall", "twincall.db", NULL);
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

static bool keep_out_of_git(const char *project, GError **error) {
  g_autofree char *path = g_build_filename(project, ".twincall", ".gitignore", NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS) ||
         file_write(path, ignore_rules, sizeof ignore_rules - 1, error);
}

Workspace *workspace_open(const char *project, GError **error) {
  g_autoptr(Workspace) workspace = g_new(Workspace, 1);
  *workspace = (Workspace){.project = g_strdup(project),
                           .cache = g_build_filename(project, ".twincall", "cache", NULL),
                           .corpus = g_build_filename(project, ".twincall", "corpus", NULL),
                           .scratch_lock = -1};
  bool ok = folder_make(workspace->cache, error) && folder_make(workspace->corpus, error) &&
            keep_out_of_git(project, error) && make_scratch(workspace, error);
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
