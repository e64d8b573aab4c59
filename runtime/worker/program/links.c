/* Encodes the arguments that are no plain values: objects, callbacks and files. */
#include "encoder.h"

#include "numbers.h"

#include <stdlib.h>
#include <string.h>

/* The index of the earlier call whose label begins the reference, or TC_NONE. */
static int find_label(const struct tc_encoder *encoder, const char *reference) {
  size_t length = strcspn(reference, ".");
  int found = TC_NONE;
  const struct tc_node *call = encoder->program->first;
  for (size_t i = 0; i < encoder->encoding->call_count; i++, call = call->next)
    if (call->name && strlen(call->name) == length && memcmp(call->name, reference, length) == 0)
      found = (int)i;
  return found;
}

static bool wish_for(struct tc_encoder *encoder, const struct tc_value *link, int call,
                     const char *origin) {
  encoder->encoding->wishes[encoder->encoding->call_count][link->link] =
      (struct tc_wish){link->choice_field != 0, call, origin};
  return !link->choice_field || tc_reserve_field(encoder, link->choice_field);
}

static bool encode_key(struct tc_encoder *encoder, const struct tc_value *link,
                       const struct tc_node *node) {
  if (!link->bytes)
    return tc_misfit(encoder, "it needs the object of an earlier call, or any");
  const struct tc_value key = {.type = encoder->decoded->fields[link->field - 1].type,
                               .bytes = link->bytes,
                               .field = link->field};
  return tc_encode_number(encoder, &key, node);
}

static bool encode_object(struct tc_encoder *encoder, const struct tc_value *link,
                          const struct tc_node *node) {
  if (tc_is_reference(node)) {
    int call = find_label(encoder, node->text);
    const char *dot = strchr(node->text, '.');
    if (call == TC_NONE)
      return tc_misfit(encoder, "no earlier call is labelled %s", node->text);
    return link->choice_field ? wish_for(encoder, link, call, dot ? dot + 1 : NULL)
                              : tc_misfit(encoder, "it cannot have the object of call %d", call);
  }
  if (tc_node_is(node, TC_WORD_NODE, "new") || tc_node_is(node, TC_WORD_NODE, "none"))
    return wish_for(encoder, link, TC_NONE, NULL);
  if (tc_node_is(node, TC_CALL_NODE, "new") && node->count == 1)
    return wish_for(encoder, link, TC_NONE, NULL) && encode_key(encoder, link, node->first);
  return link->member->role == TC_ITEM
             ? encode_key(encoder, link, node)
             : tc_misfit(encoder, "it needs the object of an earlier call, or any");
}

static bool read_small(struct tc_encoder *encoder, const struct tc_node *node, unsigned most,
                       unsigned *number) {
  char *end = NULL;
  unsigned long read = strtoul(node->text, &end, 10);
  *number = (unsigned)read;
  return (node->kind == TC_WORD_NODE && !*end && read <= most) ||
         tc_misfit(encoder, "it needs a number from 0 to %u, not %s", most, node->text);
}

static bool has_name(const struct tc_node *node, const char *name) {
  return node->name && tc_is_same_name(node->name, name);
}

static bool encode_answers(struct tc_encoder *encoder, const struct tc_value *link,
                           const struct tc_node *node) {
  const bool reads = link->member->variety == TC_READS;
  unsigned count = 0;
  if (has_name(node, "does") || has_name(node, "on"))
    return tc_encode_inner_call(encoder, link, node);
  if (reads && has_name(node, "reads"))
    return tc_encode_bytes(encoder, link, node);
  if (!reads && link->bytes && has_name(node, "calls"))
    return read_small(encoder, node, UINT8_MAX, &count) && tc_put_byte(encoder, link->field, count);
  if (reads || !link->bytes || !has_name(node, "then"))
    return tc_misfit(encoder, "this callback has no setting '%s'",
                     node->name ? node->name : node->text);
  const struct tc_value answer = tc_later_answer_of(link);
  return tc_encode_number(encoder, &answer, node);
}

