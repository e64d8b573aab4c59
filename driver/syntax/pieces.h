/* Cuts a file into its definitions: functions, variables, types and macros. It works on tokens, so
 * the result is the same under any compiler, and whatever the comments, spacing and order. */
#ifndef TWINCALL_SYNTAX_PIECES_H
#define TWINCALL_SYNTAX_PIECES_H

#include "support/tokens.h"

/* One definition. */
typedef struct {
  char *path;
  unsigned first_line;
  unsigned last_line;
  bool is_static;
  bool is_declaration; /* of a type or a variable */
  GPtrArray *names;    /* that it defines */
  GHashTable *words;   /* that it uses, with those of the #if lines around it */
  char *digest;        /* of its tokens, and of those lines */
} Piece;

GPtrArray *pieces_new(void);
void pieces_add(GPtrArray *pieces, const char *path, const GArray *tokens);

#endif
