/* Matches a program's calls, arguments and fields with those of this build, by their names. */
#include "encoder.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 4 * TC_MOST_VALUES };

static bool encode_value(struct tc_encoder *encoder, const struct tc_value *value,
                         const struct tc_node *node);

static const struct tc_node *child_at(const struct tc_node *parent, size_t index) {
  const struct tc_node *child = parent->first;
  for (; child && index > 0; index--)
    child = child->next;
  return child;
}

/* Finds a member's node by name. Failing that, it takes the node at the same position, if that has
 * no name or seems to be a renamed parameter. */
static const struct tc_node *node_for(const struct tc_value *whole, size_t index,
                                      const struct tc_node *parent) {
  const char *name = tc_name_at(&tc_members_of(whole->type)[index].name);
  for (const struct tc_node *child = parent->first; child; child = child->next)
    if (child->name && tc_is_same_name(child->name, name))
      return child;
  const struct tc_node *child = child_at(parent, index);
  bool is_renamed = child && child->name && whole->type->kind == TC_FUNCTION &&
                    !tc_member_named(whole->type, child->name);
  return child && (!child->name || is_renamed) ? child : NULL;
}

/* The length that the program gives beside a null pointer. It is stored in the pointer's byte of
 * choices, so only small ones fit. */
static unsigned length_beside(const struct tc_value *whole, size_t index,
                              const struct tc_node *parent) {
  unsigned length = tc_members_of(whole->type)[index].length;
  const struct tc_node *node = length ? node_for(whole, length - 1, parent) : NULL;
  node = node && node->first ? node->first : node;
  return node ? strtoul(node->text, NULL, 10) % TC_NULL_LENGTHS : 0;
}

static bool names_constant(const struct tc_member *member, const struct tc_node *node) {
  return !tc_node_is(node, TC_WORD_NODE, "_") && !tc_node_is(node, TC_WORD_NODE, "null") &&
         (node->kind == TC_WORD_NODE || member->role == TC_CONSTANT);
}

static bool encode_member(struct tc_encoder *encoder, const struct tc_value *whole, size_t index,
                          const struct tc_node *parent) {
  const struct tc_member *member = &tc_members_of(whole->type)[index];
  const struct tc_value *value = &whole->parts[index];
  const struct tc_node *node = node_for(whole, index, parent);
  if (whole->type->kind == TC_FUNCTION)
    encoder->parameter = tc_name_at(&member->name);
  if (!node)
    return whole->type->kind != TC_FUNCTION || tc_misfit(encoder, "it is given no value");
  if (tc_node_is(node, TC_WORD_NODE, "null") && value->type->kind == TC_POINTER &&
      value->choice_field &&
      !tc_put_byte(encoder, value->choice_field,
                   TC_NULL_MODE << TC_MODE_SHIFT | length_beside(whole, index, parent)))
    return false;
  if (member->flags & TC_MEMBER_HAS_DESCRIPTORS && names_constant(member, node))
    return tc_encode_descriptor(encoder, index, node);
  if (member->role == TC_FORMAT && node->kind == TC_STRING_NODE)
    return tc_encode_bytes(
        encoder,
        &(struct tc_value){.count = value->count, .field = encoder->decoded->tail.format_field},
        node);
  if (!tc_node_is(node, TC_CALL_NODE, "terminated") || node->count != 1)
    return encode_value(encoder, value, node);
  return (!member->length || !value->choice_field ||
          tc_put_byte(encoder, value->choice_field, TC_TERMINATED)) &&
         encode_value(encoder, value, node->first);
}

/* An element size comes first, since the lengths depend on it. */
static bool encode_members(struct tc_encoder *encoder, const struct tc_value *whole,
                           const struct tc_node *parent) {
  for (int are_sizes = 1; are_sizes >= 0; are_sizes--)
    for (size_t i = 0; i < whole->count; i++)
      if ((tc_members_of(whole->type)[i].role == TC_ELEMENT_SIZE) == are_sizes &&
          !encode_member(encoder, whole, i, parent))
        return false;
  return true;
}

static bool encode_fields(struct tc_encoder *encoder, const struct tc_value *value,
                          const struct tc_node *node) {
  if (node->kind != TC_FIELDS_NODE)
    return tc_misfit(encoder, "it needs the fields of a struct");
  size_t index = 0;
  for (const struct tc_node *field = node->first; field; field = field->next, index++)
    if (field->name ? !tc_member_named(value->type, field->name)
                    : index >= value->count || node_for(value, index, node) != field)
      return tc_misfit(encoder, "%s has no field %s", tc_name_at(&value->type->name),
                       field->name ? field->name : "for a value without a name");
  return encode_members(encoder, value, node);
}

