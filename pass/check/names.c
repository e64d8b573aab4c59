#include "shapes.h"

#include <string.h>

static bool is_among(const char *word, size_t length, const char *words) {
  for (size_t each; *words; words += each + (words[each] == ' ')) {
    each = strcspn(words, " ");
    if (each == length && g_ascii_strncasecmp(word, words, length) == 0)
      return true;
  }
  return false;
}

bool is_one_of(const char *name, const char *words) {
  return is_among(name, strlen(name), words);
}

static bool starts_word(const char *at) {
  return g_ascii_isupper(at[0]) && (g_ascii_islower(at[-1]) || g_ascii_islower(at[1]));
}

bool has_word(const char *name, const char *words) {
  for (size_t length; *name; name += MAX(length, 1)) {
    for (length = 0; g_ascii_isalpha(name[length]) && !(length && starts_word(name + length));)
      length++;
    if (is_among(name, length, words))
      return true;
  }
  return false;
}

bool has_part(const char *name, const char *words) {
  for (size_t each; *words; words += each + (words[each] == ' ')) {
    each = strcspn(words, " ");
    for (const char *at = name; *at; at++)
      if (g_ascii_strncasecmp(at, words, each) == 0)
        return true;
  }
  return false;
}
