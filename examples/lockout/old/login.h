/* Locks an account after too many wrong passwords in a row. */
#ifndef LOGIN_H
#define LOGIN_H

#include <stdbool.h>

enum { USER_COUNT = 4, MOST_FAILURES = 3 };

enum login_result { LOGIN_OK, LOGIN_REFUSED, LOGIN_LOCKED };

enum login_result login_attempt(unsigned user, bool password_is_right);

#endif
