/* The text form of what input/tail.h describes. A manner is an argument whose name begins with a
 * dot, which no parameter's does. */
#include "encoder.h"

#include "numbers.h"
#include "print.h"

#include <string.h>

static const struct tc_type integer = {.size = sizeof(int), .kind = TC_SIGNED};

void tc_spell_inner_call(struct tc_text *text, const struct tc_inner_call *inner) {
  if (!inner || !inner->callable)
    return;
  tc_print(text, ", does: ");
  tc_print_name(text, inner->callable->name);
  tc_print(text, inner->callable->side[TC_NEW].signature->member_count > 1 ? "(%d)" : "()",
           inner->number);
  if (inner->occasion)
    tc_print(text, ", on: %u", inner->occasion);
}

void tc_spell_tail(struct tc_text *text, const struct tc_decoded *decoded) {
  const struct tc_tail *tail = &decoded->tail;
  const char *comma = decoded->arguments.count ? ", " : "";
  for (size_t i = 0; i < decoded->extra_count; i++, comma = ", ") {
    const struct tc_value *extra = &decoded->extras[i];
    tc_print(text, "%s%s", comma, extra->kind == TC_NULL ? "null" : "");
    if (extra->kind == TC_SCALAR)
      tc_spell_number(text, extra);
    else if (extra->kind == TC_ADDRESS)
      tc_print_quoted(text, tail->sources[i]->bytes,
                      extra->bytes ? extra->count : tail->sources[i]->size);
  }
  if (tail->times > 1)
    tc_print(text, "%s.times: %zu", comma, tail->times);
  else if (tail->then_frees)
    tc_print(text, "%s.then_free: 1", comma);
  else if (tail->refilled)
    tc_print(text, "%s.refill: 1", comma);
  else if (tail->getter) {
    tc_print(text, "%s.give_back: ", comma);
    tc_print_name(text, tail->getter->name);
  } else if (tail->overlaps)
    tc_print(text, "%s.overlap: %d", comma, tail->distance);
  if (tail->length)
    tc_print(text, ", .length: %zu", tail->length);
  if (tail->counting)
    tc_print(text, ", .counting: %d", tail->counting);
  if (tail->alternates)
    tc_print(text, ", .alternate: 1");
}

static bool read_integer(struct tc_encoder *encoder, const struct tc_node *node, int least,
                         int most, int *number) {
  uint8_t bytes[TC_SCALAR_BYTES];
  bool is_number = tc_read_number(node, &integer, true, bytes);
  memcpy(number, bytes, sizeof *number);
  return (is_number && *number >= least && *number <= most) ||
         tc_misfit(encoder, "it needs a number from %d to %d, not %s", least, most, node->text);
}

bool tc_encode_descriptor(struct tc_encoder *encoder, size_t index, const struct tc_node *node) {
  const struct tc_type *type = encoder->decoded->arguments.parts[index].type;
  for (unsigned choice = 1; choice <= UINT8_MAX; choice += 2) {
    const struct tc_descriptor *descriptor = tc_descriptor_for(type, choice);
    if (descriptor && tc_node_is(node, TC_WORD_NODE, descriptor->name))
      return tc_put_byte(encoder, encoder->decoded->tail.descriptor_fields[index], choice);
  }
  return tc_misfit(encoder, "it needs the name of a public constant of that type");
}

bool tc_encode_inner_call(struct tc_encoder *encoder, const struct tc_value *link,
                          const struct tc_node *node) {
  int number = 0;
  if (!link->inner)
    return tc_misfit(encoder, "this callback cannot call into the project");
  if (tc_is_same_name(node->name, "on"))
    return read_integer(encoder, node, 0, UINT8_MAX, &number) &&
           tc_put_byte(encoder, link->inner->field + 2, (unsigned)number);
  for (unsigned choice = 1; choice <= UINT8_MAX; choice += 2)
    if (tc_node_is(node, TC_CALL_NODE,
                   tc_inner_callable_for(tc_target_of(link->type), choice)->name))
      return (!node->first || read_integer(encoder, node->first, INT32_MIN, INT32_MAX, &number)) &&
             tc_put_byte(encoder, link->inner->field, choice) &&
             tc_put_field(encoder, link->inner->field + 1, &number);
  return tc_misfit(encoder, "no callback is made to call %s", node->text);
}

bool tc_is_manner(const struct tc_node *node) {
  return node->name && *node->name == '.';
}

static bool put_counting(struct tc_encoder *encoder, int counting, bool alternates) {
  return tc_put_byte(encoder, encoder->decoded->tail.counting_field,
                     (counting < 0 ? TC_COUNTS_DOWN : counting) | (alternates ? TC_ALTERNATES : 0));
}

static bool encode_getter(struct tc_encoder *encoder, const struct tc_node *node) {
  const struct tc_tail *tail = &encoder->decoded->tail;
  for (unsigned detail = 0; detail <= TC_MANNER_DETAIL; detail++) {
    if (!tc_put_byte(encoder, tail->manner_field, TC_GIVES_BACK | detail))
      return false;
    if (tail->getter && tc_is_same_name(tail->getter->name, node->text))
      return true;
  }
  return tc_misfit(encoder, "%s gives no text that this function is passed back", node->text);
}

