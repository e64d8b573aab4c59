#include "login.h"

static unsigned failures[USER_COUNT];

enum login_result login_attempt(unsigned user, bool password_is_right) {
  if (user >= USER_COUNT)
    return LOGIN_REFUSED;
  if (password_is_right) {
    failures[user] = 0;
    return LOGIN_OK;
  }
  if (failures[user] >= MOST_FAILURES)
    return LOGIN_LOCKED;
  failures[user]++;
  return LOGIN_REFUSED;
}
