/* Small questions about code that is not optimized yet, in which every variable is in memory. */
#ifndef TWINCALL_FLOW_H
#define TWINCALL_FLOW_H

#include "check.h"

/* For a load from a local that is set only once, what it was set to. Else the value itself. */
LLVMValueRef value_behind(LLVMValueRef value);

/* What a pointer was computed from by way of fields, indices and such locals. */
LLVMValueRef origin_of(LLVMValueRef pointer);

const struct symbol *named_callee(const struct unit *unit, LLVMValueRef call);   /* or NULL */
const struct symbol *body_of_callee(const struct unit *unit, LLVMValueRef call); /* or NULL */

/* These take an element's address. The first is NULL unless it names a field of a struct. */
const char *struct_of_field(LLVMValueRef step);
bool is_same_field(LLVMValueRef one, LLVMValueRef other); /* perhaps of different objects */

/* The direct calls of a function in all files of its revision. */
GPtrArray *calls_of(const struct check *check, const struct symbol *function);

/* The machine argument that carries a parameter; NULL if there is none. */
LLVMValueRef argument_for(const struct check *check, const struct symbol *function,
                          const struct tc_member *parameter);
unsigned number_of_argument(LLVMValueRef argument); /* from 0 */

#endif
