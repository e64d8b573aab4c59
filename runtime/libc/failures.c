#include "failures.h"

#include <errno.h>

struct tc_requests *tc_requests;

/* A disk that is full stays so. */
bool tc_count_request(enum tc_request_kind kind, uint64_t detail) {
  static const int errors[] = {
      [TC_ALLOCATION] = ENOMEM, [TC_WRITING] = ENOSPC, [TC_OPENING] = EMFILE};
  struct tc_requests *requests = tc_requests;
  requests->hashes[kind] = tc_mix(requests->hashes[kind], detail + 1);
  bool is_due = ++requests->counts[kind] == requests->failing_number;
  if (kind != requests->failing_kind || !(is_due || (kind == TC_WRITING && requests->has_failed)))
    return false;
  requests->has_failed = true;
  errno = errors[kind];
  return true;
}
