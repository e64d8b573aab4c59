#include "support/tokens.h"

#include <string.h>

static bool is_word_character(char letter) {
  return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || (letter & 0x80);
}

/* The length of a backslash and the line break after it, or 0. */
static size_t splice_length(const char *at) {
  if (at[0] != '\\')
    return 0;
  return at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

/* Returns `at` itself if no spacing or comment starts there. */
static const char *skip_blank(const char *at, const char *end) {
  if (at[0] == '/' && at[1] == '*') {
    const char *closing = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
    return closing ? closing + 2 : end;
  }
  if (at[0] == '/' && at[1] == '/') {
    while (at < end && *at != '\n')
      at += MAX(splice_length(at), 1);
    return at;
  }
  return at + ((guchar)*at <= ' ' ? 1 : splice_length(at));
}

/* A literal that is never closed, as in the prose of an #error, ends with its line. */
static const char *skip_literal(const char *at, const char *end) {
  char quote = *at++;
  while (at < end && *at != quote && *at != '\n')
    at += *at == '\\' ? MAX(splice_length(at), 2) : 1;
  return at < end && *at == quote ? at + 1 : MIN(at, end);
}

static const char *skip_token(const char *at, const char *end) {
  if (*at == '"' || *at == '\'')
    return skip_literal(at, end);
  if (!is_word_character(*at))
    return at + 1;
  while (is_word_character(*at))
    at++;
  return at;
}

/* For a token that touches the last of `tokens`: whether a space between would change the
 * meaning. */
static bool joins(const GArray *tokens, const Token *next) {
  const Token *last = &g_array_index(tokens, Token, tokens->len - 1);
  bool names_macro = tokens->len >= 3 && last[-2].starts_directive && token_is(last - 1, "define");
  return names_macro ? token_is(next, "(")
                     : strchr("+-&", *last->start) && tokens_equal(last, next);
}

GArray *tokens_split(const char *text, size_t size) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
  const char *end = text + size;
  const char *at = text + (g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0);
  unsigned line = 1;
  bool is_line_start = true;
  bool is_in_directive = false;
  const char *end_of_last = NULL;
  while (at < end) {
    const char *next = skip_blank(at, end);
    if (*at == '\n') {
      is_line_start = true;
      is_in_directive = false;
    } else if (next == at) {
      next = skip_token(at, end);
      bool starts_directive = is_line_start && *at == '#';
      is_in_directive |= starts_directive;
      is_line_start = false;
      Token token = {at, (unsigned)(next - at), line, is_in_directive, starts_directive, false};
      token.is_joined = at == end_of_last && joins(tokens, &token);
      end_of_last = next;
      g_array_append_val(tokens, token);
    }
    for (; at < next; at++)
      line += *at == '\n';
  }
  return tokens;
}

bool token_is(const Token *token, const char *text) {
  return token->length == strlen(text) && memcmp(token->start, text, token->length) == 0;
}

bool token_is_word(const Token *token) {
  return is_word_character(*token->start) && !g_ascii_isdigit(*token->start);
}

bool tokens_equal(const Token *a, const Token *b) {
  return a->length == b->length && memcmp(a->start, b->start, a->length) == 0;
}

bool token_runs_equal(const Token *a, const Token *b, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    if (!tokens_equal(&a[i], &b[i]) || a[i].is_joined != b[i].is_joined ||
        a[i].is_in_directive != b[i].is_in_directive ||
        a[i].starts_directive != b[i].starts_directive)
      return false;
  return true;
}

char *token_text(const Token *token) {
  return g_strndup(token->start, token->length);
}

const Token *directive_end(const Token *start, const Token *end) {
  const Token *token = start + 1;
  while (token < end && token->is_in_directive && !token->starts_directive)
    token++;
  return token;
}
