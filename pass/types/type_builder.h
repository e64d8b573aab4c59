/* What the files behind type_table.h share. */
#ifndef TWINCALL_TYPE_BUILDER_H
#define TWINCALL_TYPE_BUILDER_H

#include "type_table.h"

/* From the DWARF 5 standard, tables 7.3 and 7.11. */
enum {
  DW_TAG_array_type = 0x01,
  DW_TAG_class_type = 0x02,
  DW_TAG_enumeration_type = 0x04,
  DW_TAG_member = 0x0d,
  DW_TAG_pointer_type = 0x0f,
  DW_TAG_reference_type = 0x10,
  DW_TAG_structure_type = 0x13,
  DW_TAG_subroutine_type = 0x15,
  DW_TAG_typedef = 0x16,
  DW_TAG_union_type = 0x17,
  DW_TAG_inheritance = 0x1c,
  DW_TAG_base_type = 0x24,
  DW_TAG_const_type = 0x26,
  DW_TAG_volatile_type = 0x35,
  DW_TAG_restrict_type = 0x37,
  DW_TAG_rvalue_reference_type = 0x42,
  DW_TAG_atomic_type = 0x47,
  DW_ATE_boolean = 0x02,
  DW_ATE_complex_float = 0x03,
  DW_ATE_float = 0x04,
  DW_ATE_signed = 0x05,
  DW_ATE_signed_char = 0x06,
};

struct type_table {
  GByteArray *bytes;
  GHashTable *ids;           /* debug node to type_id */
  GHashTable *names;         /* text to its offset */
  GHashTable *typedef_names; /* of structs that have no tag */
  GPtrArray *unfinished;     /* pointer types, whose targets wait so that cycles end */
  GArray *callbacks;         /* likewise, of struct callback */
  const struct unit *marked; /* the new revision, whose marks count */
  parameter_namer *parameter_names;
  void *namer_context;
  GHashTable *internal_headers; /* their tidy paths */
};

struct callback {
  type_id pointer;
  LLVMMetadataRef signature;
  struct debug_node declaration;
};

struct member {
  const char *name;
  const char *spelling;
  type_id type;
  struct tc_member place;
};

/* type_table.c */
struct tc_type *type_at(const struct type_table *table, type_id id);
type_id new_type(struct type_table *table, enum tc_type_kind kind, const char *name, uint64_t size);
type_id add_type(struct type_table *table, LLVMMetadataRef node); /* pointers stay unfinished */
void refer(struct type_table *table, uint32_t field, uint32_t target);
void set_members(struct type_table *table, type_id id, const GArray *members);
bool is_transparent(unsigned tag);

/* signatures.c */
const char *spell(LLVMMetadataRef type);

/* 0 unless the type is a function pointer and callbacks are wanted. Each declaration gets a type of
 * its own, since it names the parameters in its own way. */
type_id add_callback_pointer(struct type_table *table, LLVMMetadataRef type,
                             const struct debug_node *declaration);
void finish_callback(struct type_table *table);

#endif
