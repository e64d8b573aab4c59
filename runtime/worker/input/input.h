/* Without a harness, an input is a sequence of calls. Each is two bytes of the hash of a function's
 * name, two bytes of length, and that many bytes from which its arguments are decoded. Any bytes
 * decode to something, and missing ones are zeros. Numbers stand in it as they do in memory, so
 * that libFuzzer can put in the operands of the comparisons that it traces. */
#ifndef TWINCALL_INPUT_H
#define TWINCALL_INPUT_H

#include "circumstances.h"
#include "pattern.h"
#include "support/text.h"
#include "tail.h"

enum {
  TC_INPUT_BYTES = 4096,
  TC_HARNESS_INPUT_BYTES = 1 << 20,
  TC_MOST_CALLS = 128,
  TC_CALL_HEADER = 4,
  TC_LONGEST_BLOB = 1024,
  TC_MOST_VALUES = 4096,
  TC_SCALAR_BYTES = 16,
  TC_ITEM_BYTES = 64,
  TC_FULL_NAME_BYTES = 1024,
};

struct tc_input {
  const uint8_t *bytes;
  size_t size;
};

/* An input that can be changed. */
struct tc_sequence {
  size_t size;
  uint8_t bytes[TC_INPUT_BYTES];
};

static inline struct tc_input tc_view(const struct tc_sequence *sequence) {
  return (struct tc_input){sequence->bytes, sequence->size};
}

void tc_load(struct tc_sequence *sequence, struct tc_input input);

/* Statics of two files may share a name. Their full names, such as `push@queue.c`, differ. */
const char *tc_full_name_of(const struct tc_callable *callable,
                            char name[static TC_FULL_NAME_BYTES]);
const struct tc_callable *tc_callable_named(const char *name); /* by either name; or NULL */

/* The harness that the input is for; NULL if it is a sequence of calls. */
const struct tc_callable *tc_harness_of(struct tc_input input);

struct tc_call {
  const struct tc_callable *callable;
  size_t start; /* of its header */
  size_t size;  /* of its arguments */
};

static inline size_t tc_end_of(const struct tc_call *call) {
  return call->start + TC_CALL_HEADER + call->size;
}

size_t tc_split_input(struct tc_input input, struct tc_call calls[TC_MOST_CALLS]);

/* Replaces `size` bytes at `start`, by zeros if the replacement is NULL. If they lie among a call's
 * arguments, pass `call` to update the length in its header. False, and no change, if the input
 * would grow too long. */
bool tc_splice(struct tc_sequence *input, const struct tc_call *call, size_t start, size_t size,
               const void *replacement, size_t replacement_size);
bool tc_add_call(struct tc_sequence *input, size_t at, const struct tc_callable *callable);

enum tc_value_kind {
  TC_SCALAR,
  TC_BYTES,   /* an array of bytes, or a union */
  TC_PARTS,   /* a struct, another array, or the arguments of a call */
  TC_ADDRESS, /* of `count` elements, given by `bytes` or `parts`, then zeros up to `capacity` */
  TC_NULL,
  TC_PAST_END, /* a pointer to the end of the buffer in the previous part */
  TC_LINKED,   /* a "link": an object, item, callback or file, as its member's role says */
  TC_DESCRIPTOR,
};

/* A byte of choices has a mode from 0 to 7 in its top three bits. The low five hold flags, or a
 * selector that picks among the candidates. */
enum {
  TC_MODE_SHIFT = 5,
  TC_SELECTOR_BITS = (1 << TC_MODE_SHIFT) - 1,
  TC_OTHER_MODE = 4,   /* and above: reuse an object or file that is usually new, or the reverse */
  TC_SHARING_MODE = 6, /* two parameters may get the same object, if one only reads it */
  TC_NULL_MODE = 7,
  TC_TERMINATED = 1, /* flag: text that comes with a length also gets a terminator */
  TC_SAYS_YES = 1,   /* flag: a callback's first answers are 1, not 0 */
  TC_ECHOES = 2,
  TC_COPY_SHIFT = 2,   /* the bits above only tell apart callbacks that answer alike */
  TC_NULL_LENGTHS = 4, /* a null pointer's length is its choices modulo this */
  TC_PATH_BITS = 3,    /* these bits choose a path in TC_OTHER_MODE; even is an earlier file */
  TC_BAD_PATH = 1,     /* in a folder that does not exist */
  TC_NEW_PATH = 3,
};

