/* A circumstance is encoded as a `struct head` and then `name_size` bytes of name. Unless it is a
 * failure, a sized blob follows. */
#include "decoder.h"

#include <string.h>

static const uint32_t mark = 0xc1f5fec9;

struct head {
  uint32_t mark;
  uint8_t kind;
  uint8_t name_size;
  uint16_t number;
};

const char *tc_name_of_circumstance(unsigned kind) {
  static const char *const names[] = {
      [TC_ALLOCATION] = "fail_allocation", [TC_WRITING] = "fail_write",
      [TC_OPENING] = "fail_open",          [TC_READING] = "fail_read",
      [TC_CALLING_BACK] = "fail_callback", [TC_INTERRUPTION] = "interrupt",
      [TC_SHORTFALL] = "cut_short",        [TC_GIVES_STDIN] = "stdin",
      [TC_SETS_VARIABLE] = "setenv"};
  return kind < sizeof names / sizeof *names ? names[kind] : NULL;
}

static bool read_head(struct tc_input bytes, size_t at, struct head *head) {
  if (at + sizeof *head > bytes.size)
    return false;
  __builtin_memcpy(head, bytes.bytes + at, sizeof *head);
  return head->mark == mark && tc_name_of_circumstance(head->kind) &&
         at + sizeof *head + head->name_size <= bytes.size;
}

static const void *terminated(struct decoder *decoder, const uint8_t *bytes, size_t size) {
  return memmove(tc_take_room(decoder, size + 1), bytes, size);
}

static bool has_effect(const struct tc_circumstance *circumstance) {
  if (circumstance->kind == TC_SETS_VARIABLE &&
      (!*circumstance->name || strchr(circumstance->name, '=')))
    return false;
  return circumstance->number && (circumstance->kind != TC_GIVES_STDIN || circumstance->size);
}

void tc_decode_circumstances(struct decoder *decoder) {
  static const struct tc_type number = {.size = sizeof(uint16_t), .kind = TC_UNSIGNED};
  static const struct tc_type letter = {.size = 1, .kind = TC_CHAR};
  struct tc_decoded *out = decoder->out;
  struct head head;
  out->circumstances.count = 0;
  for (size_t seen = 0;
       read_head((struct tc_input){decoder->bytes, decoder->size}, out->consumed, &head); seen++) {
    decoder->is_full |= seen == TC_MOST_CIRCUMSTANCES;
    if (decoder->is_full)
      return;
    struct tc_circumstance item = {.kind = head.kind, .number = head.number};
    out->consumed += offsetof(struct head, number);
    tc_take_field(decoder, TC_NUMBER_FIELD, &number, number.size);
    out->fields[out->field_count - 1].is_minor = true;
    item.name = terminated(decoder, decoder->bytes + out->consumed, head.name_size);
    out->consumed += head.name_size;
    if (!tc_is_failure(&item)) {
      item.bytes = tc_take_blob(decoder, &letter, &item.size);
      item.bytes = terminated(decoder, item.bytes, item.size);
    }
    if (item.kind == TC_SETS_VARIABLE)
      item.size = strlen((const char *)item.bytes);
    if (has_effect(&item))
      out->circumstances.items[out->circumstances.count++] = item;
  }
}

bool tc_add_circumstance(struct tc_sequence *input, struct tc_call *call,
                         const struct tc_circumstance *circumstance) {
  uint8_t
      bytes[sizeof(struct head) + TC_LONGEST_VARIABLE_NAME + sizeof(uint16_t) + TC_LONGEST_BLOB];
  const char *name = circumstance->name ? circumstance->name : "";
  const struct head head = {mark, circumstance->kind, strnlen(name, TC_LONGEST_VARIABLE_NAME),
                            circumstance->number};
  const uint16_t size = tc_min(circumstance->size, TC_LONGEST_BLOB);
  uint8_t *end = mempcpy(mempcpy(bytes, &head, sizeof head), name, head.name_size);
  if (!tc_is_failure(circumstance)) {
    end = mempcpy(end, &size, sizeof size);
    tc_copy(end, circumstance->bytes, size);
    end += size;
  }
  if (!tc_splice(input, call, call->start + TC_CALL_HEADER, 0, bytes, end - bytes))
    return false;
  call->size += end - bytes;
  return true;
}

struct tc_circumstance tc_failure_in(struct tc_input input, size_t *call) {
  struct tc_call calls[TC_MOST_CALLS];
  struct head head;
  for (size_t i = 0, count = tc_split_input(input, calls); i < count; i++) {
    const struct tc_input own = {input.bytes + calls[i].start + TC_CALL_HEADER, calls[i].size};
    for (size_t at = 0; read_head(own, at, &head);) {
      at += sizeof head + head.name_size;
      *call = i;
      if (head.kind < TC_REQUEST_KINDS && head.number)
        return (struct tc_circumstance){.kind = head.kind, .number = head.number};
      if (head.kind >= TC_REQUEST_KINDS && at + sizeof(uint16_t) <= own.size)
        at += sizeof(uint16_t) + tc_min(own.bytes[at] | own.bytes[at + 1] << 8, TC_LONGEST_BLOB);
    }
  }
  return (struct tc_circumstance){0};
}
