/* The three points at which twincall enters clang's pipeline. */
#ifndef TWINCALL_PASS_H
#define TWINCALL_PASS_H

#include <llvm-c/Core.h>

LLVM_C_EXTERN_C_BEGIN

void pass_before_optimizer(LLVMModuleRef module, unsigned level);
void pass_after_optimizer(LLVMModuleRef module, unsigned level);
void pass_after_sanitizers(LLVMModuleRef module, unsigned level);

LLVM_C_EXTERN_C_END

#endif
