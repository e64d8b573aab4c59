#include "syntax/macro_shape.h"

#include "support/strings.h"

#include <string.h>

static GArray *tokens_of(const Macro *macro) {
  return tokens_split(macro->definition->str, macro->definition->len);
}

static char letter_at(const GArray *tokens, guint index) {
  return *(index < tokens->len ? g_array_index(tokens, Token, index).start : " ");
}

static guint start_of_body(const Macro *macro, const GArray *tokens) {
  guint at = 0;
  while (macro->has_parameters && at < tokens->len && letter_at(tokens, at) != ')')
    at++;
  return at + macro->has_parameters;
}

int macro_arity(const Macro *macro) {
  g_autoptr(GArray) tokens = tokens_of(macro);
  guint body = start_of_body(macro, tokens);
  int arity = 0;
  int depth = 0;
  for (guint i = 0; i < tokens->len && depth >= 0; i++) {
    char letter = letter_at(tokens, i);
    depth += (strchr("([{", letter) != NULL) - (strchr(")]}", letter) != NULL);
    arity += i < body && letter == '@';
    if ((i < body && letter == '.') || (depth == 0 && strchr(";}", letter)))
      return -1;
  }
  return depth == 0 && body < tokens->len ? arity : -1;
}

/* An operator that the text around the macro could bind more tightly than. */
static bool has_bare_operator(const Macro *macro) {
  g_autoptr(GArray) tokens = tokens_of(macro);
  guint body = start_of_body(macro, tokens);
  int depth = 0;
  for (guint i = body; i < tokens->len; i++) {
    char letter = letter_at(tokens, i);
    depth += (strchr("([", letter) != NULL) - (strchr(")]", letter) != NULL);
    if (depth == 0 && i > body && strchr("+-*/%<>&|^?=,", letter))
      return true;
  }
  return false;
}

/* A parameter is two tokens: @ and a number. Returns these numbers, in order of their value. */
static char *uses_of_parameters(const Macro *macro, bool *has_bare_use) {
  g_autoptr(GArray) tokens = tokens_of(macro);
  g_autoptr(GPtrArray) uses = strings_new();
  for (guint i = start_of_body(macro, tokens); i + 1 < tokens->len; i++) {
    if (letter_at(tokens, i) != '@')
      continue;
    g_autofree char *number = token_text(&g_array_index(tokens, Token, i + 1));
    guint earlier = 0;
    FOR_EACH (const char *, use, uses)
      earlier += g_str_has_prefix(use, number) && use[strlen(number)] == '#';
    strings_add_printf(uses, "%s#%u", number, earlier);
    *has_bare_use |=
        !strchr("([,", letter_at(tokens, i - 1)) || !strchr(")],", letter_at(tokens, i + 2));
  }
  strings_sort_unique(uses);
  return strings_join(uses, " ");
}

/* Whether the `=` at this index assigns. It does not in `==`, `!=`, `<=` or `>=`, but it does in
 * `<<=` and `>>=`. */
static bool assigns_at(const GArray *tokens, guint index) {
  char before = letter_at(tokens, index - 1);
  if (before == '<' || before == '>')
    return letter_at(tokens, index - 2) == before;
  return before != '=' && before != '!' && letter_at(tokens, index + 1) != '=';
}

static bool asks_for_type(const Token *token) {
  g_autofree char *word = token_text(token);
  return g_strv_contains(WORDS("sizeof", "_Generic", "typeof", "__typeof", "__typeof__"), word);
}

/* Whether it does what a function could not: assign to an argument, or use its type or its text. */
static bool needs_more_than_values(const Macro *macro) {
  g_autoptr(GArray) tokens = tokens_of(macro);
  for (guint i = 0; macro->has_parameters && i < tokens->len; i++) {
    const Token *token = &g_array_index(tokens, Token, i);
    bool steps = token->is_joined && (token_is(token, "+") || token_is(token, "-"));
    if (steps || token_is(token, "#") || asks_for_type(token) ||
        (token_is(token, "=") && assigns_at(tokens, i)))
      return true;
  }
  return false;
}

const char *macro_hidden_difference(const Macro *before, const Macro *after) {
  bool was_bare = false;
  bool is_bare = false;
  g_autofree char *uses_before = uses_of_parameters(before, &was_bare);
  g_autofree char *uses_after = uses_of_parameters(after, &is_bare);
  if (needs_more_than_values(before) || needs_more_than_values(after))
    return "it assigns, or depends on the type or the spelling of an argument";
  if (!g_str_equal(uses_before, uses_after))
    return "it names an argument another number of times, which matters if that has side effects";
  return is_bare || has_bare_operator(after)
             ? "it lacks parentheses, which matters within a larger expression"
             : NULL;
}
