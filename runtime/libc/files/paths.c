/* Asking about files, and changing directories' entries. A replay gets the result that the live
 * side got in the same circumstances, and otherwise the one that its own view predicts. */
#include "libc/apart.h"

#include <limits.h>

/* Times and block counts come from the record; size and mode are those of this run's view. */
static struct tc_question status_question(struct tc_file *file) {
  static const char source;
  const struct tc_contents *contents = tc_contents(file);
  return (struct tc_question){&source, file, {contents->sent > 0}};
}

static int replay_status(struct tc_file *file, struct stat *result, const char *function) {
  struct tc_question question = status_question(file);
  struct stat status = file->status;
  if (!tc_recall(&question, &status, sizeof status) && !file->has_status &&
      !(file->is_inherited && fstat(file->descriptor, &status) == 0))
    tc_give_up("calls %s on %s, which the new revision does not create", function,
               tc_file_label(file).path);
  if (file->is_regular)
    status.st_size = tc_contents(file)->size;
  if (file->is_regular && file->is_fresh && tc_runs_apart()) {
    status.st_blocks = (status.st_size + S_BLKSIZE - 1) / S_BLKSIZE;
    status.st_nlink = (nlink_t)tc_contents(file)->name_count;
  }
  if (tc_contents(file)->mode)
    status.st_mode = tc_contents(file)->mode;
  tc_deliver(result, &status, sizeof status);
  return 0;
}

static int note_status(struct tc_file *file, const struct stat *status, struct stat *result,
                       const char *function) {
  if (!file || (file->is_regular && status->st_size != tc_contents(file)->size)) {
    tc_give_up("calls %s on a file that changes during the call", function);
  } else {
    struct tc_question question = status_question(file);
    tc_remember(&question, status, sizeof *status);
  }
  tc_deliver(result, status, sizeof *status);
  return 0;
}

int tc_model_fstat(int descriptor, struct stat *result) {
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, "fstat");
  if (!handle)
    return fstat(descriptor, result);
  struct tc_file *file = tc_state(handle)->file;
  tc_require_flushed(file, NULL, "fstat");
  if (tc_replaying())
    return replay_status(file, result, "fstat");
  struct stat status;
  if (fstat(descriptor, &status) == 0)
    return note_status(file, &status, result, "fstat");
  tc_refuse(handle, "which fails");
  return -1;
}

static int status_of_name(struct tc_name *name, const char *path, struct stat *result) {
  struct tc_file *file = tc_name_state(name)->file;
  if (file)
    tc_require_flushed(file, NULL, "stat");
  if (tc_replaying())
    return file ? replay_status(file, result, "stat") : tc_fail(tc_absence_of(name));
  struct stat status;
  if (stat(path, &status) == 0)
    return note_status(file, &status, result, "stat");
  if (file || errno != name->absence)
    tc_refuse_name(name, "stat", "which changes during the call");
  return -1;
}

int tc_model_stat(const char *path, struct stat *result) {
  struct tc_name *name = tc_name(path, "stat");
  return name ? status_of_name(name, path, result) : stat(path, result);
}

/* A replay may ask the real file system about a name that the live run left the same. */
static void require_as_live(struct tc_name *name, const char *function) {
  const struct tc_name_state *live = &name->runs[TC_LIVE_RUN];
  if (tc_name_state(name)->file != live->file || tc_name_state(name)->is_link != live->is_link)
    tc_refuse_name(name, function, "which the new revision removes or changes");
}

/* The program's own spelling may pass through a folder that is made up. */
static const char *path_of_link(const struct tc_name *name, const char *path) {
  return tc_runs_apart() ? name->path : path;
}

int tc_model_lstat(const char *path, struct stat *result) {
  struct tc_name *name = tc_name(path, "lstat");
  if (!name)
    return lstat(path, result);
  if (!tc_name_state(name)->is_link)
    return status_of_name(name, path, result);
  struct tc_question question = {.source = __func__, .subject = name};
  struct stat status;
  if (!tc_recall(&question, &status, sizeof status)) {
    require_as_live(name, "lstat");
    if (lstat(path_of_link(name, path), &status) != 0)
      return -1;
    if (tc_runs_apart())
      status.st_atim = status.st_mtim;
    tc_remember(&question, &status, sizeof status);
  }
  tc_deliver(result, &status, sizeof status);
  return 0;
}

/* Before glibc 2.33 the three are inline calls of these. x86-64 has only one version. */
int tc_model___xstat(int version __attribute__((unused)), const char *path, struct stat *result) {
  return tc_model_stat(path, result);
}

int tc_model___lxstat(int version __attribute__((unused)), const char *path, struct stat *result) {
  return tc_model_lstat(path, result);
}

int tc_model___fxstat(int version __attribute__((unused)), int descriptor, struct stat *result) {
  return tc_model_fstat(descriptor, result);
}

