#include "login.h"

static unsigned failures[USER_COUNT];

enum login_result login_attempt(unsigned user, bool password_is_right) {
  if (user >= USER_COUNT)
    return LOGIN_REFUSED;
  if (failures[user] >= MOST_FAILURES)
    return LOGIN_LOCKED;
  failures[user] = password_is_right ? 0 : failures[user] + 1;
  return password_is_right ? LOGIN_OK : LOGIN_REFUSED;
}
