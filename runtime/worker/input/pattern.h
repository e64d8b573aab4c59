/* A pattern describes a long text as a few runs, each a short text and how often it repeats. It is
 * stored in a sized blob: a magic number, then for each run four bytes of count, two of size, and
 * its bytes. */
#ifndef TWINCALL_PATTERN_H
#define TWINCALL_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TC_MOST_RUNS = 8, TC_MOST_PATTERNS = 4 /* in a call */ };

struct tc_run {
  const uint8_t *bytes;
  size_t size;
  size_t count;
};

struct tc_pattern {
  size_t run_count;
  struct tc_run runs[TC_MOST_RUNS];
};

/* An empty run is left out. False if there is no room for it. */
bool tc_add_run(struct tc_pattern *pattern, const uint8_t *bytes, size_t size, size_t count);

size_t tc_length_of_pattern(const struct tc_pattern *pattern);
bool tc_pattern_has_zero(const struct tc_pattern *pattern);
void tc_expand_pattern(const struct tc_pattern *pattern, uint8_t *text);

/* Whether the blob is a pattern. Its runs then point into the blob. */
bool tc_read_pattern(const uint8_t *blob, size_t size, struct tc_pattern *pattern);

/* These fill a blob of TC_LONGEST_BLOB bytes, which the runs must not point into, and return its
 * size. The first returns 0 if the pattern does not fit; the second writes each run once, as text.
 */
size_t tc_write_pattern(const struct tc_pattern *pattern, uint8_t *blob);
size_t tc_flatten_pattern(const struct tc_pattern *pattern, uint8_t *blob);

/* The first blob of the bytes that is a pattern; or NULL. */
const uint8_t *tc_find_pattern(const uint8_t *bytes, size_t size, size_t *blob_size,
                               struct tc_pattern *pattern);

/* The length of all patterns in these bytes together. */
size_t tc_repeated_bytes(const uint8_t *bytes, size_t size);

#endif
