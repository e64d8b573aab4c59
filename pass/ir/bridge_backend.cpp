// What clang would do after the plugin: the sanitizers' passes, and code generation.
#include "bridge.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Instrumentation/AddressSanitizer.h>
#include <llvm/Transforms/Instrumentation/SanitizerCoverage.h>

using namespace llvm;

namespace {

template <typename Pass> void runPass(Pass pass, Module &module) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.crossRegisterProxies(loops, functions, components, modules);
  pass.run(module, modules);
}

} // namespace

void bridge_add_sanitizer_coverage(LLVMModuleRef module) {
  SanitizerCoverageOptions options;
  options.CoverageType = SanitizerCoverageOptions::SCK_Edge;
  options.Inline8bitCounters = options.PCTable = options.TraceCmp = true;
  runPass(SanitizerCoveragePass(options), *unwrap(module));
}

void bridge_add_address_sanitizer(LLVMModuleRef module) {
  AddressSanitizerOptions options;
  options.UseAfterScope = true;
  runPass(AddressSanitizerPass(options), *unwrap(module));
}

char *bridge_emit_unoptimized(LLVMModuleRef module, const char *path) {
  Module &code = *unwrap(module);
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(code.getTargetTriple(), problem);
  std::error_code error;
  raw_fd_ostream file(path, error);
  if (!target || error)
    return LLVMCreateMessage(target ? error.message().c_str() : problem.c_str());
  TargetOptions options;
  options.UseInitArray = true;
  const std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      code.getTargetTriple(), "", "", options, Reloc::PIC_, {}, CodeGenOptLevel::None));
  legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, file, nullptr, CodeGenFileType::ObjectFile);
  passes.run(code);
  file.flush();
  error = file.error();
  file.clear_error();
  return error ? LLVMCreateMessage(error.message().c_str()) : nullptr;
}
