/* A macro or an enumerator is checked through a *wrapper*: a generated function that uses it. The
 * report calls the wrapper by the name of the macro. */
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
  bool has_parameters; /* it is function-like, even if the list is empty */
  bool is_statement;
  bool is_enumerator;
} Wrappable;

GPtrArray *wrappables_new(void);

/* Adds units with the wrappers that compile on both sides, and lists those in the subject's
 * `wrapped`. */
bool wrappers_add(Subject *subject, const GPtrArray *wrappables, GError **error);

/* Replaces wrappers' names in output of the plugin or the worker: twincall_macro_MAX becomes
 * MAX. */
char *wrappers_rename(const char *text, size_t size);

#endif
