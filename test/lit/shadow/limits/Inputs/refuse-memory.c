/* Preloaded, it refuses the runtime's request number $REFUSE for pages, and with $REFUSE_REST every
 * later one too. It says so on descriptor 2, and creates the file $REFUSE_NOTE. It spares a
 * process that lacks the variable named by $REFUSE_WHERE. libc's own requests do not come here. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuses(void) {
  static int requests;
  if (getenv("REFUSE_WHERE") && !getenv(getenv("REFUSE_WHERE")))
    return 0;
  int chosen = atoi(getenv("REFUSE"));
  if (++requests < chosen || (requests > chosen && !getenv("REFUSE_REST")))
    return 0;
  write(2, "refused\n", 8);
  if (getenv("REFUSE_NOTE"))
    close(creat(getenv("REFUSE_NOTE"), 0600));
  errno = ENOMEM;
  return 1;
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
  return refuses() ? MAP_FAILED
                   : (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}

void *mremap(void *address, size_t size, size_t new_size, int flags, ...) {
  return refuses() ? MAP_FAILED : (void *)syscall(SYS_mremap, address, size, new_size, flags);
}
