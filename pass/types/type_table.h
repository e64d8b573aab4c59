/* Turns debug information into the table that runtime/types.h describes. */
#ifndef TWINCALL_TYPE_TABLE_H
#define TWINCALL_TYPE_TABLE_H

#include "revisions/unit.h"

struct type_table;

struct type_table *type_table_new(void);
void type_table_free(struct type_table *table);

/* Describes a unit's variables and named structs. The new unit comes first. */
void type_table_add_unit(struct type_table *table, struct unit *unit);

type_id type_table_add(struct type_table *table, LLVMMetadataRef type);

/* The source signature of a function. Each parameter's position is that of its first machine
 * argument in `offsets`. Parameters that cannot be matched with machine arguments are left out. */
type_id type_table_add_signature(struct type_table *table, LLVMValueRef function,
                                 const uint64_t *offsets, bool follows_casts);

/* From now on function pointers in signatures and structs have their parameters, and fields their
 * spelling. The namer gives the parameters' names in a declaration, as strings that last. */
typedef GPtrArray *parameter_namer(const struct debug_node *declaration, void *context);
void type_table_describe_callbacks(struct type_table *table, parameter_namer *namer, void *context);

/* From now on, what this header defines is as private as what a source does. */
void type_table_hide_header(struct type_table *table, const char *path);

/* casts.c: the one type of the locals that take a parameter's value, or with number 0 give the
 * result. NULL if there is none, or more than one. */
LLVMMetadataRef type_behind_cast(LLVMValueRef function, unsigned number);

bool is_header(const char *file);

/* Valid until the next addition. */
const struct tc_type *type_table_get(const struct type_table *table, type_id id);
const void *type_table_bytes(const struct type_table *table, size_t *size);

#endif
