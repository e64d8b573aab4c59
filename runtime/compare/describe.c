#include "describe.h"

#include "core/registry.h"
#include "objects.h"
#include "pairs.h"
#include "routes.h"
#include "values.h"

enum { SHOWN_TEXT = 640, SHORT_TEXT = 256, EXPRESSION_TEXT = 4096, LONGEST_LITERAL = 1024 };
enum { LONGEST_STRING = 1 << 20, SHORTEST_PROSE = 4 };

struct tc_text tc_walk_text(struct tc_walk *walk, size_t capacity) {
  return tc_text_in(tc_walk_take(walk, capacity), capacity);
}

static const char *shown_path(struct tc_walk *walk, const struct tc_path *path) {
  struct tc_text text = tc_walk_text(walk, TC_PATH_TEXT);
  tc_print_path(&text, path);
  return text.bytes;
}

void tc_note_at(struct tc_walk *walk, const struct tc_path *path, const struct tc_type *type,
                struct tc_difference difference) {
  const struct tc_path *better = tc_better_path(walk, path, difference.address, type);
  struct tc_text expression = tc_walk_text(walk, EXPRESSION_TEXT);
  difference.kind = path->kind;
  difference.identity = path->identity;
  difference.is_private = path->is_private;
  difference.place = TC_PLACE_VALUE;
  difference.path = shown_path(walk, better ? better : path);
  difference.walked_path = better ? shown_path(walk, path) : NULL;
  if (tc_print_whole_path(&expression, better ? better : path))
    difference.expression = expression.bytes;
  tc_walk_add(walk, difference);
}

static struct tc_fact fact_of_number(struct tc_walk *walk, const struct tc_type *type,
                                     const uint8_t *bytes, unsigned bits) {
  struct tc_text literal = tc_walk_text(walk, SHORT_TEXT);
  struct tc_text other = tc_walk_text(walk, SHOWN_TEXT);
  tc_print_exact_number(&literal, type, bytes, bits);
  if (type->kind != TC_FLOAT) {
    bool has_name = tc_print_name_of_number(&other, type, bytes, bits);
    return (struct tc_fact){TC_FACT_INTEGER, literal.bytes, .name = has_name ? other.bytes : NULL};
  }
  for (size_t i = 0; i < type->size; i++)
    tc_print(&other, "%02x", bytes[i]);
  return (struct tc_fact){TC_FACT_FLOAT, literal.bytes, .bits = other.bytes};
}

/* One side of a difference between pointers. */
struct end {
  struct tc_pointer pointer;
  struct tc_region region;
  struct tc_string string; /* its address is 0 unless the pointer leads to text */
  struct tc_pointee object;
};

static struct end end_of(struct tc_walk *walk, struct tc_pointer pointer) {
  pointer.pointee = tc_complete_type(pointer.pointee, pointer.side);
  struct tc_region region = walk->world->region_of(walk->world, pointer.side, pointer.value, true);
  size_t room = region.size ? region.start + region.size - pointer.value : 0;
  bool is_there = pointer.value && region.kind != TC_DEAD && (room || !region.size);
  uintptr_t address = is_there ? pointer.value : 0;
  return (struct end){
      pointer,
      region,
      {pointer.side, tc_is_char(pointer.pointee) ? address : 0, .room = room ? room : SIZE_MAX},
      {pointer.side, address, pointer.pointee, room}};
}

/* The byte of a string, or -1 past its end. */
static int letter_at(struct tc_world *world, const struct tc_string *string, size_t index) {
  int byte = index < string->room ? tc_byte_at(world, string->side, string->address + index) : -1;
  return byte ? byte : -1;
}

/* Returns whether the strings differ. */
static bool mark_first_difference(struct tc_world *world, struct tc_string *old,
                                  struct tc_string *new) {
  for (size_t i = 0; old->address && new->address &&i < LONGEST_STRING; i++) {
    int letter = letter_at(world, old, i);
    if (letter != letter_at(world, new, i)) {
      old->marked = new->marked = i;
      return true;
    }
    if (letter < 0)
      break;
  }
  return false;
}

static void add_string_literal(struct tc_walk *walk, const struct tc_string *string,
                               struct tc_fact *fact) {
  char letters[LONGEST_LITERAL];
  size_t length = 0;
  for (; length < sizeof letters && letter_at(walk->world, string, length) >= 0; length++)
    letters[length] = (char)letter_at(walk->world, string, length);
  struct tc_text literal = tc_walk_text(walk, 4 * length + sizeof "\"\"");
  tc_print_quoted(&literal, letters, length);
  fact->literal = literal.bytes;
  fact->is_cut =
      length >= string->room || tc_byte_at(walk->world, string->side, string->address + length);
}

