#include "launch.h"

#include "support/memory.h"

#include <string.h>

/* The mark and the executable's file come first. Each detail is then a header, and its name,
 * parameter and value, each with a zero after it. */
static const char mark[] = "\xff\xfelaunch";

struct header {
  uint32_t kind;
  uint32_t occurrence;
  uint32_t history;
  uint32_t size;
};

/* NULL if the input ends first. */
static const char *take_text(struct tc_input *rest) {
  const uint8_t *end = rest->size ? memchr(rest->bytes, 0, rest->size) : NULL;
  if (!end)
    return NULL;
  const char *text = (const char *)rest->bytes;
  *rest = (struct tc_input){end + 1, rest->size - (end + 1 - rest->bytes)};
  return text;
}

const struct tc_executable *tc_executable_at(const char *file) {
  for (size_t i = 0; i < __twincall_executables.count; i++)
    if (tc_is_same_name(file, __twincall_executables.items[i].file))
      return &__twincall_executables.items[i];
  return NULL;
}

static const struct tc_executable *take_executable(struct tc_input *rest) {
  const char *first = __twincall_executables.count ? take_text(rest) : NULL;
  const char *file = first && tc_is_same_name(first, mark) ? take_text(rest) : NULL;
  return file ? tc_executable_at(file) : NULL;
}

const struct tc_executable *tc_executable_in(struct tc_input input) {
  return take_executable(&input);
}

static bool take_detail(struct tc_input *rest, struct tc_detail *detail) {
  struct header header;
  if (rest->size < sizeof header)
    return false;
  memcpy(&header, rest->bytes, sizeof header);
  *rest = (struct tc_input){rest->bytes + sizeof header, rest->size - sizeof header};
  const char *name = take_text(rest);
  const char *parameter = take_text(rest);
  if (!parameter || header.kind >= TC_DETAIL_KINDS || header.size >= rest->size ||
      rest->bytes[header.size])
    return false;
  *detail = (struct tc_detail){
      header.kind, name, {rest->bytes, header.size}, parameter, header.occurrence, header.history};
  if (detail->kind == TC_ARGUMENT || detail->kind == TC_VARIABLE)
    detail->value.size = strlen((const char *)rest->bytes);
  *rest = (struct tc_input){rest->bytes + header.size + 1, rest->size - header.size - 1};
  return true;
}

void tc_decode_launch(struct tc_input input, struct tc_launch *launch) {
  launch->executable = take_executable(&input);
  launch->count = 0;
  while (launch->count < TC_MOST_DETAILS && take_detail(&input, &launch->details[launch->count]))
    launch->count++;
}

static uint8_t *put_bytes(uint8_t *at, const void *bytes, size_t size) {
  tc_copy(at, bytes, size);
  at[size] = 0;
  return at + size + 1;
}

static uint8_t *put_text(uint8_t *at, const char *text) {
  return put_bytes(at, text, strlen(text));
}

struct tc_input tc_encode_launch(const struct tc_launch *launch, uint8_t *room) {
  enum { ZEROS = 3 };
  uint8_t *at = put_text(put_text(room, mark), launch->executable->file);
  for (size_t i = 0; i < launch->count; i++) {
    const struct tc_detail *detail = &launch->details[i];
    const char *name = detail->name ? detail->name : "";
    const char *parameter = detail->parameter ? detail->parameter : "";
    struct header header = {detail->kind, detail->occurrence, detail->history, detail->value.size};
    if (sizeof header + strlen(name) + strlen(parameter) + detail->value.size + ZEROS >
        (size_t)(room + TC_HARNESS_INPUT_BYTES - at))
      continue;
    at = put_text(put_text(mempcpy(at, &header, sizeof header), name), parameter);
    at = put_bytes(at, detail->value.bytes, detail->value.size);
  }
  return (struct tc_input){room, at - room};
}

const struct tc_detail *tc_detail_of(const struct tc_launch *launch, enum tc_detail_kind kind) {
  for (size_t i = 0; i < launch->count; i++)
    if (launch->details[i].kind == kind)
      return &launch->details[i];
  return NULL;
}

bool tc_has_options(const struct tc_launch *launch) {
  for (const struct tc_detail *at = launch->details; at < launch->details + launch->count; at++)
    if (at->kind == TC_ARGUMENT && at->value.size > 1 && at->value.bytes[0] == '-')
      return true;
  return false;
}

void tc_insert_detail(struct tc_launch *launch, size_t at, struct tc_detail detail) {
  if (launch->count == TC_MOST_DETAILS)
    return;
  memmove(&launch->details[at + 1], &launch->details[at], (launch->count++ - at) * sizeof detail);
  launch->details[at] = detail;
}

void tc_remove_detail(struct tc_launch *launch, size_t at) {
  memmove(&launch->details[at], &launch->details[at + 1],
          (--launch->count - at) * sizeof *launch->details);
}
