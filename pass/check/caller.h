/* What a caller does besides passing generated values: it passes variable arguments and the
 * project's constants, sets fields, defines functions, and calls in unusual manners. */
#ifndef TWINCALL_CALLER_H
#define TWINCALL_CALLER_H

#include "flow.h"
#include "shapes.h"
#include "worker/supplies.h"

/* variadics.c */
bool is_variadic(const struct symbol *function);
enum list_fate { LIST_IS_READ, LIST_IS_FOR_PRINTF, LIST_ESCAPES };
enum list_fate fate_of_list(const struct symbol *function);

/* readings.c: has each `va_arg` announce its type. Returns the readings, as type_id. */
GArray *announce_readings(struct check *check);

/* descriptors.c. Returns whether there is one for the parameter, and then lets the entry reach all.
 */
bool offer_descriptors(struct check *check, struct entry *entry, const struct tc_type *parameter);
LLVMValueRef emit_descriptors(struct check *check, uint64_t *count);

/* fields.c: which fields of the caller's structs the caller sets. */
struct field_uses;
struct field_uses *read_field_uses(const struct check *check);
void free_field_uses(struct field_uses *uses);
bool is_callers_field(const struct field_uses *uses, const struct tc_type *type, uint32_t index);
int length_of_field(const struct field_uses *uses, const struct tc_type *type,
                    uint32_t index); /* or its end; -1 for none */

/* setters.c: the steps that set such fields. */
struct setter {
  const char *name;
  unsigned kind;
  bool is_zeroed;
  type_id signature[TC_SIDES];
};
void find_setters(struct check *check);
void add_setter_rows(struct check *check, GPtrArray *rows);

/* supplied.c: routes the calls of functions that the user must define. Returns their list, or 0. */
type_id route_supplied_functions(struct check *check);

/* manners.c */
void note_manners(struct check *check, struct entry *entry);

/* supplies.c. The first goes before the calls are routed, and the second after. */
struct supplies {
  GArray *readings;
  type_id functions;
};
struct supplies prepare_supplies(struct check *check);
void emit_supplies(struct check *check, struct supplies supplies);

#endif