/* As in `q`, `text + 3`, `&table[2]` or `list->head->next`; or NULL. */
static const char *expression_for(struct tc_walk *walk, const struct end *end) {
  struct tc_text text = tc_walk_text(walk, TC_PATH_TEXT);
  const struct tc_region *region = &end->region;
  if (region->kind == TC_DEAD || (region->kind == TC_PRIVATE && end->string.address))
    return NULL;
  const struct tc_type *pointee = end->pointer.pointee;
  const char *function = !pointee || pointee->kind == TC_FUNCTION
                             ? tc_name_of_function((tc_code *)end->pointer.value)
                             : NULL;
  if (function)
    return function;
  bool is_named = region->name && *region->name;
  const struct tc_path *path = is_named && region->start == end->pointer.value
                                   ? NULL
                                   : tc_other_path_to(walk, &end->pointer);
  if (path)
    tc_print_address_of(&text, path);
  else if (is_named)
    tc_print_place(&text, region, end->pointer.value);
  return text.length ? text.bytes : NULL;
}

/* Memory that the program has no name for. */
static void print_nameless(struct tc_text *text, struct tc_world *world, const struct end *end,
                           const struct end *other) {
  const struct tc_type *type = end->object.type;
  bool is_new = end->region.kind == TC_FRESH;
  size_t offset = end->pointer.value - end->region.start;
  if (!end->object.address || !type || type->kind == TC_FUNCTION || type->kind == TC_IGNORED) {
    tc_print_pointer(text, world, end->pointer.side, end->pointer.value, NULL);
    return;
  }
  tc_print(text, "%s", is_new && !offset ? "a new " : "");
  tc_print_object(text, world, &end->object, &other->object);
  if (is_new && offset)
    tc_print(text, " at byte %zu of a new block", offset);
  else if (!is_new && end->region.kind != TC_PRIVATE)
    tc_print(text, " at %#lx", end->pointer.value);
}

static void print_home_of_string(struct tc_text *text, const struct end *end,
                                 const char *expression) {
  size_t offset = end->pointer.value - end->region.start;
  if (expression)
    tc_print(text, " at %s", expression);
  else if (end->region.kind == TC_FRESH)
    tc_print(text, offset ? " at byte %zu of a new block" : " in a new block", offset);
  else if (end->region.kind != TC_PRIVATE)
    tc_print(text, " at %#lx", end->pointer.value);
}

static struct tc_fact describe_pointer(struct tc_walk *walk, struct tc_text *text,
                                       const struct end *end, const struct end *other) {
  if (!end->pointer.value) {
    tc_print(text, "NULL");
    return (struct tc_fact){TC_FACT_NULL, .literal = "NULL"};
  }
  struct tc_fact fact = {TC_FACT_POINTER, .points_at = expression_for(walk, end)};
  fact.mark = end->string.address ? tc_print_string(text, walk->world, &end->string) : 0;
  if (fact.mark) {
    add_string_literal(walk, &end->string, &fact);
    print_home_of_string(text, end, fact.points_at);
  } else if (!fact.points_at) {
    print_nameless(text, walk->world, end, other);
  } else {
    tc_print(text, "%s", fact.points_at);
    if (end->object.address && end->object.type && end->object.type->kind == TC_STRUCT) {
      struct tc_text remark = tc_walk_text(walk, SHOWN_TEXT);
      tc_print(&remark, "-> ");
      tc_print_object(&remark, walk->world, &end->object, &other->object);
      fact.remark = remark.bytes;
    }
  }
  return fact;
}

void tc_note_pointers(struct tc_walk *walk, const struct tc_path *path, const struct tc_type *type,
                      const uintptr_t at[TC_SIDES], const uintptr_t value[TC_SIDES],
                      const struct tc_type *const pointee[TC_SIDES]) {
  struct tc_difference difference = {.is_link = true, .address = {at[TC_OLD], at[TC_NEW]}};
  struct end end[TC_SIDES];
  struct tc_text text[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++)
    end[side] = end_of(walk, (struct tc_pointer){side, value[side], pointee[side], at[side], path});
  bool is_marked = mark_first_difference(walk->world, &end[TC_OLD].string, &end[TC_NEW].string);
  for (int side = 0; side < TC_SIDES; side++) {
    text[side] = tc_walk_text(walk, SHOWN_TEXT);
    difference.fact[side] = describe_pointer(walk, &text[side], &end[side], &end[!side]);
    difference.fact[side].mark *= is_marked;
    difference.value[side] = text[side].bytes;
  }
  if (tc_is_same_name(text[TC_OLD].bytes, text[TC_NEW].bytes))
    tc_print(&text[TC_NEW], ", but not the same one");
  tc_note_at(walk, path, type, difference);
}

