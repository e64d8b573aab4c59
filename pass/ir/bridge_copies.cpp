#include "bridge_copies.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace {

void runPasses(Function &code, StringRef pipeline) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  FunctionPassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(code, functions);
}

// LLVM does not see the paths of longjmp, and a copy's labels are not those in a table of labels.
bool hasHiddenPaths(Function &code) {
  return code.callsFunctionThatReturnsTwice() ||
         any_of(code, [](const BasicBlock &block) { return block.hasAddressTaken(); }) ||
         any_of(instructions(code), [](const Instruction &at) { return isa<IndirectBrInst>(at); });
}

// Otherwise a branch on an uninitialised local would seem to lead nowhere.
void giveUnknownContents(AllocaInst &local) {
  const auto size = local.getAllocationSize(local.getModule()->getDataLayout());
  if (!size)
    return;
  IRBuilder<> builder(local.getNextNode());
  Value *unknown =
      builder.CreateLoad(builder.getPtrTy(), ConstantPointerNull::get(builder.getPtrTy()), true);
  builder.CreateMemCpy(&local, Align(1), unknown, Align(1), size->getFixedValue());
}

void dropAssumptions(Function &code) {
  code.addFnAttr(Attribute::NullPointerIsValid);
  code.addFnAttr("no-builtins");
  code.removeFnAttr(Attribute::MustProgress);
  for (Instruction &instruction : make_early_inc_range(instructions(code))) {
    instruction.dropPoisonGeneratingFlags();
    if (instruction.isLifetimeStartOrEnd() || isa<AssumeInst>(instruction))
      instruction.eraseFromParent();
    else if (auto *local = dyn_cast<AllocaInst>(&instruction))
      giveUnknownContents(*local);
  }
}

// glibc's tolower and toupper have a second body for constants, which no input leads to.
void dropConstantCaseFolding(Function &code) {
  const auto placeOf = [](const Instruction &at) {
    const DebugLoc &place = at.getDebugLoc();
    return place ? std::pair(place.getLine(), place.getCol()) : std::pair(0U, 0U);
  };
  DenseSet<std::pair<unsigned, unsigned>> macros;
  for (Instruction &at : instructions(code))
    if (auto *call = dyn_cast<CallInst>(&at);
        call && call->getCalledOperand()->getName().starts_with("__ctype_to"))
      macros.insert(placeOf(at));
  for (Instruction &at : instructions(code))
    if (auto *test = dyn_cast<IntrinsicInst>(&at);
        test && test->getIntrinsicID() == Intrinsic::is_constant && macros.contains(placeOf(at)))
      test->replaceAllUsesWith(ConstantInt::getFalse(test->getType()));
}

// A call of it may not return, so undefined behaviour after it does not remove it.
Function *addMarker(Module &module) {
  LLVMContext &context = module.getContext();
  auto *type = FunctionType::get(Type::getVoidTy(context), {Type::getInt32Ty(context)}, false);
  Function *marker = Function::Create(type, GlobalValue::ExternalLinkage, "twincall.live", module);
  marker->setOnlyAccessesInaccessibleMemory();
  marker->setDoesNotThrow();
  marker->addFnAttr(Attribute::NoMerge);
  return marker;
}

} // namespace

bool bridge_inline(LLVMValueRef call) {
  InlineFunctionInfo information;
  return InlineFunction(*unwrap<CallBase>(call), information).isSuccess();
}

void bridge_fold(LLVMValueRef function) {
  runPasses(*unwrap<Function>(function), "instsimplify");
}

void bridge_find_live_blocks(LLVMValueRef function, LLVMBasicBlockRef *blocks, unsigned count,
                             bool *are_live) {
  constexpr unsigned mostInstructions = 40000;
  Function &code = *unwrap<Function>(function);
  const bool isTried = code.getInstructionCount() <= mostInstructions && !hasHiddenPaths(code);
  std::fill_n(are_live, count, !isTried);
  if (!isTried)
    return;
  dropAssumptions(code);
  dropConstantCaseFolding(code);
  Function *marker = addMarker(*code.getParent());
  for (unsigned i = 0; i < count; i++) {
    IRBuilder<> builder(unwrap(blocks[i]), unwrap(blocks[i])->getFirstNonPHIOrDbgOrAlloca());
    builder.CreateCall(marker, builder.getInt32(i));
  }
  runPasses(code, "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,sccp,"
                  "correlated-propagation,gvn,constraint-elimination,"
                  "instcombine<no-verify-fixpoint>,simplifycfg");
  for (User *user : make_early_inc_range(marker->users())) {
    auto *call = cast<CallInst>(user);
    if (const auto *number = dyn_cast<ConstantInt>(call->getArgOperand(0)))
      are_live[number->getZExtValue()] = true;
    else
      std::fill_n(are_live, count, true);
    call->eraseFromParent();
  }
  marker->eraseFromParent();
}
