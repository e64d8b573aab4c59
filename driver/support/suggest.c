#include "support/suggest.h"

#include <string.h>

static size_t edit_distance(const char *from, const char *to) {
  size_t length = strlen(to);
  g_autofree size_t *row = g_new0(size_t, length + 1);
  for (size_t j = 0; j <= length; j++)
    row[j] = j;
  for (; *from; from++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      size_t replacing = diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[j - 1]));
      size_t adding_or_dropping = MIN(row[j], row[j - 1]) + 1;
      diagonal = row[j];
      row[j] = MIN(replacing, adding_or_dropping);
    }
  }
  return row[length];
}

const char *suggest_nearest(const char *misspelt, const GPtrArray *names) {
  const char *nearest = NULL;
  size_t least = G_MAXSIZE;
  FOR_EACH (const char *, name, names) {
    size_t distance = edit_distance(misspelt, name);
    if (distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}
