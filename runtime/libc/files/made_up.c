/* The status and input of files that have nothing real behind them. */
#include "libc/apart.h"

#include <sys/sysmacros.h>

enum {
  MEMORY_DEVICES = 1,
  NULL_DEVICE = 3,
  ZERO_DEVICE = 5,
  RANDOM_DEVICE = 8,
  URANDOM_DEVICE = 9
};
enum { DEVICE_PERMISSIONS = 0666, BLOCK_SIZE = 4096 };

/* Asking costs a system call, and no model changes the answer. */
static struct stat owned_status(void) {
  static struct stat status;
  if (status.st_blksize == 0)
    status = (struct stat){.st_uid = geteuid(), .st_gid = getegid(), .st_blksize = BLOCK_SIZE};
  return status;
}

void tc_make_up_status(struct tc_file *file, mode_t mode, uint64_t inode) {
  struct stat *status = &file->status;
  *status = owned_status();
  status->st_ino = inode;
  status->st_mode = mode;
  status->st_nlink = S_ISDIR(mode) ? 2 : 1;
  status->st_atim = status->st_mtim = status->st_ctim = (struct timespec){.tv_sec = TC_EPOCH};
  file->has_status = true;
  for (int run = 0; run < TC_RUN_COUNT; run++)
    file->runs[run].mode = S_ISFIFO(mode) ? 0 : mode;
}

struct tc_file *tc_made_up_device(const char *path) {
  static const char *const paths[] = {[NULL_DEVICE] = "/dev/null",
                                      [ZERO_DEVICE] = "/dev/zero",
                                      [RANDOM_DEVICE] = "/dev/random",
                                      [URANDOM_DEVICE] = "/dev/urandom"};
  for (unsigned number = 0; number < sizeof paths / sizeof *paths; number++)
    if (paths[number] && tc_is_text(path, paths[number])) {
      struct tc_file *file = tc_new_file();
      tc_make_up_status(file, S_IFCHR | DEVICE_PERMISSIONS, number);
      file->status.st_rdev = makedev(MEMORY_DEVICES, number);
      return file;
    }
  return NULL;
}

static size_t read_random(unsigned char *to, size_t size, int delimiter) {
  if (delimiter == TC_NO_DELIMITER) {
    tc_take_entropy(to, size);
    return size;
  }
  size_t done = 0;
  while (done < size && (done == 0 || to[done - 1] != delimiter))
    tc_take_entropy(&to[done++], 1);
  return done;
}

struct tc_input tc_made_up_input(const struct tc_file *file, void *to, size_t size, int delimiter) {
  if (S_ISDIR(file->status.st_mode)) {
    errno = EISDIR;
    return (struct tc_input){0, TC_READ_ERROR};
  }
  if (!S_ISCHR(file->status.st_mode) || minor(file->status.st_rdev) == NULL_DEVICE)
    return (struct tc_input){0, TC_END_OF_FILE};
  if (minor(file->status.st_rdev) != ZERO_DEVICE)
    return (struct tc_input){read_random(to, size, delimiter), TC_SATISFIED};
  size = delimiter == '\0' ? 1 : size;
  memset(to, 0, size);
  return (struct tc_input){size, TC_SATISFIED};
}
