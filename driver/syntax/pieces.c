#include "syntax/pieces.h"

#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

/* A declaration at file scope, as far as it has been read. */
typedef struct {
  const Token *start;
  const Token *function; /* its name, if it is one */
  int depth;             /* of braces, brackets and parentheses */
  int enum_depth;        /* the depth among enumerators, or 0 */
  bool awaits_enumerators;
  bool is_static;
  bool is_extern;
  bool is_typedef;
  bool is_namespace;
  bool is_in_initializer;
  bool is_in_body;
} Draft;

typedef struct {
  const Token *start;
  const Token *end;
  bool opens; /* it is an #if, and not an #elif or #else */
  int depth;  /* of brackets at the #if; #else restores it, as both may open the same brace */
} Condition;

typedef struct {
  const char *path;
  const Token *end;
  GPtrArray *pieces;
  GArray *conditions;
  Draft draft;
  GPtrArray *names; /* of the draft */
} Cutter;

static void piece_free(void *data) {
  Piece *piece = data;
  g_free(piece->path);
  g_ptr_array_unref(piece->names);
  g_hash_table_unref(piece->words);
  g_free(piece->digest);
  g_free(piece);
}

GPtrArray *pieces_new(void) {
  return g_ptr_array_new_with_free_func(piece_free);
}

static bool is_any(const Token *token, const char *const *texts) {
  for (; *texts; texts++)
    if (token_is(token, *texts))
      return true;
  return false;
}

static bool touches_next(const Token *token) {
  return token[0].start + token[0].length == token[1].start;
}

/* Spacing tells `a++ + b` from `a + ++b`, and `#define F(x)` from `#define F (x)`. */
static bool is_joined_to_next(const Token *token, const Token *start, const Token *end) {
  if (token + 1 == end || !touches_next(token))
    return false;
  return (strchr("+-&", *token->start) && tokens_equal(token, token + 1)) ||
         (start->starts_directive && token == start + 2 && token_is(token + 1, "("));
}

static bool is_field(const Token *token, const Token *start) {
  return token - start >= 2 &&
         (token_is(token - 1, ".") ||
          (token_is(token - 1, ">") && token_is(token - 2, "-") && touches_next(token - 2)));
}

static void absorb(Piece *piece, GChecksum *sum, const Token *start, const Token *end) {
  bool has_methods = is_cxx(piece->path);
  for (const Token *token = start; token < end; token++) {
    g_checksum_update(sum, (const guchar *)token->start, token->length);
    if (!is_joined_to_next(token, start, end))
      g_checksum_update(sum, (const guchar *)" ", 1);
    if (token_is_word(token) && (has_methods || !is_field(token, start)))
      g_hash_table_add(piece->words, token_text(token));
  }
}

/* Include guards are left out of digests, so that code which moves to another header keeps its
 * digest. */
static bool is_include_guard(const Cutter *cutter, const Condition *condition) {
  const Token *next = condition->end;
  return token_is(condition->start + 1, "ifndef") && cutter->end - next > 3 &&
         next->starts_directive && token_is(next + 1, "define") && tokens_equal(next + 2, next - 1);
}

/* Takes over `names`. */
static Piece *add_piece(const Cutter *cutter, const Token *start, const Token *end,
                        GPtrArray *names) {
  Piece *piece = g_new(Piece, 1);
  *piece = (Piece){.path = g_strdup(cutter->path),
                   .first_line = start->line,
                   .last_line = end[-1].line,
                   .names = names,
                   .words = string_set_new()};
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  for (guint i = 0; i < cutter->conditions->len; i++) {
    const Condition *condition = &g_array_index(cutter->conditions, Condition, i);
    if (!is_include_guard(cutter, condition))
      absorb(piece, sum, condition->start, condition->end);
  }
  absorb(piece, sum, start, end);
  piece->digest = g_strdup(g_checksum_get_string(sum));
  g_ptr_array_add(cutter->pieces, piece);
  return piece;
}

static void close_conditions(GArray *conditions) {
  for (bool is_closed = false; !is_closed && conditions->len > 0;) {
    is_closed = g_array_index(conditions, Condition, conditions->len - 1).opens;
    g_array_set_size(conditions, conditions->len - 1);
  }
}

static void read_directive(Cutter *cutter, const Token *start, const Token *end) {
  GArray *conditions = cutter->conditions;
  g_autofree char *keyword = end - start > 1 ? token_text(start + 1) : g_strdup("");
  if (g_strv_contains(WORDS("define", "undef"), keyword) && end - start > 2) {
    g_autofree char *name = token_text(start + 2);
    add_piece(cutter, start, end, strings_of(WORDS(name)));
  } else if (g_str_has_prefix(keyword, "if")) {
    g_array_append_vals(conditions, &(Condition){start, end, true, cutter->draft.depth}, 1);
  } else if (g_str_has_prefix(keyword, "el") && conditions->len > 0) {
    cutter->draft.depth = g_array_index(conditions, Condition, conditions->len - 1).depth;
    g_array_append_vals(conditions, &(Condition){start, end, false, cutter->draft.depth}, 1);
  } else if (g_str_equal(keyword, "endif")) {
    close_conditions(conditions);
  }
}

static void add_name(const Cutter *cutter, const Token *name) {
  if (name && token_is_word(name))
    g_ptr_array_add(cutter->names, token_text(name));
}

static bool is_ahead(const Cutter *cutter, const Token *token, int distance, const char *text) {
  return cutter->end - token > distance && token_is(token + distance, text);
}

