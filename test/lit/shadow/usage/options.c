// RUN: %twin -O1 %s -o %t
// DEFINE: %{status} = sh -c '"$0" "$@" 2>&1; echo "status $?"' %t
// RUN: %{status} 0 return | FileCheck %s -DSTATUS=1
// RUN: %{status} 0 exit | FileCheck %s -DSTATUS=1
// RUN: %{status} 0 _exit | FileCheck %s -DSTATUS=1
// RUN: %{status} 0 quick_exit | FileCheck %s -DSTATUS=1
// RUN: %{status} 0 pthread_exit | FileCheck %s -DSTATUS=1
// RUN: %{status} 7 return | FileCheck %s -DSTATUS=7
// RUN: env TWINCALL_OPTIONS=exitcode=42 %{status} 0 return | FileCheck %s -DSTATUS=42
// RUN: env TWINCALL_OPTIONS=exitcode=0 %{status} 0 return | FileCheck %s -DSTATUS=0
// RUN: env TWINCALL_OPTIONS=halt_on_divergence=1 %{status} 0 return \
// RUN:   | FileCheck %s --check-prefix=HALT --implicit-check-not=finished
// RUN: env TWINCALL_OPTIONS=sample=5:print_summary=1 %{status} 0 return \
// RUN:   | FileCheck %s --check-prefix=SAMPLE
// RUN: env TWINCALL_OPTIONS=sample=5 %t 0 return 2>&1 >/dev/null | count 0
// RUN: env TWINCALL_OPTIONS=colour=1 %{status} 0 return \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN --implicit-check-not=finished
// RUN: env TWINCALL_OPTIONS=log=%t.missing/log %{status} 0 return | FileCheck %s --check-prefix=LOG
// RUN: rm -f %t.log && echo earlier > %t.log && not env TWINCALL_OPTIONS=log=%t.log %t 0 return
// RUN: FileCheck %s --check-prefix=APPENDED < %t.log
// The keys of TWINCALL_OPTIONS, and the exit status however the program ends.
#include <pthread.h>
#include <story.h>
#include <unistd.h>

TWINCALL_DIFF int identity(int x) {
  return IS_OLD || x != 3 ? x : 0;
}

int main(int argc, char **argv) {
  for (int i = 0; i < 20; i++)
    identity(i);
  puts("finished");
  fflush(stdout);
  int status = atoi(argv[1]);
  switch (argv[2][0]) {
  case 'e':
    exit(status);
  case '_':
    _exit(status);
  case 'q':
    quick_exit(status);
  case 'p':
    pthread_exit(NULL);
  }
  return status;
}

// CHECK: ERROR: twincall: return divergence in identity
// CHECK: finished
// CHECK: identity: diverged, 20 of 20 calls compared
// CHECK: status [[STATUS]]{{$}}

// HALT: identity: diverged, 4 of 4 calls compared
// HALT: status 1{{$}}

// SAMPLE: identity: plausible, 4 of 20 calls compared
// SAMPLE: status 0

// UNKNOWN: twincall: TWINCALL_OPTIONS: unknown key 'colour'
// UNKNOWN: status 2

// LOG: twincall: {{.*}}missing/log
// LOG: status 2

// APPENDED: earlier
// APPENDED-NEXT: "event":"finding"
// APPENDED-NEXT: "event":"summary"
