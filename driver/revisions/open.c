#include "revisions/open.h"

#include "revisions/lfs.h"
#include "revisions/mirror.h"
#include "revisions/tree.h"
#include "support/error.h"
#include "support/files.h"
#include "support/git.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool verify_paths(const Options *options, GError **error) {
  if (access(options->old_path, R_OK) != 0)
    return FAIL(error, "cannot read --old %s: %s", options->old_path, g_strerror(errno));
  if (access(options->new_path, R_OK) != 0)
    return FAIL(error, "cannot read --new %s: %s", options->new_path, g_strerror(errno));
  bool is_folder = g_file_test(options->new_path, G_FILE_TEST_IS_DIR);
  if (g_file_test(options->old_path, G_FILE_TEST_IS_DIR) != is_folder)
    return FAIL(error, "--old and --new must be two folders or two files");
  if (!is_folder && !is_source(options->new_path) && !is_header(options->new_path))
    return FAIL(error, "--new %s is no C or C++ file", options->new_path);
  return is_folder || !(options->build_command || options->files) ||
         FAIL(error, "with FILE... or --build, --old and --new must be folders");
}

char *revisions_find_old_commit(const Options *options, const char *top, GError **error) {
  g_autofree char *base = git_resolve(top, options->base ? options->base : "HEAD", error);
  g_autofree char *head = base && options->head ? git_resolve(top, options->head, error) : NULL;
  if (!base || (options->head && !head))
    return NULL;
  if (!options->base || options->no_merge_base)
    return g_steal_pointer(&base);
  g_autofree char *fork = git_merge_base(top, base, head, error);
  if (head && g_strcmp0(fork, head) == 0 && !g_str_equal(base, head)) {
    (void)FAIL(error,
               "%s is already part of %s, so their merge base leaves nothing to compare. To "
               "compare the two themselves, give --no-merge-base",
               options->head, options->base);
    return NULL;
  }
  return g_steal_pointer(&fork);
}

static bool verify_single(const Options *options, GError **error) {
  for (char **path = options->words; *path; path++) {
    if (access(*path, R_OK) != 0)
      return FAIL(error, "cannot read %s: %s", *path, g_strerror(errno));
    if (!g_file_test(*path, G_FILE_TEST_IS_DIR) && !is_source(*path) && !is_header(*path))
      return FAIL(error, "%s is no C or C++ file, and no folder", *path);
  }
  return true;
}

bool revisions_verify(const Options *options, GError **error) {
  if (options_are_single(options))
    return verify_single(options, error);
  if (options->old_path)
    return verify_paths(options, error);
  g_autoptr(GError) cause = NULL;
  g_autofree char *top = git_find_top(&cause);
  bool is_plain = !top && strstr(cause->message, "not a git repository");
  if (!top)
    return FAIL(error,
                "not in a git repository; to compare two folders or files, give --old and "
                "--new%s%s",
                is_plain ? "" : "\n", is_plain ? "" : cause->message);
  if (!options->base && !git_has_commit(top, "HEAD"))
    return FAIL(error, "the repository has no commit yet, so there is no old revision; commit "
                       "first, or give --old and --new");
  g_autofree char *old = revisions_find_old_commit(options, top, error);
  return old != NULL;
}

/* `name` is what the user gave; `commit` may be a merge base instead. */
static char *label_of(const char *top, const char *name, const char *commit) {
  g_autofree char *named = git_resolve(top, name, NULL);
  if (g_strcmp0(named, commit) != 0)
    return g_strdup_printf("the merge base with %s (%.7s)", name, commit);
  return g_str_has_prefix(commit, name) ? g_strdup_printf("%.7s", commit)
                                        : g_strdup_printf("%s (%.7s)", name, commit);
}

static Revision *open_commit(Side side, const char *name, const char *commit,
                             const Workspace *workspace, GError **error) {
  g_autofree char *root = workspace_scratch_path(workspace, side_name(side));
  g_autoptr(GPtrArray) absent = strings_new();
  if (!commit || !git_export(workspace->project, commit, root, absent, error))
    return NULL;
  FOR_EACH (const char *, path, absent) {
    if (is_code(path) && !is_auxiliary(path)) {
      (void)FAIL(error, "this clone lacks the contents of %s in %s; fetch that commit in full",
                 path, name);
      return NULL;
    }
  }
  g_autofree char *label = label_of(workspace->project, name, commit);
  Revision *revision = revision_new(side, label, root, workspace->project);
  revision->commit = g_strdup(commit);
  revision->is_private = true;
  strings_extend(revision->absent, absent);
  revision_list_folder(revision, ".");
  return revision;
}

