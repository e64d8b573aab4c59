#include "input.h"

#include "support/memory.h"

#include <string.h>

static const uint8_t mark[] = {0xf7, 0x1d, 'r', 'u', 'n', 's', 0x9b, 0xe4};

struct __attribute__((packed, may_alias)) run_header {
  uint32_t count;
  uint16_t size;
};

bool tc_add_run(struct tc_pattern *pattern, const uint8_t *bytes, size_t size, size_t count) {
  if (size == 0 || count == 0)
    return true;
  if (pattern->run_count == TC_MOST_RUNS || size > TC_LONGEST_BLOB || count > TC_LONGEST_TEXT)
    return false;
  pattern->runs[pattern->run_count++] = (struct tc_run){bytes, size, count};
  return true;
}

size_t tc_length_of_pattern(const struct tc_pattern *pattern) {
  size_t length = 0;
  for (size_t i = 0; i < pattern->run_count; i++)
    length += pattern->runs[i].size * pattern->runs[i].count;
  return length;
}

bool tc_pattern_has_zero(const struct tc_pattern *pattern) {
  for (size_t i = 0; i < pattern->run_count; i++)
    if (memchr(pattern->runs[i].bytes, 0, pattern->runs[i].size))
      return true;
  return false;
}

void tc_expand_pattern(const struct tc_pattern *pattern, uint8_t *text) {
  for (const struct tc_run *run = pattern->runs; run < pattern->runs + pattern->run_count; run++) {
    const size_t length = run->size * run->count;
    memcpy(text, run->bytes, run->size);
    for (size_t done = run->size; done < length; done *= 2)
      memcpy(text + done, text, tc_min(done, length - done));
    text += length;
  }
}

/* Avoids memcmp, since libFuzzer would learn the mark from it and insert it into inputs. */
static bool is_marked(const uint8_t *blob) {
  for (size_t i = 0; i < sizeof mark; i++)
    if (blob[i] != mark[i])
      return false;
  return true;
}

bool tc_read_pattern(const uint8_t *blob, size_t size, struct tc_pattern *pattern) {
  if (size <= sizeof mark || !is_marked(blob))
    return false;
  pattern->run_count = 0;
  size_t at = sizeof mark;
  while (at + sizeof(struct run_header) <= size) {
    const struct run_header *header = (const struct run_header *)(blob + at);
    at += sizeof *header + header->size;
    if (at > size ||
        !tc_add_run(pattern, (const uint8_t *)(header + 1), header->size, header->count))
      return false;
  }
  return at == size && pattern->run_count > 0 && tc_length_of_pattern(pattern) <= TC_LONGEST_TEXT;
}

size_t tc_write_pattern(const struct tc_pattern *pattern, uint8_t *blob) {
  size_t at = sizeof mark;
  memcpy(blob, mark, sizeof mark);
  for (const struct tc_run *run = pattern->runs; run < pattern->runs + pattern->run_count; run++) {
    const struct run_header header = {run->count, run->size};
    if (at + sizeof header + run->size > TC_LONGEST_BLOB)
      return 0;
    memcpy(blob + at, &header, sizeof header);
    memcpy(blob + at + sizeof header, run->bytes, run->size);
    at += sizeof header + run->size;
  }
  return pattern->run_count > 0 && tc_length_of_pattern(pattern) <= TC_LONGEST_TEXT ? at : 0;
}

size_t tc_flatten_pattern(const struct tc_pattern *pattern, uint8_t *blob) {
  size_t at = 0;
  for (const struct tc_run *run = pattern->runs; run < pattern->runs + pattern->run_count; run++) {
    const size_t size = tc_min(run->size, TC_LONGEST_BLOB - at);
    memcpy(blob + at, run->bytes, size);
    at += size;
  }
  return at;
}

const uint8_t *tc_find_pattern(const uint8_t *bytes, size_t size, size_t *blob_size,
                               struct tc_pattern *pattern) {
  for (size_t at = sizeof(uint16_t); at + sizeof mark < size; at++) {
    if (bytes[at] != mark[0])
      continue;
    *blob_size = tc_min(bytes[at - 2] | bytes[at - 1] << 8, TC_LONGEST_BLOB);
    if (*blob_size <= size - at && tc_read_pattern(bytes + at, *blob_size, pattern))
      return bytes + at;
  }
  return NULL;
}

size_t tc_repeated_bytes(const uint8_t *bytes, size_t size) {
  struct tc_pattern pattern;
  size_t length = 0;
  size_t blob_size = 0;
  for (const uint8_t *end = bytes + tc_min(size, TC_INPUT_BYTES);
       (bytes = tc_find_pattern(bytes, end - bytes, &blob_size, &pattern)); bytes += blob_size)
    length += tc_length_of_pattern(&pattern);
  return length;
}
