#include "support/json.h"

#include "support/error.h"
#include "support/strings.h"

#include <stdarg.h>

json_t *json_text(const char *bytes) {
  if (!bytes)
    return json_null();
  g_autofree char *valid = g_utf8_make_valid(bytes, -1);
  return json_string(valid);
}

json_t *json_text_printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return json_text(text);
}

json_t *json_texts(const GPtrArray *list) {
  json_t *array = json_array();
  FOR_EACH (const char *, word, list)
    json_array_append_new(array, json_text(word));
  return array;
}

json_t *json_parse(const char *bytes, size_t size, GError **error) {
  g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)size);
  const char *text = g_str_has_prefix(valid, "\uFEFF") ? g_utf8_next_char(valid) : valid;
  json_error_t problem;
  json_t *value = json_loads(text, JSON_ALLOW_NUL, &problem);
  if (!value)
    (void)FAIL(error, "line %d: %s", problem.line, problem.text);
  return value;
}

char *json_print(const json_t *value, size_t flags) {
  return json_dumps(value, flags); /* GLib's allocator is malloc */
}

const char *json_get_text(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

json_int_t json_get_number(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

bool json_get_flag(const json_t *object, const char *key) {
  return json_is_true(json_object_get(object, key));
}

json_t *json_find(const json_t *array, const char *key, const char *text) {
  JSON_FOR_EACH (element, array)
    if (g_str_equal(json_get_text(element, key), text))
      return element;
  return NULL;
}

bool json_has_text(const json_t *array, const char *text) {
  JSON_FOR_EACH (element, array)
    if (g_strcmp0(json_string_value(element), text) == 0)
      return true;
  return false;
}
