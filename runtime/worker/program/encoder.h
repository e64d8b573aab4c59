/* What the files that encode a program share. No second description of the byte layout exists: a
 * call is decoded, the fields that are not as the text says are overwritten, and so on until all
 * agree. */
#ifndef TWINCALL_ENCODER_H
#define TWINCALL_ENCODER_H

#include "encode.h"

struct tc_encoder {
  const struct tc_node *program;
  struct tc_encoding *encoding;
  struct tc_decoded *decoded;
  struct tc_call call; /* the last of the input */
  const char *parameter;
  struct tc_text *why;
  bool is_exact;     /* the call names its arguments, so none may be converted or cut short */
  bool is_verifying; /* the last pass: the bytes are final, and lengths and the like are checked */
  bool has_changed;
  bool is_refused;
};

/* The functions below return whether to go on with the next value. They do not after a refusal, or
 * after a change that moves the later fields. */
bool tc_misfit(struct tc_encoder *encoder, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* values.c */
bool tc_put_byte(struct tc_encoder *encoder, unsigned field, unsigned byte);
bool tc_put_field(struct tc_encoder *encoder, unsigned field, const void *bytes);
bool tc_reserve_field(struct tc_encoder *encoder, unsigned field);
bool tc_encode_number(struct tc_encoder *encoder, const struct tc_value *value,
                      const struct tc_node *node);
bool tc_encode_bytes(struct tc_encoder *encoder, const struct tc_value *value,
                     const struct tc_node *node);

/* patterns.c. The second fills a blob of TC_LONGEST_BLOB bytes, and returns its size or 0. */
bool tc_is_pattern_node(const struct tc_node *node);
size_t tc_blob_of_pattern_node(const struct tc_node *node, uint8_t *blob);

/* circumstances.c. The first goes before the arguments are encoded. */
bool tc_encode_circumstances(struct tc_encoder *encoder, const struct tc_node *call);
bool tc_is_circumstance(const struct tc_node *node);

/* links.c */
bool tc_encode_link(struct tc_encoder *encoder, const struct tc_value *link,
                    const struct tc_node *node);

/* tail.c. `first` is the node after the last parameter's. */
bool tc_encode_tail(struct tc_encoder *encoder, const struct tc_node *first);
bool tc_encode_descriptor(struct tc_encoder *encoder, size_t index, const struct tc_node *node);
bool tc_encode_inner_call(struct tc_encoder *encoder, const struct tc_value *link,
                          const struct tc_node *node);
bool tc_is_manner(const struct tc_node *node);

static inline bool tc_node_is(const struct tc_node *node, enum tc_node_kind kind,
                              const char *text) {
  return node->kind == kind && tc_is_same_name(node->text, text);
}

static inline bool tc_is_reference(const struct tc_node *node) {
  return node->kind == TC_WORD_NODE && *node->text == '$';
}

#endif
