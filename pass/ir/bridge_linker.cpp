#include "bridge_linker.h"

#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

struct bridge_linker {
  llvm::Linker linker;
};

bridge_linker *bridge_open_linker(LLVMModuleRef destination) {
  return new bridge_linker{llvm::Linker(*llvm::unwrap(destination))};
}

bool bridge_link(bridge_linker *linker, LLVMModuleRef source) {
  return !linker->linker.linkInModule(std::unique_ptr<llvm::Module>(llvm::unwrap(source)));
}

void bridge_close_linker(bridge_linker *linker) {
  delete linker;
}
