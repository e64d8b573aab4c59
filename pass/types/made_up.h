/* Adds types that no declaration has to the table. Like any addition, these move the table. */
#ifndef TWINCALL_MADE_UP_H
#define TWINCALL_MADE_UP_H

#include "type_table.h"

struct made_up_parameter {
  const char *name;
  const char *spelling;
  type_id type; /* of at most eight bytes */
};

type_id made_up_number(struct type_table *table, enum tc_type_kind kind, const char *name,
                       uint64_t size);
type_id made_up_pointer(struct type_table *table, type_id target, bool is_target_const);
type_id made_up_signature(struct type_table *table, const struct made_up_parameter *parameters,
                          unsigned count); /* of a function that returns nothing */

/* A pointer to the function that a subprogram declares. */
type_id made_up_callback(struct type_table *table, LLVMMetadataRef subprogram);

struct made_up_parameter parameter_of_type(struct type_table *table, LLVMMetadataRef type);
struct made_up_parameter parameter_like(const struct type_table *table,
                                        const struct tc_member *member);
type_id id_of_type(const struct type_table *table, const struct tc_type *type);

#endif