int tc_model_access(const char *path, int how) {
  struct tc_name *name = tc_name(path, "access");
  if (!name)
    return access(path, how);
  if (how & ~(R_OK | W_OK | X_OK))
    return tc_fail(EINVAL);
  struct tc_question question = tc_name_question(name, "access", how);
  return TC_REQUEST(&question, access(path, how), tc_predict_access(name, how, "access"));
}

ssize_t tc_model_readlink(const char *path, char *to, size_t size) {
  if (size == 0)
    return tc_fail(EINVAL);
  struct tc_name *name = tc_name(path, "readlink");
  if (!name)
    return readlink(path, to, size);
  if (tc_replaying() && !tc_name_state(name)->is_link)
    return tc_fail(tc_name_state(name)->file ? EINVAL : name->absence);
  require_as_live(name, "readlink");
  char target[PATH_MAX];
  ssize_t length = readlink(path_of_link(name, path), target, tc_smaller(size, sizeof target));
  if (length > 0)
    tc_deliver(to, target, (size_t)length);
  return length;
}

ssize_t tc_model___readlink_chk(const char *path, char *to, size_t size, size_t room) {
  tc_check_room(size, room);
  return tc_model_readlink(path, to, size);
}

static bool resolve(struct tc_name *name, const char *path, char *to) {
  if (tc_runs_apart())
    return tc_result_of(tc_absolute_path(name, to)) == 0;
  require_as_live(name, "realpath");
  return realpath(path, to) != NULL;
}

char *tc_model_realpath(const char *path, char *to) {
  struct tc_name *name = tc_name(path, "realpath");
  if (!name)
    return realpath(path, to);
  char resolved[PATH_MAX] = "";
  bool is_resolved = resolve(name, path, resolved);
  if (!to)
    return is_resolved ? tc_model_strdup(resolved) : NULL;
  if (*resolved) /* a failure leaves the part that exists */
    tc_deliver(to, resolved, strlen(resolved) + 1);
  return is_resolved ? to : NULL;
}

char *tc_model___realpath_chk(const char *path, char *to, size_t room) {
  tc_check_room(PATH_MAX, room);
  return tc_model_realpath(path, to);
}

static struct tc_name *name_to_change(const char *path, const char *function) {
  struct tc_name *name = tc_name(path, function);
  tc_will_change_name(name, function);
  return name;
}

static bool is_directory(struct tc_name *name) {
  const struct tc_name_state *state = tc_name_state(name);
  return state->file && !state->is_link && S_ISDIR(tc_contents(state->file)->mode);
}

static int note_removal(struct tc_name *name, int result) {
  if (result == 0)
    tc_rebind(name, NULL);
  return result;
}

static int predict_unlink(struct tc_name *name, const char *function) {
  if (!tc_name_state(name)->file)
    return name->absence;
  return is_directory(name) ? EISDIR : tc_predict_change(name, function);
}

int tc_model_unlink(const char *path) {
  struct tc_name *name = name_to_change(path, "unlink");
  if (!name)
    return unlink(path);
  struct tc_question question = tc_name_question(name, "unlink", 0);
  return note_removal(name, TC_REQUEST(&question, unlink(path), predict_unlink(name, "unlink")));
}

static int predict_rmdir_apart(struct tc_name *name) {
  if (name->ending == TC_ENDS_IN_DOT)
    return EINVAL;
  if (!name->parent)
    return EBUSY;
  return tc_is_empty_folder(name) ? tc_predict_change(name, "rmdir") : ENOTEMPTY;
}

static int predict_rmdir(struct tc_name *name) {
  if (is_directory(name) && tc_runs_apart())
    return predict_rmdir_apart(name);
  if (is_directory(name))
    tc_refuse_name(name, "rmdir", "when it is not known to be empty");
  return tc_name_state(name)->file ? ENOTDIR : name->absence;
}

/* Whether a directory is empty is known only after as many changes as the live side had made. */
int tc_model_rmdir(const char *path) {
  struct tc_name *name = name_to_change(path, "rmdir");
  if (!name)
    return rmdir(path);
  struct tc_question question = tc_name_question(name, "rmdir", tc_name_changes());
  return note_removal(name, TC_REQUEST(&question, rmdir(path), predict_rmdir(name)));
}

int tc_model_unlinkat(int directory, const char *path, int flags) {
  if (flags & ~AT_REMOVEDIR)
    return tc_fail(EINVAL);
  struct tc_name *name = tc_relative_name(directory, path, "unlinkat");
  tc_will_change_name(name, "unlinkat");
  if (!name)
    return unlinkat(directory, path, flags);
  struct tc_question question = flags ? tc_name_question(name, "rmdir", tc_name_changes())
                                      : tc_name_question(name, "unlink", 0);
  return note_removal(name,
                      TC_REQUEST(&question, unlinkat(directory, path, flags),
                                 flags ? predict_rmdir(name) : predict_unlink(name, "unlinkat")));
}

