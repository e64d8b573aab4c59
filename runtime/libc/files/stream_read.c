/* Reading from streams. Bytes pass through a buffer of ours, because how many will reach the
 * program's is not known beforehand. */
#include "handle.h"

enum { CHUNK_SIZE = 4096, FIRST_LINE_CAPACITY = 120 };

static struct tc_input real_read(FILE *stream, unsigned char *to, size_t size, int delimiter) {
  size_t done = 0;
  if (size > 1 && delimiter == TC_NO_DELIMITER)
    done = fread(to, 1, size, stream);
  else
    for (int byte;
         done < size && (byte = size > 1 ? getc_unlocked(stream) : getc(stream)) != EOF;) {
      to[done++] = (unsigned char)byte;
      if (byte == delimiter)
        return (struct tc_input){done, TC_SATISFIED};
    }
  if (done == size)
    return (struct tc_input){done, TC_SATISFIED};
  return (struct tc_input){done, feof(stream) ? TC_END_OF_FILE : TC_READ_ERROR};
}

static struct tc_input read_live(struct tc_handle *handle, unsigned char *to, size_t size,
                                 int delimiter) {
  struct tc_handle_state *state = tc_state(handle);
  struct tc_input input = real_read(state->stream, to, size, delimiter);
  size_t popped = tc_smaller(input.size, (size_t)state->pushed_count);
  state->pushed_count -= (int)popped;
  struct tc_input fresh = {input.size - popped, input.end};
  if (!state->is_at_end)
    tc_note_input(handle, TC_AT_POSITION, to + popped, fresh);
  else if (fresh.size > 0)
    tc_refuse(handle, "which grows after its end was reached");
  return input;
}

static struct tc_input read_replayed(struct tc_handle *handle, unsigned char *to, size_t size,
                                     int delimiter) {
  struct tc_handle_state *state = tc_state(handle);
  size_t popped = 0;
  while (state->pushed_count > 0) {
    to[popped++] = state->pushed[--state->pushed_count];
    if (popped == size || to[popped - 1] == delimiter)
      return (struct tc_input){popped, TC_SATISFIED};
  }
  if (state->is_at_end)
    return (struct tc_input){popped, TC_END_OF_FILE};
  struct tc_input input =
      tc_replay_input(handle, TC_AT_POSITION, to + popped, size - popped, delimiter, TC_STREAM);
  input.size += popped;
  return input;
}

/* glibc hands a long read to the descriptor without asking whether the stream allows it. */
static struct tc_input read_forbidden(struct tc_handle *handle, unsigned char *to, size_t size,
                                      int delimiter) {
  struct tc_handle_state *state = tc_state(handle);
  if (tc_can_read(state))
    tc_refuse(handle, "through a stream that is only for writing");
  state->has_error = true;
  if (!tc_replaying())
    return real_read(state->stream, to, size, delimiter);
  errno = EBADF;
  return (struct tc_input){0, TC_READ_ERROR};
}

/* A real stream would go on with the bytes in its buffer, and not see that they have changed. */
static void require_fresh_buffer(struct tc_handle *handle, struct tc_input input) {
  struct tc_handle_state *state = tc_state(handle);
  unsigned version = tc_contents(state->file)->rewrites + 1;
  if (state->read_ahead && state->read_ahead != version)
    tc_refuse(handle, "which has been overwritten since the stream filled its buffer");
  state->read_ahead = input.end == TC_SATISFIED && state->buffering != TC_UNBUFFERED ? version : 0;
}

/* With a delimiter, the caller holds the lock of the stream. */
struct tc_input tc_stream_read(struct tc_handle *handle, void *to, size_t size, int delimiter) {
  struct tc_handle_state *state = tc_state(handle);
  if (state->stream_access == O_WRONLY)
    return read_forbidden(handle, to, size, delimiter);
  if (tc_contents(state->file)->unflushed_by == handle)
    tc_stream_flushed(handle, false);
  struct tc_input input = tc_replaying() ? read_replayed(handle, to, size, delimiter)
                                         : read_live(handle, to, size, delimiter);
  if (tc_runs_apart() && state->file->is_regular)
    require_fresh_buffer(handle, input);
  state->is_at_end |= input.end == TC_END_OF_FILE;
  state->has_error |= input.end == TC_READ_ERROR;
  return input;
}

static struct tc_handle *reading_handle(FILE *stream, const char *function) {
  struct tc_handle *handle = tc_stream_handle(stream, function);
  if (handle)
    tc_will_move(handle, TC_STREAM, false);
  return handle;
}

static struct tc_input read_known(struct tc_handle *handle, void *to, size_t size, int delimiter) {
  struct tc_input input = tc_stream_read(handle, to, size, delimiter);
  if (input.end == TC_UNKNOWN)
    tc_refuse_unknown_input(handle);
  return input;
}

static bool is_complete(struct tc_input input, const unsigned char *chunk, int delimiter) {
  return input.end != TC_SATISFIED || chunk[input.size - 1] == delimiter;
}

static struct tc_input read_to_program(struct tc_handle *handle, char *to, size_t size,
                                       int delimiter) {
  FILE *stream = tc_state(handle)->stream;
  struct tc_input total = {0, TC_SATISFIED};
  tc_model_flockfile(stream);
  while (total.size < size) {
    unsigned char chunk[CHUNK_SIZE];
    struct tc_input input =
        read_known(handle, chunk, tc_smaller(size - total.size, sizeof chunk), delimiter);
    tc_deliver(to + total.size, chunk, input.size);
    total = (struct tc_input){total.size + input.size, input.end};
    if (is_complete(input, chunk, delimiter))
      break;
  }
  tc_model_funlockfile(stream);
  return total;
}

