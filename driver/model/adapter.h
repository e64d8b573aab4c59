/* One line of C++ from the plugin: a function with C's types that calls C++, or a type for those.
 */
#ifndef TWINCALL_MODEL_ADAPTER_H
#define TWINCALL_MODEL_ADAPTER_H

#include "support/item.h"

typedef struct {
  Item item;
  char *name; /* of several with one name, the first that compiles counts */
  char *code;
  char *file; /* of what it calls */
  long long line;
  char *word; /* by which to find the header, unless `file` is one; or empty */
  bool is_type;
} Adapter;

extern const ItemType adapter_type;

#endif
