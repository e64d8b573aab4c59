#include "syntax/outline.h"

#include "support/strings.h"

#include <string.h>

static void macro_free(void *data) {
  Macro *macro = data;
  g_string_free(macro->definition, TRUE);
  g_free(macro);
}

static void add_word(GHashTable *set, const Token *token) {
  g_hash_table_add(set, token_text(token));
}

static void read_include(Outline *outline, const Token *name) {
  if (*name->start == '"' || *name->start == '<') {
    size_t length = 1 + strcspn(name->start + 1, "\">\n");
    g_ptr_array_add(outline->includes, g_strndup(name->start, length));
  }
}

static void spell_token(GString *text, const Token *token, const Token *parameters,
                        const Token *parameters_end) {
  for (const Token *parameter = parameters; parameter < parameters_end; parameter++) {
    if (token_is_word(token) && tokens_equal(token, parameter)) {
      g_string_append_printf(text, "@%td ", parameter - parameters);
      return;
    }
  }
  if (token->is_joined && !token_is(token, "("))
    g_string_truncate(text, text->len - 1);
  g_string_append_printf(text, "%.*s ", (int)token->length, token->start);
}

static void read_define(Outline *outline, const Token *name, const Token *end) {
  g_autofree char *key = token_text(name);
  Macro *macro = g_hash_table_lookup(outline->macros, key);
  if (!macro) {
    macro = g_new(Macro, 1);
    *macro = (Macro){.definition = g_string_new(NULL), .line = name->line};
    g_hash_table_insert(outline->macros, g_steal_pointer(&key), macro);
  }
  const Token *parameters_end = name + 1;
  if (name->start[name->length] == '(') {
    macro->has_parameters = true;
    while (parameters_end < end && !token_is(parameters_end, ")"))
      parameters_end++;
  }
  for (const Token *token = name + 1; token < end; token++)
    spell_token(macro->definition, token, name + 1, parameters_end);
}

/* `open` holds the branches that are not closed yet. */
static void read_conditional(Outline *outline, const char *keyword, const Token *start,
                             const Token *end, GArray *open) {
  if (starts_with_any(keyword, WORDS("el", "endif")) && open->len > 0) {
    Branch branch = g_array_index(open, Branch, open->len - 1);
    branch.last_line = start->line - 1;
    branch.closing = start;
    g_array_append_val(outline->branches, branch);
    g_array_set_size(open, open->len - 1);
  }
  if (starts_with_any(keyword, WORDS("if", "el"))) {
    Branch branch = {.first_line = end[-1].line + 1, .directive = start, .body = end};
    g_array_append_val(open, branch);
  }
}

static void read_directives(Outline *outline, const Token *token, const Token *last) {
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Branch));
  for (; token < last; token++) {
    if (!token->starts_directive)
      continue;
    const Token *end = directive_end(token, last);
    if (end - token < 2)
      continue;
    g_autofree char *keyword = token_text(token + 1);
    if (g_str_equal(keyword, "include") && end - token > 2)
      read_include(outline, token + 2);
    else if (g_str_equal(keyword, "define") && end - token > 2)
      read_define(outline, token + 2, end);
    else
      read_conditional(outline, keyword, token, end, open);
  }
}

/* A declaration at file scope, as far as it has been read. */
typedef struct {
  const Token *previous;
  const Token *function; /* the word before the last outermost parenthesis */
  int depth;             /* of braces, brackets and parentheses */
  bool is_static;
  bool is_extern;
  bool is_typedef;
} Declaration;

static void record_name(Outline *outline, const Declaration *declaration, const Token *name,
                        bool is_definition) {
  if (!name || !token_is_word(name) || declaration->is_typedef)
    return;
  add_word(is_definition ? outline->definitions : outline->declarations, name);
  if (is_definition && !declaration->is_static)
    add_word(outline->exports, name);
}

