/* The questions of <stdio_ext.h>, which gnulib's fflush and fclose ask. */
#include "handle.h"

static int goes_one_way(int (*real)(FILE *), FILE *stream, int access, const char *function) {
  struct tc_handle *handle = tc_stream_handle(stream, function);
  if (handle && tc_state(handle)->stream_access == O_RDWR)
    tc_refuse(handle, "which is open both ways");
  if (!handle || tc_mode() == TC_IDLE)
    return real(stream);
  bool is_so = tc_state(handle)->stream_access == access;
  /* Any value but 0 says yes, and a replay must get the live side's. */
  struct tc_question question = {.source = function, .details = {is_so}};
  long result = is_so;
  if (!tc_replaying())
    return (int)tc_remember_result(&question, real(stream));
  tc_recall_result(&question, &result);
  return (int)result;
}

int tc_model___freading(FILE *stream) {
  return goes_one_way(__freading, stream, O_RDONLY, "__freading");
}

int tc_model___fwriting(FILE *stream) {
  return goes_one_way(__fwriting, stream, O_WRONLY, "__fwriting");
}

size_t tc_model___fpending(FILE *stream) {
  struct tc_handle *handle = tc_stream_handle(stream, "__fpending");
  if (!handle)
    return __fpending(stream);
  const struct tc_handle_state *state = tc_state(handle);
  if (tc_runs_apart())
    return state->buffered;
  struct tc_question question = {
      __func__, handle, {tc_contents(state->file)->sent, (int64_t)state->buffered}};
  long result = 0;
  if (!tc_replaying())
    return (size_t)tc_remember_result(&question, (long)__fpending(stream));
  if (!tc_recall_result(&question, &result))
    tc_refuse(handle, "with a question that the new revision does not ask");
  return (size_t)result;
}
