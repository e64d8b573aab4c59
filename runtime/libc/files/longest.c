/* Keeps track of a program's main output, which a worker may give to another as its input. */
#include "file.h"
#include "libc/given.h"

static const struct tc_file *longest;
static bool is_watching;

void tc_forget_longest_output(void) {
  longest = NULL;
  is_watching = true;
}

void tc_note_output_to(const struct tc_file *file) {
  if (is_watching && !(file->is_inherited && file->descriptor == STDERR_FILENO) &&
      (!longest || file->runs[TC_LAST_REPLAY].size > longest->runs[TC_LAST_REPLAY].size))
    longest = file;
}

size_t tc_copy_longest_output(unsigned char *to, size_t most) {
  const size_t size = longest ? (size_t)longest->runs[TC_LAST_REPLAY].size : 0;
  is_watching = false;
  for (size_t done = 0; done < size && size <= most;) {
    const struct tc_span span =
        tc_image_span(&longest->runs[TC_LAST_REPLAY].written, (off_t)done, size - done);
    if (!span.bytes)
      return 0;
    memcpy(to + done, span.bytes, span.size);
    done += span.size;
  }
  return size <= most ? size : 0;
}
