/* Splits C or C++ into tokens, without preprocessing it. Comments and spacing are dropped. */
#ifndef TWINCALL_SUPPORT_TOKENS_H
#define TWINCALL_SUPPORT_TOKENS_H

#include <glib.h>
#include <stdbool.h>

/* A word, a number, a literal in quotes, or one character of punctuation. */
typedef struct {
  const char *start; /* in the text that was split */
  unsigned length;
  unsigned line;
  bool is_in_directive;
  bool starts_directive;
  bool is_joined; /* it touches the token before, and that matters: `a++ + b`, `#define F(x)` */
} Token;

/* `text` ends in a NUL, after `size` bytes. */
GArray *tokens_split(const char *text, size_t size);

bool token_is(const Token *token, const char *text);
bool token_is_word(const Token *token);
bool tokens_equal(const Token *a, const Token *b);
char *token_text(const Token *token);

/* Compares `count` tokens, and also the spacing and line breaks that affect their meaning. */
bool token_runs_equal(const Token *a, const Token *b, unsigned count);

/* The token after the directive that begins at `start`, or `end`. */
const Token *directive_end(const Token *start, const Token *end);

#endif
