/* A witness that runs one of the project's own executables, as data. */
#ifndef TWINCALL_MODEL_INVOCATION_H
#define TWINCALL_MODEL_INVOCATION_H

#include "model/finding.h"

typedef enum {
  DETAIL_UNKNOWN,
  DETAIL_ARGUMENT,
  DETAIL_VARIABLE,
  DETAIL_FILE,
  DETAIL_STDIN,
  DETAIL_DATA, /* of a harness */
  DETAIL_CASE,
  DETAIL_AMENDMENT,
} DetailKind;

/* One thing that the executable is given. DETAIL_CASE names the only test case to run, and calls
 * are then counted from its start. An amendment replaces one argument of one call in a test. */
typedef struct {
  Item item;
  DetailKind kind;
  char *name;  /* of the variable, the file, the case or the called function; or "" */
  char *bytes; /* hexadecimal; a number is its digits */

  /* The remaining fields are NULL except in an amendment. */
  char *parameter;
  char *length; /* the parameter that holds the length of `parameter`; or NULL */
  char *caller; /* the file with the call */
  Call *call;
} Detail;

typedef enum { INVOKES_TOOL, INVOKES_TEST, INVOKES_HARNESS } InvocationKind;

struct Invocation {
  Item item;
  InvocationKind kind;
  char *file;
  char *name;           /* its argv[0] */
  char *caller;         /* the file with the call that differed; NULL if none did */
  long long occurrence; /* which call of the target that was, from 1; or NO_NUMBER */
  GPtrArray *details;
};

extern const ItemType invocation_type;

/* The first of that kind, or NULL. */
const Detail *invocation_detail(const Invocation *invocation, DetailKind kind);

#endif
