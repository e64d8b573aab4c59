#include "syntax/constants.h"

#include <string.h>

enum { DEEPEST = 16, WIDTH = 64 };

/* A constant's value is that of the tokens from `first` to `end` (0 if none), plus `count`. */
typedef struct {
  const Token *first;
  const Token *end;
  long long count; /* of the enumerators since the last one with an `=` */
  bool is_doubtful;
} Definition;

struct Constants {
  GHashTable *definitions; /* by name */
};

Constants *constants_new(void) {
  Constants *constants = g_new(Constants, 1);
  constants->definitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  return constants;
}

void constants_free(Constants *constants) {
  g_hash_table_unref(constants->definitions);
  g_free(constants);
}

static void define(Constants *constants, const Token *name, Definition definition) {
  char *key = token_text(name);
  const Definition *known = g_hash_table_lookup(constants->definitions, key);
  unsigned length = (unsigned)(definition.end - definition.first);
  if (known)
    definition.is_doubtful |= known->is_doubtful || known->count != definition.count ||
                              known->end - known->first != length ||
                              !token_runs_equal(known->first, definition.first, length);
  g_hash_table_insert(constants->definitions, key, g_memdup2(&definition, sizeof definition));
}

/* `token` follows the opening brace. Reading stops at a directive, since an #if may skip
 * enumerators and so shift the values of the rest. */
static void read_enumerators(Constants *constants, const Token *token, const Token *end) {
  Definition next = {token, token, 0, false};
  while (token + 1 < end && token_is_word(token) && !token->is_in_directive) {
    const Token *name = token++;
    if (token_is(token, "=")) {
      next = (Definition){.first = ++token};
      while (token < end && !token_is(token, ",") && !token_is(token, "}"))
        token++;
      next.end = token;
    }
    if (token == end || !(token_is(token, ",") || token_is(token, "}")))
      return;
    define(constants, name, next);
    next.count++;
    if (token_is(token++, "}"))
      return;
  }
}

void constants_add(Constants *constants, const GArray *tokens) {
  const Token *token = (const Token *)tokens->data;
  for (const Token *end = token + tokens->len; end - token > 3; token++) {
    if (token->starts_directive && token_is(token + 1, "define")) {
      const Token *after = directive_end(token, end);
      if (after > token + 3 && !token[3].is_joined)
        define(constants, token + 2, (Definition){token + 3, after, 0, false});
    } else if (token_is(token, "enum")) {
      const Token *brace = token + (token_is_word(token + 1) ? 2 : 1);
      if (token_is(brace, "{"))
        read_enumerators(constants, brace + 1, end);
    }
  }
}

typedef struct {
  const Constants *constants;
  const Token *next;
  const Token *end;
  int depth;
  bool has_failed;
} Reader;

static bool take(Reader *reader, const char *text) {
  bool is_next = reader->next < reader->end && token_is(reader->next, text);
  reader->next += is_next;
  return is_next;
}

static bool evaluate(const Constants *constants, const char *name, int depth, guint64 *value);
static guint64 read_bits(Reader *reader);

static guint64 read_word(Reader *reader) {
  g_autofree char *word = token_text(reader->next);
  guint64 value = 0;
  char *suffix = word;
  if (token_is_word(reader->next++)) {
    reader->has_failed |= !evaluate(reader->constants, word, reader->depth + 1, &value);
    return value;
  }
  value = g_ascii_strtoull(word, &suffix, 0);
  reader->has_failed |= suffix == word || suffix[strspn(suffix, "uUlL")] != '\0';
  return value;
}

static guint64 read_operand(Reader *reader) {
  reader->has_failed |= reader->next == reader->end || reader->depth > DEEPEST;
  if (reader->has_failed)
    return 0;
  guint64 value = 0;
  reader->depth++;
  if (take(reader, "-")) {
    value = -read_operand(reader);
  } else if (take(reader, "~")) {
    value = ~read_operand(reader);
  } else if (take(reader, "(")) {
    value = read_bits(reader);
    reader->has_failed |= !take(reader, ")");
  } else {
    value = read_word(reader);
  }
  reader->depth--;
  return value;
}

static guint64 read_sum(Reader *reader) {
  guint64 value = read_operand(reader);
  for (;;) {
    if (take(reader, "+"))
      value += read_operand(reader);
    else if (take(reader, "-"))
      value -= read_operand(reader);
    else
      return value;
  }
}

static guint64 read_shift(Reader *reader) {
  guint64 value = read_sum(reader);
  if (!take(reader, "<"))
    return value;
  guint64 places = take(reader, "<") ? read_sum(reader) : WIDTH;
  reader->has_failed |= places >= WIDTH;
  return value << places % WIDTH;
}

static guint64 read_bits(Reader *reader) {
  guint64 value = read_shift(reader);
  while (take(reader, "|"))
    value |= read_shift(reader);
  return value;
}

static bool evaluate(const Constants *constants, const char *name, int depth, guint64 *value) {
  const Definition *definition = g_hash_table_lookup(constants->definitions, name);
  if (!definition || definition->is_doubtful)
    return false;
  Reader reader = {constants, definition->first, definition->end, depth, false};
  *value = (reader.next == reader.end ? 0 : read_bits(&reader)) + (guint64)definition->count;
  return !reader.has_failed && reader.next == reader.end;
}

bool constants_value(const Constants *constants, const char *name, long long *value) {
  guint64 bits = 0;
  bool is_known = evaluate(constants, name, 0, &bits);
  *value = (long long)bits;
  return is_known;
}
