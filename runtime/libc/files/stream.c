/* Writing to streams, moving in them, and their flags. */
#include "handle.h"
#include "libc/failures.h"

#include <limits.h>

/* The handles whose streams this run has written to, for fflush(NULL). */
struct written_stream {
  struct written_stream *next;
  struct tc_handle *handle;
};

static struct written_stream **written_streams(void) {
  static const struct tc_entry_kind kind = {.size = sizeof(struct written_stream *)};
  return tc_entry(&kind, NULL, 0);
}

static void list_as_written(struct tc_handle *handle) {
  static const struct tc_entry_kind kind = {.size = sizeof(struct written_stream)};
  uintptr_t key = (uintptr_t)handle;
  struct written_stream *written = tc_entry(&kind, &key, sizeof key);
  struct written_stream **first = written && !written->handle ? written_streams() : NULL;
  if (!first)
    return;
  *written = (struct written_stream){*first, handle};
  *first = written;
}

static bool keeps_nothing_back(struct tc_handle *handle, char last_byte) {
  const struct tc_handle_state *state = tc_state(handle);
  if (state->buffering != TC_AS_BEFORE)
    return state->buffering == TC_UNBUFFERED ||
           (state->buffering == TC_BY_LINE && last_byte == '\n');
  if (!tc_replaying())
    handle->writes_through = __fbufsize(state->stream) == 1;
  return handle->writes_through;
}

static void note_buffering(struct tc_handle *handle, const char *bytes, size_t size) {
  struct tc_handle_state *state = tc_state(handle);
  struct tc_contents *contents = tc_contents(state->file);
  state->read_ahead = 0;
  if (keeps_nothing_back(handle, bytes[size - 1])) {
    state->buffered = 0;
    if (contents->unflushed_by == handle)
      contents->unflushed_by = NULL;
    return;
  }
  const char *newline = state->buffering == TC_BY_LINE ? memrchr(bytes, '\n', size) : NULL;
  state->buffered = newline ? (size_t)(bytes + size - newline - 1) : state->buffered + size;
  if (contents->unflushed_by == handle)
    return;
  contents->unflushed_by = handle;
  if (state->file->is_regular || tc_runs_apart())
    list_as_written(handle);
}

static size_t real_write(FILE *stream, const void *bytes, size_t size) {
  return size == 1 ? putc(*(const unsigned char *)bytes, stream) != EOF
                   : fwrite(bytes, 1, size, stream);
}

size_t tc_stream_write(FILE *stream, const void *bytes, size_t size, const char *function) {
  struct tc_handle *handle = size > 0 ? tc_stream_handle(stream, function) : NULL;
  if (!handle)
    return real_write(stream, bytes, size);
  tc_will_move(handle, TC_STREAM, true);
  size_t accepted = 0;
  if (tc_state(handle)->stream_access == O_RDONLY) {
    accepted = tc_replaying() ? 0 : real_write(stream, bytes, size);
    errno = EBADF;
  } else if (tc_replaying()) {
    tc_replay_output(handle, TC_AT_POSITION, size, &accepted);
  } else {
    accepted = real_write(stream, bytes, size);
    if (accepted < size)
      tc_note_failure(handle, size, accepted);
  }
  tc_apply_output(handle, TC_AT_POSITION, bytes, accepted);
  if (accepted < size)
    tc_state(handle)->has_error = true;
  else
    note_buffering(handle, bytes, size);
  return accepted;
}

int tc_model_fputc(int character, FILE *stream) {
  unsigned char byte = (unsigned char)character;
  return tc_stream_write(stream, &byte, 1, "fputc") == 1 ? byte : EOF;
}

int tc_model_putchar(int character) {
  return tc_model_fputc(character, stdout);
}

int tc_model_fputs(const char *text, FILE *stream) {
  size_t length = tc_string_length(text);
  if (length == 0 && !tc_stream_handle(stream, "fputs"))
    return fputs(text, stream);
  return tc_stream_write(stream, text, length, "fputs") == length ? 1 : EOF;
}

int tc_model_puts(const char *text) {
  size_t length = tc_string_length(text);
  tc_model_flockfile(stdout);
  bool is_written = tc_stream_write(stdout, text, length, "puts") == length &&
                    tc_stream_write(stdout, "\n", 1, "puts") == 1;
  tc_model_funlockfile(stdout);
  return is_written ? (int)tc_smaller(length + 1, INT_MAX) : EOF;
}

size_t tc_model_fwrite(const void *from, size_t size, size_t count, FILE *stream) {
  if (size * count == 0)
    return 0;
  tc_will_read(from, size * count);
  return tc_stream_write(stream, from, size * count, "fwrite") / size;
}

bool tc_stream_flushed(struct tc_handle *handle, bool failed) {
  size_t accepted;
  if (tc_replaying())
    failed |= !tc_replay_output(handle, TC_AT_POSITION, 0, &accepted);
  else if (failed)
    tc_note_failure(handle, 0, 0);
  struct tc_handle_state *state = tc_state(handle);
  if (tc_contents(state->file)->unflushed_by == handle)
    tc_contents(state->file)->unflushed_by = NULL;
  state->has_error |= failed;
  state->buffered = 0;
  return !failed;
}

static int flush_all(void) {
  int result = tc_replaying() ? 0 : fflush(NULL);
  if (result != 0)
    tc_give_up("calls fflush on all streams, and one of them fails");
  struct written_stream **first = written_streams();
  for (struct written_stream *written = first ? *first : NULL; written; written = written->next)
    if (tc_state(written->handle)->is_open)
      tc_stream_flushed(written->handle, false);
  return result;
}

