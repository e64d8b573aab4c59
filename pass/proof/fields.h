/* Lets a proof pass over private structs whose fields were put in another order. */
#ifndef TWINCALL_FIELDS_H
#define TWINCALL_FIELDS_H

#include "revisions/unit.h"

/* A type without its typedefs and qualifiers. A struct without a tag has its typedef's name. */
struct source_type {
  LLVMMetadataRef node;
  struct debug_node about;
};
struct source_type resolve_type(LLVMMetadataRef type);

/* fields.c: if the new revision cannot tell where those fields lie, moves them back in its code.
 * The functions that it alters go into the set `altered`. */
void undo_reordering(const GPtrArray *units, GHashTable *altered);

/* An instruction that takes the address of a field. */
struct field_access {
  const struct symbol *function;
  LLVMValueRef instruction;
  const char *owner;
  const char *field;
};

/* typing.c: whether all of the new revision reaches the structs of these names only through their
 * fields, one at a time. It appends the accesses to all structs that lead to them. */
bool is_blind_to_order(const GPtrArray *units, GHashTable *names, GArray *accesses);

#endif
