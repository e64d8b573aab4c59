#include "support/git.h"

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/strings.h"

#include <stdio.h>
#include <string.h>

static const char submodule_mode[] = "160000 ";

/* These override the settings under which git would write files beside our private index, run
 * hooks, leave files out, or download those of Git LFS. */
static const char *const harmless_git[] = {"git",
                                           "-c",
                                           "core.splitIndex=false",
                                           "-c",
                                           "core.fsmonitor=false",
                                           "-c",
                                           "core.hooksPath=/dev/null",
                                           "-c",
                                           "core.sparseCheckout=false",
                                           "-c",
                                           "submodule.recurse=false",
                                           "-c",
                                           "index.sparse=false",
                                           "-c",
                                           "filter.lfs.process=",
                                           "-c",
                                           "filter.lfs.smudge=",
                                           "-c",
                                           "filter.lfs.required=false",
                                           NULL};

/* A bare name unsets the variable. When twincall runs in a git hook, the first three name the
 * hook's repository, and would mislead git in a submodule. */
static const char *const harmless_environment[] = {
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_DIFF_OPTS", "GIT_OPTIONAL_LOCKS=0", NULL};

typedef struct {
  const char *folder;
  const char *index;     /* a private one, or NULL */
  int worst_good_status; /* diff exits with 1 if there is a difference */
} Invocation;

static GString *run_git(Invocation how, const char *const *arguments, GError **error) {
  g_autoptr(GPtrArray) argv = strings_of(harmless_git);
  strings_add_all(argv, arguments);
  g_autoptr(GPtrArray) environment = strings_of(harmless_environment);
  if (how.index)
    strings_add_printf(environment, "GIT_INDEX_FILE=%s", how.index);
  g_autoptr(Process) git =
      process_run(&(Launch){.argv = argv, .folder = how.folder, .environment = environment}, error);
  if (!git)
    return NULL;
  int status = process_exit_status(git);
  if (status >= 0 && status <= how.worst_good_status)
    return process_output(git);
  g_autofree char *errors = process_errors(git);
  (void)FAIL(error, "git %s failed: %s", arguments[0], errors);
  return NULL;
}

static char *ask_line(const char *folder, const char *const *arguments, GError **error) {
  GString *output = run_git((Invocation){.folder = folder}, arguments, error);
  if (output && output->len)
    g_string_truncate(output, output->len - 1);
  return output ? g_string_free(output, FALSE) : NULL;
}

static GPtrArray *ask_list(Invocation how, const char *const *arguments, GError **error) {
  g_autoptr(GString) output = run_git(how, arguments, error);
  return output ? strings_unpack(output->str, output->len) : NULL;
}

char *git_find_top(GError **error) {
  g_autofree char *top = ask_line(NULL, WORDS("rev-parse", "--show-toplevel"), error);
  return top ? path_resolve(top, NULL) : NULL;
}

static char *find_commit(const char *top, const char *name) {
  g_autofree char *object =
      ask_line(top, WORDS("rev-parse", "--verify", "--quiet", "--end-of-options", name), NULL);
  if (!object)
    return NULL;
  g_autofree char *peeled = g_strconcat(object, "^{commit}", NULL);
  return ask_line(top, WORDS("rev-parse", "--verify", "--quiet", peeled), NULL);
}

bool git_has_commit(const char *top, const char *name) {
  g_autofree char *commit = find_commit(top, name);
  return commit != NULL;
}

static char *advice_on_fetching(const char *name) {
  if (strpbrk(name, "~^@:") || strspn(name, "0123456789abcdef") == strlen(name))
    return g_strdup("git fetch --unshallow");
  bool is_remote = g_str_has_prefix(name, "origin/");
  const char *branch = is_remote ? name + strlen("origin/") : name;
  return g_strdup_printf("git fetch --depth=1 origin %s:%s%s", branch,
                         is_remote ? "refs/remotes/" : "", name);
}

static bool is_shallow(const char *top) {
  g_autofree char *answer = ask_line(top, WORDS("rev-parse", "--is-shallow-repository"), NULL);
  return g_strcmp0(answer, "true") == 0;
}

char *git_resolve(const char *top, const char *name, GError **error) {
  char *commit = find_commit(top, name);
  if (commit)
    return commit;
  g_autofree char *remote = g_strconcat("origin/", name, NULL);
  g_autofree char *advice = advice_on_fetching(name);
  if (git_has_commit(top, remote))
    (void)FAIL(error, "unknown revision '%s'; did you mean '%s'?", name, remote);
  else if (is_shallow(top))
    (void)FAIL(error, "unknown revision '%s'. This is a shallow clone, which may lack it; run: %s",
               name, advice);
  else
    (void)FAIL(error, "unknown revision '%s' in %s", name, top);
  return NULL;
}

char *git_merge_base(const char *top, const char *base, const char *head, GError **error) {
  /* In the middle of a merge, the working tree holds both parents. */
  const char *other = !head && git_has_commit(top, "MERGE_HEAD") ? "MERGE_HEAD" : NULL;
  char *commit = ask_line(top, WORDS("merge-base", base, head ? head : "HEAD", other), NULL);
  if (commit)
    return commit;
  (void)FAIL(error,
             "--base and the new revision have no common ancestor%s. To compare with --base "
             "itself, give --no-merge-base",
             is_shallow(top) ? " in this shallow clone; run: git fetch --unshallow" : "");
  return NULL;
}

GPtrArray *git_list_history(const char *top, const char *base, const char *head, GError **error) {
  return ask_list((Invocation){.folder = top},
                  WORDS("log", "--no-show-signature", "--encoding=UTF-8", "--topo-order", "-z",
                        "--format=%H%n%P%n%s", head, "--not", base, "--"),
                  error);
}

GString *git_read_file(const char *top, const char *commit, const char *path) {
  g_autofree char *name = g_strconcat(commit, ":", path, NULL);
  return run_git((Invocation){.folder = top}, WORDS("cat-file", "blob", name), NULL);
}

char *git_find_common_folder(const char *top) {
  g_autofree char *path = ask_line(top, WORDS("rev-parse", "--git-common-dir"), NULL);
  return path ? path_resolve(path, top) : NULL;
}

GPtrArray *git_list_tracked(const char *top, const char *path) {
  GPtrArray *paths =
      ask_list((Invocation){.folder = top}, WORDS("ls-files", "-z", "--", path), NULL);
  return paths ? paths : strings_new();
}

bool git_tracks(const char *top, const char *path) {
  g_autoptr(GPtrArray) paths = git_list_tracked(top, path);
  return paths->len > 0;
}

static bool is_checkout(const char *folder) {
  g_autofree char *git = g_build_filename(folder, ".git", NULL);
  return g_file_test(git, G_FILE_TEST_EXISTS);
}

bool git_list_working_files(const char *top, const char *prefix, GPtrArray *paths, GError **error) {
  g_autoptr(GPtrArray) listed =
      ask_list((Invocation){.folder = top},
               WORDS("ls-files", "-z", "--cached", "--others", "--exclude-standard"), error);
  if (!listed)
    return false;
  FOR_EACH (const char *, name, listed) {
    g_autofree char *full = g_build_filename(top, name, NULL);
    g_autofree char *path = g_build_filename(prefix, name, NULL);
    /* git lists an untracked nested repository as "name/". Unlike a submodule, it is skipped. */
    if (g_file_test(full, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_SYMLINK))
      strings_add(paths, path);
    else if (!g_str_has_suffix(name, "/") && is_checkout(full) &&
             !git_list_working_files(full, path, paths, error))
      return false;
  }
  return true;
}

bool git_list_ignored_files(const char *top, const char *const *patterns, GPtrArray *paths,
                            GError **error) {
  g_autoptr(GPtrArray) arguments =
      strings_of(WORDS("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"));
  strings_add_all(arguments, patterns);
  g_ptr_array_add(arguments, NULL);
  g_autoptr(GPtrArray) ignored =
      ask_list((Invocation){.folder = top}, (const char *const *)arguments->pdata, error);
  if (ignored)
    strings_extend(paths, ignored);
  return ignored != NULL;
}

/* `entry` is "MODE OBJECT STAGE\tPATH". */
static bool export_submodule(const char *top, const char *entry, const char *destination,
                             GError **error) {
  const char *object = entry + strlen(submodule_mode);
  g_autofree char *commit = g_strndup(object, strcspn(object, " "));
  const char *path = entry + strcspn(entry, "\t") + 1;
  g_autofree char *checkout = g_build_filename(top, path, NULL);
  g_autofree char *inner = g_build_filename(destination, path, NULL);
  if (!is_checkout(checkout))
    return true;
  if (!git_has_commit(checkout, commit))
    return FAIL(error, "the submodule %s lacks the commit %s; run: git -C '%s' fetch origin %s",
                path, commit, checkout, commit);
  return git_export(checkout, commit, inner, NULL, error);
}

bool git_ignores(const char *top, const char *path) {
  g_autoptr(GString) output =
      run_git((Invocation){.folder = top}, WORDS("check-ignore", "--", path), NULL);
  return output != NULL;
}

/* After a failed checkout-index: adds the entry to `absent` if its file was not written. Returns
 * false if the clone has the file's object, since the failure then has another cause. */
static bool note_if_absent(const char *top, const char *entry, const char *destination,
                           GPtrArray *absent) {
  g_auto(GStrv) fields = g_strsplit(entry, " ", 3);
  const char *path = entry + strcspn(entry, "\t") + 1;
  g_autofree char *full = g_build_filename(destination, path, NULL);
  if (g_file_test(full, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK) ||
      g_str_has_prefix(entry, submodule_mode))
    return true;
  g_autoptr(GString) is_there =
      run_git((Invocation){.folder = top}, WORDS("cat-file", "-e", fields[1]), NULL);
  strings_add(absent, path);
  return !is_there;
}

bool git_export(const char *top, const char *commit, const char *destination, GPtrArray *absent,
                GError **error) {
  g_autofree char *index = g_strconcat(destination, ".twincall-index", NULL);
  g_autofree char *prefix = g_strconcat("--prefix=", destination, "/", NULL);
  Invocation how = {.folder = top, .index = index};
  if (!folder_make(destination, error))
    return false;
  g_autoptr(GString) read = run_git(how, WORDS("read-tree", commit), error);
  g_autoptr(GPtrArray) entries =
      read ? ask_list(how, WORDS("ls-files", "-z", "--stage"), error) : NULL;
  g_autoptr(GError) failure = NULL;
  g_autoptr(GString) written =
      entries ? run_git(how, WORDS("checkout-index", "--all", "--force", prefix), &failure) : NULL;
  remove(index);
  if (!entries)
    return false;
  bool is_explained = written || absent;
  FOR_EACH (const char *, entry, entries)
    is_explained = is_explained && (written || note_if_absent(top, entry, destination, absent));
  if (!is_explained || (!written && (absent->len == 0 || strstr(failure->message, "write"))))
    return FAIL(error, "%s", failure->message);
  FOR_EACH (const char *, entry, entries)
    if (g_str_has_prefix(entry, submodule_mode) &&
        !export_submodule(top, entry, destination, error))
      return false;
  return true;
}

GPtrArray *git_list_sparse_entries(const char *top, GError **error) {
  g_autoptr(GPtrArray) listed =
      ask_list((Invocation){.folder = top}, WORDS("ls-files", "-z", "-t", "--stage"), error);
  if (!listed)
    return NULL;
  GPtrArray *entries = strings_new();
  FOR_EACH (const char *, line, listed) { /* "S MODE OBJECT STAGE\tPATH" */
    if (!g_str_has_prefix(line, "S ") || g_str_has_prefix(line + 2, submodule_mode))
      continue;
    const char *path = line + strcspn(line, "\t") + 1;
    g_autofree char *full = g_build_filename(top, path, NULL);
    g_auto(GStrv) fields = g_strsplit(line, " ", 4);
    if (!g_file_test(full, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
      strings_add_printf(entries, "%s,%s,%s", fields[1], fields[2], path);
  }
  return entries;
}

bool git_export_entries(const char *top, const GPtrArray *entries, const char *destination,
                        GError **error) {
  enum { ENTRIES_AT_A_TIME = 1000 };
  g_autofree char *index = g_strconcat(destination, ".twincall-index", NULL);
  g_autofree char *prefix = g_strconcat("--prefix=", destination, "/", NULL);
  Invocation how = {.folder = top, .index = index};
  for (guint first = 0; first < entries->len; first += ENTRIES_AT_A_TIME) {
    g_autoptr(GPtrArray) arguments = strings_of(WORDS("update-index", "--add"));
    for (guint i = first; i < MIN(entries->len, first + ENTRIES_AT_A_TIME); i++)
      strings_add_all(arguments, WORDS("--cacheinfo", entries->pdata[i]));
    g_ptr_array_add(arguments, NULL);
    g_autoptr(GString) added = run_git(how, (const char *const *)arguments->pdata, error);
    if (!added)
      return false;
  }
  g_autoptr(GString) written =
      run_git(how, WORDS("checkout-index", "--all", "--force", prefix), error);
  remove(index);
  return written != NULL;
}

bool git_list_absent_changes(const char *top, const char *base, const char *head, GPtrArray *paths,
                             GError **error) {
  const char *const *arguments =
      head ? WORDS("diff-tree", "-r", "-z", "--ignore-submodules=none", base, head)
           : WORDS("diff-index", "--cached", "-z", "--ignore-submodules=none", base, "--");
  g_autoptr(GPtrArray) words = ask_list((Invocation){.folder = top}, arguments, error);
  /* The words alternate: ":OLD_MODE NEW_MODE ..." and a path. */
  for (guint i = 0; words && i + 1 < words->len; i += 2) {
    g_autofree char *checkout = g_build_filename(top, words->pdata[i + 1], NULL);
    if (g_str_has_prefix(words->pdata[i], ":160000 ") && !is_checkout(checkout))
      strings_add(paths, words->pdata[i + 1]);
  }
  return words != NULL;
}

GString *git_diff_files(const char *old_path, const char *new_path, GError **error) {
  g_autofree char *old_file = path_resolve(old_path, NULL);
  g_autofree char *new_file = path_resolve(new_path, NULL);
  return run_git((Invocation){.folder = "/", .worst_good_status = 1},
                 WORDS("-c", "diff.suppressBlankEmpty=false", "diff", "--no-index", "--no-ext-diff",
                       "--no-textconv", "--no-color", "--text", "--unified=3",
                       "--inter-hunk-context=0", "--ignore-space-at-eol", "--", old_file, new_file),
                 error);
}
