/* Formats `size` log lines into one buffer with stb_sprintf. Unlike libc's snprintf, that is
 * compiled with the program, so each of its stores passes a write barrier. */
#include "workload.h"

#include <stb/stb_sprintf.h>
#include <twincall.h>

enum { LINE_BYTES = 128 };

static char *report;
static size_t line_count;

void workload_prepare(size_t size) {
  report = allocate_input(size * LINE_BYTES);
  line_count = size;
}

static int format_line(char *line, uint32_t random) {
  static const char *const methods[] = {"GET", "PUT", "DELETE"};
  return stbsp_snprintf(line, LINE_BYTES, "%02u:%02u %-6s /items/%08x %7u bytes %8.3f ms %g\n",
                        random % 24, random % 60, methods[random % 3], random, random % 1000003,
                        random % 99991 / 97.0, random / 7e5);
}

uint64_t workload_run(uint64_t number) {
  uint64_t state = number;
  size_t length = 0;
#ifdef OLD
  for (size_t line = 0; line < line_count; line++)
#else
  for (size_t left = line_count; left > 0; left--)
#endif
    length += (size_t)format_line(report + length, next_random(&state));
  return length + (unsigned char)report[length / 2];
}

TWINCALL_DIFF uint64_t workload_marked(uint64_t number) {
  return workload_run(number);
}
