/* What the files that decode a call share. */
#ifndef TWINCALL_INPUT_DECODER_H
#define TWINCALL_INPUT_DECODER_H

#include "input.h"

struct decoder {
  const uint8_t *bytes;
  size_t size;
  struct tc_decoded *out;
  bool is_full;
  bool expands_patterns;
  bool has_guessed_length;
  size_t depth; /* of nested nodes in a generated list or tree */
};

/* decode.c */
uint8_t *tc_take_room(struct decoder *decoder, size_t size);
uint8_t *tc_take_field(struct decoder *decoder, enum tc_field_kind kind, const struct tc_type *type,
                       size_t size);
const uint8_t *tc_take_blob(struct decoder *decoder, const struct tc_type *element, size_t *size);
void tc_make_valid(const struct tc_type *type, uint8_t *bytes); /* a bool or an enum */
size_t tc_largest_length(const struct tc_type *type); /* that a parameter of this type can state */
void tc_set_length(struct decoder *decoder, struct tc_value *length, size_t count, bool is_end);
void tc_decode_value(struct decoder *decoder, struct tc_value *value);

/* circumstances.c */
void tc_decode_circumstances(struct decoder *decoder);

/* tail.c */
void tc_decode_tail(struct decoder *decoder);
uint8_t *tc_take_minor(struct decoder *decoder, enum tc_field_kind kind);
int tc_take_integer(struct decoder *decoder); /* its field is marked as minor */

/* lengths.c */
void tc_decode_lengths(struct decoder *decoder);

/* extras.c */
void tc_decode_plain_format(struct decoder *decoder, struct tc_value *value);
void tc_decode_spares(struct decoder *decoder);

#endif