int tc_model_fgetc(FILE *stream) {
  struct tc_handle *handle = reading_handle(stream, "fgetc");
  if (!handle)
    return fgetc(stream);
  unsigned char byte;
  return read_known(handle, &byte, 1, TC_NO_DELIMITER).size == 1 ? byte : EOF;
}

int tc_model_getchar(void) {
  return tc_model_fgetc(stdin);
}

static bool was_just_read(struct tc_handle *handle, unsigned char byte) {
  const struct tc_handle_state *state = tc_state(handle);
  off_t previous = *tc_read_position(handle) - 1;
  if (state->pushed_count > 0 || previous < 0)
    return false;
  if (state->file->is_regular && previous >= tc_contents(state->file)->size)
    return false;
  struct tc_span span = state->file->is_regular
                            ? tc_file_span(state->file, tc_this_run(), previous, 1)
                            : tc_image_span(&state->file->seen, previous, 1);
  return span.bytes && *span.bytes == byte;
}

/* Pushing back the byte that was read is the same as not having read it. */
int tc_model_ungetc(int character, FILE *stream) {
  struct tc_handle *handle = character == EOF ? NULL : reading_handle(stream, "ungetc");
  if (!handle)
    return ungetc(character, stream);
  struct tc_handle_state *state = tc_state(handle);
  unsigned char byte = (unsigned char)character;
  if (was_just_read(handle, byte))
    --*tc_read_position(handle);
  else if (state->pushed_count < TC_MAX_PUSHBACK)
    state->pushed[state->pushed_count++] = byte;
  else
    tc_refuse(handle, "too many times in a row");
  state->is_at_end = false;
  return tc_replaying() ? byte : ungetc(character, stream);
}

size_t tc_model_fread(void *to, size_t size, size_t count, FILE *stream) {
  struct tc_handle *handle = size * count == 0 ? NULL : reading_handle(stream, "fread");
  if (!handle)
    return size * count == 0 ? 0 : fread(to, size, count, stream);
  return read_to_program(handle, to, size * count, TC_NO_DELIMITER).size / size;
}

size_t tc_model___fread_chk(void *to, size_t room, size_t size, size_t count, FILE *stream) {
  tc_check_room(tc_product(count, size), room);
  return tc_model_fread(to, size, count, stream);
}

/* The fortified form fails only once a line really is too long. */
static char *read_line(struct tc_handle *handle, char *to, size_t room, int size) {
  struct tc_input input = read_to_program(handle, to, tc_smaller((size_t)size - 1, room), '\n');
  if ((input.size == 0 && size > 1) || (input.end == TC_READ_ERROR && errno != EAGAIN))
    return NULL;
  tc_check_room(input.size + 1, room);
  tc_deliver(to + input.size, "", 1);
  return to;
}

char *tc_model_fgets(char *to, int size, FILE *stream) {
  if (size <= 0)
    return NULL;
  struct tc_handle *handle = reading_handle(stream, "fgets");
  return handle ? read_line(handle, to, SIZE_MAX, size) : fgets(to, size, stream);
}

char *tc_model___fgets_chk(char *to, size_t room, int size, FILE *stream) {
  if (size <= 1)
    return NULL;
  struct tc_handle *handle = reading_handle(stream, "fgets");
  return handle ? read_line(handle, to, room, size) : __fgets_chk(to, room, size, stream);
}

/* Grows a line as glibc does. */
static bool reserve(char **line, size_t *capacity, size_t needed) {
  bool is_new = !*line || *capacity == 0;
  if (!is_new && needed <= *capacity)
    return true;
  if (!is_new && needed < 2 * *capacity)
    needed = 2 * *capacity;
  char *grown = is_new ? tc_allocate(TC_MALLOC, needed, 0) : tc_reallocate(*line, needed);
  if (!grown)
    return false;
  tc_deliver(line, &grown, sizeof grown);
  tc_deliver(capacity, &needed, sizeof needed);
  return true;
}

static ssize_t read_delimited(struct tc_handle *handle, char **line, size_t *capacity,
                              int delimiter) {
  if (tc_state(handle)->has_error ||
      !reserve(line, capacity, *line && *capacity ? 1 : FIRST_LINE_CAPACITY))
    return -1;
  size_t length = 0;
  for (bool is_done = false; !is_done;) {
    unsigned char chunk[CHUNK_SIZE];
    struct tc_input input = read_known(handle, chunk, sizeof chunk, delimiter);
    if (length + input.size == 0 || !reserve(line, capacity, length + input.size + 1))
      return -1;
    tc_deliver(*line + length, chunk, input.size);
    length += input.size;
    is_done = is_complete(input, chunk, delimiter);
  }
  tc_deliver(*line + length, "", 1);
  return (ssize_t)length;
}

ssize_t tc_model_getdelim(char **line, size_t *capacity, int delimiter, FILE *stream) {
  if (!line || !capacity)
    return tc_fail(EINVAL);
  tc_will_read(line, sizeof *line);
  tc_will_read(capacity, sizeof *capacity);
  struct tc_handle *handle = reading_handle(stream, "getline");
  if (!handle)
    return getdelim(line, capacity, delimiter, stream);
  tc_model_flockfile(stream);
  ssize_t length = read_delimited(handle, line, capacity, (unsigned char)delimiter);
  tc_model_funlockfile(stream);
  return length;
}

ssize_t tc_model_getline(char **line, size_t *capacity, FILE *stream) {
  return tc_model_getdelim(line, capacity, '\n', stream);
}
