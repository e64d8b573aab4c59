// Registers the stages of pass.h with clang's pipeline.
#include "pass.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

using namespace llvm;

namespace {

class Stage : public PassInfoMixin<Stage> {
public:
  using Body = void (*)(LLVMModuleRef, unsigned);

  Stage(Body body, OptimizationLevel level) : body(body), level(level.getSpeedupLevel()) {}

  PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/) const {
    body(wrap(&module), level);
    return PreservedAnalyses::none();
  }

  static bool isRequired() {
    return true;
  }

private:
  Body body;
  unsigned level;
};

void addLast(PassBuilder &builder, Stage::Body body) {
  builder.registerOptimizerLastEPCallback([body](ModulePassManager &passes, OptimizationLevel level,
                                                 auto...) { passes.addPass(Stage(body, level)); });
}

void registerStages(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [&builder](ModulePassManager &passes, OptimizationLevel level) {
        passes.addPass(Stage(pass_before_optimizer, level));
        // By now clang has registered its sanitizers, so this one comes after them.
        addLast(builder, pass_after_sanitizers);
      });
  addLast(builder, pass_after_optimizer);
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "twincall", LLVM_VERSION_STRING, registerStages};
}
