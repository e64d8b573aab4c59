/* Links many modules into one. LLVMLinkModules2 walks the whole destination for each of them. */
#ifndef TWINCALL_BRIDGE_LINKER_H
#define TWINCALL_BRIDGE_LINKER_H

#include <llvm-c/Core.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

struct bridge_linker;

struct bridge_linker *bridge_open_linker(LLVMModuleRef destination);
bool bridge_link(struct bridge_linker *linker, LLVMModuleRef source); /* which it takes over */
void bridge_close_linker(struct bridge_linker *linker);

LLVM_C_EXTERN_C_END

#endif