static void read_at_file_scope(Outline *outline, Declaration *declaration, const Token *token) {
  const Token *previous = declaration->previous;
  declaration->is_static |= token_is(token, "static");
  declaration->is_extern |= token_is(token, "extern");
  declaration->is_typedef |= token_is(token, "typedef");
  if (token_is(token, "(")) {
    declaration->function = previous;
    record_name(outline, declaration, previous, false);
  } else if (strchr("=;[,", *token->start)) {
    record_name(outline, declaration, previous, !declaration->is_extern);
  }

  bool opens_body = token_is(token, "{") && previous && token_is(previous, ")");
  if (opens_body)
    record_name(outline, declaration, declaration->function, true);
  if (opens_body || token_is(token, ";"))
    *declaration = (Declaration){0};
}

static void read_code(Outline *outline, const Token *token, const Token *last) {
  Declaration declaration = {0};
  for (; token < last; token++) {
    if (token_is_word(token))
      add_word(outline->words, token);
    if (token->is_in_directive)
      continue;
    if (token_is_word(token))
      add_word(outline->code_words, token);
    outline->has_mark |= token_is(token, "TWINCALL_DIFF") || token_is(token, "\"twincall.diff\"");
    bool follows_linkage = declaration.previous && token_is(declaration.previous, "\"C\"");
    if (declaration.depth == 0)
      read_at_file_scope(outline, &declaration, token);
    if (strchr("{[(", *token->start) && !follows_linkage)
      declaration.depth++;
    else if (strchr("}])", *token->start) && declaration.depth > 0)
      declaration.depth--;
    declaration.previous = token;
  }
}

Outline *outline_new(const char *text, size_t size) {
  Outline *outline = g_new(Outline, 1);
  *outline = (Outline){.tokens = tokens_split(text, size),
                       .includes = strings_new(),
                       .words = string_set_new(),
                       .code_words = string_set_new(),
                       .definitions = string_set_new(),
                       .exports = string_set_new(),
                       .declarations = string_set_new(),
                       .macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, macro_free),
                       .branches = g_array_new(FALSE, FALSE, sizeof(Branch))};
  if (outline->tokens->len > 0) {
    const Token *first = &g_array_index(outline->tokens, Token, 0);
    read_directives(outline, first, first + outline->tokens->len);
    read_code(outline, first, first + outline->tokens->len);
  }
  return outline;
}

void outline_free(Outline *outline) {
  g_array_unref(outline->tokens);
  g_ptr_array_unref(outline->includes);
  g_hash_table_unref(outline->words);
  g_hash_table_unref(outline->code_words);
  g_hash_table_unref(outline->definitions);
  g_hash_table_unref(outline->exports);
  g_hash_table_unref(outline->declarations);
  g_hash_table_unref(outline->macros);
  g_array_unref(outline->branches);
  g_free(outline);
}

static unsigned first_token_from(const GArray *tokens, unsigned line) {
  unsigned low = 0;
  for (unsigned high = tokens->len; low < high;) {
    unsigned middle = low + ((high - low) / 2);
    if (g_array_index(tokens, Token, middle).line < line)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const Token *outline_tokens_on(const Outline *outline, unsigned first_line, unsigned line_count,
                               unsigned *count) {
  unsigned first = first_token_from(outline->tokens, first_line);
  *count = first_token_from(outline->tokens, first_line + line_count) - first;
  return *count ? &g_array_index(outline->tokens, Token, first) : NULL;
}

const Branch *outline_branch_at(const Outline *outline, unsigned line) {
  for (guint i = 0; i < outline->branches->len; i++) {
    const Branch *branch = &g_array_index(outline->branches, Branch, i);
    if (branch->first_line <= line && line <= branch->last_line)
      return branch;
  }
  return NULL;
}

const Branch *outline_branch_around(const Outline *outline, const Branch *branch) {
  return outline_branch_at(outline, branch->directive->line);
}

const Branch *outline_branch_before(const Outline *outline, const Branch *branch) {
  for (guint i = 0; i < outline->branches->len; i++)
    if (g_array_index(outline->branches, Branch, i).closing == branch->directive)
      return &g_array_index(outline->branches, Branch, i);
  return NULL;
}
