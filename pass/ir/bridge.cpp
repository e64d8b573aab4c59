// The operations on IR that LLVM-C lacks.
#include "bridge.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace {

// Clang prints a plugin's own kind under -Wbackend-plugin, which a user can keep out of -Werror.
class PluginDiagnostic : public DiagnosticInfo {
public:
  PluginDiagnostic(DiagnosticSeverity severity, std::string text)
      : DiagnosticInfo(getNextAvailablePluginDiagnosticKind(), severity), text(std::move(text)) {}

  void print(DiagnosticPrinter &printer) const override {
    printer << text;
  }

private:
  std::string text;
};

bool isCalleeUse(const Use &use) {
  const auto *call = dyn_cast<CallBase>(use.getUser());
  return call && call->isCallee(&use);
}

MDNode *unlikely(LLVMValueRef condition) {
  return MDBuilder(unwrap(condition)->getContext()).createUnlikelyBranchWeights();
}

} // namespace

void bridge_diagnose(LLVMModuleRef module, LLVMValueRef function, LLVMDiagnosticSeverity severity,
                     const char *message) {
  LLVMContext &context = unwrap(module)->getContext();
  const Function *at = function ? unwrap<Function>(function) : nullptr;
  const DISubprogram *source = at ? at->getSubprogram() : nullptr;
  const DiagnosticSeverity level = severity == LLVMDSError ? DS_Error : DS_Warning;
  if (source && level == DS_Error) {
    context.diagnose(DiagnosticInfoUnsupported(*at, message, DiagnosticLocation(source), level));
    return;
  }
  const std::string place = source ? (source->getFilename() + ":" + Twine(source->getLine())).str()
                                   : unwrap(module)->getSourceFileName();
  context.diagnose(PluginDiagnostic(level, place + ": " + message));
}

LLVMModuleRef bridge_read_bitcode(LLVMContextRef context, const char *path, char **error) {
  auto buffer = MemoryBuffer::getFile(path);
  if (!buffer) {
    *error = LLVMCreateMessage(buffer.getError().message().c_str());
    return nullptr;
  }
  auto module = parseBitcodeFile(**buffer, *unwrap(context));
  if (!module) {
    *error = LLVMCreateMessage(toString(module.takeError()).c_str());
    return nullptr;
  }
  return wrap(module->release());
}

void bridge_replace_uses(LLVMValueRef from, LLVMValueRef to) {
  unwrap(from)->replaceUsesWithIf(unwrap(to),
                                  [](Use &use) { return !isa<BlockAddress>(use.getUser()); });
}

void bridge_replace_address_uses(LLVMValueRef from, LLVMValueRef to) {
  unwrap(from)->replaceUsesWithIf(
      unwrap(to), [](Use &use) { return !isa<BlockAddress>(use.getUser()) && !isCalleeUse(use); });
}

void bridge_expand_constant_users(LLVMValueRef global) {
  convertUsersOfConstantsToInstructions({unwrap<Constant>(global)});
}

LLVMValueRef bridge_insert_if(LLVMValueRef condition, LLVMValueRef before) {
  return wrap(SplitBlockAndInsertIfThen(
      unwrap(condition), unwrap<Instruction>(before)->getIterator(), false, unlikely(condition)));
}

LLVMValueRef bridge_insert_if_else(LLVMValueRef condition, LLVMValueRef before,
                                   LLVMValueRef *likely_end) {
  Instruction *rare = nullptr;
  Instruction *usual = nullptr;
  SplitBlockAndInsertIfThenElse(unwrap(condition), unwrap<Instruction>(before)->getIterator(),
                                &rare, &usual, unlikely(condition));
  *likely_end = wrap(usual);
  return wrap(rare);
}

LLVMValueRef bridge_first_insertion_point(LLVMBasicBlockRef block) {
  return wrap(&*unwrap(block)->getFirstNonPHIOrDbgOrAlloca());
}

LLVMValueRef bridge_case_value(LLVMValueRef switch_instruction, unsigned index) {
  return wrap((unwrap<SwitchInst>(switch_instruction)->case_begin() + index)->getCaseValue());
}

LLVMValueRef bridge_underlying_object(LLVMValueRef pointer) {
  return wrap(getUnderlyingObject(unwrap(pointer)));
}

LLVMValueRef bridge_strip_offset(LLVMValueRef pointer, LLVMModuleRef module, int64_t *offset) {
  return wrap(
      GetPointerBaseWithConstantOffset(unwrap(pointer), *offset, unwrap(module)->getDataLayout()));
}

bool bridge_all_underlying_objects(LLVMValueRef pointer, bool (*test)(LLVMValueRef, void *),
                                   void *context) {
  // An interpreter's pointers come from thousands of phis, for each of as many stores.
  constexpr unsigned mostVisited = 512;
  SmallPtrSet<const Value *, 16> seen;
  SmallVector<const Value *> waiting = {unwrap(pointer)};
  while (!waiting.empty()) {
    const Value *object = getUnderlyingObject(waiting.pop_back_val(), 0);
    if (!seen.insert(object).second)
      continue;
    if (const auto *phi = dyn_cast<PHINode>(object))
      append_range(waiting, phi->incoming_values());
    else if (const auto *choice = dyn_cast<SelectInst>(object))
      waiting.append({choice->getTrueValue(), choice->getFalseValue()});
    else if (!test(wrap(object), context))
      return false;
    if (seen.size() > mostVisited)
      return false;
  }
  return true;
}

