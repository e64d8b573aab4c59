/* A macro has no types, so many functions might wrap it. A *form* is one choice of parameter types
 * and result for that function. The compiler then tells which forms make sense. */
#ifndef TWINCALL_COMPILE_MACRO_FORMS_H
#define TWINCALL_COMPILE_MACRO_FORMS_H

#include "compile/wrappers.h"

typedef enum {
  RETURNS_INTEGER,
  RETURNS_REAL,
  RETURNS_POINTER,
  RETURNS_STRING,
  RETURNS_NOTHING
} Returns;

typedef struct {
  GPtrArray *types; /* of the parameters */
  Returns returns;
} Form;

/* A MacroParameter for each parameter, with the types that its uses suggest. For `p->next`, those
 * are pointers to the structs that have a field `next`. */
GPtrArray *macro_parameters_guess(Revision *revision, const char *header, const Macro *macro,
                                  int count);

/* The likeliest first. */
GPtrArray *forms_of(const Wrappable *item);

/* Both append a function on one line. The second passes a struct as the given argument, so that if
 * the macro hands it to a function, the compiler's error names the type that is expected. */
void form_append(GString *code, const Wrappable *item, const Form *form, const char *name);
void form_append_question(GString *code, const Wrappable *item, guint parameter, const char *name);
char *form_read_answer(const char *error); /* the type, or NULL */

#endif