struct tc_value {
  enum tc_value_kind kind;
  const struct tc_type *type;
  const uint8_t *bytes;
  struct tc_value *parts;
  size_t count;
  size_t capacity;
  bool is_guessed; /* the capacity is a guess, since no parameter states it */
  uint16_t field;  /* the field that holds it or counts its elements: an index plus one, or 0 */
  uint16_t choice_field;
  const struct tc_pattern *pattern; /* that `bytes` were expanded from; or NULL */

  /* For a link. A callback has its later answer in `bytes`, and gives it from call `count` on. */
  const struct tc_member *member;
  uint8_t choices;
  uint8_t link;                      /* its index in the call's `links` */
  const struct tc_inner_call *inner; /* for a callback that could call the project */

  const struct tc_descriptor *descriptor;
};

static inline bool tc_is_object_role(const struct tc_member *member) {
  return member->role >= TC_OBJECT && member->role <= TC_ITEM;
}

/* Whether a stream or a path gets a newly created file. If not, the path names an earlier file or a
 * missing one. */
static inline bool tc_makes_file(const struct tc_value *link) {
  return link->member->role == TC_STREAM || link->choices >> TC_MODE_SHIFT < TC_OTHER_MODE;
}

static inline struct tc_value tc_later_answer_of(const struct tc_value *callback) {
  return (struct tc_value){.type = tc_target_of(tc_target_of(callback->type)),
                           .bytes = callback->bytes,
                           .field = callback->field + 1};
}

const struct tc_member *tc_member_with_role(const struct tc_type *signature, enum tc_role role);

enum tc_field_kind {
  TC_NUMBER_FIELD,
  TC_CHOICE_FIELD,
  TC_COUNT_FIELD, /* a byte that counts the elements after it */
  TC_FIXED_BLOB,
  TC_SIZED_BLOB, /* two bytes of length precede it */
};

/* Bytes of the input that mean one thing, and so are worth changing together. */
struct tc_field {
  enum tc_field_kind kind;
  const struct tc_type *type; /* of a number, or of a blob's elements; may be NULL */
  bool is_minor;              /* a detail, such as a callback's answer; mutated less often */
  size_t start;               /* from the start of the arguments */
  size_t size;
};

struct tc_decoded {
  const struct tc_callable *callable;
  struct tc_value arguments;
  size_t consumed;
  size_t element_size; /* 0 unless a parameter states it */
  bool is_doubtful;    /* the call may be invalid: it has a null or a variable argument */
  size_t extra_count;
  struct tc_value extras[TC_MOST_EXTRAS]; /* the variable arguments that were read so far */
  struct tc_tail tail;
  struct tc_circumstances circumstances;
  size_t link_count;
  struct tc_value *links[TC_MOST_LINKS];
  size_t field_count;
  struct tc_field fields[TC_MOST_VALUES];
  size_t value_count;
  struct tc_value values[TC_MOST_VALUES];
  size_t byte_count;
  uint8_t bytes[4 * TC_LARGEST_OBJECT];
  size_t pattern_count;
  struct tc_pattern patterns[TC_MOST_PATTERNS];
  const struct tc_value *patterned[TC_MOST_PATTERNS];
  size_t expanded_count;
  uint8_t expanded[TC_LONGEST_TEXT];
};

bool tc_replace_blob(struct tc_sequence *input, const struct tc_call *call,
                     const struct tc_field *field, const void *bytes, size_t size);

/* decode.c. False if the arguments would be too large. */
bool tc_decode(struct tc_input input, const struct tc_call *call, struct tc_decoded *decoded);

/* As tc_decode, but also pads or trims the call to the bytes that it consumes, so that every field
 * exists in the input and can be changed. */
bool tc_decode_for_change(struct tc_sequence *input, struct tc_call *call,
                          struct tc_decoded *decoded);

/* shrink.c: these return the simplest input that they find for which the test still passes. The
 * result is valid until the next call. */
struct tc_test {
  bool (*passes)(void *context, struct tc_input input);
  void *context;
};
struct tc_input tc_shrink_calls(struct tc_input input, struct tc_test test);
struct tc_input tc_shrink_bytes(struct tc_input input, struct tc_test test);

/* halve.c. A measure says what is halved: patterns and repeat counts, the other buffers, or the
 * integers. The result is stored in `input`, which `whole` may point into. */
enum tc_measure { TC_BY_BULK, TC_BY_LENGTHS, TC_BY_NUMBERS, TC_MEASURES };
struct tc_input tc_halve_calls(struct tc_input whole, enum tc_measure measure,
                               struct tc_sequence *input);

/* shrink_pattern.c: calls the test with ever simpler blobs. The test itself must store each one
 * that passes. */
void tc_shrink_pattern(struct tc_input blob, struct tc_test test);

#endif
