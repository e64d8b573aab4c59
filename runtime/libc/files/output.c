/* Output through a handle. A replay's writes succeed, except where the live side's failed. */
#include "libc/apart.h"
#include "libc/failures.h"

struct tc_failure {
  struct tc_failure *next;
  off_t sent; /* bytes that the file had taken before */
  size_t asked;
  size_t accepted;
  int error;
};

void tc_note_failure(struct tc_handle *handle, size_t asked, size_t accepted) {
  struct tc_file *file = tc_state(handle)->file;
  if (!tc_can_write(tc_state(handle)) || tc_mode() == TC_IDLE)
    return;
  struct tc_failure *failure = tc_scratch(sizeof *failure);
  if (!failure)
    return;
  *failure = (struct tc_failure){NULL, tc_contents(file)->sent, asked, accepted, errno};
  *(file->final_failure ? &file->final_failure->next : &file->first_failure) = failure;
  file->final_failure = failure;
}

static bool is_refusal(const struct tc_failure *failure) {
  return failure->asked > 0 && failure->accepted == 0;
}

/* A write that was refused outright would have been refused at any size. */
static bool is_same_attempt(const struct tc_failure *failure, off_t sent, size_t asked) {
  return failure->sent == sent && (failure->asked == asked || (asked > 0 && is_refusal(failure)));
}

static off_t start_of_output(struct tc_handle *handle, off_t offset) {
  const struct tc_handle_state *state = tc_state(handle);
  if (!state->file->is_regular || (state->flags & O_APPEND))
    return tc_contents(state->file)->size;
  return offset == TC_AT_POSITION ? state->position : offset;
}

bool tc_is_disk_full(struct tc_handle *handle, size_t size) {
  const struct tc_handle_state *state = tc_state(handle);
  return state->file->is_regular && tc_can_write(state) && tc_fails(TC_WRITING, size);
}

bool tc_replay_output(struct tc_handle *handle, off_t offset, size_t asked, size_t *accepted) {
  struct tc_file *file = tc_state(handle)->file;
  struct tc_contents *contents = tc_contents(file);
  *accepted = asked;
  if (asked > 0 && !tc_can_write(tc_state(handle))) {
    *accepted = 0;
    errno = EBADF;
    return false;
  }
  if (asked > 0 && tc_runs_apart() &&
      start_of_output(handle, offset) > TC_LARGEST_FILE - (off_t)asked) {
    *accepted = 0;
    errno = EFBIG;
    return false;
  }
  if (asked > 0 && tc_is_disk_full(handle, asked)) {
    *accepted = 0;
    return false;
  }
  if (!file->first_failure)
    return true;
  const struct tc_failure *met = contents->last_failure;
  const struct tc_failure *failure = met ? met->next : file->first_failure;
  off_t safe_end = failure ? failure->sent : file->runs[TC_LIVE_RUN].sent;
  if (!failure && met && is_refusal(met) && met->sent == safe_end)
    failure = met;
  if (failure && is_same_attempt(failure, contents->sent, asked)) {
    contents->last_failure = failure;
    *accepted = failure->accepted;
    errno = failure->error;
    return false;
  }
  if (asked > 0 ? contents->sent + (off_t)asked > safe_end : contents->unflushed_by != NULL)
    tc_refuse(handle, "where output fails, and not in the same steps as the new revision");
  return true;
}

void tc_apply_output(struct tc_handle *handle, off_t offset, const void *bytes, size_t size) {
  struct tc_handle_state *state = tc_state(handle);
  if (size == 0)
    return;
  bool moves = offset == TC_AT_POSITION && state->file->is_regular;
  offset = start_of_output(handle, offset);
  tc_write_file(state->file, offset, bytes, size);
  tc_note_output_to(state->file);
  if (moves)
    state->position = offset + (off_t)size;
}

/* A side's standard streams are pipes, for which glibc holds back up to a block. */
void tc_apply_direct_output(struct tc_handle *handle, off_t offset, const void *bytes,
                            size_t size) {
  enum { BLOCK = 4096 };
  struct tc_handle_state *state = tc_state(handle);
  struct tc_file *file = state->file;
  size_t held = tc_runs_apart() && !file->is_regular ? state->buffered % BLOCK : 0;
  if (held == 0 || size == 0) {
    tc_apply_output(handle, offset, bytes, size);
    return;
  }
  unsigned char overtaken[BLOCK];
  off_t start = tc_contents(file)->size - (off_t)held;
  for (size_t done = 0; done < held;) {
    struct tc_span span = tc_file_span(file, tc_this_run(), start + (off_t)done, held - done);
    memcpy(overtaken + done, span.bytes, span.size);
    done += span.size;
  }
  tc_write_file(file, start, bytes, size);
  tc_write_file(file, start + (off_t)size, overtaken, held);
  tc_contents(file)->sent -= (off_t)held;
}