/* What a sparse checkout leaves out is still part of the revision. */
static bool add_sparse_files(Revision *revision, const Workspace *workspace, GError **error) {
  g_autoptr(GPtrArray) entries = git_list_sparse_entries(revision->origin, error);
  if (!entries || entries->len == 0)
    return entries != NULL;
  if (!tree_make_private(revision, workspace, error) ||
      !git_export_entries(revision->origin, entries, revision->root, error))
    return false;
  revision_list_folder(revision, ".");
  return true;
}

static bool list_working_tree(Revision *revision, GError **error) {
  g_autoptr(GPtrArray) paths = strings_new();
  if (!git_list_working_files(revision->root, "", paths, error))
    return false;
  FOR_EACH (const char *, path, paths)
    if (!is_tool_file(path))
      strings_add(revision->files, path);
  strings_sort_unique(revision->files);
  revision->is_working_tree = true;
  return true;
}

bool revisions_borrow_ignored_headers(Revision *const revisions[SIDE_COUNT], GError **error) {
  const char *top = revisions[NEW]->origin;
  g_autoptr(GPtrArray) ignored = strings_new();
  if (!revisions[NEW]->commit && !revisions[NEW]->is_working_tree)
    return true;
  if (!git_list_ignored_files(top, WORDS("*.h", "*.hh", "*.hpp", "*.inc", "*.inl", "*.def"),
                              ignored, error))
    return false;
  FOR_EACH (const char *, path, ignored) {
    g_autofree char *original = g_build_filename(top, path, NULL);
    for (Side side = OLD; side < SIDE_COUNT && !is_tool_file(path); side++)
      if (!revisions[side]->is_private || (!revision_has(revisions[side], path) &&
                                           tree_put_link(revisions[side], path, original, NULL)))
        strings_add(revisions[side]->generated, path);
  }
  for (Side side = OLD; side < SIDE_COUNT; side++)
    g_hash_table_remove_all(revisions[side]->namesakes);
  return true;
}

static bool open_new_side(const Options *options, const Workspace *workspace, Revision **revision,
                          GError **error) {
  const char *top = workspace->project;
  if (options->head) {
    g_autofree char *commit = git_resolve(top, options->head, error);
    *revision = open_commit(NEW, options->head, commit, workspace, error);
    return *revision != NULL;
  }
  *revision = revision_new(NEW, "the working tree", top, top);
  return list_working_tree(*revision, error) && add_sparse_files(*revision, workspace, error);
}

static bool open_from_git(const Options *options, const Workspace *workspace, Revision *revisions[],
                          GPtrArray *absent, GError **error) {
  const char *top = workspace->project;
  g_autofree char *old = revisions_find_old_commit(options, top, error);
  revisions[OLD] = open_commit(OLD, options->base ? options->base : "HEAD", old, workspace, error);
  return revisions[OLD] && open_new_side(options, workspace, &revisions[NEW], error) &&
         lfs_fill_in(revisions[OLD], workspace, error) &&
         lfs_fill_in(revisions[NEW], workspace, error) &&
         git_list_absent_changes(top, old, revisions[NEW]->commit, absent, error);
}

static Revision *open_folder(Side side, const char *path) {
  g_autofree char *root = path_resolve(path, NULL);
  Revision *revision = revision_new(side, path, root, root);
  revision_list_folder(revision, ".");
  return revision;
}

static void add_with_includes(Revision *revision, const char *path) {
  if (strings_contain(revision->files, path) || !revision_has(revision, path))
    return;
  strings_add(revision->files, path);
  g_autofree char *folder = g_path_get_dirname(path);
  FOR_EACH (const char *, include, revision_outline(revision, path)->includes) {
    g_autofree char *joined = g_build_filename(folder, include + 1, NULL);
    g_autofree char *neighbour = path_tidy(joined);
    add_with_includes(revision, neighbour);
  }
}

