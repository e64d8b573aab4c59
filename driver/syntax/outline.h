/* What the text of one file shows without a compiler. It serves to choose what to compile, and to
 * notice changes that the compiler never saw. Whether compiled code changed is the plugin's call.
 */
#ifndef TWINCALL_SYNTAX_OUTLINE_H
#define TWINCALL_SYNTAX_OUTLINE_H

#include "support/tokens.h"

typedef struct {
  GString *definition; /* of all its #defines: words with spaces between, parameters by number */
  unsigned line;
  bool has_parameters;
} Macro;

/* The lines between one #if, #elif or #else and the next directive of its kind. */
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

/* The branch that holds this one's whole #if; the one before an #elif or #else. Or NULL. */
const Branch *outline_branch_around(const Outline *outline, const Branch *branch);
const Branch *outline_branch_before(const Outline *outline, const Branch *branch);

#endif
