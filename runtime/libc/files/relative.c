/* Paths that start at a directory's descriptor, as openat takes them. */
#include "libc/apart.h"

#include <limits.h>

/* The caller opened it, so only the kernel knows where it is. */
static const char *path_of_inherited(struct tc_handle *handle) {
  static const struct tc_entry_kind kind = {.size = PATH_MAX};
  const struct tc_file *file = tc_state(handle)->file;
  uintptr_t key = (uintptr_t)file;
  char *place = tc_entry(&kind, &key, sizeof key);
  if (!place || *place)
    return place;
  char entry[64];
  snprintf(entry, sizeof entry, "/proc/self/fd/%d", tc_descriptor_to_ask(handle));
  struct stat status;
  int saved_errno = errno;
  bool leads_there = readlink(entry, place, PATH_MAX - 1) > 0 && stat(place, &status) == 0 &&
                     status.st_dev == file->status.st_dev && status.st_ino == file->status.st_ino;
  errno = saved_errno;
  if (leads_there)
    return place;
  *place = '\0';
  tc_refuse(handle, "which has no path");
  return NULL;
}

struct tc_name *tc_relative_name(int directory, const char *path, const char *function) {
  if (directory == AT_FDCWD || !path || tc_string_length(path) == 0 || *path == '/')
    return tc_name(path, function);
  struct tc_handle *handle = tc_descriptor_handle(&directory, function);
  const struct tc_file *file = handle ? tc_state(handle)->file : NULL;
  if (!file || !S_ISDIR(file->status.st_mode)) {
    if (tc_replaying_apart())
      return tc_blocked_name(path, file ? ENOTDIR : EBADF);
    tc_give_up("calls %s with a descriptor that is not a directory's", function);
    return NULL;
  }
  if (!handle->is_inherited && file->runs[tc_this_run()].name_count == 0)
    tc_refuse(handle, "which has been removed");
  if (tc_mode() == TC_IDLE)
    return NULL;
  const char *start = handle->is_inherited ? path_of_inherited(handle) : file->path;
  char *joined = start ? tc_workspace(strlen(start) + strlen(path) + sizeof "/") : NULL;
  if (!joined) {
    tc_give_up("calls %s in a directory that has no path", function);
    return NULL;
  }
  stpcpy(stpcpy(stpcpy(joined, start), "/"), path);
  return tc_name(joined, function);
}
