/* What the live side read, and how a replay reads it again in chunks of its own. */
#include "libc/apart.h"
#include "libc/failures.h"
#include "libc/given.h"

#include <sys/single_threaded.h>
#include <sys/sysmacros.h>

enum { FETCH_SIZE = 4096 };

/* A place in a sequential input at which a real read ended early. */
struct tc_stop {
  struct tc_stop *next;
  off_t offset;
  enum tc_input_end end;
  int error;
};

off_t *tc_read_position(struct tc_handle *handle) {
  struct tc_handle_state *state = tc_state(handle);
  return state->file->is_regular ? &state->position : &tc_contents(state->file)->taken;
}

static void note_stop(struct tc_file *file, off_t offset, enum tc_input_end end) {
  struct tc_stop *stop = tc_scratch(sizeof *stop);
  if (!stop)
    return;
  *stop = (struct tc_stop){.offset = offset, .end = end, .error = errno};
  *(file->final_stop ? &file->final_stop->next : &file->first_stop) = stop;
  file->final_stop = stop;
}

/* Learns the bytes that were unseen. Returns whether the rest is as the live run's view has it. */
static bool learn_contents(struct tc_file *file, off_t offset, const unsigned char *bytes,
                           struct tc_input input) {
  off_t end = offset + (off_t)input.size;
  off_t size = file->runs[TC_LIVE_RUN].size;
  if (input.end == TC_READ_ERROR || (input.size > 0 && end > size) ||
      (input.end != TC_SATISFIED && end < size))
    return false;
  while (offset < end) {
    struct tc_span span = tc_file_span(file, TC_LIVE_RUN, offset, (size_t)(end - offset));
    if (!span.bytes)
      tc_image_store(&file->seen, offset, bytes, span.size);
    else if (memcmp(span.bytes, bytes, span.size) != 0)
      return false;
    offset += (off_t)span.size;
    bytes += span.size;
  }
  return true;
}

void tc_note_input(struct tc_handle *handle, off_t offset, const void *bytes,
                   struct tc_input input) {
  struct tc_file *file = tc_state(handle)->file;
  if (!tc_can_read(tc_state(handle)) || tc_mode() == TC_IDLE)
    return;
  if (offset == TC_AT_POSITION) {
    offset = *tc_read_position(handle);
    *tc_read_position(handle) += (off_t)input.size;
  }
  if (file->is_regular) {
    if (!learn_contents(file, offset, bytes, input))
      tc_refuse(handle, "which fails, or changes during the call");
    return;
  }
  tc_image_store(&file->seen, offset, bytes, input.size);
  if (input.end != TC_SATISFIED)
    note_stop(file, offset + (off_t)input.size, input.end);
}

/* Closing any descriptor of a file would drop this process's record locks on it. */
static bool may_be_locked(ino_t inode) {
  char wanted[32];
  char text[FETCH_SIZE];
  size_t length = (size_t)snprintf(wanted, sizeof wanted, ":%ju ", (uintmax_t)inode);
  int locks = open("/proc/locks", O_RDONLY | O_CLOEXEC);
  if (locks < 0)
    return errno != ENOENT;
  bool is_listed = false;
  memset(text, ' ', length);
  for (ssize_t size; !is_listed && (size = read(locks, text + length, sizeof text - length)) > 0;) {
    is_listed = memmem(text, length + (size_t)size, wanted, length) != NULL;
    memmove(text, text + size, length);
  }
  close(locks);
  return is_listed;
}

static int reader_of(struct tc_file *file) {
  if (file->live_reader && file->live_reader->runs[TC_LIVE_RUN].is_open)
    return file->live_reader->runs[TC_LIVE_RUN].descriptor;
  struct stat status;
  if (!file->own_reader && file->path && stat(file->path, &status) == 0 &&
      status.st_dev == file->status.st_dev && status.st_ino == file->status.st_ino &&
      (tc_runs_apart() || !may_be_locked(status.st_ino))) {
    int quietly = status.st_uid == geteuid() ? O_NOATIME : 0;
    file->own_reader = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | quietly) + 1;
  }
  return file->own_reader - 1;
}

/* The real file still has the original bytes wherever the live run left them alone. */
static void fetch_original(struct tc_file *file, off_t offset) {
  const struct tc_handle *writer = file->runs[TC_AT_START].unflushed_by;
  if (writer && writer == file->runs[TC_LIVE_RUN].unflushed_by)
    return;
  unsigned char bytes[FETCH_SIZE];
  ssize_t size = pread(reader_of(file), bytes, sizeof bytes, offset);
  for (ssize_t done = 0; done < size;) {
    struct tc_span span = tc_file_span(file, TC_LIVE_RUN, offset + done, (size_t)(size - done));
    if (!span.bytes)
      tc_image_store(&file->seen, offset + done, bytes + done, span.size);
    done += (ssize_t)span.size;
  }
}

static bool is_random_device(const struct stat *status) {
  return S_ISCHR(status->st_mode) &&
         (status->st_rdev == makedev(1, 8) || status->st_rdev == makedev(1, 9));
}