static char *mirror_with_name(const char *file, const char *name, const Workspace *workspace,
                              GError **error) {
  g_autofree char *folder = g_path_get_dirname(file);
  g_autofree char *mirror = mirror_make(folder, workspace, error);
  return mirror && mirror_put(mirror, name, file, error) ? g_steal_pointer(&mirror) : NULL;
}

/* Opens one file and its includes. Both sides call the file `name`, so that neither __FILE__ nor
 * the identity of a static seems to have changed. */
static Revision *open_file(Side side, const char *path, const char *name,
                           const Workspace *workspace, GError **error) {
  g_autofree char *given_folder = g_path_get_dirname(path);
  g_autofree char *folder = path_resolve(given_folder, NULL);
  g_autofree char *file = g_build_filename(folder, path_name(path), NULL);
  g_autofree char *root = g_str_equal(path_name(path), name)
                              ? g_strdup(folder)
                              : mirror_with_name(file, name, workspace, error);
  if (!root)
    return NULL;
  Revision *revision = revision_new(side, path, root, folder);
  add_with_includes(revision, name);
  strings_sort_unique(revision->files);
  return revision;
}

static char *common_folder(char **paths) {
  char *folder = path_resolve(paths[0], NULL);
  for (char **given = paths; *given; given++) {
    g_autofree char *path = path_resolve(*given, NULL);
    while (!path_below(folder, path) || !g_file_test(folder, G_FILE_TEST_IS_DIR)) {
      g_autofree char *inner = folder;
      folder = g_path_get_dirname(inner);
    }
  }
  return folder;
}

/* Whether the working tree can be the root for fuzzing `paths`. That is preferred, since it has the
 * headers and reports name files from it. It cannot if a path has no library code as seen from
 * there, as with examples/x/ or a folder that git ignores. */
static bool is_library_of_tree(const Revision *tree, char **paths) {
  for (char **given = paths; *given; given++) {
    g_autofree char *path = path_resolve(*given, NULL);
    const char *below = path_below(tree->root, path);
    bool has_code = below && g_str_equal(below, ".");
    FOR_EACH (const char *, file, tree->files)
      has_code |= below && path_below(below, file) && !is_auxiliary(file) &&
                  (is_source(file) || is_header(file));
    if (!has_code)
      return false;
  }
  return true;
}

/* The old side of `twincall fuzz` is an empty folder. */
static bool open_single(const Options *options, const Workspace *workspace, Revision *revisions[],
                        GError **error) {
  g_autofree char *nothing = workspace_scratch_path(workspace, "nothing");
  g_autofree char *label = g_strjoinv(" ", options->words);
  g_autofree char *top = git_find_top(NULL);
  revisions[OLD] = revision_new(OLD, "nothing", nothing, nothing);
  if (top) {
    revisions[NEW] = revision_new(NEW, label, top, top);
    if (!list_working_tree(revisions[NEW], error))
      return false;
    if (is_library_of_tree(revisions[NEW], options->words))
      return true;
    revision_free(revisions[NEW]);
  }
  g_autofree char *root = common_folder(options->words);
  revisions[NEW] = revision_new(NEW, label, root, root);
  for (char **given = options->words; *given; given++) {
    g_autofree char *path = path_resolve(*given, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
      revision_list_folder(revisions[NEW], path_below(root, path));
    else
      add_with_includes(revisions[NEW], path_below(root, path));
  }
  strings_sort_unique(revisions[NEW]->files);
  return true;
}

bool revisions_open(const Options *options, const Workspace *workspace,
                    Revision *revisions[SIDE_COUNT], GPtrArray *absent, GError **error) {
  if (options_are_single(options))
    return open_single(options, workspace, revisions, error);
  if (!options->old_path)
    return open_from_git(options, workspace, revisions, absent, error);
  const char *paths[] = {[OLD] = options->old_path, [NEW] = options->new_path};
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    revisions[side] = g_file_test(paths[side], G_FILE_TEST_IS_DIR)
                          ? open_folder(side, paths[side])
                          : open_file(side, paths[side], path_name(paths[NEW]), workspace, error);
    if (!revisions[side])
      return false;
  }
  return true;
}