int tc_model_remove(const char *path) {
  struct tc_name *name = name_to_change(path, "remove");
  if (!name)
    return remove(path);
  return is_directory(name) ? tc_model_rmdir(path) : tc_model_unlink(path);
}

static int predict_rename(struct tc_name *from, struct tc_name *to) {
  int error = predict_unlink(from, "rename");
  if (error)
    return error;
  if (to->ending == TC_ENDS_IN_SLASH)
    return ENOTDIR;
  return is_directory(to) ? EISDIR : tc_predict_change(to, "rename");
}

int tc_model_rename(const char *old_path, const char *new_path) {
  struct tc_name *from = name_to_change(old_path, "rename");
  struct tc_name *to = name_to_change(new_path, "rename");
  if (from && is_directory(from) && from->ending == TC_ENDS_IN_DOT)
    return tc_fail(EBUSY);
  if (from && is_directory(from))
    tc_refuse_name(from, "rename", "which is a directory");
  if (!from || !to)
    return rename(old_path, new_path);
  struct tc_question question = tc_name_question(to, "rename", (intptr_t)from);
  question.details[2] += tc_name_state(from)->file ? 2 : 0;
  int result = TC_REQUEST(&question, rename(old_path, new_path), predict_rename(from, to));
  if (result != 0 || tc_name_state(from)->file == tc_name_state(to)->file)
    return result;
  tc_rebind(to, from);
  return note_removal(from, result);
}

static int predict_mkdir(struct tc_name *name) {
  bool is_file_with_slash = name->is_blocked && name->ending == TC_ENDS_IN_SLASH;
  return tc_name_state(name)->file || is_file_with_slash ? EEXIST
                                                         : tc_predict_change(name, "mkdir");
}

int tc_model_mkdir(const char *path, mode_t permissions) {
  struct tc_name *name = name_to_change(path, "mkdir");
  if (!name)
    return mkdir(path, permissions);
  struct tc_question question = tc_name_question(name, "mkdir", 0);
  int result = TC_REQUEST(&question, mkdir(path, permissions), predict_mkdir(name));
  if (result == 0)
    tc_create_file(name, S_IFDIR | (permissions & ALLPERMS), -1);
  return result;
}

static int predict_truncate(struct tc_name *name, off_t size) {
  const struct tc_file *file = tc_name_state(name)->file;
  if (size < 0 || (file && !file->is_regular))
    return is_directory(name) ? EISDIR : EINVAL;
  if (file && size > TC_LARGEST_FILE && tc_runs_apart())
    return EFBIG;
  return tc_predict_access(name, W_OK, "truncate");
}

int tc_model_truncate(const char *path, off_t size) {
  struct tc_name *name = name_to_change(path, "truncate");
  if (!name)
    return truncate(path, size);
  struct tc_file *file = tc_name_state(name)->file;
  if (file)
    tc_require_flushed(file, NULL, "truncate");
  struct tc_question question = tc_name_question(name, "truncate", size);
  int result = TC_REQUEST(&question, truncate(path, size), predict_truncate(name, size));
  if (result == 0 && file)
    tc_truncate_file(file, size);
  return result;
}

static int predict_chmod(const struct tc_file *file) {
  return file->is_fresh || geteuid() == 0 || file->status.st_uid == geteuid() ? 0 : EPERM;
}

static int note_permissions(struct tc_file *file, mode_t permissions, int result) {
  if (result != 0 || !file)
    return result;
  struct tc_contents *contents = tc_contents(file);
  if (contents->mode)
    contents->mode = (contents->mode & S_IFMT) | (permissions & ALLPERMS);
  else
    tc_note_operation(file, "fchmod(%#o)", permissions);
  contents->site = tc_site();
  return 0;
}

int tc_model_chmod(const char *path, mode_t permissions) {
  struct tc_name *name = name_to_change(path, "chmod");
  if (!name)
    return chmod(path, permissions);
  struct tc_file *file = tc_name_state(name)->file;
  tc_will_change_file(file, "chmod");
  struct tc_question question = tc_name_question(name, "chmod", 0);
  return note_permissions(
      file, permissions,
      TC_REQUEST(&question, chmod(path, permissions), file ? predict_chmod(file) : name->absence));
}

int tc_model_fchmod(int descriptor, mode_t permissions) {
  struct tc_handle *handle = tc_descriptor_handle(&descriptor, "fchmod");
  if (!handle)
    return fchmod(descriptor, permissions);
  struct tc_file *file = tc_state(handle)->file;
  tc_will_change_file(file, "fchmod");
  struct tc_question question = {.source = __func__, .subject = file};
  return note_permissions(
      file, permissions,
      TC_REQUEST(&question, fchmod(descriptor, permissions), predict_chmod(file)));
}
