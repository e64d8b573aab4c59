/* What a side that runs apart may see of the real file system: regular files and folders that keep
 * still. The paths here are absolute, and have no link before their last component. */
#include "libc/apart.h"
#include "libc/given.h"

#include <limits.h>

static bool is_under(const char *path, const char *folder) {
  const char *rest = tc_after_prefix(path, folder);
  return rest && (*rest == '/' || *rest == '\0');
}

/* What changed after the first look outside might change between the two sides' looks. */
static void require_steady(const struct tc_name *name, const struct stat *status,
                           const char *function) {
  static struct timespec first_look;
  if (first_look.tv_sec == 0)
    clock_gettime(CLOCK_REALTIME_COARSE, &first_look);
  struct timespec changed = status->st_ctim;
  if (changed.tv_sec > first_look.tv_sec ||
      (changed.tv_sec == first_look.tv_sec && changed.tv_nsec >= first_look.tv_nsec))
    tc_refuse_name(name, function, "which changes during the check");
}

/* A folder such as /tmp changes all the time, and anyone's reading moves an access time. */
static void drop_unsteady_fields(struct stat *status) {
  if (S_ISDIR(status->st_mode)) {
    status->st_mtim = status->st_ctim = (struct timespec){.tv_sec = TC_EPOCH};
    status->st_size = status->st_blocks = 0;
    status->st_nlink = 2;
  }
  status->st_atim = status->st_mtim;
}

static const char *read_link(const struct tc_name *name, const char *function) {
  char text[PATH_MAX];
  ssize_t length = readlink(name->path, text, sizeof text);
  if (length <= 0)
    tc_refuse_name(name, function, "which changes during the check");
  return memcpy(tc_scratch((size_t)length + 1), text, (size_t)length);
}

static struct tc_file *real_file(const struct tc_name *name, struct stat *status,
                                 const char *function) {
  if (S_ISREG(status->st_mode))
    require_steady(name, status, function);
  drop_unsteady_fields(status);
  struct tc_file *file = tc_existing_file(status, -1, name->path);
  if (!file->is_regular && !S_ISDIR(status->st_mode))
    tc_refuse_name(name, function, "which is neither a regular file nor a folder");
  return file;
}

const char *tc_look_outside(struct tc_name *name, const char *function) {
  struct tc_file *file = tc_made_up_device(name->path);
  if (!file) {
    if (is_under(name->path, "/proc") || is_under(name->path, "/sys") ||
        is_under(name->parent->path, "/dev"))
      tc_refuse_name(name, function, "which belongs to the system");
    struct stat status;
    if (lstat(name->path, &status) != 0) {
      name->absence = errno;
      return NULL;
    }
    if (S_ISLNK(status.st_mode))
      return read_link(name, function);
    file = real_file(name, &status, function);
  }
  file->path = file->path ? file->path : name->path;
  file->is_fixed = true;
  tc_bind_from_start(name, file, false);
  return NULL;
}

/* A folder is made up, so that the side can create files in it. */
void tc_look_for_lent_file(struct tc_name *name, const char *function) {
  struct stat status;
  const char *path = tc_lent_path(name->path, &status);
  if (!path || (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
    return;
  struct tc_file *file = NULL;
  if (S_ISDIR(status.st_mode)) {
    file = tc_new_file();
    tc_make_up_status(file, S_IFDIR | S_IRWXU, status.st_ino);
  } else {
    require_steady(name, &status, function);
    drop_unsteady_fields(&status);
    file = tc_existing_file(&status, -1, path);
  }
  file->path = path;
  file->is_fixed = true;
  tc_bind_from_start(name, file, false);
}

static void close_reader(void *entry) {
  int *reader = entry;
  if (*reader)
    close(*reader - 1);
  *reader = 0;
}

/* The descriptor, plus one, is in the record, since the side may end while it is open. */
void tc_list_outside(const struct tc_name *name, void (*add)(void *, const struct dirent64 *),
                     void *context) {
  static const struct tc_entry_kind kind = {.size = sizeof(int), .finish = close_reader};
  if (is_under(name->path, "/dev"))
    tc_refuse_name(name, "opendir", "which belongs to the system");
  int *reader = tc_entry(&kind, NULL, 0);
  close_reader(reader);
  *reader = open(name->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) + 1;
  _Alignas(struct dirent64) char entries[4096];
  ssize_t size = 0;
  while (*reader && (size = getdents64(*reader - 1, entries, sizeof entries)) > 0)
    for (const struct dirent64 *entry = (void *)entries; (const char *)entry < entries + size;
         entry = (const void *)((const char *)entry + entry->d_reclen))
      add(context, entry);
  struct stat status;
  if (!*reader || size < 0 || fstat(*reader - 1, &status) != 0)
    tc_refuse_name(name, "opendir", "which cannot be listed");
  else
    require_steady(name, &status, "opendir");
  close_reader(reader);
}
