/* Transformations for throwaway copies of functions. */
#ifndef TWINCALL_BRIDGE_COPIES_H
#define TWINCALL_BRIDGE_COPIES_H

#include <llvm-c/Core.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

bool bridge_inline(LLVMValueRef call);

/* Folds what inlining would, so that inlined code and other code look alike. */
void bridge_fold(LLVMValueRef function);

/* Says of each block whether it is left after LLVM has simplified the function, without assuming
 * that it is free of undefined behaviour. Afterwards the function is only good for erasing. */
void bridge_find_live_blocks(LLVMValueRef function, LLVMBasicBlockRef *blocks, unsigned count,
                             bool *are_live);

LLVM_C_EXTERN_C_END

#endif
