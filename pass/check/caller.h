/* What a caller does besides passing generated values: it passes variable arguments and the
 * project's constants, sets fields, defines functions, and repeats or nests calls. */
#ifndef TWINCALL_CALLER_H
#define TWINCALL_CALLER_H

#include "flow.h"
#include "shapes.h"
#include "worker/supplies.h"

/* variadics.c */
bool is_variadic(const struct symbol *function);
enum list_fate { LIST_IS_READ, LIST_IS_FOR_PRINTF, LIST_ESCAPES };
enum list_fate fate_of_list(const struct symbol *function);

/* readings.c: makes each `va_arg` report the type that it is about to read, its "reading". Returns
 * the table of readings, as type_id. */
GArray *announce_readings(struct check *check);

/* descriptors.c. A descriptor is a public constant that is passed by address, as in &sha256_desc.
 * Adds those that fit the parameter to the entry's reach, and returns whether any does. */
bool offer_descriptors(struct check *check, struct entry *entry, const struct tc_type *parameter);
LLVMValueRef emit_descriptors(struct check *check, uint64_t *count);

/* fields.c: which fields of the caller's structs the caller sets. */
struct field_uses;
struct field_uses *read_field_uses(const struct check *check);
void free_field_uses(struct field_uses *uses);
bool is_callers_field(const struct field_uses *uses, const struct tc_type *type, uint32_t index);
int length_of_field(const struct field_uses *uses, const struct tc_type *type,
                    /* Returns the field that holds this pointer field's length or end, or -1. */
                    uint32_t index);

/* setters.c: the steps of a sequence that set the caller's fields. */
struct setter {
  const char *name;
  unsigned kind;
  bool is_zeroed;
  type_id signature[TC_SIDES];
};
void find_setters(struct check *check);
void add_setter_rows(struct check *check, GPtrArray *rows);

/* supplied.c: redirects calls of functions that the user must define to generated callbacks.
 * Returns a signature with one callback parameter for each, or 0 if there is none. */
type_id route_supplied_functions(struct check *check);

/* manners.c */
void note_manners(struct check *check, struct entry *entry);

/* supplies.c. Call prepare_supplies before prepare_clones redirects calls, and emit_supplies
 * after. */
struct supplies {
  GArray *readings;
  type_id functions;
};
struct supplies prepare_supplies(struct check *check);
void emit_supplies(struct check *check, struct supplies supplies);

#endif