int tc_model_fflush(FILE *stream) {
  if (!stream)
    return flush_all();
  struct tc_handle *handle = tc_stream_handle(stream, "fflush");
  if (!handle)
    return fflush(stream);
  if (tc_state(handle)->pushed_count > 0)
    tc_refuse(handle, "after ungetc");
  tc_state(handle)->read_ahead = 0;
  bool has_work =
      tc_contents(tc_state(handle)->file)->unflushed_by == handle ||
      (tc_requests && tc_requests->has_failed && tc_requests->failing_kind == TC_WRITING);
  bool failed = tc_replaying() ? has_work && tc_is_disk_full(handle, 0) : fflush(stream) != 0;
  return tc_stream_flushed(handle, failed) ? 0 : EOF;
}

int tc_model_fseek(FILE *stream, long offset, int whence) {
  struct tc_handle *handle = tc_stream_handle(stream, "fseek");
  if (!handle)
    return fseek(stream, offset, whence);
  tc_will_move(handle, TC_STREAM, false);
  int result = tc_replaying() ? 0 : fseek(stream, offset, whence);
  if (!tc_state(handle)->file->is_regular)
    return (int)tc_seek_sequential(handle, result);
  int saved_errno = errno;
  bool has_moved = tc_seek(handle, offset, whence) >= 0;
  if (has_moved)
    tc_state(handle)->is_at_end = false;
  tc_stream_flushed(handle, false);
  if (tc_replaying())
    return has_moved ? 0 : -1;
  if (has_moved != (result == 0))
    tc_refuse(handle, "which fails");
  errno = saved_errno;
  return result;
}

long tc_model_ftell(FILE *stream) {
  struct tc_handle *handle = tc_stream_handle(stream, "ftell");
  if (!handle)
    return ftell(stream);
  tc_will_move(handle, TC_STREAM, false);
  const struct tc_handle_state *state = tc_state(handle);
  if (state->appends_unawares && state->buffered > 0)
    tc_refuse(handle, TC_UNFLUSHED_BYTES);
  long expected = state->position - state->pushed_count;
  long position = tc_replaying() ? expected : ftell(stream);
  if (!state->file->is_regular)
    return tc_seek_sequential(handle, position);
  if (position != expected)
    tc_refuse(handle, "which changes during the call");
  return position;
}

void tc_model_rewind(FILE *stream) {
  tc_model_fseek(stream, 0, SEEK_SET);
  tc_model_clearerr(stream);
}

/* The rest of a position is the state of a wide stream, which is never compared. */
int tc_model_fgetpos(FILE *stream, fpos_t *result) {
  if (tc_mode() == TC_IDLE)
    return fgetpos(stream, result);
  off_t position = tc_model_ftell(stream);
  if (position < 0)
    return EOF;
  tc_deliver(&result->__pos, &position, sizeof position);
  return 0;
}

int tc_model_fsetpos(FILE *stream, const fpos_t *position) {
  if (tc_mode() == TC_IDLE)
    return fsetpos(stream, position);
  tc_will_read(&position->__pos, sizeof position->__pos);
  return tc_model_fseek(stream, position->__pos, SEEK_SET);
}

int tc_model_feof(FILE *stream) {
  struct tc_handle *handle = tc_stream_handle(stream, "feof");
  return tc_replaying() ? tc_state(handle)->is_at_end : feof(stream);
}

int tc_model_ferror(FILE *stream) {
  struct tc_handle *handle = tc_stream_handle(stream, "ferror");
  return tc_replaying() ? tc_state(handle)->has_error : ferror(stream);
}

int tc_model_fileno(FILE *stream) {
  struct tc_handle *handle = tc_stream_handle(stream, "fileno");
  return tc_replaying() ? tc_state(handle)->descriptor : fileno(stream);
}

void tc_model_clearerr(FILE *stream) {
  struct tc_handle *handle = tc_stream_handle(stream, "clearerr");
  if (handle)
    tc_state(handle)->is_at_end = tc_state(handle)->has_error = false;
  if (!tc_replaying())
    clearerr(stream);
}

/* Buffering, like flushing, changes only when bytes arrive. */
int tc_model_setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
  struct tc_handle *handle = tc_stream_handle(stream, "setvbuf");
  if (handle && buffer && !tc_runs_apart())
    tc_refuse(handle, "to let libc write to the program's memory");
  static const enum tc_buffering kinds[] = {
      [_IOFBF] = TC_BY_BLOCK, [_IOLBF] = TC_BY_LINE, [_IONBF] = TC_UNBUFFERED};
  bool is_valid = mode == _IOFBF || mode == _IOLBF || mode == _IONBF;
  if (handle && is_valid)
    tc_state(handle)->buffering = kinds[mode];
  if (!tc_replaying())
    return setvbuf(stream, buffer, mode, size);
  return is_valid ? 0 : EOF;
}

void tc_model_setbuf(FILE *stream, char *buffer) {
  tc_model_setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ);
}

void tc_model_setlinebuf(FILE *stream) {
  tc_model_setvbuf(stream, NULL, _IOLBF, 0);
}

void tc_model_flockfile(FILE *stream) {
  if (!tc_replaying())
    flockfile(stream);
}

void tc_model_funlockfile(FILE *stream) {
  if (!tc_replaying())
    funlockfile(stream);
}
