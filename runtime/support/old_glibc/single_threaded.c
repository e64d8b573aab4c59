/* The pass's code reads this flag before an atomic access. Where glibc lacks it, it says "perhaps
 * not", and the runtime decides. */
#include <features.h>

#if !__GLIBC_PREREQ(2, 32)
__attribute__((visibility("default"))) char __libc_single_threaded;
#endif
