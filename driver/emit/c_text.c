#include "emit/c_text.h"

#include "support/terminal.h"
#include "support/tokens.h"

#include <stdarg.h>
#include <string.h>

enum { LITERAL_WIDTH = 88 };

char *c_text_one_line(const char *text) {
  g_autofree char *escaped = terminal_escape(text);
  GString *line = g_string_new(g_strchomp(escaped));
  g_string_replace(line, "\n", "\\n", 0);
  if (g_str_has_suffix(line->str, "\\") || g_str_has_suffix(line->str, "?\?/"))
    g_string_append(line, " .");
  return g_string_free(line, FALSE);
}

void c_text_append_comment(GString *code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *line = c_text_one_line(text);
  g_string_append_printf(code, "// %s\n", line);
}

void c_text_append_bytes(GString *code, const GString *bytes, const char *indent) {
  g_string_append_printf(code, "%s\"", indent);
  size_t line_start = code->len;
  for (size_t i = 0; i < bytes->len; i++) {
    char byte = bytes->str[i];
    if (byte == '\n')
      g_string_append(code, "\\n");
    else if (!g_ascii_isprint(byte))
      g_string_append_printf(code, "\\%03o", (guchar)byte);
    else
      g_string_append_printf(code, "%s%c", strchr("\"\\?", byte) ? "\\" : "", byte);
    if (i + 1 < bytes->len && (byte == '\n' || code->len - line_start >= LITERAL_WIDTH)) {
      g_string_append_printf(code, "\"\n%s\"", indent);
      line_start = code->len;
    }
  }
  g_string_append_c(code, '"');
}

void c_text_append_block(GString *code, const char *lines) {
  g_auto(GStrv) parts = g_strsplit(lines ? lines : "", "\n", -1);
  for (char **line = parts; *line && (**line || line[1]); line++)
    g_string_append_printf(code, "%s%s\n", **line && **line != '#' ? "  " : "", *line);
}

bool c_text_uses_variable(const char *code, const char *name) {
  g_autoptr(GArray) tokens = tokens_split(code, strlen(code));
  for (guint i = 0; i < tokens->len; i++) {
    const Token *token = &g_array_index(tokens, Token, i);
    bool is_member = (i >= 1 && token_is(token - 1, ".")) ||
                     (i >= 2 && token_is(token - 1, ">") && token_is(token - 2, "-"));
    if (token_is(token, name) && !is_member)
      return true;
  }
  return false;
}

char *c_text_declaration(const char *type, const char *name) {
  if (strpbrk(type, "(["))
    return g_strdup_printf("__typeof__(%s) %s", type, name);
  return g_strdup_printf("%s%s%s", type, g_str_has_suffix(type, "*") ? "" : " ", name);
}
