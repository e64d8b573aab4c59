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

static bool has_word_at(const GArray *tokens, guint index, const char *word) {
  return index < tokens->len && token_is(&g_array_index(tokens, Token, index), word);
}

bool macro_is_statement(const Macro *macro) {
  g_autoptr(GArray) tokens = tokens_of(macro);
  guint at = start_of_body(macro, tokens);
  const bool is_loop = has_word_at(tokens, at, "do");
  at += is_loop;
  if (!macro->has_parameters || letter_at(tokens, at) != '{')
    return false;
  for (int depth = 0; at < tokens->len; at++) {
    depth += (letter_at(tokens, at) == '{') - (letter_at(tokens, at) == '}');
    if (has_word_at(tokens, at, "return") || has_word_at(tokens, at, "goto"))
      return false;
    if (depth == 0)
      break;
  }
  return at + (is_loop ? 5 : 1) == tokens->len; /* the brace, while, and (0) */
}

int macro_arity(const Macro *macro) {
  const bool is_statement = macro_is_statement(macro);
  g_autoptr(GArray) tokens = tokens_of(macro);
  guint body = start_of_body(macro, tokens);
  int arity = 0;
  int depth = 0;
  for (guint i = 0; i < tokens->len && depth >= 0; i++) {
    char letter = letter_at(tokens, i);
    depth += (strchr("([{", letter) != NULL) - (strchr(")]}", letter) != NULL);
    arity += i < body && letter == '@';
    if ((i < body && letter == '.') || (depth == 0 && !is_statement && strchr(";}", letter)))
      return -1;
  }
  return depth == 0 && body < tokens->len ? arity : -1;
}

/* Whether the body has an operator outside parentheses, as in `#define N 1 + 2`. */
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

/* A string that is equal for two macros if each uses each parameter equally often. Sets
 * `has_bare_use` if a use lacks parentheses, like the `x` in `(x * 2)`. */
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

/* The indexes of the tokens on either side of one use of a parameter, outside its parentheses. */
typedef struct {
  guint before;
  guint after;
} Use;

static Use use_at(const GArray *tokens, guint index) {
  Use use = {index - 1, index + 2};
  while (letter_at(tokens, use.before) == '(' && letter_at(tokens, use.after) == ')' &&
         (!token_is_word(&g_array_index(tokens, Token, use.before - 1)) ||
          has_word_at(tokens, use.before - 1, "else")))
    use = (Use){use.before - 1, use.after + 1};
  return use;
}

/* A definition begins like `( @1 , @3 )`, where `@` and the number are separate tokens. So token 2
 * + 3 * n is the number that stands for parameter n. */
static bool names_parameter(const GArray *tokens, guint index, int parameter) {
  return letter_at(tokens, index) == '@' && index + 1 < tokens->len &&
         tokens_equal(&g_array_index(tokens, Token, index + 1),
                      &g_array_index(tokens, Token, 2 + 3 * parameter));
}

static bool has_arrow_at(const GArray *tokens, guint index) {
  return letter_at(tokens, index) == '-' && letter_at(tokens, index + 1) == '>';
}

static bool has_prefix_at(const Macro *macro, const GArray *tokens, guint index, char letter) {
  return letter_at(tokens, index) == letter &&
         (index == start_of_body(macro, tokens) ||
          (strchr("({[;,=+-*/%<>|^!~?:", letter_at(tokens, index - 1)) != NULL));
}

GPtrArray *macro_fields_behind(const Macro *macro, int parameter) {
  g_autoptr(GArray) tokens = tokens_of(macro);
  GPtrArray *fields = strings_new();
  for (guint i = start_of_body(macro, tokens); i < tokens->len; i++) {
    guint after = names_parameter(tokens, i, parameter) ? use_at(tokens, i).after : tokens->len;
    if (has_arrow_at(tokens, after) && after + 2 < tokens->len)
      g_ptr_array_add(fields, token_text(&g_array_index(tokens, Token, after + 2)));
  }
  return fields;
}

bool macro_dereferences(const Macro *macro, int parameter) {
  g_autoptr(GArray) tokens = tokens_of(macro);
  for (guint i = start_of_body(macro, tokens); i < tokens->len; i++)
    if (names_parameter(tokens, i, parameter) &&
        (letter_at(tokens, use_at(tokens, i).after) == '[' ||
         has_prefix_at(macro, tokens, use_at(tokens, i).before, '*')))
      return true;
  return false;
}

/* The second character of `++` or `--`. */
static bool steps_at(const GArray *tokens, guint index) {
  return index < tokens->len && g_array_index(tokens, Token, index).is_joined &&
         strchr("+-", letter_at(tokens, index));
}

/* Whether `=`, `+=`, `<<=` or the like begins here. */
static bool assigns_at(const GArray *tokens, guint index) {
  char first = letter_at(tokens, index);
  char second = letter_at(tokens, index + 1);
  if (first == '<' || first == '>')
    return second == first && letter_at(tokens, index + 2) == '=';
  return first == '=' ? second != '=' : strchr("+-*/%&|^", first) && second == '=';
}

/* Whether this use may modify the argument itself, as `x++`, `x = 1` and `&x` do. A function could
 * not do that. Writing through it, as in `*x = 1`, does not count. */
static bool changes_argument(const Macro *macro, const GArray *tokens, Use use) {
  if (has_arrow_at(tokens, use.after) || letter_at(tokens, use.after) == '[')
    return false;
  return steps_at(tokens, use.after + 1) || steps_at(tokens, use.before) ||
         has_prefix_at(macro, tokens, use.before, '&') ||
         (assigns_at(tokens, use.after) && !has_prefix_at(macro, tokens, use.before, '*'));
}

static bool asks_for_type(const Token *token) {
  g_autofree char *word = token_text(token);
  return g_strv_contains(WORDS("sizeof", "_Generic", "typeof", "__typeof", "__typeof__"), word);
}

/* Whether it does what a function could not: assign to an argument, or use its type or its text. */
static bool needs_more_than_values(const Macro *macro) {
  g_autoptr(GArray) tokens = tokens_of(macro);
  for (guint i = start_of_body(macro, tokens); macro->has_parameters && i < tokens->len; i++) {
    const Token *token = &g_array_index(tokens, Token, i);
    if (token_is(token, "#") || asks_for_type(token) ||
        (token_is(token, "@") && changes_argument(macro, tokens, use_at(tokens, i))))
      return true;
  }
  return false;
}

static bool is_block(const Macro *macro) {
  g_autoptr(GArray) tokens = tokens_of(macro);
  return letter_at(tokens, start_of_body(macro, tokens)) == '{';
}

const char *macro_hidden_difference(const Macro *before, const Macro *after) {
  bool was_bare = false;
  bool is_bare = false;
  g_autofree char *uses_before = uses_of_parameters(before, &was_bare);
  g_autofree char *uses_after = uses_of_parameters(after, &is_bare);
  if (needs_more_than_values(before) || needs_more_than_values(after))
    return "it assigns to an argument, or depends on the type or the spelling of one";
  if (!g_str_equal(uses_before, uses_after))
    return "it names an argument another number of times, which matters if that has side effects";
  if (is_block(after) && !is_block(before))
    return "it became a block, which matters before an else";
  return is_bare || (!macro_is_statement(after) && has_bare_operator(after))
             ? "it lacks parentheses, which matters within a larger expression"
             : NULL;
}
