#ifndef TWINCALL_PASS_COVERAGE_H
#define TWINCALL_PASS_COVERAGE_H

#include <llvm-c/Core.h>

/* Adds libFuzzer's counters and hooks to each function that is not `nosanitize_coverage`. */
void add_coverage_of_own_branches(LLVMModuleRef module);

#endif
