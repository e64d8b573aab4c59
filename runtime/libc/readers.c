/* Functions that only read. These models run under ASan alone, where a bad read inside an
 * interceptor would end the process. Each asks about the bytes that the interceptor will check.
 *
 * The loops that measure those bytes read through volatile pointers, or the compiler would turn
 * them back into calls to the intercepted functions. */
#include "models.h"

#include <ctype.h>
#include <limits.h>

typedef const volatile unsigned char unchecked_byte;

static void will_compare(const char *left, const char *right, size_t limit, bool ignore_case) {
  unchecked_byte *a = (unchecked_byte *)left;
  unchecked_byte *b = (unchecked_byte *)right;
  size_t size = 0;
  while (size < limit) {
    int x = a[size];
    int y = b[size];
    size++;
    if (x == 0 || (ignore_case ? tolower(x) != tolower(y) : x != y))
      break;
  }
  tc_will_read(left, size);
  tc_will_read(right, size);
  tc_count_reading(size);
}

static void will_search(const void *start, int wanted, size_t limit, bool is_string) {
  unchecked_byte *bytes = start;
  size_t size = 0;
  while (size < limit) {
    unsigned char byte = bytes[size++];
    if (byte == (unsigned char)wanted || (is_string && byte == 0))
      break;
  }
  tc_will_read(start, size);
  tc_count_reading(size);
}

static void will_span(const char *text, const char *set, bool while_in_set) {
  bool in_set[UCHAR_MAX + 1] = {false};
  for (size_t i = tc_string_length(set); i > 0; i--)
    in_set[(unsigned char)set[i - 1]] = true;
  unchecked_byte *bytes = (unchecked_byte *)text;
  size_t length = 0;
  while (bytes[length] && in_set[bytes[length]] == while_in_set)
    length++;
  tc_will_read(text, length + 1);
  tc_count_reading(length);
}

size_t tc_model_strlen(const char *text) {
  const size_t length = tc_string_length(text);
  tc_count_reading(length);
  return length;
}

size_t tc_model_strnlen(const char *text, size_t limit) {
  tc_will_read_string(text, limit);
  const size_t length = strnlen(text, limit);
  tc_count_reading(length);
  return length;
}

int tc_model_strcmp(const char *left, const char *right) {
  will_compare(left, right, SIZE_MAX, false);
  return strcmp(left, right);
}

int tc_model_strncmp(const char *left, const char *right, size_t limit) {
  will_compare(left, right, limit, false);
  return strncmp(left, right, limit);
}

int tc_model_strcasecmp(const char *left, const char *right) {
  will_compare(left, right, SIZE_MAX, true);
  return strcasecmp(left, right);
}

int tc_model_strncasecmp(const char *left, const char *right, size_t limit) {
  will_compare(left, right, limit, true);
  return strncasecmp(left, right, limit);
}

int tc_model_memcmp(const void *left, const void *right, size_t size) {
  tc_will_read(left, size);
  tc_will_read(right, size);
  int order = memcmp(left, right, size);
  /* Near the end of a page glibc gives another magnitude, and apart the sides' addresses differ. */
  for (size_t i = 0; order && tc_runs_apart() && i < size; i++)
    if (((const uint8_t *)left)[i] != ((const uint8_t *)right)[i])
      return ((const uint8_t *)left)[i] - ((const uint8_t *)right)[i];
  return order;
}

int tc_model_bcmp(const void *left, const void *right, size_t size) {
  return tc_model_memcmp(left, right, size);
}

void *tc_model_memchr(const void *bytes, int wanted, size_t size) {
  will_search(bytes, wanted, size, false);
  return memchr(bytes, wanted, size);
}

void *tc_model_rawmemchr(const void *bytes, int wanted) {
  will_search(bytes, wanted, SIZE_MAX, false);
  return rawmemchr(bytes, wanted);
}

void *tc_model_memrchr(const void *bytes, int wanted, size_t size) {
  tc_will_read(bytes, size);
  return memrchr(bytes, wanted, size);
}

void *tc_model_memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size) {
  tc_will_read(bytes, size);
  tc_will_read(wanted, wanted_size);
  return memmem(bytes, size, wanted, wanted_size);
}

