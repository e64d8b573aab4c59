/* Matches the paths of differences against those of --ignore. */
#include "findings.h"

#include <string.h>

static const char *skip_index(const char *text) {
  return *text == '[' && strchr(text, ']') ? strchr(text, ']') + 1 : text;
}

static bool is_name_part(char c) {
  return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* Indices count only where the pattern gives one, and "->" is the same as ".". */
static bool matches_here(const char *pattern, const char *end, const char *path) {
  while (pattern < end) {
    if (strncmp(pattern, "[]", 2) == 0 || strncmp(pattern, "[*]", 3) == 0)
      pattern = skip_index(pattern);
    if (pattern == end)
      break;
    while (*pattern != '[' && skip_index(path) != path)
      path = skip_index(path);
    bool pattern_arrow = strncmp(pattern, "->", 2) == 0;
    bool path_arrow = strncmp(path, "->", 2) == 0;
    if ((pattern_arrow ? '.' : *pattern) != (path_arrow ? '.' : *path))
      return false;
    pattern += 1 + pattern_arrow;
    path += 1 + path_arrow;
  }
  return !is_name_part(*path) || !is_name_part(end[-1]);
}

/* A pattern matches whole names anywhere in a path, and covers what lies behind them: `head`
 * matches `q->head->next`, but not `q->header`. */
static bool is_ignored(const struct tc_examiner *examiner, const char *path) {
  for (const char *pattern = examiner->ignored_paths, *end; *pattern; pattern = end + !!*end) {
    end = pattern + strcspn(pattern, "\n");
    for (const char *at = path; *at && end > pattern; at++)
      if ((at == path || !is_name_part(at[-1])) && matches_here(pattern, end, at))
        return true;
  }
  return false;
}

bool tc_is_ignored(const struct tc_examiner *examiner, const struct tc_difference *difference) {
  return is_ignored(examiner, difference->path) ||
         (difference->walked_path && is_ignored(examiner, difference->walked_path));
}
