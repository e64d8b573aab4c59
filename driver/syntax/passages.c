#include "syntax/passages.h"

#include "support/strings.h"

#include <string.h>

static const char *next_line(const char *line) {
  const char *end = line + strcspn(line, "\n");
  return *end ? end + 1 : end;
}

static size_t indentation_of(const char *line) {
  return strspn(line, " \t");
}

static bool is_blank(const char *line) {
  return strchr("\r\n", line[indentation_of(line)]) != NULL;
}

/* The lines lose as much indentation as the first has. */
static void add_passage(GPtrArray *found, const char *line, const char *end) {
  const size_t margin = indentation_of(line);
  g_autoptr(GString) passage = g_string_new(NULL);
  for (; line < end; line = next_line(line)) {
    const char *start = line + MIN(margin, indentation_of(line));
    g_string_append_len(passage, start, next_line(line) - start);
  }
  if (passage->len > 0)
    g_ptr_array_add(found, g_bytes_new(passage->str, passage->len));
}

/* If this line opens a fenced or <pre> block: the text that the closing line starts with. Or
 * NULL. */
static char *closing_of(const char *line) {
  line += indentation_of(line);
  if (starts_with_any(line, WORDS("```", "~~~")))
    return g_strndup(line, strspn(line, "`~"));
  return g_str_has_prefix(line, "<pre") ? g_strdup("</pre") : NULL;
}

/* A line with just one punctuation mark, such as ".", may separate an example from its output. */
static bool is_divider(const char *line) {
  return g_ascii_ispunct(*line) && !strchr("()[]{}", *line) && is_blank(line + 1);
}

/* Returns what follows the block, or `line` if none opens there. */
static const char *take_fenced(const char *line, GPtrArray *found) {
  g_autofree char *closing = closing_of(line);
  if (!closing)
    return line;
  const char *start = next_line(line);
  const char *divider = NULL;
  for (line = start; *line && !g_str_has_prefix(line + indentation_of(line), closing);
       line = next_line(line))
    divider = !divider && line > start && is_divider(line) ? line : divider;
  add_passage(found, start, divider ? divider : line);
  return next_line(line);
}

static const char *end_of_paragraph(const char *line) {
  const size_t margin = indentation_of(line);
  const char *end = next_line(line);
  for (line = end; *line; line = next_line(line)) {
    if (is_blank(line))
      continue;
    g_autofree char *closing = closing_of(line);
    if (closing || (line > end && indentation_of(line) <= margin))
      break;
    end = next_line(line);
  }
  return end;
}

static const char *end_of_indented(const char *line) {
  while (*line && !is_blank(line) && indentation_of(line) > 0)
    line = next_line(line);
  return line;
}

static void split(const char *line, bool is_prose, GPtrArray *found) {
  for (bool follows_blank = true; *line;) {
    const char *end = take_fenced(line, found);
    if (end == line && !is_blank(line) && (follows_blank || !is_prose)) {
      end = is_prose ? end_of_indented(line) : end_of_paragraph(line);
      add_passage(found, line, end);
    }
    follows_blank = is_blank(line);
    line = end > line ? end : next_line(line);
  }
}

void passages_of_prose(const char *text, GPtrArray *found) {
  split(text, true, found);
}

void passages_of_data(const char *text, GPtrArray *found) {
  split(text, false, found);
}
