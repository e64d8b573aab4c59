/* Small questions about code that is not optimized yet, in which every variable is in memory. */
#ifndef TWINCALL_FLOW_H
#define TWINCALL_FLOW_H

#include "check.h"

/* For a load from a local that is set only once, what it was set to. Else the value itself. */
LLVMValueRef value_behind(LLVMValueRef value);

/* The base of a pointer, past fields, indices and locals that are set once: p for &p->items[i]. */
LLVMValueRef origin_of(LLVMValueRef pointer);

const struct symbol *named_callee(const struct unit *unit, LLVMValueRef call);   /* or NULL */
const struct symbol *body_of_callee(const struct unit *unit, LLVMValueRef call); /* or NULL */

/* These take getelementptr instructions. struct_of_field returns the struct's name, or NULL if the
 * step selects no field. */
const char *struct_of_field(LLVMValueRef step);
bool is_same_field(LLVMValueRef one, LLVMValueRef other); /* perhaps of different objects */

/* The direct calls of a function in all files of its revision. */
GPtrArray *calls_of(const struct check *check, const struct symbol *function);

/* The LLVM argument that carries a source parameter; NULL if there is none. */
LLVMValueRef argument_for(const struct check *check, const struct symbol *function,
                          const struct tc_member *parameter);
unsigned number_of_argument(LLVMValueRef argument); /* from 0 */

#endif