/* Finds the declared name at an opening parenthesis: before it as in `name(...)`, or inside it as
 * in `(*name)(...)` and `(name)(...)`. */
static void read_parenthesis(Cutter *cutter, const Token *open, const Token *previous) {
  const Token *inner = open + 1;
  while (is_ahead(cutter, inner, 0, "*") || is_ahead(cutter, inner, 0, "const"))
    inner++;
  if (is_ahead(cutter, open, 1, "*") && inner < cutter->end)
    add_name(cutter, inner);
  else if (is_ahead(cutter, open, 2, ")") && is_ahead(cutter, open, 3, "("))
    cutter->draft.function = open + 1;
  else if (token_is_word(previous) &&
           !is_any(previous, WORDS("__attribute__", "noexcept", "_Alignas")))
    cutter->draft.function = previous;
}

static bool is_tag_keyword(const Token *token) {
  return is_any(token, WORDS("struct", "union", "enum", "class"));
}

static void read_at_file_scope(Cutter *cutter, const Token *token, const Token *previous) {
  Draft *draft = &cutter->draft;
  draft->is_static |= token_is(token, "static");
  draft->is_extern |= token_is(token, "extern");
  draft->is_typedef |= token_is(token, "typedef");
  draft->is_namespace |= token_is(token, "namespace");
  if (token == draft->start || draft->is_in_initializer) {
    draft->is_in_initializer &= !token_is(token, ",");
    return;
  }
  bool follows_tag = previous > draft->start && is_tag_keyword(previous - 1);
  /* `Class::method` counts as a definition of Class. */
  bool is_class = token_is(token, ":") && is_ahead(cutter, token, 1, ":");
  bool is_variable =
      strchr("=;[,", *token->start) && !follows_tag && (token_is(token, "=") || !draft->is_extern);
  if (token_is(token, "("))
    read_parenthesis(cutter, token, previous);
  else if (is_class || is_variable)
    add_name(cutter, previous);
  draft->is_in_initializer = token_is(token, "=");
  draft->is_in_body = token_is(token, "{") && !follows_tag && !draft->is_typedef &&
                      (draft->function || token_is(previous, ")"));
}

static void read_tags_and_enumerators(Cutter *cutter, const Token *token, const Token *previous) {
  Draft *draft = &cutter->draft;
  const bool follows_attribute =
      draft->depth == 0 && token_is(previous, ")") && !draft->function && !draft->is_in_initializer;
  if ((is_tag_keyword(previous) || follows_attribute) &&
      (is_ahead(cutter, token, 1, "{") || is_ahead(cutter, token, 1, ":")))
    add_name(cutter, token);
  if (draft->depth < draft->enum_depth)
    draft->enum_depth = 0;
  if (draft->enum_depth > 0 && draft->depth == draft->enum_depth && strchr("{,", *previous->start))
    add_name(cutter, token);
  if (draft->awaits_enumerators && token_is(token, "{"))
    draft->enum_depth = draft->depth + 1;
  draft->awaits_enumerators =
      token_is(token, "enum") || (draft->awaits_enumerators && !strchr("{;=", *token->start));
}

/* A prototype defines nothing, and is dropped. */
static void finish_draft(Cutter *cutter, const Token *end) {
  const Draft *draft = &cutter->draft;
  if (draft->is_in_body || draft->is_typedef)
    add_name(cutter, draft->function);
  bool is_macro_call = draft->function == draft->start;
  if (cutter->names->len > 0 || draft->is_in_body || is_macro_call) {
    Piece *piece = add_piece(cutter, draft->start, end, cutter->names);
    piece->is_static = draft->is_static;
    piece->is_declaration = !draft->is_in_body;
    cutter->names = strings_new();
  }
  cutter->draft = (Draft){0};
}

static void read_code(Cutter *cutter, const Token *token, const Token *previous) {
  Draft *draft = &cutter->draft;
  if (!draft->start && draft->depth == 0 && strchr("};", *token->start))
    return;
  if (!draft->start)
    draft->start = token;
  if (draft->depth == 0 && token_is(token, "{") &&
      (draft->is_namespace || token_is(previous, "\"C\""))) {
    *draft = (Draft){0};
    return;
  }
  if (draft->depth == 0)
    read_at_file_scope(cutter, token, previous);
  if (!draft->is_in_body)
    read_tags_and_enumerators(cutter, token, previous);
  if (strchr("{[(", *token->start))
    draft->depth++;
  else if (strchr("}])", *token->start) && draft->depth > 0)
    draft->depth--;
  if (draft->depth == 0 && (draft->is_in_body || token_is(token, ";")))
    finish_draft(cutter, token + 1);
}

void pieces_add(GPtrArray *pieces, const char *path, const GArray *tokens) {
  if (tokens->len == 0)
    return;
  const Token *token = &g_array_index(tokens, Token, 0);
  g_autoptr(GArray) conditions = g_array_new(FALSE, FALSE, sizeof(Condition));
  Cutter cutter = {.path = path,
                   .end = token + tokens->len,
                   .pieces = pieces,
                   .conditions = conditions,
                   .names = strings_new()};
  for (const Token *previous = token, *next; token < cutter.end; token = next) {
    next = token + 1;
    if (token->starts_directive) {
      next = directive_end(token, cutter.end);
      read_directive(&cutter, token, next);
    } else {
      read_code(&cutter, token, previous);
      previous = token;
    }
  }
  if (cutter.draft.start) {
    cutter.draft.is_in_body = true; /* so that an unfinished definition is kept */
    finish_draft(&cutter, cutter.end);
  }
  g_ptr_array_unref(cutter.names);
}
