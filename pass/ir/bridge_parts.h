/* Takes a part out of a module, at a cost that follows the size of the part. */
#ifndef TWINCALL_BRIDGE_PARTS_H
#define TWINCALL_BRIDGE_PARTS_H

#include <llvm-c/Core.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* Moves these functions and variables into a new module, with the local variables that they use.
 * All else that they use is declared there. What stays behind is fit only for further such calls.
 */
LLVMModuleRef bridge_take_part(LLVMModuleRef whole, LLVMValueRef *members, unsigned count);

LLVM_C_EXTERN_C_END

#endif