/* One element needs no brackets. */
static bool encode_elements(struct tc_encoder *encoder, const struct tc_value *value,
                            const struct tc_node *node) {
  bool is_counted =
      value->field && encoder->decoded->fields[value->field - 1].kind == TC_COUNT_FIELD;
  size_t count = node->kind == TC_LIST_NODE ? node->count : 1;
  if (is_counted && count <= UINT8_MAX && !tc_put_byte(encoder, value->field, count))
    return false;
  if (count > value->count)
    return tc_misfit(encoder, "%zu elements are more than it can have", count);
  node = node->kind == TC_LIST_NODE ? node->first : node;
  for (size_t i = 0; i < count; i++, node = node->next)
    if (!encode_value(encoder, &value->parts[i], node))
      return false;
  return true;
}

static bool encode_value(struct tc_encoder *encoder, const struct tc_value *value,
                         const struct tc_node *node) {
  if (tc_node_is(node, TC_WORD_NODE, "_") || value->kind == TC_PAST_END)
    return true;
  if (tc_node_is(node, TC_WORD_NODE, "null") &&
      !(value->type->kind == TC_ENUM && tc_member_named(value->type, "null")))
    return value->kind == TC_NULL ||
           tc_misfit(encoder, "null is passed only where the old revision tests for it");
  if (value->kind == TC_LINKED)
    return tc_encode_link(encoder, value, node);
  if (tc_is_reference(node))
    return tc_misfit(encoder, "it takes a plain value, not an object");
  /* The text wants a pointer here, so switch off the null. A list's `next` starts out null, and
   * another pointer may be null by a stray byte left when an earlier argument changed its size. */
  if (value->kind == TC_NULL)
    return (value->choice_field ? tc_put_byte(encoder, value->choice_field, 0)
                                : tc_put_byte(encoder, value->field, 1)) &&
           tc_misfit(encoder, "it can only be null here");
  if (value->kind == TC_SCALAR)
    return tc_encode_number(encoder, value, node);
  if (value->type->kind == TC_STRUCT)
    return encode_fields(encoder, value, node);
  return (value->bytes ? tc_encode_bytes : encode_elements)(encoder, value, node);
}

static bool encode_arguments(struct tc_encoder *encoder, const struct tc_node *call) {
  const struct tc_decoded *decoded = encoder->decoded;
  return encode_members(encoder, &decoded->arguments, call) &&
         tc_encode_tail(encoder, child_at(call, decoded->arguments.count));
}

static bool begin_call(struct tc_encoder *encoder, const struct tc_node *call) {
  struct tc_sequence *input = &encoder->encoding->input;
  const struct tc_callable *callable = tc_callable_named(call->text);
  if (!callable)
    return tc_misfit(encoder, "%s is no target of this check, nor does it share state with one",
                     call->text);
  const struct tc_type *signature = callable->side[TC_NEW].signature;
  size_t count = 0;
  for (const struct tc_node *argument = call->first; argument; argument = argument->next)
    count += !tc_is_manner(argument);
  if (callable->flags & TC_IS_VARIADIC ? count < signature->member_count
                                       : count != signature->member_count)
    return tc_misfit(encoder, "%s takes %u arguments, not %zu", call->text, signature->member_count,
                     count);
  encoder->call = (struct tc_call){callable, input->size, 0};
  for (const struct tc_node *argument = call->first; argument; argument = argument->next)
    encoder->is_exact |= argument->name && !tc_is_manner(argument);
  return (encoder->encoding->call_count < TC_MOST_CALLS &&
          tc_add_call(input, input->size, callable)) ||
         tc_misfit(encoder, "there may be at most %d calls, in %d bytes", TC_MOST_CALLS,
                   TC_INPUT_BYTES);
}

static bool encode_call(struct tc_encoder *encoder, const struct tc_node *call) {
  struct tc_encoding *encoding = encoder->encoding;
  if (!begin_call(encoder, call) || !tc_encode_circumstances(encoder, call))
    return false;
  for (int round = 0; round < MOST_ROUNDS && !encoder->is_refused; round++) {
    if (!tc_decode(tc_view(&encoding->input), &encoder->call, encoder->decoded))
      return tc_misfit(encoder, "the arguments are too large");
    memset(encoding->wishes[encoding->call_count], 0, sizeof *encoding->wishes);
    encoder->has_changed = false;
    if (encode_arguments(encoder, call) && !encoder->has_changed) {
      encoder->is_verifying = true;
      return encode_arguments(encoder, call);
    }
  }
  return !encoder->is_refused && tc_misfit(encoder, "the arguments contradict each other");
}

bool tc_encode_program(const struct tc_node *program, struct tc_encoding *encoding,
                       struct tc_text *why) {
  static struct tc_decoded decoded;
  encoding->input.size = encoding->call_count = 0;
  for (const struct tc_node *call = program->first; call; call = call->next) {
    struct tc_encoder encoder = {
        .program = program, .encoding = encoding, .decoded = &decoded, .why = why};
    size_t size = encoding->input.size;
    if (!encode_call(&encoder, call)) {
      encoding->input.size = size;
      return false;
    }
    encoding->call_count++;
  }
  return true;
}
