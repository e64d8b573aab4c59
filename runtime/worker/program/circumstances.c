/* The text form of what input/circumstances.h describes. Like a manner, each is an argument whose
 * name begins with a dot: `.stdin: "y"`. */
#include "encoder.h"

#include "numbers.h"
#include "print.h"

#include <string.h>

enum { NO_KIND = UINT8_MAX };

void tc_spell_circumstances(struct tc_text *text, const struct tc_decoded *decoded,
                            bool has_failure) {
  for (size_t i = 0; i < decoded->circumstances.count; i++) {
    const struct tc_circumstance *item = &decoded->circumstances.items[i];
    if (tc_is_failure(item) && !has_failure)
      continue;
    tc_print(text, "%s.%s: ", text->bytes[text->length - 1] == '(' ? "" : ", ",
             tc_name_of_circumstance(item->kind));
    if (tc_is_failure(item)) {
      tc_print(text, "%u", item->number);
      has_failure = false;
    } else if (item->kind == TC_GIVES_STDIN) {
      tc_print_quoted(text, item->bytes, item->size);
    } else {
      tc_print(text, "[");
      tc_print_quoted(text, item->name, strlen(item->name));
      tc_print(text, ", ");
      tc_print_quoted(text, item->bytes, item->size);
      tc_print(text, "]");
    }
  }
}

static unsigned kind_of(const struct tc_node *node) {
  for (unsigned kind = 0; tc_is_manner(node) && kind <= TC_SETS_VARIABLE; kind++)
    if (tc_name_of_circumstance(kind) &&
        tc_is_same_name(node->name + 1, tc_name_of_circumstance(kind)))
      return kind;
  return NO_KIND;
}

bool tc_is_circumstance(const struct tc_node *node) {
  return kind_of(node) != NO_KIND;
}

static bool read_failure(struct tc_encoder *encoder, const struct tc_node *node,
                         struct tc_circumstance *item) {
  static const struct tc_type integer = {.size = sizeof(int), .kind = TC_SIGNED};
  uint8_t bytes[TC_SCALAR_BYTES];
  const bool is_number = tc_read_number(node, &integer, true, bytes);
  memcpy(&item->number, bytes, sizeof item->number);
  if (!is_number || item->number < 1 || item->number > TC_LAST_FAILING_NUMBER)
    return tc_misfit(encoder, "it needs a number from 1 to %d", TC_LAST_FAILING_NUMBER);
  return !tc_failure_in(tc_view(&encoder->encoding->input), &(size_t){0}).number ||
         tc_misfit(encoder, "a program may have only one failure");
}

static bool read_text(struct tc_encoder *encoder, const struct tc_node *node,
                      struct tc_circumstance *item) {
  item->bytes = (const uint8_t *)node->text;
  item->size = node->size;
  return (node->kind == TC_STRING_NODE && node->size <= TC_LONGEST_BLOB) ||
         tc_misfit(encoder, "it needs a string of at most %d bytes", TC_LONGEST_BLOB);
}

static bool read_variable(struct tc_encoder *encoder, const struct tc_node *node,
                          struct tc_circumstance *item) {
  const struct tc_node *name = node->kind == TC_LIST_NODE && node->count == 2 ? node->first : NULL;
  if (!name || name->size == 0 || name->size > TC_LONGEST_VARIABLE_NAME ||
      strcspn(name->text, "=") != name->size || strlen(name->next->text) != name->next->size)
    return tc_misfit(encoder,
                     "it needs the name of a variable and its value, as in [\"TERM\", \"dumb\"]");
  item->name = name->text;
  return read_text(encoder, name->next, item);
}

bool tc_encode_circumstances(struct tc_encoder *encoder, const struct tc_node *call) {
  const struct tc_node *nodes[TC_MOST_CIRCUMSTANCES];
  size_t count = 0;
  for (const struct tc_node *node = call->first; node; node = node->next) {
    if (!tc_is_circumstance(node))
      continue;
    if (count == TC_MOST_CIRCUMSTANCES)
      return tc_misfit(encoder, "it may have at most %d circumstances", TC_MOST_CIRCUMSTANCES);
    nodes[count++] = node;
  }
  while (count > 0) {
    const struct tc_node *node = nodes[--count];
    struct tc_circumstance item = {.kind = kind_of(node), .number = 1};
    encoder->parameter = node->name;
    if (!(tc_is_failure(&item)          ? read_failure
          : item.kind == TC_GIVES_STDIN ? read_text
                                        : read_variable)(encoder, node, &item))
      return false;
    if (!tc_add_circumstance(&encoder->encoding->input, &encoder->call, &item))
      return tc_misfit(encoder, "the calls are longer than %d bytes", TC_INPUT_BYTES);
  }
  encoder->parameter = NULL;
  return true;
}
