/* Items to JSON and back. */
#include "support/error.h"
#include "support/item_fields.h"

#include <math.h>

static bool has_type_of(const Field *field, const json_t *value) {
  switch (field->kind) {
  case FIELD_TEXT:
  case FIELD_WORD:
    return json_is_string(value);
  case FIELD_TEXTS:
  case FIELD_NUMBERS:
  case FIELD_ITEMS:
    return json_is_array(value);
  case FIELD_NUMBER:
    return json_is_integer(value);
  case FIELD_REAL:
    return json_is_number(value);
  case FIELD_FLAG:
  case FIELD_ANSWER:
    return json_is_boolean(value);
  case FIELD_ITEM:
    return json_is_object(value);
  }
  return false;
}

static bool read_list(GPtrArray **list, const Field *field, const json_t *array, GError **error) {
  if (!*list)
    *list = field->kind == FIELD_TEXTS ? strings_new() : items_new();
  JSON_FOR_EACH (value, array) {
    if (field->kind == FIELD_TEXTS && !json_is_string(value))
      return FAIL(error, "expected only text");
    void *element = field->kind == FIELD_TEXTS ? g_strdup(json_string_value(value))
                                               : item_from_json(field->type, value, error);
    if (!element)
      return false;
    g_ptr_array_add(*list, element);
  }
  return true;
}

static bool read_numbers(GArray *numbers, const json_t *array, GError **error) {
  JSON_FOR_EACH (value, array) {
    long long number = json_integer_value(value);
    if (!json_is_integer(value))
      return FAIL(error, "expected only integers");
    g_array_append_val(numbers, number);
  }
  return true;
}

/* A string that names no value of the enum goes into `other_keys`, so that it is written back. */
static void read_word(Item *item, const Field *field, json_t *value) {
  for (unsigned i = 0; i < field->word_count; i++) {
    if (g_strcmp0(field->words[i], json_string_value(value)) == 0) {
      FIELD_OF(unsigned, item, field) = i;
      return;
    }
  }
  json_object_set(item->other_keys, field->key, value);
}

static bool read_field(Item *item, const Field *field, const json_t *object, GError **error) {
  json_t *value = json_object_get(object, field->key);
  switch (field->kind) {
  case FIELD_TEXT:
    text_set(&FIELD_OF(char *, item, field), json_string_value(value));
    break;
  case FIELD_TEXTS:
  case FIELD_ITEMS:
    return read_list(&FIELD_OF(GPtrArray *, item, field), field, value, error);
  case FIELD_NUMBER:
    FIELD_OF(long long, item, field) = json_get_number(object, field->key);
    break;
  case FIELD_NUMBERS:
    return read_numbers(FIELD_OF(GArray *, item, field), value, error);
  case FIELD_REAL:
    FIELD_OF(double, item, field) = json_number_value(value);
    break;
  case FIELD_FLAG:
    FIELD_OF(bool, item, field) = json_is_true(value);
    break;
  case FIELD_ANSWER:
    FIELD_OF(Answer, item, field) = json_is_true(value) ? YES : NO;
    break;
  case FIELD_WORD:
    read_word(item, field, value);
    break;
  case FIELD_ITEM:
    FIELD_OF(void *, item, field) = item_from_json(field->type, value, error);
    return FIELD_OF(void *, item, field) != NULL;
  }
  return true;
}

static bool read_fields(Item *item, const json_t *object, GError **error) {
  if (!json_is_object(object))
    return FAIL(error, "expected an object");
  item->other_keys = json_copy((json_t *)object);
  const Field *field = NULL;
  for (size_t i = 0; (field = item_field_at(item->type, i)); i++) {
    if (!field->key)
      continue;
    json_object_del(item->other_keys, field->key);
    bool is_there = has_type_of(field, json_object_get(object, field->key));
    if (!is_there && field->presence == REQUIRED)
      return FAIL(error, "\"%s\" is missing, or is of another type", field->key);
    if (is_there && !read_field(item, field, object, error)) {
      g_prefix_error(error, "in \"%s\", ", field->key);
      return false;
    }
  }
  if (json_object_size(item->other_keys) == 0)
    g_clear_pointer(&item->other_keys, json_decref);
  return true;
}

void *item_from_json(const ItemType *type, const json_t *object, GError **error) {
  Item *item = item_new(type);
  if (read_fields(item, object, error))
    return item;
  item_free(item);
  return NULL;
}

static json_t *list_to_json(const GPtrArray *list, FieldKind kind) {
  if (!list)
    return NULL;
  json_t *array = json_array();
  FOR_EACH (const void *, element, list)
    json_array_append_new(array, kind == FIELD_TEXTS ? json_text(element) : item_to_json(element));
  return array;
}

static json_t *numbers_to_json(const GArray *numbers) {
  json_t *array = json_array();
  for (guint i = 0; i < numbers->len; i++)
    json_array_append_new(array, json_integer(g_array_index(numbers, long long, i)));
  return array;
}

/* NULL if its value is unknown. */
static json_t *field_to_json(const void *item, const Field *field) {
  switch (field->kind) {
  case FIELD_TEXT:
    return FIELD_OF(char *, item, field) ? json_text(FIELD_OF(char *, item, field)) : NULL;
  case FIELD_TEXTS:
  case FIELD_ITEMS:
    return list_to_json(FIELD_OF(GPtrArray *, item, field), field->kind);
  case FIELD_NUMBER:
    return FIELD_OF(long long, item, field) == NO_NUMBER &&
                   (field->presence == NULLABLE || field->presence == OPTIONAL)
               ? NULL
               : json_integer(FIELD_OF(long long, item, field));
  case FIELD_NUMBERS:
    return numbers_to_json(FIELD_OF(GArray *, item, field));
  case FIELD_REAL:
    return isfinite(FIELD_OF(double, item, field)) ? json_real(FIELD_OF(double, item, field))
                                                   : NULL;
  case FIELD_FLAG:
    return json_boolean(FIELD_OF(bool, item, field));
  case FIELD_ANSWER:
    return FIELD_OF(Answer, item, field) == UNANSWERED
               ? NULL
               : json_boolean(FIELD_OF(Answer, item, field) == YES);
  case FIELD_WORD:
    return json_string(field->words[FIELD_OF(unsigned, item, field)]);
  case FIELD_ITEM:
    return FIELD_OF(void *, item, field) ? item_to_json(FIELD_OF(void *, item, field)) : NULL;
  }
  return NULL;
}

json_t *item_to_json(const void *item) {
  const Item *head = item;
  json_t *object = json_object();
  const Field *field = NULL;
  for (size_t i = 0; (field = item_field_at(head->type, i)); i++) {
    if (!field->key || (field->is_written && !field->is_written(item)))
      continue;
    json_t *value = field_to_json(item, field);
    if (value || field->presence == NULLABLE)
      json_object_set_new(object, field->key, value ? value : json_null());
  }
  if (head->other_keys)
    json_object_update_missing(object, head->other_keys);
  return object;
}

const char *item_unknown_word(const void *item, const char *key) {
  return json_get_text(((const Item *)item)->other_keys, key);
}
