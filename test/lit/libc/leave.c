// RUN: %twin %opt -D_FORTIFY_SOURCE=2 -Wno-#warnings %s -o %t
// RUN: %outcomes %t same | %expect --check-prefix=SAME
// RUN: %outcomes %t status | %expect --check-prefix=EXIT
// RUN: %outcomes %t no-longer | %expect --check-prefix=EXIT
// RUN: %outcomes %t immediately | %expect --check-prefix=SAME

// Only the new side really leaves the process, and how the two leave is compared.
#include "Inputs/sides.h"
#include <err.h>

// SAME: leaves: plausible
// EXIT: leaves: diverged; exit{{.*}}
TWINCALL_DIFF static void leaves(const char *how) {
  if (strcmp(how, "same") == 0)
    OLD_NEW(errx(3, "no %s", "input"), (warnx("no input"), exit(3)));
  if (strcmp(how, "status") == 0)
    exit(OLD_NEW(2, 3));
  if (strcmp(how, "no-longer") == 0)
    OLD_NEW(_exit(2), (void)0);
  if (strcmp(how, "immediately") == 0)
    OLD_NEW(_Exit(4), _exit(4));
}

int main(int argc, char **argv) {
  puts("before");
  leaves(argv[argc - 1]);
  puts("after");
}