LLVMValueRef bridge_clone_function(LLVMValueRef function) {
  ValueToValueMapTy map;
  return wrap(CloneFunction(unwrap<Function>(function), map));
}

void bridge_copy_attributes(LLVMValueRef from, LLVMValueRef to) {
  unwrap<Function>(to)->copyAttributesFrom(unwrap<Function>(from));
}

void bridge_copy_call_attributes(LLVMValueRef function, LLVMValueRef call) {
  const Function *callee = unwrap<Function>(function);
  unwrap<CallBase>(call)->setCallingConv(callee->getCallingConv());
  unwrap<CallBase>(call)->setAttributes(
      callee->getAttributes().removeFnAttributes(callee->getContext()));
}

void bridge_erase_global(LLVMValueRef global) {
  unwrap<GlobalValue>(global)->eraseFromParent();
}

void bridge_remove_dead_users(LLVMValueRef global) {
  unwrap<GlobalValue>(global)->removeDeadConstantUsers();
}

void bridge_drop_module_flags(LLVMModuleRef module) {
  for (const char *name : {"llvm.module.flags", "llvm.ident"})
    if (NamedMDNode *list = unwrap(module)->getNamedMetadata(name))
      list->eraseFromParent();
}

void bridge_move_comdat(LLVMValueRef from, LLVMValueRef to) {
  unwrap<Function>(to)->setComdat(unwrap<Function>(from)->getComdat());
  unwrap<Function>(from)->setComdat(nullptr);
}

void bridge_make_constant_function(LLVMValueRef function) {
  unwrap<Function>(function)->setDoesNotAccessMemory();
  unwrap<Function>(function)->setWillReturn();
  unwrap<Function>(function)->setSpeculatable();
}

void bridge_drop_body(LLVMValueRef function) {
  unwrap<Function>(function)->deleteBody();
}

void bridge_set_dso_local(LLVMValueRef global, bool local) {
  unwrap<GlobalValue>(global)->setDSOLocal(local);
}

void bridge_gather_allocas(LLVMValueRef function) {
  BasicBlock &entry = unwrap<Function>(function)->getEntryBlock();
  const auto start = entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &instruction : make_early_inc_range(make_range(start, entry.end())))
    if (auto *local = dyn_cast<AllocaInst>(&instruction); local && local->isStaticAlloca())
      local->moveBefore(entry, start);
}

void bridge_promote_to_register(LLVMValueRef local) {
  DominatorTree dominators(*unwrap<AllocaInst>(local)->getFunction());
  PromoteMemToReg({unwrap<AllocaInst>(local)}, dominators);
}

bool bridge_is_hidden_from_sanitizers(LLVMValueRef instruction) {
  return unwrap<Instruction>(instruction)->hasMetadata(LLVMContext::MD_nosanitize);
}

unsigned bridge_count_instructions(LLVMValueRef function) {
  unsigned count = 0;
  for (const BasicBlock &block : *unwrap<Function>(function))
    count += block.size();
  return count;
}

bool bridge_is_address_taken(LLVMBasicBlockRef block) {
  return unwrap(block)->hasAddressTaken();
}

bool bridge_may_write(LLVMValueRef instruction) {
  return unwrap<Instruction>(instruction)->mayWriteToMemory();
}

bool bridge_only_reads(LLVMValueRef function) {
  return unwrap<Function>(function)->onlyReadsMemory();
}

unsigned bridge_optional_flags(LLVMValueRef instruction) {
  return unwrap(instruction)->getRawSubclassOptionalData();
}

uint64_t bridge_hash_number(LLVMValueRef constant) {
  const auto *real = dyn_cast<ConstantFP>(unwrap(constant));
  const APInt bits =
      real ? real->getValueAPF().bitcastToAPInt() : unwrap<ConstantInt>(constant)->getValue();
  return xxh3_64bits(ArrayRef(reinterpret_cast<const uint8_t *>(bits.getRawData()),
                              bits.getNumWords() * sizeof(uint64_t)));
}

const char *bridge_raw_data(LLVMValueRef constant, size_t *size) {
  const StringRef bytes = unwrap<ConstantDataSequential>(constant)->getRawDataValues();
  *size = bytes.size();
  return bytes.data(); // NOLINT(bugprone-suspicious-stringview-data-usage): size goes with it
}

void bridge_add_constructor(LLVMModuleRef module, LLVMValueRef function, int priority) {
  appendToGlobalCtors(*unwrap(module), unwrap<Function>(function), priority);
}

void bridge_add_destructor(LLVMModuleRef module, LLVMValueRef function, int priority) {
  appendToGlobalDtors(*unwrap(module), unwrap<Function>(function), priority);
}