static bool encode_manner(struct tc_encoder *encoder, const struct tc_node *node) {
  const struct tc_tail *tail = &encoder->decoded->tail;
  int number = 0;
  encoder->parameter = node->name;
  if (tail->manner_field && tc_is_same_name(node->name, ".times"))
    return read_integer(encoder, node, 1, TC_MOST_REPEATS, &number) &&
           tc_put_byte(encoder, tail->manner_field, TC_REPEATS) &&
           (encoder->decoded->field_count > tail->manner_field ||
            tc_misfit(encoder, "this function is not called repeatedly")) &&
           tc_put_field(encoder, tail->manner_field + 1, &number);
  if (tail->manner_field && tc_is_same_name(node->name, ".then_free"))
    return read_integer(encoder, node, 1, 1, &number) &&
           tc_put_byte(encoder, tail->manner_field, TC_THEN_FREES) &&
           (tail->then_frees || tc_misfit(encoder, "this function is lent no buffer"));
  if (tail->manner_field && tc_is_same_name(node->name, ".refill"))
    return read_integer(encoder, node, 1, 1, &number) &&
           tc_put_byte(encoder, tail->manner_field, TC_REFILLS) &&
           (tail->refilled || tc_misfit(encoder, "this function remembers no buffer"));
  if (tail->manner_field && tc_is_same_name(node->name, ".give_back"))
    return encode_getter(encoder, node);
  if (tail->manner_field && tc_is_same_name(node->name, ".overlap"))
    return read_integer(encoder, node, -8, 7, &number) &&
           tc_put_byte(encoder, tail->manner_field,
                       TC_OVERLAPS | ((unsigned)number & TC_MANNER_DETAIL)) &&
           ((tail->overlaps && tail->distance == number) ||
            tc_misfit(encoder, "the old revision does not provide for such an overlap"));
  if (tail->length_field && tc_is_same_name(node->name, ".length"))
    return read_integer(encoder, node, 1, TC_LONGEST_TEXT, &number) &&
           tc_put_field(encoder, tail->length_field, &number) &&
           (tail->length || tc_misfit(encoder, "its arrays cannot be carried on to that length"));
  if (tail->counting_field && tc_is_same_name(node->name, ".counting"))
    return read_integer(encoder, node, -1, 1, &number) &&
           put_counting(encoder, number, tail->alternates);
  if (tail->counting_field && tail->times > 1 && tc_is_same_name(node->name, ".alternate"))
    return read_integer(encoder, node, 1, 1, &number) &&
           put_counting(encoder, tail->counting, true);
  return tc_misfit(encoder, "this function is not called in that manner");
}

static bool is_pointer(const struct tc_node *node) {
  return node->kind == TC_STRING_NODE || tc_node_is(node, TC_WORD_NODE, "null");
}

static bool encode_spare_pointer(struct tc_encoder *encoder, const struct tc_spare *spare,
                                 const struct tc_node *node) {
  const struct tc_value blob = {.count = spare->size, .field = spare->field + 1};
  return node->kind == TC_STRING_NODE
             ? tc_encode_bytes(encoder, &blob, node)
             : tc_put_byte(encoder, spare->field, TC_NULL_MODE << TC_MODE_SHIFT);
}

/* The text does not say whether 5 will be read as an integer or as a double. */
static bool encode_spare_number(struct tc_encoder *encoder, const struct tc_spare *spare,
                                const struct tc_node *node) {
  bool is_number = false;
  for (unsigned field = spare->field; field <= spare->field + 1u; field++) {
    uint8_t bytes[TC_SCALAR_BYTES];
    if (!tc_read_number(node, encoder->decoded->fields[field - 1].type, false, bytes))
      continue;
    is_number = true;
    if (!tc_put_field(encoder, field, bytes))
      return false;
  }
  return is_number || tc_misfit(encoder, "a variable argument must be a number, a string or null");
}

static bool encode_spares(struct tc_encoder *encoder, const struct tc_node *first,
                          bool are_pointers) {
  const struct tc_tail *tail = &encoder->decoded->tail;
  const struct tc_spares *spares = are_pointers ? &tail->pointers : &tail->numbers;
  size_t count = 0;
  for (const struct tc_node *node = first; node; node = node->next) {
    if (tc_is_manner(node) || is_pointer(node) != are_pointers ||
        tc_node_is(node, TC_WORD_NODE, "_"))
      continue;
    if (count == TC_MOST_EXTRAS)
      return tc_misfit(encoder, "it can have at most %d variable arguments", TC_MOST_EXTRAS);
    if (count == spares->count)
      return tc_put_byte(encoder, spares->count_field, (unsigned)count);
    if (!(are_pointers ? encode_spare_pointer : encode_spare_number)(encoder,
                                                                     &spares->items[count++], node))
      return false;
  }
  return true;
}

bool tc_encode_tail(struct tc_encoder *encoder, const struct tc_node *first) {
  if (encoder->call.callable->flags & TC_IS_VARIADIC &&
      !(encode_spares(encoder, first, true) && encode_spares(encoder, first, false)))
    return false;
  for (const struct tc_node *node = first; node; node = node->next)
    if (tc_is_manner(node) && !tc_is_circumstance(node) && !encode_manner(encoder, node))
      return false;
  return true;
}
