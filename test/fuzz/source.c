/* C source, as the driver reads it without a compiler. Tokens lie in order on their lines, and a
 * comment changes no definition's digest, on which acceptances depend. */
#include "support/fuzz.h"
#include "support/strings.h"
#include "syntax/macro_shape.h"
#include "syntax/pieces.h"

static void check_tokens(const Outline *outline, const char *text, size_t size) {
  const char *at = text;
  unsigned line = 1;
  for (guint i = 0; i < outline->tokens->len; i++) {
    const Token *token = &g_array_index(outline->tokens, Token, i);
    REQUIRE(token->length > 0 && at <= token->start);
    for (const char *end = token->start + token->length; at < end; at++) {
      REQUIRE(at < text + size && (at != token->start || token->line == line));
      line += *at == '\n';
    }
    unsigned count = 0;
    const Token *first = outline_tokens_on(outline, token->line, 1, &count);
    REQUIRE(first <= token && token < first + count);
  }
}

static void check_macros(const Outline *outline) {
  g_autoptr(GPtrArray) names = string_set_sorted(outline->macros);
  FOR_EACH (const char *, name, names) {
    const Macro *macro = g_hash_table_lookup(outline->macros, name);
    REQUIRE(macro->has_parameters || macro_arity(macro) <= 0);
    const char *difference = macro_hidden_difference(macro, macro);
    REQUIRE(!difference || !g_str_has_prefix(difference, "it names an argument another"));
  }
}

static char *digest_of_pieces(const GArray *tokens) {
  g_autoptr(GPtrArray) pieces = pieces_new();
  g_autoptr(GPtrArray) digests = strings_new();
  pieces_add(pieces, "a.c", tokens);
  FOR_EACH (const Piece *, piece, pieces) {
    REQUIRE(piece->first_line <= piece->last_line);
    strings_add(digests, piece->digest);
  }
  return strings_digest(digests);
}

/* Puts a comment into each gap between two tokens. */
static GString *with_comments(const GArray *tokens, const char *text, size_t size) {
  GString *commented = g_string_new(NULL);
  const char *copied = text;
  for (guint i = 1; i < tokens->len; i++) {
    const Token *token = &g_array_index(tokens, Token, i);
    if (token[-1].start + token[-1].length == token->start)
      continue;
    g_string_append(g_string_append_len(commented, copied, token->start - copied), " /* ' \n */");
    copied = token->start;
  }
  return g_string_append_len(commented, copied, text + size - copied);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = text_of_input(data, size);
  Outline *outline = outline_new(text, size);
  check_tokens(outline, text, size);
  check_macros(outline);
  g_autoptr(GString) commented = with_comments(outline->tokens, text, size);
  g_autoptr(GArray) tokens = tokens_split(commented->str, commented->len);
  g_autofree char *before = digest_of_pieces(outline->tokens);
  g_autofree char *after = digest_of_pieces(tokens);
  REQUIRE(g_str_equal(before, after));
  outline_free(outline);
  return 0;
}
