#include "objects.h"

#include "pairs.h"
#include "values.h"

enum { MOST_FIELDS = 48, SHOWN_FIELDS = 4, SHOWN_ELEMENTS = 6, FIELD_TEXT = 96, DEEPEST = 2 };

enum interest { DULL, NOT_ZERO, IS_TEXT, DIFFERS };

struct field {
  char text[FIELD_TEXT]; /* `.name = value` */
  enum interest interest;
};

struct fields {
  struct tc_world *world;
  enum tc_side side;
  struct field list[MOST_FIELDS];
  size_t count;
};

static bool holds_text(const struct tc_type *type) {
  return (type->kind == TC_POINTER || type->kind == TC_ARRAY) && tc_is_char(tc_target_of(type));
}

/* An address says nothing, so of pointers only those to text are worth showing. */
static enum interest print_field_value(struct tc_text *text, const struct fields *fields,
                                       uintptr_t at, const struct tc_member *member) {
  const struct tc_type *type = tc_type_of(member);
  const struct tc_member *bit_field = member->bit_width ? member : NULL;
  if (holds_text(type)) {
    struct tc_string string = {.side = fields->side, .address = at, .room = type->size};
    if (type->kind == TC_POINTER)
      string = tc_string_behind(fields->world, fields->side, at);
    bool is_shown = string.address && tc_print_string(text, fields->world, &string);
    return is_shown ? IS_TEXT : DULL;
  }
  if (!tc_is_integer(type) && type->kind != TC_FLOAT)
    return DULL;
  struct tc_sample sample = tc_read_scalar(fields->world, fields->side, at, type, bit_field);
  if (tc_any_set(sample.unknown, tc_min(type->size, TC_LINE)))
    return DULL;
  if (type->kind == TC_FLOAT)
    tc_print(text, "%Lg", tc_float_at(sample.bytes, type->size));
  else
    tc_print_number(text, type, sample.bytes, bit_field ? bit_field->bit_width : 8 * type->size);
  return type->kind == TC_ENUM || tc_any_set(sample.bytes, type->size) ? NOT_ZERO : DULL;
}

/* The fields of an inner struct are listed with the rest, as `.inner.name`. */
static void collect(struct fields *fields, uintptr_t at, const struct tc_type *type,
                    const char *prefix, int depth) {
  for (uint32_t i = 0; i < type->member_count && fields->count < MOST_FIELDS; i++) {
    const struct tc_member *member = &tc_members_of(type)[i];
    const char *name = tc_name_at(&member->name);
    if (!tc_has_layout(tc_type_of(member)) || member->flags & TC_MEMBER_IGNORED)
      continue;
    struct field field;
    struct tc_text text = tc_text_in(field.text, sizeof field.text);
    tc_print(&text, "%s%s%s", prefix, *name ? "." : "", name);
    if (tc_type_of(member)->kind == TC_STRUCT && depth < DEEPEST) {
      collect(fields, at + member->position / 8, tc_type_of(member), field.text, depth + 1);
      continue;
    }
    tc_print(&text, " = ");
    size_t bare = text.length;
    field.interest = print_field_value(&text, fields, at + member->position / 8, member);
    if (text.length == bare || text.length + 1 == text.capacity)
      field = (struct field){.interest = DULL};
    fields->list[fields->count++] = field;
  }
}

static bool has_field(const struct fields *fields, const char *text) {
  for (size_t i = 0; i < fields->count; i++)
    if (tc_is_same_name(fields->list[i].text, text))
      return true;
  return false;
}

static void print_chosen(struct tc_text *text, const struct fields *fields) {
  bool is_chosen[MOST_FIELDS] = {0};
  size_t chosen = 0;
  for (enum interest level = DIFFERS; level > DULL; level--) {
    for (size_t i = 0; i < fields->count && chosen < SHOWN_FIELDS; i++) {
      is_chosen[i] |= fields->list[i].interest == level;
      chosen += fields->list[i].interest == level;
    }
  }
  const char *separator = "";
  tc_print(text, " {");
  for (size_t i = 0; i < fields->count; i++) {
    if (is_chosen[i]) {
      tc_print(text, "%s%s", separator, fields->list[i].text);
      separator = ", ";
    }
  }
  tc_print(text, "%s%s}", chosen < fields->count ? separator : "",
           chosen < fields->count ? "..." : "");
}

static void print_telling_fields(struct tc_text *text, struct tc_world *world,
                                 const struct tc_pointee *object, const struct tc_pointee *other) {
  struct fields own = {.world = world, .side = object->side};
  struct fields others = {.world = world, .side = other->side};
  collect(&own, object->address, object->type, "", 0);
  if (other->address && other->type && other->type->kind == TC_STRUCT)
    collect(&others, other->address, other->type, "", 0);
  for (size_t i = 0; i < own.count && others.count > 0; i++)
    if (*own.list[i].text && !has_field(&others, own.list[i].text))
      own.list[i].interest = DIFFERS;
  print_chosen(text, &own);
}

static void print_numbers(struct tc_text *text, struct tc_world *world,
                          const struct tc_pointee *array) {
  const struct tc_type *type = array->type;
  size_t count = tc_max(array->room / type->size, 1);
  size_t shown = 0;
  tc_print(text, count > 1 ? "[%zu] {" : " {", count);
  for (; shown < tc_min(count, SHOWN_ELEMENTS); shown++) {
    struct tc_sample sample =
        tc_read_scalar(world, array->side, array->address + shown * type->size, type, NULL);
    if (tc_any_set(sample.unknown, tc_min(type->size, TC_LINE)))
      break;
    tc_print(text, "%s", shown ? ", " : "");
    if (type->kind == TC_FLOAT)
      tc_print(text, "%Lg", tc_float_at(sample.bytes, type->size));
    else
      tc_print_number(text, type, sample.bytes, 8 * type->size);
  }
  tc_print(text, "%s}", shown == count ? "" : shown ? ", ..." : "...");
}

static void print_type_name(struct tc_text *text, const struct tc_type *type) {
  const char *name = type ? tc_name_at(&type->name) : "void";
  if (type && type->kind == TC_POINTER) {
    print_type_name(text, tc_target_of(type));
    tc_print(text, " *");
    return;
  }
  bool is_tag = type && !(type->flags & TC_IS_NAMED_BY_TYPEDEF);
  const char *keyword = !is_tag                   ? ""
                        : type->kind == TC_STRUCT ? "struct "
                        : type->kind == TC_UNION  ? "union "
                        : type->kind == TC_ENUM   ? "enum "
                                                  : "";
  tc_print(text, "%s%s", *name ? keyword : "", *name ? name : "object");
}

void tc_print_object(struct tc_text *text, struct tc_world *world, const struct tc_pointee *object,
                     const struct tc_pointee *other) {
  const struct tc_type *type = object->type;
  print_type_name(text, type);
  if (!tc_has_layout(type) || (object->room && object->room < type->size))
    return;
  if (type->kind == TC_STRUCT)
    print_telling_fields(text, world, object, other);
  else if (tc_is_integer(type) || type->kind == TC_FLOAT)
    print_numbers(text, world, object);
  else if (object->room / type->size > 1)
    tc_print(text, "[%zu]", object->room / type->size);
}
