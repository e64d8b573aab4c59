#include "triage/names.h"

#include "sources/unit.h"
#include "support/strings.h"
#include "syntax/constants.h"
#include "syntax/pieces.h"

#include <string.h>

typedef struct {
  const Token *first;
  const Token *end;
} Span;

/* The macros and enumerators that the source uses with one field, variable or result. */
typedef struct {
  const Constants *constants;
  GPtrArray *names;
  GPtrArray *flags; /* those of them that are used with | & ^ or ~ */
} Uses;

static bool is_one_of(const Token *token, const char *punctuation) {
  return strchr(punctuation, *token->start) != NULL;
}

static bool add_use(Uses *uses, const Token *token, bool is_flag) {
  g_autofree char *name = token_is_word(token) ? token_text(token) : NULL;
  long long value = 0;
  if (!name || !constants_value(uses->constants, name, &value))
    return false;
  strings_add_once(uses->names, name);
  if (is_flag)
    strings_add_once(uses->flags, name);
  return true;
}

/* Reads what follows a variable or a field: `= A`, `!= A`, `|= A | B`, `& ~(A | B)`. */
static void read_operands(Uses *uses, const Token *token, const Token *end) {
  bool is_flag = false;
  if (!is_one_of(token, "=!|&^") || token[1].is_joined)
    return;
  for (; token + 1 < end; token++) {
    is_flag |= is_one_of(token, "|&^~");
    if (is_one_of(token, "=!|&^~("))
      continue;
    if (!is_one_of(token + 1, "|&;),?") ||
        !add_use(uses, token, is_flag || token_is(token + 1, "|")) || !token_is(token + 1, "|") ||
        (token + 2 < end && token_is(token + 2, "|")))
      return;
  }
}

static void find_uses_of(Uses *uses, Span span, const Token *name) {
  for (const Token *token = span.first; token + 2 < span.end; token++)
    if (tokens_equal(token, name))
      read_operands(uses, token + 1, span.end);
}

/* Reads `return A;`, `return x ? A : B;` and `return status;`. */
static void find_returned(Uses *uses, Span function) {
  bool is_returning = false;
  for (const Token *token = function.first; token + 1 < function.end; token++) {
    bool follows_return = is_returning && token_is(token - 1, "return");
    if (is_returning && (follows_return || is_one_of(token - 1, "?:|")) &&
        is_one_of(token + 1, ";:|") &&
        !add_use(uses, token, token_is(token - 1, "|") || token_is(token + 1, "|")) &&
        follows_return && token_is_word(token))
      find_uses_of(uses, function, token);
    is_returning = token_is(token, "return") || (is_returning && !token_is(token, ";"));
  }
}

/* The field or variable that an expression ends in: `flags` for `list->items[2].flags`. */
static const Token *last_name_in(const GArray *tokens) {
  for (guint i = tokens->len; i-- > 0;)
    if (token_is_word(&g_array_index(tokens, Token, i)))
      return &g_array_index(tokens, Token, i);
  return NULL;
}

/* Collects the constants that `function` uses with `name`, or that it returns if `name` is NULL. */
static void search_function(Uses *uses, Revision *revision, const char *path, const char *function,
                            const Token *name) {
  const Outline *outline = revision_outline(revision, path);
  g_autoptr(GPtrArray) pieces = pieces_new();
  if (g_hash_table_contains(outline->definitions, function))
    pieces_add(pieces, path, outline->tokens);
  FOR_EACH (const Piece *, piece, pieces) {
    if (!strings_contain(piece->names, function))
      continue;
    unsigned count = 0;
    const Token *first = outline_tokens_on(outline, piece->first_line,
                                           piece->last_line - piece->first_line + 1, &count);
    if (name)
      find_uses_of(uses, (Span){first, first + count}, name);
    else
      find_returned(uses, (Span){first, first + count});
  }
}

/* Constants are of one set if they agree up to the first underscore: ERR_FULL and ERR_EMPTY. */
static bool are_of_one_set(const char *one, const char *other) {
  size_t length = strcspn(one, "_");
  return one[length] && strncmp(one, other, length + 1) == 0;
}

/* Another struct may have a field of the same name, with other constants. So a constant used in
 * other functions is added only if the finding's own functions use one of the same set, or if they
 * use none and all of the constants are of one set. */
static void add_uses_elsewhere(Uses *own, const Uses *all) {
  g_autoptr(GPtrArray) examples = strings_new();
  strings_extend(examples, own->names);
  if (examples->len == 0 && all->names->len > 0) {
    FOR_EACH (const char *, name, all->names)
      if (!are_of_one_set(all->names->pdata[0], name))
        return;
    strings_add(examples, all->names->pdata[0]);
  }
  FOR_EACH (const char *, name, all->names) {
    FOR_EACH (const char *, example, examples) {
      if (!are_of_one_set(example, name))
        continue;
      strings_add_once(own->names, name);
      if (strings_contain(all->flags, name))
        strings_add_once(own->flags, name);
    }
  }
}

