/* Found only where glibc, before 2.32, has no header of this name. It keeps the same fact in each
 * thread's control block. */
#ifndef TWINCALL_OLD_GLIBC_SINGLE_THREADED_H
#define TWINCALL_OLD_GLIBC_SINGLE_THREADED_H

static inline int tc_has_started_a_thread(void) {
  int multiple_threads;
  __asm__ volatile("movl %%fs:0x18, %0" : "=r"(multiple_threads));
  return multiple_threads;
}

#define __libc_single_threaded (!tc_has_started_a_thread())

#endif
