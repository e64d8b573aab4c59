#include "syntax/literals.h"

#include "support/tokens.h"

#include <string.h>

enum { LONGEST_LITERAL = 1 << 16, LONGEST_DELIMITER = 16 };

static void add_found(GPtrArray *found, const GString *bytes) {
  if (bytes->len > 0)
    g_ptr_array_add(found, g_bytes_new(bytes->str, bytes->len));
}

static gunichar read_digits(const char **at, const char *end, int base, int most) {
  gunichar number = 0;
  for (; most > 0 && *at < end; most--, ++*at) {
    int digit = g_ascii_xdigit_value(**at);
    if (digit < 0 || digit >= base)
      break;
    number = (number * base) + digit;
  }
  return number;
}

/* `at` follows a backslash. Returns what follows the escape. */
static const char *append_escape(GString *bytes, const char *at, const char *end) {
  static const char letters[] = "abefnrtv";
  if (*at >= '0' && *at <= '7') {
    g_string_append_c(bytes, (char)read_digits(&at, end, 8, 3));
    return at;
  }
  const char letter = *at++;
  const char *control = letter ? strchr(letters, letter) : NULL;
  if (letter == 'x')
    g_string_append_c(bytes, (char)read_digits(&at, end, 16, 2));
  else if (letter == 'u' || letter == 'U')
    g_string_append_unichar(bytes, read_digits(&at, end, 16, letter == 'u' ? 4 : 8));
  else if (letter != '\n')
    g_string_append_c(bytes, control ? "\a\b\033\f\n\r\t\v"[control - letters] : letter);
  return at;
}

static void append_unescaped(GString *bytes, const char *at, const char *end) {
  while (at < end) {
    if (*at == '\\' && at + 1 < end)
      at = append_escape(bytes, at + 1, end);
    else
      g_string_append_c(bytes, *at++);
  }
}

typedef struct {
  const Token *first;
  const Token *at;
  const Token *end;
  GHashTable *macros; /* from a name to the GBytes of its string */
} Reader;

static bool is_quoted(const Token *token, char quote) {
  return token->length >= 2 && *token->start == quote;
}

/* C++'s R"x(...)x", which is many tokens if it has several lines. */
static bool take_raw_string(Reader *reader, GString *bytes) {
  const char *after = reader->at->start + reader->at->length;
  if (*after != '"' || after[-1] != 'R')
    return false;
  size_t length = strcspn(after + 1, "(");
  if (length > LONGEST_DELIMITER || !after[1 + length])
    return false;
  const char *start = after + length + 2;
  g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)length, after + 1);
  const char *end = g_strstr_len(start, LONGEST_LITERAL, closing);
  if (!end)
    return false;
  g_string_append_len(bytes, start, end - start);
  while (reader->at < reader->end && reader->at->start < end + strlen(closing))
    reader->at++;
  return true;
}

static bool take_string(Reader *reader, GString *bytes) {
  const Token *token = reader->at;
  if (is_quoted(token, '"')) {
    append_unescaped(bytes, token->start + 1, token->start + token->length - 1);
    reader->at++;
    return true;
  }
  if (!token_is_word(token))
    return false;
  if (take_raw_string(reader, bytes))
    return true;
  g_autofree char *name = g_hash_table_size(reader->macros) ? token_text(token) : NULL;
  GBytes *value = name ? g_hash_table_lookup(reader->macros, name) : NULL;
  if (value) {
    g_string_append_len(bytes, g_bytes_get_data(value, NULL), (gssize)g_bytes_get_size(value));
    reader->at++;
  }
  return value != NULL;
}

static bool goes_on(const Reader *reader, const Token *start) {
  return reader->at < reader->end && !reader->at->starts_directive &&
         reader->at->is_in_directive == start->is_in_directive;
}

static bool take_strings(Reader *reader, GString *bytes) {
  const Token *start = reader->at;
  for (bool has_taken = true; has_taken;)
    has_taken =
        goes_on(reader, start) && bytes->len < LONGEST_LITERAL && take_string(reader, bytes);
  bool is_macro = start - reader->first >= 3 && start[-3].starts_directive &&
                  token_is(start - 2, "define") && !goes_on(reader, start);
  if (is_macro && bytes->len > 0)
    g_hash_table_insert(reader->macros, token_text(start - 1), g_bytes_new(bytes->str, bytes->len));
  return reader->at > start;
}

static bool append_byte(GString *bytes, const Token *token) {
  if (is_quoted(token, '\'')) {
    append_unescaped(bytes, token->start + 1, token->start + token->length - 1);
    return true;
  }
  guint64 number =
      g_ascii_isdigit(*token->start) ? g_ascii_strtoull(token->start, NULL, 0) : G_MAXUINT64;
  g_string_append_c(bytes, (char)number);
  return number <= G_MAXUINT8;
}

/* As in `= {0x82, 0x01, 'a'}`. */
static bool take_byte_list(Reader *reader, GString *bytes) {
  if (!token_is(reader->at, "{") || reader->at == reader->first || !token_is(reader->at - 1, "="))
    return false;
  const Token *token = reader->at + 1;
  while (token + 1 < reader->end && !token_is(token, "}") && append_byte(bytes, token))
    token += token_is(token + 1, ",") ? 2 : 1;
  if (token == reader->end || !token_is(token, "}"))
    return false;
  reader->at = token;
  return true;
}

void literals_of_code(const char *text, size_t size, GPtrArray *found) {
  g_autoptr(GArray) tokens = tokens_split(text, size);
  if (tokens->len == 0)
    return;
  g_autoptr(GHashTable) macros =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
  g_autoptr(GString) bytes = g_string_new(NULL);
  const Token *first = (const Token *)tokens->data;
  Reader reader = {first, first, first + tokens->len, macros};
  for (; reader.at < reader.end; g_string_truncate(bytes, 0)) {
    if (reader.at->starts_directive &&
        (reader.at + 1 == reader.end || !token_is(reader.at + 1, "define")))
      reader.at = directive_end(reader.at, reader.end);
    else if (take_strings(&reader, bytes) || take_byte_list(&reader, bytes))
      add_found(found, bytes);
    else
      reader.at++;
  }
}

/* As in the shell, a backslash in single quotes stands for itself. */
static const char *find_closing_quote(const char *opening) {
  const char *at = opening + 1;
  while (*at && *at != *opening)
    at += *opening == '"' && *at == '\\' && at[1] ? 2 : 1;
  return at;
}

void literals_of_script(const char *text, GPtrArray *found) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  for (const char *at = text; *(at += strcspn(at, "\"'#\\")); g_string_truncate(bytes, 0)) {
    const char *end = at;
    if (*at == '\\')
      end = at + 1;
    else if (*at == '#' && (at == text || g_ascii_isspace(at[-1])))
      end = at + strcspn(at, "\n");
    else if (*at != '#')
      end = find_closing_quote(at);
    if (*at == '"')
      append_unescaped(bytes, at + 1, end);
    else if (*at == '\'')
      g_string_append_len(bytes, at + 1, end - at - 1);
    add_found(found, bytes);
    at = *end ? end + 1 : end;
  }
}

void literals_of_dictionary(const char *text, GPtrArray *found) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    const char *opening = strchr(g_strstrip(*line), '"');
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (opening && **line != '#')
      append_unescaped(bytes, opening + 1, strrchr(opening, '"'));
    add_found(found, bytes);
  }
}
