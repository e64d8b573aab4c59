#include "support/item.h"

#include "support/item_fields.h"

#include <math.h>

typedef char *ChangeText(const char *text);

static size_t count_fields(const ItemType *type) {
  return type ? type->field_count + count_fields(type->base) : 0;
}

const Field *item_field_at(const ItemType *type, size_t index) {
  size_t inherited = count_fields(type->base);
  if (type->base && index < inherited)
    return item_field_at(type->base, index);
  return index - inherited < type->field_count ? &type->fields[index - inherited] : NULL;
}

static void initialise_field(void *item, const Field *field) {
  bool is_known = field->presence == REQUIRED || field->presence == DEFAULTED;
  if (field->kind == FIELD_NUMBER)
    FIELD_OF(long long, item, field) = is_known ? 0 : NO_NUMBER;
  else if (field->kind == FIELD_REAL)
    FIELD_OF(double, item, field) = is_known ? 0 : (double)NAN;
  else if (field->kind == FIELD_NUMBERS)
    FIELD_OF(GArray *, item, field) = g_array_new(FALSE, FALSE, sizeof(long long));
  else if (field->kind == FIELD_TEXT && is_known)
    FIELD_OF(char *, item, field) = g_strdup("");
  else if (field->kind == FIELD_TEXTS && is_known)
    FIELD_OF(GPtrArray *, item, field) = strings_new();
  else if (field->kind == FIELD_ITEMS && is_known)
    FIELD_OF(GPtrArray *, item, field) = items_new();
}

void *item_new(const ItemType *type) {
  Item *item = g_malloc0(type->size);
  item->type = type;
  const Field *field = NULL;
  for (size_t i = 0; (field = item_field_at(type, i)); i++)
    initialise_field(item, field);
  return item;
}

static void clear_field(void *item, const Field *field) {
  if (field->kind == FIELD_TEXT)
    g_clear_pointer(&FIELD_OF(char *, item, field), g_free);
  else if (field->kind == FIELD_NUMBERS)
    g_clear_pointer(&FIELD_OF(GArray *, item, field), g_array_unref);
  else if (field->kind == FIELD_TEXTS || field->kind == FIELD_ITEMS)
    g_clear_pointer(&FIELD_OF(GPtrArray *, item, field), g_ptr_array_unref);
  else if (field->kind == FIELD_ITEM)
    g_clear_pointer(&FIELD_OF(void *, item, field), item_free);
}

void item_free(void *item) {
  Item *head = item;
  if (!head)
    return;
  const Field *field = NULL;
  for (size_t i = 0; (field = item_field_at(head->type, i)); i++)
    clear_field(item, field);
  json_decref(head->other_keys);
  g_free(item);
}

static GPtrArray *copy_list(const GPtrArray *list, FieldKind kind, ChangeText *change) {
  if (!list)
    return NULL;
  GPtrArray *copy = kind == FIELD_TEXTS ? strings_new() : items_new();
  FOR_EACH (const void *, element, list)
    g_ptr_array_add(copy, kind == FIELD_TEXTS ? change(element)
                                              : item_copy_changing_texts(element, change));
  return copy;
}

static void copy_field(void *to, const void *from, const Field *field, ChangeText *change) {
  clear_field(to, field);
  switch (field->kind) {
  case FIELD_TEXT:
    if (FIELD_OF(char *, from, field))
      FIELD_OF(char *, to, field) = change(FIELD_OF(char *, from, field));
    break;
  case FIELD_TEXTS:
  case FIELD_ITEMS:
    FIELD_OF(GPtrArray *, to, field) =
        copy_list(FIELD_OF(GPtrArray *, from, field), field->kind, change);
    break;
  case FIELD_NUMBER:
    FIELD_OF(long long, to, field) = FIELD_OF(long long, from, field);
    break;
  case FIELD_NUMBERS:
    FIELD_OF(GArray *, to, field) = g_array_copy(FIELD_OF(GArray *, from, field));
    break;
  case FIELD_REAL:
    FIELD_OF(double, to, field) = FIELD_OF(double, from, field);
    break;
  case FIELD_FLAG:
    FIELD_OF(bool, to, field) = FIELD_OF(bool, from, field);
    break;
  case FIELD_ANSWER:
  case FIELD_WORD:
    FIELD_OF(unsigned, to, field) = FIELD_OF(unsigned, from, field);
    break;
  case FIELD_ITEM:
    FIELD_OF(void *, to, field) = item_copy_changing_texts(FIELD_OF(void *, from, field), change);
    break;
  }
}

static void copy_fields(const ItemType *type, void *to, const void *from, ChangeText *change) {
  const Field *field = NULL;
  for (size_t i = 0; (field = item_field_at(type, i)); i++)
    copy_field(to, from, field, change);
}

