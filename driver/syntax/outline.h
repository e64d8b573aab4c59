/* What the text of one file shows without a compiler. It serves to choose what to compile, and to
 * notice changes that the compiler never saw. Only the plugin decides whether compiled code
 * changed. */
#ifndef TWINCALL_SYNTAX_OUTLINE_H
#define TWINCALL_SYNTAX_OUTLINE_H

#include "support/tokens.h"

typedef struct {
  /* The tokens after the name in all its #defines, separated by spaces, with each parameter as @
   * and a number: `#define F(a) a + 1` gives "( @1 ) @1 + 1 ". */
  GString *definition;
  unsigned line;
  bool has_parameters;
} Macro;

/* The lines between one #if, #elif or #else and the matching #elif, #else or #endif. */
typedef struct {
  unsigned first_line;
  unsigned last_line;
  const Token *directive; /* the # that opens it */
  const Token *body;      /* the token after that directive */
  const Token *closing;   /* the # that ends it */
} Branch;

typedef struct {
  GArray *tokens;
  GPtrArray *includes;      /* each name with its opening quote or angle bracket */
  GHashTable *words;        /* all identifiers */
  GHashTable *code_words;   /* those outside directives */
  GHashTable *definitions;  /* functions and variables */
  GHashTable *exports;      /* those of them that are not static */
  GHashTable *declarations; /* prototypes and extern variables */
  GHashTable *macros;       /* name to Macro */
  GArray *branches;         /* an inner one comes before the one around it */
  bool has_mark;            /* TWINCALL_DIFF */
} Outline;

/* The text must outlive the outline. */
Outline *outline_new(const char *text, size_t size);
void outline_free(Outline *outline);

/* The tokens on a range of lines. */
const Token *outline_tokens_on(const Outline *outline, unsigned first_line, unsigned line_count,
                               unsigned *count);

/* The innermost branch around a line, or NULL. */
const Branch *outline_branch_at(const Outline *outline, unsigned line);

/* The branch that encloses this one's whole #if, and the previous branch of the same #if. Each is
 * NULL if there is none. */
const Branch *outline_branch_around(const Outline *outline, const Branch *branch);
const Branch *outline_branch_before(const Outline *outline, const Branch *branch);

#endif
