// RUN: rm -rf %t && mkdir -p %t/empty && cd %t
// DEFINE: %{compile} = %cc %cflags -c %s
// RUN: not %{compile} 2>&1 | FileCheck %s --check-prefix=UNSET
// RUN: not env TWINCALL_BASE=missing %{compile} 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not env TWINCALL_BASE=empty %{compile} 2>&1 | FileCheck %s --check-prefix=EMPTY
// RUN: not env TWINCALL_BASE=%s %{compile} 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not env TWINCALL_RECORD=%s/base %{compile} 2>&1 | FileCheck %s --check-prefix=UNWRITABLE
// RUN: not env TWINCALL_RECORD=base TWINCALL_BASE=base %{compile} 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BOTH
// RUN: not env TWINCALL_RECORD=base %{compile} -g0 2>&1 | FileCheck %s --check-prefix=DEBUG
// RUN: env TWINCALL_RECORD=base %{compile}
// RUN: not env TWINCALL_BASE=base %{compile} -gline-tables-only 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEBUG
// RUN: not env TWINCALL_BASE=base %{compile} -O2 2>&1 | FileCheck %s --check-prefix=FLAGS
// RUN: not env TWINCALL_BASE=base %{compile} -fsanitize=address 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FLAGS
// RUN: not env TWINCALL_BASE=base %{compile} -m32 2>&1 | FileCheck %s --check-prefix=TARGET
// RUN: cp -r base cut && find cut -name '*.bc' -exec truncate -s 100 {} +
// RUN: not env TWINCALL_BASE=cut %{compile} 2>&1 | FileCheck %s --check-prefix=DAMAGED
// RUN: cp -r base partial && find partial -name '*.bc' -delete
// RUN: not env TWINCALL_BASE=partial %{compile} 2>&1 | FileCheck %s --check-prefix=DAMAGED
// RUN: cp -r base blank && find blank -type f -exec truncate -s 0 {} +
// RUN: not env TWINCALL_BASE=blank %{compile} 2>&1 | FileCheck %s --check-prefix=EMPTY
// A base that cannot be used is a compiler error that says why.
#include <twincall.h>

// UNSET: bad-base.c:[[#@LINE+1]]:{{.*}} error: twincall: f is marked, but there is no base
TWINCALL_DIFF int f(void) {
  return 1;
}

// MISSING: twincall: cannot use the base {{.*}} there is no such folder
// EMPTY: twincall: cannot use the base {{.*}} it is empty
// UNWRITABLE: twincall: cannot record into {{.*}} Not a directory
// BOTH: twincall: set TWINCALL_RECORD or TWINCALL_BASE, not both
// DEBUG: twincall: {{.*}}compile with -g
// FLAGS: twincall: cannot use the base {{.*}} it does not match
// TARGET: twincall: {{.*}}only x86-64 Linux
// DAMAGED: twincall: cannot use the base {{.*}}bad-base.c is unreadable