void item_assign(const ItemType *type, void *to, const void *from) {
  copy_fields(type, to, from, g_strdup);
}

void *item_copy_changing_texts(const void *item, char *(*change)(const char *text)) {
  const Item *head = item;
  if (!head)
    return NULL;
  Item *copy = item_new(head->type);
  copy_fields(head->type, copy, item, change);
  copy->other_keys = json_copy(head->other_keys);
  JSON_FOR_EACH_MEMBER (key, value, head->other_keys) {
    g_autofree char *text = json_is_string(value) ? change(json_string_value(value)) : NULL;
    if (text)
      json_object_set_new(copy->other_keys, key, json_text(text));
  }
  return copy;
}

void *item_copy(const void *item) {
  return item_copy_changing_texts(item, g_strdup);
}

static bool lists_are_equal(const GPtrArray *a, const GPtrArray *b, FieldKind kind) {
  if (!a || !b || a->len != b->len)
    return a == b;
  for (guint i = 0; i < a->len; i++)
    if (!(kind == FIELD_TEXTS ? g_str_equal(a->pdata[i], b->pdata[i])
                              : items_are_equal(a->pdata[i], b->pdata[i])))
      return false;
  return true;
}

static bool numbers_are_equal(const GArray *a, const GArray *b) {
  for (guint i = 0; i < MIN(a->len, b->len); i++)
    if (g_array_index(a, long long, i) != g_array_index(b, long long, i))
      return false;
  return a->len == b->len;
}

static bool fields_are_equal(const void *a, const void *b, const Field *field) {
  switch (field->kind) {
  case FIELD_TEXT:
    return g_strcmp0(FIELD_OF(char *, a, field), FIELD_OF(char *, b, field)) == 0;
  case FIELD_TEXTS:
  case FIELD_ITEMS:
    return lists_are_equal(FIELD_OF(GPtrArray *, a, field), FIELD_OF(GPtrArray *, b, field),
                           field->kind);
  case FIELD_NUMBER:
    return FIELD_OF(long long, a, field) == FIELD_OF(long long, b, field);
  case FIELD_NUMBERS:
    return numbers_are_equal(FIELD_OF(GArray *, a, field), FIELD_OF(GArray *, b, field));
  case FIELD_REAL:
    return FIELD_OF(double, a, field) == FIELD_OF(double, b, field) ||
           (isnan(FIELD_OF(double, a, field)) && isnan(FIELD_OF(double, b, field)));
  case FIELD_FLAG:
    return FIELD_OF(bool, a, field) == FIELD_OF(bool, b, field);
  case FIELD_ANSWER:
  case FIELD_WORD:
    return FIELD_OF(unsigned, a, field) == FIELD_OF(unsigned, b, field);
  case FIELD_ITEM:
    return items_are_equal(FIELD_OF(void *, a, field), FIELD_OF(void *, b, field));
  }
  return false;
}

bool items_are_equal(const void *a, const void *b) {
  const Item *first = a;
  const Item *second = b;
  if (!first || !second || first->type != second->type)
    return first == second;
  const Field *field = NULL;
  for (size_t i = 0; (field = item_field_at(first->type, i)); i++)
    if (!fields_are_equal(a, b, field))
      return false;
  return true;
}

GPtrArray *items_new(void) {
  return g_ptr_array_new_with_free_func(item_free);
}

void *items_add_new(GPtrArray *list, const ItemType *type) {
  void *item = item_new(type);
  g_ptr_array_add(list, item);
  return item;
}

void *items_add_copy(GPtrArray *list, const void *item) {
  void *copy = item_copy(item);
  g_ptr_array_add(list, copy);
  return copy;
}

void items_extend(GPtrArray *list, const GPtrArray *more) {
  FOR_EACH (const void *, item, more)
    items_add_copy(list, item);
}

void items_set(GPtrArray *field, const GPtrArray *items) {
  g_ptr_array_set_size(field, 0);
  items_extend(field, items);
}

bool items_contain(const GPtrArray *list, const void *item) {
  FOR_EACH (const void *, other, list)
    if (items_are_equal(other, item))
      return true;
  return false;
}

void *items_find(const GPtrArray *list, size_t offset, const char *text) {
  FOR_EACH (char *, item, list) {
    const char *member = *(char **)(item + offset);
    if (member && g_str_equal(member, text))
      return item;
  }
  return NULL;
}

void text_set(char **field, const char *text) {
  char *valid = text ? text_make_valid(text) : NULL;
  g_free(*field);
  *field = valid;
}

void texts_set(GPtrArray **field, const GPtrArray *texts) {
  GPtrArray *copy = copy_list(texts, FIELD_TEXTS, text_make_valid);
  g_clear_pointer(field, g_ptr_array_unref);
  *field = copy;
}
