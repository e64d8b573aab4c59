/* An adapter lets the worker call C++. It is one line of C++ that the plugin generates: a wrapper
 * function with only C types in its signature, or a type that the wrappers need. */
#ifndef TWINCALL_MODEL_ADAPTER_H
#define TWINCALL_MODEL_ADAPTER_H

#include "support/item.h"

typedef struct {
  Item item;
  char *name; /* of several with one name, the first that compiles counts */
  char *code;
  char *file; /* with `line`, the location of the C++ that it wraps */
  long long line;
  char *word; /* a name to look for in the headers, if `file` is no public header; or empty */
  bool is_type;
} Adapter;

extern const ItemType adapter_type;

#endif
