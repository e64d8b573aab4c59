#include "failures.h"

#include <errno.h>

struct tc_requests *tc_requests;

static const struct {
  int error;
  bool lasts; /* a disk that is full stays so */
} failures[TC_REQUEST_KINDS] = {
    [TC_ALLOCATION] = {ENOMEM, false}, [TC_WRITING] = {ENOSPC, true},
    [TC_OPENING] = {EMFILE, false},    [TC_READING] = {EIO, true},
    [TC_CALLING_BACK] = {0, true},     [TC_INTERRUPTION] = {EINTR, false},
    [TC_SHORTFALL] = {0, false}};

bool tc_count_request(enum tc_request_kind kind, uint64_t detail, const void *caller) {
  struct tc_requests *requests = tc_requests;
  const bool is_due = ++requests->counts[kind] == requests->failing_number;
  requests->note(requests->context, kind,
                 tc_mix((uintptr_t)caller, (uintptr_t)__builtin_frame_address(0)));
  if (kind != requests->failing_kind)
    return false;
  if (!requests->has_failed)
    requests->history = tc_mix(requests->history, detail + 1);
  if (!is_due && !(requests->has_failed && failures[kind].lasts))
    return false;
  requests->has_failed = true;
  errno = failures[kind].error ? failures[kind].error : errno;
  return true;
}
