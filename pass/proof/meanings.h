/* What the terms leave out. The same bits are the same behaviour only if they mean the same. */
#ifndef TWINCALL_MEANINGS_H
#define TWINCALL_MEANINGS_H

#include "revisions/unit.h"

/* Of two types. Fields must lie where they did, but in structs for which that is waived. */
bool mean_the_same(LLVMMetadataRef a, LLVMMetadataRef b);
void compare_fields_by_name(LLVMMetadataRef type);
LLVMMetadataRef element_named(LLVMMetadataRef type, const char *name); /* or NULL */

/* The name of a type or an enumerator that both revisions have, with different meanings; or NULL.
 */
const char *find_redefined_name(const GPtrArray *units);

/* Whether the definition and its counterpart can have one address. For functions, that is if they
 * are called alike; what they do is another matter. */
bool stands_for_counterpart(const struct symbol *symbol);

/* All about a call or an access but its operands. It gives up on an event that cannot be compared.
 */
char *describe_event(LLVMValueRef event, LLVMTargetDataRef layout);

#endif