char *tc_model_strchr(const char *text, int wanted) {
  will_search(text, wanted, SIZE_MAX, true);
  return strchr(text, wanted);
}

char *tc_model_index(const char *text, int wanted) {
  return tc_model_strchr(text, wanted);
}

char *tc_model_strchrnul(const char *text, int wanted) {
  will_search(text, wanted, SIZE_MAX, true);
  return strchrnul(text, wanted);
}

char *tc_model_strrchr(const char *text, int wanted) {
  tc_count_reading(tc_string_length(text));
  return strrchr(text, wanted);
}

char *tc_model_rindex(const char *text, int wanted) {
  return tc_model_strrchr(text, wanted);
}

size_t tc_model_strspn(const char *text, const char *set) {
  will_span(text, set, true);
  return strspn(text, set);
}

size_t tc_model_strcspn(const char *text, const char *set) {
  will_span(text, set, false);
  return strcspn(text, set);
}

char *tc_model_strpbrk(const char *text, const char *set) {
  will_span(text, set, false);
  return strpbrk(text, set);
}

char *tc_model_basename(const char *path) {
  tc_will_read_string(path, SIZE_MAX);
  return basename(path);
}

#define READS_TWO_STRINGS(result, name)                                                            \
  result tc_model_##name(const char *first, const char *second) {                                  \
    tc_will_read_string(first, SIZE_MAX);                                                          \
    tc_will_read_string(second, SIZE_MAX);                                                         \
    return name(first, second);                                                                    \
  }

READS_TWO_STRINGS(int, strcoll)
READS_TWO_STRINGS(int, strverscmp)
READS_TWO_STRINGS(char *, strstr)
READS_TWO_STRINGS(char *, strcasestr)

int tc_model_fnmatch(const char *pattern, const char *text, int flags) {
  tc_will_read_string(pattern, SIZE_MAX);
  tc_will_read_string(text, SIZE_MAX);
  return fnmatch(pattern, text, flags);
}

size_t tc_wide_length(const wchar_t *text, size_t limit) {
  const volatile wchar_t *unchecked = text;
  size_t length = 0;
  while (length < limit && unchecked[length])
    length++;
  tc_will_read(text, tc_smaller(length + 1, limit) * sizeof *text);
  return length;
}

size_t tc_model_wcslen(const wchar_t *text) {
  return tc_wide_length(text, SIZE_MAX);
}

size_t tc_model_wcsnlen(const wchar_t *text, size_t limit) {
  return tc_wide_length(text, limit);
}

int tc_model_wcsncmp(const wchar_t *left, const wchar_t *right, size_t limit) {
  tc_wide_length(left, limit);
  tc_wide_length(right, limit);
  return wcsncmp(left, right, limit);
}

#define READS_TWO_WIDE_STRINGS(result, name)                                                       \
  result tc_model_##name(const wchar_t *first, const wchar_t *second) {                            \
    tc_wide_length(first, SIZE_MAX);                                                               \
    tc_wide_length(second, SIZE_MAX);                                                              \
    return name(first, second);                                                                    \
  }

READS_TWO_WIDE_STRINGS(int, wcscmp)
READS_TWO_WIDE_STRINGS(int, wcscoll)
READS_TWO_WIDE_STRINGS(wchar_t *, wcsstr)

wchar_t *tc_model_wcschr(const wchar_t *text, wchar_t wanted) {
  tc_wide_length(text, SIZE_MAX);
  return wcschr(text, wanted);
}

wchar_t *tc_model_wcsrchr(const wchar_t *text, wchar_t wanted) {
  tc_wide_length(text, SIZE_MAX);
  return wcsrchr(text, wanted);
}

int tc_model_wmemcmp(const wchar_t *left, const wchar_t *right, size_t count) {
  tc_will_read(left, tc_product(count, sizeof *left));
  tc_will_read(right, tc_product(count, sizeof *right));
  return wmemcmp(left, right, count);
}

wchar_t *tc_model_wmemchr(const wchar_t *text, wchar_t wanted, size_t count) {
  wchar_t *found = wmemchr(text, wanted, count);
  tc_will_read(text, (found ? (size_t)(found - text) + 1 : count) * sizeof *text);
  return found;
}
