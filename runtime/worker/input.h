/* An input is a sequence of calls. Each is two bytes of the hash of a function's name, two bytes of
 * length, and that many bytes from which its arguments are decoded. Any bytes decode to something,
 * and missing ones are zeros. Numbers stand in it as they do in memory, so that libFuzzer can put
 * in the operands of the comparisons that it traces. */
#ifndef TWINCALL_INPUT_H
#define TWINCALL_INPUT_H

#include "plan.h"
#include "text.h"

enum {
  TC_INPUT_BYTES = 4096,
  TC_MOST_CALLS = 32,
  TC_CALL_HEADER = 4,
  TC_LONGEST_BLOB = 1024,
  TC_MOST_VALUES = 4096,
  TC_SCALAR_BYTES = 16,
};

struct tc_sequence {
  size_t size;
  uint8_t bytes[TC_INPUT_BYTES];
};

struct tc_call {
  const struct tc_callable *callable;
  size_t start; /* of its header */
  size_t size;  /* of its arguments */
};

size_t tc_split_input(const struct tc_sequence *input, struct tc_call calls[TC_MOST_CALLS]);
uint16_t tc_code_for(const struct tc_callable *callable);

/* Replaces `size` bytes at `start`, by zeros if the replacement is NULL. With `call`, they are
 * among its arguments and its length is kept right. False, and no change, if the input would grow
 * too long. */
bool tc_splice(struct tc_sequence *input, const struct tc_call *call, size_t start, size_t size,
               const void *replacement, size_t replacement_size);

enum tc_value_kind {
  TC_SCALAR,
  TC_BYTES,   /* an array of bytes, or a union */
  TC_PARTS,   /* a struct, another array, or the arguments of a call */
  TC_ADDRESS, /* of `count` elements, given by `bytes` or `parts`, and then zeros up to `capacity`
               */
  TC_NULL,
  TC_END, /* the end of what the part before it points to */
};

struct tc_value {
  enum tc_value_kind kind;
  const struct tc_type *type;
  const uint8_t *bytes;
  struct tc_value *parts;
  size_t count;
  size_t capacity;
};

enum tc_field_kind {
  TC_NUMBER_FIELD,
  TC_CHOICE_FIELD, /* a byte of flags */
  TC_COUNT_FIELD,  /* a byte that counts the elements after it */
  TC_FIXED_BLOB,
  TC_SIZED_BLOB, /* two bytes of length precede it */
};

/* Bytes of the input that mean one thing, and so are worth changing together. */
struct tc_field {
  enum tc_field_kind kind;
  const struct tc_type *type;
  size_t start; /* from the start of the arguments */
  size_t size;
};

struct tc_decoded {
  struct tc_value arguments;
  size_t consumed;
  size_t field_count;
  struct tc_field fields[TC_MOST_VALUES];
  size_t value_count;
  struct tc_value values[TC_MOST_VALUES];
  size_t byte_count;
  uint8_t bytes[4 * TC_LARGEST_OBJECT];
};

bool tc_replace_blob(struct tc_sequence *input, const struct tc_call *call,
                     const struct tc_field *field, const void *bytes, size_t size);

/* decode.c. False if the arguments would be too large. */
bool tc_decode(const struct tc_sequence *input, const struct tc_call *call,
               struct tc_decoded *decoded);

/* Also gives the call exactly the bytes that it consumes, so that every field is there to change.
 */
bool tc_decode_for_change(struct tc_sequence *input, struct tc_call *call,
                          struct tc_decoded *decoded);

/* arguments.c. It runs as part of a side, whose heap holds what the pointers lead to. */
void tc_build_arguments(const struct tc_value *arguments, const struct tc_callable_side *side,
                        uint8_t *frame);

/* witness.c: the first `count` calls as C statements. */
void tc_print_witness(struct tc_text *text, const struct tc_sequence *input, size_t count);

/* mutate.c */
void tc_mutate(struct tc_sequence *input, unsigned seed);
void tc_cross(struct tc_sequence *input, const struct tc_sequence *other, unsigned seed);

/* shrink.c: makes the input simpler for as long as `holds` says so of the result. */
void tc_shrink(struct tc_sequence *input, bool (*holds)(const struct tc_sequence *));

#endif
