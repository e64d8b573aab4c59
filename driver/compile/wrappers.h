/* A macro or an enumerator is checked through a function that uses it. The report knows
 * that function by the name of the macro. */
#ifndef TWINCALL_COMPILE_WRAPPERS_H
#define TWINCALL_COMPILE_WRAPPERS_H

#include "subject/subject.h"

typedef struct {
  char *name;
  GPtrArray *types; /* that it may have; none if nothing is known */
} MacroParameter;

typedef struct {
  char *name;
  char *header[SIDE_COUNT];
  unsigned line[SIDE_COUNT];
  GPtrArray *parameters;
  bool has_parameters; /* a list of them, which may be empty */
  bool is_statement;
  bool is_enumerator;
} Wrappable;

GPtrArray *wrappables_new(void);

/* Adds a unit to each side for those that can be used alike on both, and notes them in `wrapped`.
 */
bool wrappers_add(Subject *subject, const GPtrArray *wrappables, GError **error);

/* A text of the plugin's or the worker's, with the names of the macros for those of the functions.
 */
char *wrappers_rename(const char *text, size_t size);

#endif
