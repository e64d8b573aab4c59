/* Lists and sets that own their strings. */
#ifndef TWINCALL_SUPPORT_STRINGS_H
#define TWINCALL_SUPPORT_STRINGS_H

#include <glib.h>
#include <stdbool.h>

/* Declares `element` and walks a GPtrArray with it. The array holds no NULL. */
#define FOR_EACH(type, element, array)                                                             \
  for (guint element##_index = 0, element##_goes_on = 1;                                           \
       element##_goes_on && element##_index < (array)->len; element##_index++)                     \
    for (type element = (element##_goes_on = 0, (array)->pdata[element##_index]);                  \
         !element##_goes_on; element##_goes_on = 1)

/* A constant list that ends in NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

GPtrArray *strings_new(void);
GPtrArray *strings_of(const char *const *words);
void strings_add(GPtrArray *list, const char *word);
void strings_add_all(GPtrArray *list, const char *const *words);
void strings_add_printf(GPtrArray *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
void strings_add_once(GPtrArray *list, const char *word);
void strings_remove(GPtrArray *list, const char *word);
void strings_extend(GPtrArray *list, const GPtrArray *more);
bool strings_contain(const GPtrArray *list, const char *word);
void strings_sort_unique(GPtrArray *list);
bool strings_contain_sorted(const GPtrArray *sorted, const char *word);
char *strings_join(const GPtrArray *list, const char *separator);

/* Words that each end in a NUL, as `git -z` prints them. */
GPtrArray *strings_unpack(const char *bytes, size_t size);
GString *strings_pack(const GPtrArray *list);

/* SHA-256 of a list, in hexadecimal. */
char *strings_digest(const GPtrArray *list);

char *hex_encode(const void *bytes, size_t size);

/* NULL unless the text is pairs of hexadecimal digits. */
GString *hex_decode(const char *text);

GHashTable *string_set_new(void);
void string_set_add(GHashTable *set, const char *word);
void string_set_merge(GHashTable *set, GHashTable *more);

/* The keys of any table of strings, in order. */
GPtrArray *string_set_sorted(GHashTable *set);

/* A regular expression search that ignores case. The pattern must be a string literal, since its
 * compiled form is cached by its address. */
bool text_matches(const char *pattern, const char *text);

bool starts_with_any(const char *text, const char *const *prefixes);
bool ends_with_any(const char *text, const char *const *suffixes);

/* Converts a hand-edited file to UTF-8. Text that is not UTF-8 is read as UTF-16 if it has that
 * byte order mark, else as Windows-1252. */
char *text_decode_edited(const char *bytes, size_t size);

/* For text that may be NULL: whether it has any, and "" in place of NULL. */
bool text_is_given(const char *text);
const char *text_or_empty(const char *text);

/* A copy in which bytes that are not UTF-8 have become U+FFFD. */
char *text_make_valid(const char *text);

/* A copy in which every `from` has become `to`. */
char *text_replace(const char *text, const char *from, const char *to);

char *text_last_lines(const char *text, unsigned count);

/* Quoted for a shell, if it needs that. */
char *shell_word(const char *word);

#endif
