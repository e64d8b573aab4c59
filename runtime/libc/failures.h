/* Makes one of a side's requests fail, as when memory or the disk runs out. Only a worker turns
 * this on, and only while a side is inside a call of the project. */
#ifndef TWINCALL_LIBC_FAILURES_H
#define TWINCALL_LIBC_FAILURES_H

#include "support/memory.h"

enum tc_request_kind { TC_ALLOCATION, TC_WRITING, TC_OPENING, TC_REQUEST_KINDS };

struct tc_requests {
  uint32_t counts[TC_REQUEST_KINDS];
  uint64_t hashes[TC_REQUEST_KINDS]; /* of what was asked for, in order */
  enum tc_request_kind failing_kind;
  uint32_t failing_number; /* from 1; 0 if none fails */
  bool has_failed;
};

/* Those of the running call; NULL while none are counted. */
extern TC_HIDDEN struct tc_requests *tc_requests;

bool tc_count_request(enum tc_request_kind kind, uint64_t detail);

/* Counts a request. If it is to fail, sets errno and returns true. */
static inline bool tc_fails(enum tc_request_kind kind, uint64_t detail) {
  return UNLIKELY(tc_requests) && tc_count_request(kind, detail);
}

#define TC_CLOSED_TWICE "a descriptor is closed twice"

#endif
