#include "support/strings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

GPtrArray *strings_new(void) {
  return g_ptr_array_new_with_free_func(g_free);
}

GPtrArray *strings_of(const char *const *words) {
  GPtrArray *list = strings_new();
  strings_add_all(list, words);
  return list;
}

void strings_add(GPtrArray *list, const char *word) {
  g_ptr_array_add(list, g_strdup(word));
}

void strings_add_all(GPtrArray *list, const char *const *words) {
  for (; words && *words; words++)
    strings_add(list, *words);
}

void strings_add_printf(GPtrArray *list, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(list, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

void strings_add_once(GPtrArray *list, const char *word) {
  if (!strings_contain(list, word))
    strings_add(list, word);
}

void strings_remove(GPtrArray *list, const char *word) {
  guint index = 0;
  if (g_ptr_array_find_with_equal_func(list, word, g_str_equal, &index))
    g_ptr_array_remove_index(list, index);
}

void strings_extend(GPtrArray *list, const GPtrArray *more) {
  FOR_EACH (const char *, word, more)
    strings_add(list, word);
}

bool strings_contain(const GPtrArray *list, const char *word) {
  return g_ptr_array_find_with_equal_func((GPtrArray *)list, word, g_str_equal, NULL);
}

static int compare_words(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort_unique(GPtrArray *list) {
  g_ptr_array_sort(list, compare_words);
  for (guint i = list->len; i > 1; i--)
    if (g_str_equal(list->pdata[i - 1], list->pdata[i - 2]))
      g_ptr_array_remove_index(list, i - 1);
}

bool strings_contain_sorted(const GPtrArray *sorted, const char *word) {
  return sorted->len > 0 && bsearch(&word, sorted->pdata, sorted->len, sizeof word, compare_words);
}

char *strings_join(const GPtrArray *list, const char *separator) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < list->len; i++)
    g_string_append_printf(text, "%s%s", i ? separator : "", (const char *)list->pdata[i]);
  return g_string_free(text, FALSE);
}

GPtrArray *strings_unpack(const char *bytes, size_t size) {
  GPtrArray *list = strings_new();
  for (size_t at = 0; at < size;) {
    size_t length = strnlen(bytes + at, size - at);
    g_ptr_array_add(list, g_strndup(bytes + at, length));
    at += length + 1;
  }
  return list;
}

GString *strings_pack(const GPtrArray *list) {
  GString *bytes = g_string_new(NULL);
  FOR_EACH (const char *, word, list)
    g_string_append_len(bytes, word, (gssize)strlen(word) + 1);
  return bytes;
}

char *strings_digest(const GPtrArray *list) {
  g_autoptr(GString) bytes = strings_pack(list);
  return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes->str, bytes->len);
}

char *hex_encode(const void *bytes, size_t size) {
  GString *text = g_string_sized_new(2 * size);
  for (size_t i = 0; i < size; i++)
    g_string_append_printf(text, "%02x", ((const guchar *)bytes)[i]);
  return g_string_free(text, FALSE);
}

GString *hex_decode(const char *text) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  for (; g_ascii_isxdigit(text[0]) && g_ascii_isxdigit(text[1]); text += 2)
    g_string_append_c(bytes,
                      (char)((g_ascii_xdigit_value(text[0]) * 16) + g_ascii_xdigit_value(text[1])));
  return *text ? NULL : g_steal_pointer(&bytes);
}

GHashTable *string_set_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void string_set_add(GHashTable *set, const char *word) {
  if (!g_hash_table_contains(set, word))
    g_hash_table_add(set, g_strdup(word));
}

void string_set_merge(GHashTable *set, GHashTable *more) {
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, more);
  for (void *word; g_hash_table_iter_next(&iterator, &word, NULL);)
    string_set_add(set, word);
}

GPtrArray *string_set_sorted(GHashTable *set) {
  g_autofree void **keys = g_hash_table_get_keys_as_array(set, NULL);
  GPtrArray *list = strings_of((const char *const *)keys);
  g_ptr_array_sort(list, compare_words);
  return list;
}

bool text_matches(const char *pattern, const char *text) {
  static GHashTable *compiled;
  compiled = compiled ? compiled : g_hash_table_new(NULL, NULL);
  if (!g_hash_table_contains(compiled, pattern))
    g_hash_table_insert(compiled, (char *)pattern,
                        g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL));
  return g_regex_match(g_hash_table_lookup(compiled, pattern), text, 0, NULL);
}

bool starts_with_any(const char *text, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (g_str_has_prefix(text, *prefixes))
      return true;
  return false;
}

bool ends_with_any(const char *text, const char *const *suffixes) {
  for (; *suffixes; suffixes++)
    if (g_str_has_suffix(text, *suffixes))
      return true;
  return false;
}

char *text_decode_edited(const char *bytes, size_t size) {
  bool is_wide = g_str_has_prefix(bytes, "\xFF\xFE") || g_str_has_prefix(bytes, "\xFE\xFF");
  char *converted = g_utf8_validate_len(bytes, size, NULL)
                        ? NULL
                        : g_convert(bytes, (gssize)size, "UTF-8",
                                    is_wide ? "UTF-16" : "WINDOWS-1252", NULL, NULL, NULL);
  return converted ? converted : g_utf8_make_valid(bytes, (gssize)size);
}

bool text_is_given(const char *text) {
  return text && *text;
}

const char *text_or_empty(const char *text) {
  return text ? text : "";
}

char *text_make_valid(const char *text) {
  return g_utf8_make_valid(text, -1);
}

char *text_replace(const char *text, const char *from, const char *to) {
  g_auto(GStrv) parts = g_strsplit(text, from, -1);
  return g_strjoinv(to, parts);
}

char *text_last_lines(const char *text, unsigned count) {
  enum { MOST_BYTES = 4000 };
  const char *end = text + strlen(text);
  const char *start = end;
  while (start > text && end - start < MOST_BYTES && !(start[-1] == '\n' && --count == 0))
    start--;
  return g_strdup(start);
}

char *shell_word(const char *word) {
  return g_regex_match_simple("\\A[-\\w+=,./]+\\z", word, G_REGEX_RAW, 0) ? g_strdup(word)
                                                                          : g_shell_quote(word);
}
