#include "formats/markdown_text.h"

#include "formats/readable.h"

#include <string.h>

enum { MOST_INLINE_BYTES = 600, MOST_BLOCK_BYTES = 4000 };

/* A run of at least `least` backticks that is longer than any in the text. */
static char *fence_for(const char *text, size_t least) {
  size_t longest = 0;
  for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
    longest = MAX(longest, strspn(run, "`"));
  return g_strnfill(MAX(longest + 1, least), '`');
}

void markdown_code(GString *out, const char *text) {
  g_autofree char *code = g_strdelimit(readable_clip(text, MOST_INLINE_BYTES), "\n", ' ');
  if (!*code)
    return;
  g_autofree char *fence = fence_for(code, 1);
  /* Markdown strips one space of padding from each end of a code span. */
  const char *space = strchr(code, '`') || *code == ' ' ? " " : "";
  g_string_append_printf(out, "%s%s%s%s%s", fence, space, code, space, fence);
}

static void append_word(GString *out, const GRegex *plain, const char *word) {
  size_t length = strlen(word);
  while (length > 1 && strchr(".,;:", word[length - 1]))
    length--;
  g_autofree char *stem = g_strndup(word, length);
  if (g_regex_match(plain, stem, 0, NULL))
    g_string_append(out, stem);
  else
    markdown_code(out, stem);
  g_string_append(out, word + length);
}

void markdown_prose(GString *out, const char *text) {
  g_autoptr(GRegex) plain = g_regex_new("^\\(?([\\p{L}']+|[0-9]+)(-\\p{L}+)*\\)?$", 0, 0, NULL);
  g_autofree char *line = readable_clip(text, MOST_INLINE_BYTES);
  g_auto(GStrv) words = g_strsplit_set(g_strstrip(line), " \t\n", -1);
  for (char **word = words; *word; word++) {
    size_t digits = strspn(*word, "0123456789");
    bool would_start_list = word == words && digits > 0 && strspn(*word + digits, ".)") > 0;
    if (word != words && **word)
      g_string_append_c(out, ' ');
    if (would_start_list)
      markdown_code(out, *word);
    else
      append_word(out, plain, *word);
  }
}

void markdown_block(GString *out, const char *language, const char *text) {
  g_autofree char *code = g_strchomp(readable_clip(text, MOST_BLOCK_BYTES));
  g_autofree char *fence = fence_for(code, 3);
  if (*code)
    g_string_append_printf(out, "%s%s\n%s\n%s\n\n", fence, language, code, fence);
}
