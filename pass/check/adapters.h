/* The worker calls only C. So C++ is called through adapters: one-line functions with C's types,
 * which the plugin writes and the driver compiles for a second analysis. */
#ifndef TWINCALL_ADAPTERS_H
#define TWINCALL_ADAPTERS_H

#include "check.h"

/* The groups of C++ types that adapters tell apart. */
enum cxx_form {
  CXX_OTHER,
  CXX_VOID,
  CXX_NUMBER,
  CXX_ENUM,
  CXX_STRING,
  CXX_NUMBERS, /* a vector of numbers */
  CXX_STRINGS,
  CXX_CLASS, /* a class that a header of the project defines */
  CXX_OWNER, /* a unique_ptr */
};

enum cxx_passing { CXX_BY_VALUE, CXX_BY_REFERENCE, CXX_BY_MOVE, CXX_BY_POINTER };

/* The names of classes and enums are interned. */
struct cxx_type {
  enum cxx_form form;
  enum cxx_passing passing;
  bool is_const;
  LLVMMetadataRef node; /* without the pointer, reference and qualifiers */
  const char *name;     /* qualified, as in shop::Order */
  const char *element;  /* the element type of a vector or unique_ptr */
};

/* cxx_types.c */
struct cxx_type cxx_type_of(LLVMMetadataRef source);
const char *cxx_name_of(LLVMMetadataRef node);
const char *cxx_identifier(const char *text); /* a name that C allows */

/* A C++ function, method or constructor that needs an adapter. */
struct cxx_call {
  const char *name;   /* of its adapter */
  const char *owner;  /* the class, or NULL */
  const char *callee; /* NULL for a constructor */
  bool has_object;
  bool is_const;
  struct cxx_type result;
  unsigned count;
  struct cxx_type parameters[TC_MOST_PARAMETERS];
  const char *parameter_names[TC_MOST_PARAMETERS];
};

/* adapter_text.c. Each returns C++ code on one line. A GStrv holds alternative adapters to try, the
 * best first, and may be empty. */
GStrv adapters_of_call(const struct cxx_call *call);
char *adapter_of_class(const char *name);
char *adapter_of_destructor(const char *name);
char *adapter_of_text(const char *name, LLVMMetadataRef class); /* prints its fields; or NULL */
char *adapter_of_enum(const struct cxx_type *type);
GStrv adapters_of_getter(const char *name, const char *owner, const char *field,
                         const struct cxx_type *type);
char *adapter_of_setter(const char *name, const char *owner, const char *field,
                        const struct cxx_type *type); /* or NULL */

/* adapters.c: adds to the analysis the adapters for the classes and functions that bear on a
 * change. */
void list_adapters(const struct check *check);

#endif
