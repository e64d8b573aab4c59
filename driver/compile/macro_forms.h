/* A macro has no types, so there are many functions that might wrap it. The compiler then tells
 * which of these forms make sense. */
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

/* The types that the text suggests for each parameter: a struct with the fields that it names. */
GPtrArray *macro_parameters_guess(Revision *revision, const char *header, const Macro *macro,
                                  int count);

/* The likeliest first. */
GPtrArray *forms_of(const Wrappable *item);

/* Both append one line. The second passes a value of no known type as one argument, so that an
 * error names the type which a function expects there. */
void form_append(GString *code, const Wrappable *item, const Form *form, const char *name);
void form_append_question(GString *code, const Wrappable *item, guint parameter, const char *name);
char *form_read_answer(const char *error); /* the type, or NULL */

#endif
