/* What the text of a macro says about its use in place of a call. */
#ifndef TWINCALL_SYNTAX_MACRO_SHAPE_H
#define TWINCALL_SYNTAX_MACRO_SHAPE_H

#include "syntax/outline.h"

/* The number of its parameters, or -1 if it cannot stand where a call does. */
int macro_arity(const Macro *macro);

/* Whether it is one `do ... while (0)` or one block, which does not return or jump out. */
bool macro_is_statement(const Macro *macro);

/* What the macro does with parameter p, counted from 0: the fields that it uses as `p->field`, and
 * whether it has `*p` or `p[i]`. */
GPtrArray *macro_fields_behind(const Macro *macro, int parameter);
bool macro_dereferences(const Macro *macro, int parameter);

/* Why two versions of a macro may behave differently even if they give equal values for simple
 * arguments, as when one evaluates an argument twice. NULL if there is no such reason. */
const char *macro_hidden_difference(const Macro *before, const Macro *after);

#endif