/* More of a sequential input can be had only by looking into the live stream's buffer. */
static void fetch_ahead(const struct tc_handle *handle, struct tc_file *file, off_t offset,
                        size_t size) {
  const struct tc_handle_state *live = &handle->runs[TC_LIVE_RUN];
  if (is_random_device(&file->status)) {
    unsigned char bytes[TC_IMAGE_PAGE_SIZE];
    arc4random_buf(bytes, size);
    tc_image_store(&file->seen, offset, bytes, size);
    return;
  }
  if (!live->is_open || !live->stream || live->file != file || live->layer != TC_STREAM ||
      live->pushed_count > 0 || !__libc_single_threaded)
    return;
  off_t skipped = offset - file->runs[TC_LIVE_RUN].taken;
  off_t buffered = live->stream->_IO_read_end - live->stream->_IO_read_ptr;
  if (skipped >= 0 && skipped < buffered)
    tc_image_store(&file->seen, offset, live->stream->_IO_read_ptr + skipped,
                   tc_smaller(size, (size_t)(buffered - skipped)));
}

static struct tc_span known_span(const struct tc_file *file, off_t offset, size_t limit) {
  return file->is_regular ? tc_file_span(file, TC_LAST_REPLAY, offset, limit)
                          : tc_image_span(&file->seen, offset, limit);
}

static struct tc_span available_span(struct tc_handle *handle, off_t offset, size_t limit) {
  struct tc_file *file = handle->runs[TC_LAST_REPLAY].file;
  struct tc_span span = known_span(file, offset, limit);
  if (span.bytes)
    return span;
  int saved_errno = errno;
  if (file->is_regular)
    fetch_original(file, offset);
  else
    fetch_ahead(handle, file, offset, span.size);
  errno = saved_errno;
  return known_span(file, offset, limit);
}

/* Returns how a read of a sequential file ends at this offset, or TC_SATISFIED if it goes on, and
 * then keeps it from passing the next stop. The last end or error is met again and again. */
static enum tc_input_end meet_stop(struct tc_file *file, off_t offset, bool may_be_short,
                                   size_t *limit) {
  const struct tc_stop **met = &file->runs[TC_LAST_REPLAY].last_stop;
  const struct tc_stop *stop = *met ? (*met)->next : file->first_stop;
  for (; stop && stop->offset <= offset && stop->end == TC_SHORT_READ; stop = stop->next) {
    *met = stop;
    if (may_be_short && stop->offset == offset)
      return TC_SHORT_READ;
  }
  if (stop && stop->offset > offset) {
    *limit = tc_smaller(*limit, (size_t)(stop->offset - offset));
    return TC_SATISFIED;
  }
  if (!stop && *met && (*met)->offset == offset && (*met)->end != TC_SHORT_READ &&
      !tc_image_span(&file->seen, offset, 1).bytes)
    stop = *met;
  if (!stop)
    return TC_SATISFIED;
  if (may_be_short)
    return TC_SHORT_READ;
  *met = stop;
  if (stop->end == TC_READ_ERROR)
    errno = stop->error;
  return stop->end;
}

static enum tc_input_end meet_end(const struct tc_file *file, off_t offset, size_t *limit) {
  off_t size = file->runs[TC_LAST_REPLAY].size;
  if (offset >= size)
    return TC_END_OF_FILE;
  *limit = tc_smaller(*limit, (size_t)(size - offset));
  return TC_SATISFIED;
}

struct tc_input tc_replay_input(struct tc_handle *handle, off_t offset, void *to, size_t size,
                                int delimiter, enum tc_layer layer) {
  struct tc_file *file = tc_state(handle)->file;
  if (!tc_can_read(tc_state(handle))) {
    errno = EBADF;
    return (struct tc_input){0, TC_READ_ERROR};
  }
  if (tc_fails(TC_READING, size))
    return (struct tc_input){0, TC_READ_ERROR};
  if (S_ISFIFO(file->status.st_mode) && tc_runs_apart()) {
    bool has_ended = false;
    size = tc_read_given_stdin(tc_read_position(handle), to, size, delimiter, &has_ended);
    return (struct tc_input){size, has_ended ? TC_END_OF_FILE : TC_SATISFIED};
  }
  if (!file->is_regular && tc_runs_apart())
    return tc_made_up_input(file, to, size, delimiter);
  off_t *position = offset == TC_AT_POSITION ? tc_read_position(handle) : &offset;
  struct tc_input input = {0, TC_SATISFIED};
  for (const unsigned char *found = NULL; input.size < size && !found;) {
    size_t limit = size - input.size;
    input.end = file->is_regular
                    ? meet_end(file, *position, &limit)
                    : meet_stop(file, *position, layer == TC_DESCRIPTOR && input.size > 0, &limit);
    if (input.end != TC_SATISFIED)
      break;
    struct tc_span span = available_span(handle, *position, limit);
    if (!span.bytes)
      return (struct tc_input){input.size, TC_UNKNOWN};
    found = delimiter == TC_NO_DELIMITER ? NULL : memchr(span.bytes, delimiter, span.size);
    size_t part = found ? (size_t)(found - span.bytes) + 1 : span.size;
    memcpy((char *)to + input.size, span.bytes, part);
    input.size += part;
    *position += (off_t)part;
  }
  return input;
}

void tc_refuse_unknown_input(struct tc_handle *handle) {
  tc_refuse(handle, tc_runs_apart() ? "which cannot be read"
                                    : "for bytes that the new revision did not read");
}
