/* Jansson, for text that comes from the user's program and may be in any encoding. */
#ifndef TWINCALL_SUPPORT_JSON_H
#define TWINCALL_SUPPORT_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Declares `element` and walks an array with it. A missing array is empty. */
#define JSON_FOR_EACH(element, array)                                                              \
  for (size_t element##_index = 0, element##_goes_on = 1;                                          \
       element##_goes_on && element##_index < json_array_size(array); element##_index++)           \
    for (json_t *element = (element##_goes_on = 0, json_array_get(array, element##_index));        \
         !element##_goes_on; element##_goes_on = 1)

/* Declares `key` and `value`, and walks a JSON object with them. */
#define JSON_FOR_EACH_MEMBER(key, value, object)                                                   \
  for (const char *key = json_object_iter_key(json_object_iter(object)); key;                      \
       key = json_object_iter_key(json_object_iter_next(object, json_object_key_to_iter(key))))    \
    for (json_t *value = json_object_iter_value(json_object_key_to_iter(key)); value; value = NULL)

/* These replace bytes that are not UTF-8. NULL becomes null. */
json_t *json_text(const char *bytes);
json_t *json_text_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
json_t *json_texts(const GPtrArray *list);
json_t *json_parse(const char *bytes, size_t size, GError **error);

/* For a file that a person wrote: a key that comes twice is an error, and text that is not UTF-8 is
 * Windows-1252, or UTF-16 after its byte order mark. */
json_t *json_parse_edited(const char *bytes, size_t size, GError **error);

/* The line on which each element of an array begins, in a file that json_parse_edited accepts. The
 * array is the top-level value, or the top-level object's `member`. */
GArray *json_lines_of_elements(const char *bytes, size_t size, const char *member);

/* Free the result with g_free. */
char *json_print(const json_t *value, size_t flags);

/* A missing member is "", 0 or false. */
const char *json_get_text(const json_t *object, const char *key);
json_int_t json_get_number(const json_t *object, const char *key);
bool json_get_flag(const json_t *object, const char *key);

/* The first object of an array whose member `key` is this text, or NULL. */
json_t *json_find(const json_t *array, const char *key, const char *text);
bool json_has_text(const json_t *array, const char *text);

#endif
