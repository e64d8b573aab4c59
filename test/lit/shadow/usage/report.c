// RUN: %twin %opt %s -o %t
// RUN: rm -f %t.log && not env TWINCALL_OPTIONS=log=%t.log %t 2> %t.report
// RUN: not %t 2>> %t.report
// RUN: cat %t.report %t.log | FileCheck %s --implicit-check-not=ERROR --implicit-check-not='[0m'
// RUN: %python -c "import pty, sys; pty.spawn(sys.argv[1])" %t < /dev/null > %t.terminal
// RUN: FileCheck %s --check-prefix=TERMINAL < %t.terminal
// The report names the call, the place, both values and the lines that wrote them; and only once.
#include <story.h>

struct account {
  int balance;
};

static void debit(struct account *account, int amount) {
#ifdef OLD
  account->balance -= amount;
#else
  account->balance -= amount + 1;
#endif
}

TWINCALL_DIFF void withdraw(struct account *account, int amount, const char *why) {
  debit(account, amount);
}

int main(void) {
  struct account account = {100};
  for (int i = 0; i < 3; i++)
    withdraw(&account, 30, "rent");
}

// CHECK:      =={{[0-9]+}}==ERROR: twincall: state divergence in withdraw
// CHECK-NEXT:   call: withdraw(account = {{.+}}, amount = 30, why = "rent"
// CHECK-NEXT:   account->balance
// CHECK-NEXT:     old: 70
// CHECK-NEXT:     new: 69
// CHECK-NEXT:   the old side wrote it here:
// CHECK-NEXT:     #0 debit {{.*}}report.c:[[#OLD_LINE:]]
// CHECK-NEXT:     #1 withdraw {{.*}}report.c:[[#OLD_LINE+7]]
// CHECK-NEXT:   the new side wrote it here:
// CHECK-NEXT:     #0 debit {{.*}}report.c:[[#OLD_LINE+2]]
// CHECK-NEXT:     #1 withdraw {{.*}}report.c:[[#OLD_LINE+7]]
// CHECK-NEXT:   called from:
// CHECK-NEXT:     #0 main {{.*}}report.c:[[#OLD_LINE+13]]
// CHECK-NEXT: SUMMARY: twincall: state divergence {{.*}}report.c:[[#OLD_LINE+2]] in withdraw {{.}}[[ID:[0-9a-f]{8}]]{{.}}
// CHECK:      twincall: diverged
// CHECK-NEXT:   withdraw: diverged, 3 of 3 calls compared, 1 finding

// The second run:
// CHECK:      ERROR: twincall: state divergence in withdraw
// CHECK:      SUMMARY: {{.*}}[[ID]]

// CHECK:      {"event":"finding","id":"[[ID]]","target":"withdraw","kind":"state",
// CHECK-SAME: "path":"account->balance","old":"70","new":"69","witness":"withdraw(
// CHECK-SAME: "file":"{{.*}}report.c","line":[[#OLD_LINE+2]],
// CHECK-NEXT: {"event":"summary","schema":1,"verdict":"diverged","runs":3,
// CHECK-SAME: "targets":[{"name":"withdraw",
// CHECK-DAG:  "verdict":"diverged"
// CHECK-DAG:  "runs":3
// CHECK-DAG:  "reason":null

// TERMINAL: {{.\[[0-9;]+m}}=={{[0-9]+}}==ERROR: twincall: state divergence
