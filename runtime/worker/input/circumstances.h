/* The circumstances of a call: a request that fails, bytes on stdin, or a variable of the
 * environment. In the bytes of the call, each comes before the arguments and starts with a magic
 * number. input.h includes this. */
#ifndef TWINCALL_INPUT_CIRCUMSTANCES_H
#define TWINCALL_INPUT_CIRCUMSTANCES_H

#include "libc/failures.h"

enum { TC_MOST_CIRCUMSTANCES = 8, TC_LONGEST_VARIABLE_NAME = 255 };
enum { TC_LAST_FAILING_NUMBER = UINT16_MAX };

/* The kinds below these are those of tc_request_kind. */
enum { TC_GIVES_STDIN = 0x40, TC_SETS_VARIABLE };

struct tc_circumstance {
  unsigned kind;
  unsigned number;  /* of the request that fails, from 1. For any kind, 0 switches it off */
  const char *name; /* of the variable */
  const uint8_t *bytes;
  size_t size;
};

/* The circumstances of a call that are switched on. The bytes of each end with an extra zero. */
struct tc_circumstances {
  size_t count;
  struct tc_circumstance items[TC_MOST_CIRCUMSTANCES];
};

static inline bool tc_is_failure(const struct tc_circumstance *circumstance) {
  return circumstance->kind < TC_REQUEST_KINDS;
}

/* As programs and witnesses spell it; NULL if there is no such kind. */
const char *tc_name_of_circumstance(unsigned kind);

struct tc_call;
struct tc_input;
struct tc_sequence;

/* Inserts the circumstance before the call's other ones. False if the input would grow too long. */
bool tc_add_circumstance(struct tc_sequence *input, struct tc_call *call,
                         const struct tc_circumstance *circumstance);

/* The input's failure, and the index of its call. If there are several, only the first counts; if
 * there is none, the result's number is 0. */
struct tc_circumstance tc_failure_in(struct tc_input input, size_t *call);

#endif