/* NULL unless exactly one of the names has this value. */
static const char *only_name_for(const Uses *uses, const GPtrArray *names, long long value) {
  const char *found = NULL;
  FOR_EACH (const char *, name, names) {
    long long own = 0;
    if (!constants_value(uses->constants, name, &own) || own != value)
      continue;
    if (found)
      return NULL;
    found = name;
  }
  return found;
}

static char *spell(const Uses *uses, long long value) {
  const char *whole = only_name_for(uses, uses->names, value);
  if (whole || value <= 0)
    return g_strdup(whole);
  g_autoptr(GPtrArray) parts = strings_new();
  guint64 rest = (guint64)value;
  for (guint64 bit = 1; bit && bit <= (guint64)value; bit <<= 1) {
    const char *name = rest & bit ? only_name_for(uses, uses->flags, (long long)bit) : NULL;
    if (name)
      strings_add(parts, name);
    rest &= name ? ~bit : G_MAXUINT64;
  }
  if (parts->len == 0)
    return NULL;
  if (rest)
    strings_add_printf(parts, "%#" G_GINT64_MODIFIER "x", rest);
  return strings_join(parts, " | ");
}

static GPtrArray *compiled_files(const Subject *subject, Side side) {
  g_autoptr(GHashTable) read = units_dependencies(subject->units[side]);
  GPtrArray *paths = string_set_sorted(read);
  for (guint i = paths->len; i-- > 0;)
    if (g_path_is_absolute(paths->pdata[i]))
      g_ptr_array_remove_index(paths, i);
  return paths;
}

static char *name_on_side(const Subject *subject, Side side, const Finding *finding,
                          const Token *name, long long value) {
  Revision *revision = subject->revisions[side];
  g_autoptr(GPtrArray) paths = compiled_files(subject, side);
  g_autoptr(Constants) constants = constants_new();
  FOR_EACH (const char *, path, paths)
    constants_add(constants, revision_outline(revision, path)->tokens);
  g_autoptr(GPtrArray) own_names = strings_new();
  g_autoptr(GPtrArray) own_flags = strings_new();
  g_autoptr(GPtrArray) all_names = strings_new();
  g_autoptr(GPtrArray) all_flags = strings_new();
  Uses own = {constants, own_names, own_flags};
  Uses all = {constants, all_names, all_flags};
  g_autoptr(GPtrArray) functions = strings_of(WORDS(finding->seen.target));
  FOR_EACH (const char *, function, finding->cause)
    if (name) /* for a result only the target counts: helpers may return other codes */
      strings_add_once(functions, function);
  FOR_EACH (const char *, path, paths) {
    const GArray *tokens = revision_outline(revision, path)->tokens;
    const Token *first = (const Token *)tokens->data;
    FOR_EACH (const char *, function, functions)
      search_function(&own, revision, path, function, name);
    if (name && tokens->len > 0)
      find_uses_of(&all, (Span){first, first + tokens->len}, name);
    else if (tokens->len > 0 && own.names->len > 0)
      find_returned(&all, (Span){first, first + tokens->len});
  }
  add_uses_elsewhere(&own, &all);
  /* One constant alone is more likely a limit or a size than a code. */
  return own.names->len > 1 || own.flags->len > 0 ? spell(&own, value) : NULL;
}

void names_add_remarks(const Subject *subject, Finding *finding) {
  const FindingPlace *place = finding->seen.place;
  if (!place || !finding->seen.values || place->kind != PLACE_VALUE || !place->expression)
    return;
  g_autoptr(GArray) tokens = tokens_split(place->expression, strlen(place->expression));
  bool is_result = finding->kind == FINDING_RETURN && tokens->len == 1;
  const Token *name = is_result ? NULL : last_name_in(tokens);
  for (Side side = OLD; side < SIDE_COUNT && (name || is_result); side++) {
    Value *value = side == OLD ? finding->seen.values->old : finding->seen.values->new;
    gint64 number = 0;
    if (value->kind != VALUE_INTEGER || !value->literal || value->name || value->remark ||
        value->mark != NO_NUMBER ||
        !g_ascii_string_to_signed(value->literal, 10, G_MININT64, G_MAXINT64, &number, NULL))
      continue;
    g_autofree char *spelling = name_on_side(subject, side, finding, name, number);
    value->remark = spelling ? g_strdup_printf("(%s)", spelling) : NULL;
  }
}
