/* What the text of a macro says about its use as an expression. */
#ifndef TWINCALL_SYNTAX_MACRO_SHAPE_H
#define TWINCALL_SYNTAX_MACRO_SHAPE_H

#include "syntax/outline.h"

/* The number of its parameters, or -1 if it cannot stand where a call does. */
int macro_arity(const Macro *macro);

/* How two versions may differ although they give equal values for equal plain arguments, or NULL.
 */
const char *macro_hidden_difference(const Macro *before, const Macro *after);

#endif
