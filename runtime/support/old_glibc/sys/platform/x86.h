/* Found only where glibc, before 2.33, has no header of this name. The baseline will do there. */
#ifndef TWINCALL_OLD_GLIBC_X86_H
#define TWINCALL_OLD_GLIBC_X86_H

#define CPU_FEATURE_ACTIVE(name) 0

#endif
