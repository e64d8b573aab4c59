/* These run every line of both revisions, and pass on both. */
#include "new/login.h"

#include <assert.h>
#include <stdio.h>

static void fail_to_log_in(unsigned user, int times) {
  for (int i = 0; i < times; i++)
    assert(login_attempt(user, false) == LOGIN_REFUSED);
}

int main(void) {
  assert(login_attempt(0, true) == LOGIN_OK);
  assert(login_attempt(USER_COUNT, true) == LOGIN_REFUSED);

  fail_to_log_in(1, MOST_FAILURES);
  assert(login_attempt(1, false) == LOGIN_LOCKED);

  fail_to_log_in(2, MOST_FAILURES - 1);
  assert(login_attempt(2, true) == LOGIN_OK);
  fail_to_log_in(2, MOST_FAILURES);

  puts("all tests passed");
  return 0;
}
