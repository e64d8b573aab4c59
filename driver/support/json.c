#include "support/json.h"

#include "support/error.h"
#include "support/strings.h"
#include "support/tokens.h"

#include <stdarg.h>
#include <string.h>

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

static json_t *load(const char *utf8, size_t flags, GError **error) {
  const char *text = g_str_has_prefix(utf8, "\uFEFF") ? g_utf8_next_char(utf8) : utf8;
  json_error_t problem;
  json_t *value = json_loads(text, flags | JSON_ALLOW_NUL, &problem);
  if (!value)
    (void)FAIL(error, "line %d: %s", problem.line, problem.text);
  return value;
}

json_t *json_parse(const char *bytes, size_t size, GError **error) {
  g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)size);
  return load(valid, 0, error);
}

json_t *json_parse_edited(const char *bytes, size_t size, GError **error) {
  g_autofree char *text = text_decode_edited(bytes, size);
  return load(text, JSON_REJECT_DUPLICATES, error);
}

/* `key` is a token, and so may hold escapes. */
static bool is_key(const Token *key, const char *member) {
  g_autoptr(json_t) name = json_loadb(key->start, key->length, JSON_DECODE_ANY, NULL);
  return g_strcmp0(json_string_value(name), member) == 0;
}

/* Jansson keeps no positions. */
GArray *json_lines_of_elements(const char *bytes, size_t size, const char *member) {
  g_autofree char *text = text_decode_edited(bytes, size);
  g_autoptr(GArray) tokens = tokens_split(text, strlen(text));
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(unsigned));
  int depth = 0;
  int array_depth = 0; /* `depth` inside the wanted array; 0 until it is found */
  for (guint i = 0; i + 1 < tokens->len && depth >= array_depth; i++) {
    const Token *token = &g_array_index(tokens, Token, i);
    depth += (strchr("[{", *token->start) != NULL) - (strchr("]}", *token->start) != NULL);
    bool opens = !array_depth && token_is(token, "[") &&
                 (i == 0 || (depth == 2 && is_key(token - 2, member)));
    if (opens)
      array_depth = depth;
    if (opens || (depth == array_depth && token_is(token, ",")))
      g_array_append_val(lines, token[1].line);
  }
  return lines;
}

char *json_print(const json_t *value, size_t flags) {
  return json_dumps(value, flags); /* GLib's allocator is malloc */
}

const char *json_get_text(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

json_int_t json_get_number(const json_t *object, const char *key) {
  const json_int_t largest = 1LL << 53; /* so that sums of these numbers cannot overflow */
  json_int_t number = json_integer_value(json_object_get(object, key));
  return CLAMP(number, -largest, largest);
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