static struct tc_fact describe_unset(struct tc_text *text) {
  tc_print(text, "uninitialised");
  return (struct tc_fact){.kind = TC_FACT_UNSET};
}

void tc_note_scalars(struct tc_walk *walk, const struct tc_subject *subject,
                     const struct tc_sample sample[TC_SIDES], const unsigned bits[TC_SIDES]) {
  struct tc_difference difference = {.address = {subject->at[TC_OLD], subject->at[TC_NEW]}};
  for (int side = 0; side < TC_SIDES; side++) {
    const struct tc_type *type = subject->type[side];
    struct tc_text text = tc_walk_text(walk, SHOWN_TEXT);
    difference.value[side] = text.bytes;
    if (tc_any_set(sample[side].unknown, tc_min(type->size, TC_LINE))) {
      difference.fact[side] = describe_unset(&text);
    } else if (type->kind == TC_POINTER) {
      const struct end end =
          end_of(walk, (struct tc_pointer){side, tc_word_in(sample[side].bytes), tc_target_of(type),
                                           subject->at[side], subject->path});
      difference.fact[side] = describe_pointer(walk, &text, &end, &(struct end){0});
      difference.fact[side].mark = 0;
    } else {
      tc_print_number(&text, type, sample[side].bytes, bits[side]);
      difference.fact[side] = fact_of_number(walk, type, sample[side].bytes, bits[side]);
    }
  }
  tc_note_at(walk, subject->path, subject->type[TC_NEW], difference);
}

/* The comparison stops at the end of the smaller block, but each side's text is shown as it is. */
static struct tc_string string_around(struct tc_world *world, const struct tc_subject *subject,
                                      enum tc_side side, size_t offset,
                                      const struct tc_path *path) {
  struct tc_region block = world->region_of(world, side, subject->at[side], false);
  bool fills_block = path->step == TC_POINTEE && block.kind == TC_FRESH;
  return (struct tc_string){
      side, subject->at[side],
      fills_block ? block.start + block.size - subject->at[side] : subject->room, offset};
}

/* Many libraries keep text in unsigned char or behind a void pointer. It is taken for text if the
 * bytes next to the differing one are printable. */
static bool looks_like_text(struct tc_world *world, const struct tc_string *string) {
  size_t start = string->marked - tc_min(string->marked, SHORTEST_PROSE);
  size_t printable = 0;
  for (size_t i = start; printable < SHORTEST_PROSE; i++) {
    int letter = letter_at(world, string, i);
    if (i != string->marked && (letter < ' ' || letter > '~') && letter != '\n')
      return false;
    printable += i != string->marked;
  }
  return true;
}

static struct tc_fact describe_byte(struct tc_walk *walk, struct tc_text *text,
                                    const struct tc_string *string, const struct tc_type *type) {
  int byte = tc_byte_at(walk->world, string->side, string->address + string->marked);
  if (byte < 0)
    return describe_unset(text);
  if (!type) {
    tc_print(text, "0x%02x", byte);
    return (struct tc_fact){TC_FACT_BYTE, .literal = text->bytes};
  }
  const uint8_t bytes[TC_LINE] = {(uint8_t)byte};
  if (tc_is_char(type) && byte)
    tc_print_character(text, bytes[0]);
  else
    tc_print_number(text, type, bytes, 8);
  return fact_of_number(walk, type, bytes, 8);
}

void tc_note_byte(struct tc_walk *walk, const struct tc_subject *subject, size_t offset,
                  const struct tc_path *path) {
  struct tc_difference difference = {0};
  const struct tc_string old = string_around(walk->world, subject, TC_OLD, offset, path);
  bool is_string = tc_is_char(subject->type[TC_NEW]);
  bool is_prose = !is_string && looks_like_text(walk->world, &old);
  for (int side = 0; side < TC_SIDES; side++) {
    const struct tc_string string = string_around(walk->world, subject, side, offset, path);
    struct tc_text text = tc_walk_text(walk, SHOWN_TEXT);
    struct tc_fact *fact = &difference.fact[side];
    *fact = describe_byte(walk, &text, &string, subject->type[side]);
    difference.address[side] = subject->at[side] + offset;
    difference.value[side] = text.bytes;
    if (is_string) {
      tc_print(&text, " in ");
      fact->mark = tc_print_string_around(&text, walk->world, &string);
    } else if (is_prose) {
      struct tc_text remark = tc_walk_text(walk, SHOWN_TEXT);
      tc_print(&remark, "in ");
      fact->mark = text.length + 1 + tc_print_string_around(&remark, walk->world, &string);
      fact->remark = remark.bytes;
    }
  }
  tc_note_at(walk, path, subject->type[TC_NEW], difference);
}
