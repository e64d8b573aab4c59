/* Stands in for what glibc gained after 2.28. The build includes this in each file of the runtime,
 * so no other file tests glibc's version. */
#ifndef TWINCALL_OLD_GLIBC_STAND_INS_H
#define TWINCALL_OLD_GLIBC_STAND_INS_H

#include <features.h>

#if __GLIBC_PREREQ(2, 31)
#define TC_TIME_ZONE void
#else
#define TC_TIME_ZONE struct timezone
#endif

#if __GLIBC__ == 2 && __GLIBC_MINOR__ == 33
#define CPU_FEATURE_ACTIVE CPU_FEATURE_USABLE
#endif

#if !__GLIBC_PREREQ(2, 36) && !defined __ASSEMBLER__
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Only for the types of their models. libbsd has them too. */
uint32_t arc4random(void);
uint32_t arc4random_uniform(uint32_t bound);

static inline void arc4random_buf(void *to, size_t size) {
  int saved_errno = errno;
  for (size_t done = 0; done < size;) {
    ssize_t part = getrandom((char *)to + done, size - done, 0);
    if (part < 0 && errno != EINTR)
      __builtin_trap();
    done += part < 0 ? 0 : (size_t)part;
  }
  errno = saved_errno;
}

#if !__GLIBC_PREREQ(2, 32)
static inline const char *strerrordesc_np(int error) {
  return error >= 0 && error <= EHWPOISON ? strerror(error) : NULL;
}

static inline const char *sigdescr_np(int signal) {
  enum { LAST_NAMED_SIGNAL = 31 };
  return signal > 0 && signal <= LAST_NAMED_SIGNAL ? strsignal(signal) : NULL;
}

/* Callers fall back on the number. */
static inline const char *strerrorname_np(int error __attribute__((unused))) {
  return NULL;
}

static inline const char *sigabbrev_np(int signal __attribute__((unused))) {
  return NULL;
}
#endif

#if !__GLIBC_PREREQ(2, 30)
static inline pid_t gettid(void) {
  return (pid_t)syscall(SYS_gettid);
}

static inline ssize_t getdents64(int descriptor, void *to, size_t size) {
  return syscall(SYS_getdents64, descriptor, to, size);
}
#endif
#endif

#endif
