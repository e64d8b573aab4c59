/* Makes one of a side's requests fail, as when memory or the disk runs out. Only a worker turns
 * this on, and only while a side is inside a call of the project. */
#ifndef TWINCALL_LIBC_FAILURES_H
#define TWINCALL_LIBC_FAILURES_H

#include "support/memory.h"

/* Inputs hold these numbers. */
enum tc_request_kind {
  TC_ALLOCATION,
  TC_WRITING,
  TC_OPENING,
  TC_READING,
  TC_CALLING_BACK, /* of a reader or a writer */
  TC_INTERRUPTION, /* of read or write, by a signal */
  TC_SHORTFALL,    /* of read or write, which moves only one byte */
  TC_REQUEST_KINDS
};

struct tc_requests {
  uint32_t counts[TC_REQUEST_KINDS];
  enum tc_request_kind failing_kind;
  uint32_t failing_number; /* from 1; 0 if none fails */
  bool has_failed;
  uint64_t history; /* a hash of the requests of that kind, up to the one that failed */

  /* Is told of each request. `place` stands for the chain of calls that made it. */
  void (*note)(void *context, enum tc_request_kind kind, uint64_t place);
  void *context;
};

/* Those of the running call; NULL while none are counted. */
extern TC_HIDDEN struct tc_requests *tc_requests;

bool tc_count_request(enum tc_request_kind kind, uint64_t detail, const void *caller);

/* Counts a request. If it is to fail, sets errno and returns true. */
static inline __attribute__((always_inline)) bool tc_fails(enum tc_request_kind kind,
                                                           uint64_t detail) {
  return UNLIKELY(tc_requests) && tc_count_request(kind, detail, __builtin_return_address(0));
}

#define TC_ABORTS "abort"
#define TC_FAILS_ASSERTION "failed assertion"
#define TC_CLOSED_TWICE "a descriptor is closed twice"

#endif