static bool encode_callback(struct tc_encoder *encoder, const struct tc_value *link,
                            const struct tc_node *node) {
  if (!tc_node_is(node, TC_CALL_NODE, "callback"))
    return tc_misfit(encoder, "it needs a callback, or any");
  unsigned choices = 0;
  for (const struct tc_node *setting = node->first; setting; setting = setting->next) {
    unsigned unit = has_name(setting, "yes")      ? TC_SAYS_YES
                    : has_name(setting, "echoes") ? TC_ECHOES
                    : has_name(setting, "copy")   ? 1 << TC_COPY_SHIFT
                                                  : 0;
    unsigned number = 0;
    if (unit ? !read_small(encoder, setting, unit > TC_ECHOES ? UINT8_MAX / unit : 1, &number)
             : !encode_answers(encoder, link, setting))
      return false;
    choices |= number * unit;
  }
  return tc_put_byte(encoder, link->choice_field, choices);
}

static bool encode_file(struct tc_encoder *encoder, const struct tc_value *link,
                        const struct tc_node *node) {
  const unsigned other = TC_OTHER_MODE << TC_MODE_SHIFT;
  unsigned number = 0;
  if (link->member->role == TC_PATH && tc_node_is(node, TC_WORD_NODE, "bad_path"))
    return tc_put_byte(encoder, link->choice_field, other | TC_BAD_PATH);
  if (link->member->role == TC_PATH && tc_node_is(node, TC_WORD_NODE, "new_path"))
    return tc_put_byte(encoder, link->choice_field, other | TC_NEW_PATH);
  if (link->member->role == TC_PATH && tc_node_is(node, TC_CALL_NODE, "path") && node->count == 1)
    return read_small(encoder, node->first, TC_SELECTOR_BITS / 2, &number) &&
           tc_put_byte(encoder, link->choice_field, other | 2 * number);
  return tc_encode_bytes(encoder, link, node);
}

bool tc_encode_link(struct tc_encoder *encoder, const struct tc_value *link,
                    const struct tc_node *node) {
  if (tc_is_object_role(link->member))
    return encode_object(encoder, link, node);
  return (link->member->role == TC_CALLBACK ? encode_callback : encode_file)(encoder, link, node);
}

static bool is_wished_for(const struct tc_wish *wish, const struct tc_stock *stock, int index) {
  if (wish->call == TC_NONE || index == TC_NONE)
    return wish->call == index;
  if (!wish->origin)
    return tc_came_from(stock, index, (size_t)wish->call);
  const char *origin = tc_origin_of(&stock->objects[index]);
  size_t length = strcspn(wish->origin, ".");
  size_t rank = wish->origin[length] ? strtoul(wish->origin + length + 1, NULL, 10) : 0;
  return stock->objects[index].call == wish->call && strlen(origin) == length &&
         memcmp(origin, wish->origin, length) == 0 && tc_rank_of(stock, index) == rank;
}

/* Tries each selector, in each mode that picks an object. */
static bool grant(const struct tc_wish *wish, struct tc_value *link, size_t call,
                  const struct tc_decoded *decoded, struct tc_stock *stock) {
  static const unsigned modes[] = {0, TC_OTHER_MODE, TC_SHARING_MODE};
  const size_t count = sizeof modes / sizeof *modes;
  for (unsigned i = 0; i < count * (TC_SELECTOR_BITS + 1); i++) {
    int given = TC_NONE;
    link->choices = (uint8_t)(modes[i % count] << TC_MODE_SHIFT | i / count);
    if (tc_foresee_object(stock, decoded, call, link->link, &given) &&
        is_wished_for(wish, stock, given))
      return true;
  }
  return false;
}

bool tc_grant_wishes(struct tc_encoding *encoding, size_t call, struct tc_decoded *decoded,
                     struct tc_stock *stock, struct tc_text *why) {
  struct tc_call calls[TC_MOST_CALLS];
  tc_split_input(tc_view(&encoding->input), calls);
  for (size_t i = 0; i < decoded->link_count; i++) {
    const struct tc_wish *wish = &encoding->wishes[call][i];
    struct tc_value *link = decoded->links[i];
    if (!wish->is_stated)
      continue;
    if (!grant(wish, link, call, decoded, stock)) {
      tc_print(why, "call %zu (%s), parameter %s: ", call, calls[call].callable->name,
               tc_name_at(&link->member->name));
      if (wish->call == TC_NONE)
        tc_print(why, "it needs the object of an earlier call");
      else
        tc_print(why, "call %d left no object that may be passed here", wish->call);
      return false;
    }
    encoding->input
        .bytes[calls[call].start + TC_CALL_HEADER + decoded->fields[link->choice_field - 1].start] =
        link->choices;
  }
  return true;
}
