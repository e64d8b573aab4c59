#include "bridge_parts.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace {

class Part final : public ValueMaterializer {
public:
  explicit Part(Module &module) : module(module), mapper(copies, flags, nullptr, this) {}
  Part(const Part &) = delete;
  Part &operator=(const Part &) = delete;
  virtual ~Part() = default;

  void add(GlobalObject &member) {
    copies[&member] = declare(member, true);
    pending.push_back(&member);
  }

  void complete() {
    for (size_t i = 0; i < pending.size(); i++) { // NOLINT(modernize-loop-convert): it grows
      auto *copy = cast<GlobalObject>(copies[pending[i]]);
      copy->setLinkage(pending[i]->getLinkage());
      if (auto *code = dyn_cast<Function>(pending[i]))
        moveBody(*code, *cast<Function>(copy));
      else
        cast<GlobalVariable>(copy)->setInitializer(
            mapper.mapConstant(*cast<GlobalVariable>(pending[i])->getInitializer()));
    }
    for (DICompileUnit *unit : units)
      module.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(unit);
  }

  Value *materialize(Value *value) override {
    auto *global = dyn_cast<GlobalObject>(value);
    if (global && global->getParent() == &module) // the address of a label moves with its block
      return global;
    if (global && global->hasLocalLinkage())
      pending.push_back(global);
    return global ? declare(*global, global->hasLocalLinkage()) : nullptr;
  }

private:
  static constexpr auto flags = RemapFlags(int(RF_NoModuleLevelChanges) | RF_IgnoreMissingLocals);

  // A local one gets no name, which would be numbered among those of the whole.
  GlobalObject *declare(GlobalObject &original, bool isDefinedHere) {
    const StringRef name = original.hasLocalLinkage() ? "" : original.getName();
    const auto linkage = original.hasExternalWeakLinkage() ? GlobalValue::ExternalWeakLinkage
                                                           : GlobalValue::ExternalLinkage;
    if (auto *code = dyn_cast<Function>(&original)) {
      Function *copy = Function::Create(code->getFunctionType(), linkage, name, module);
      copy->copyAttributesFrom(code);
      copy->setPersonalityFn(nullptr);
      return copy;
    }
    auto &variable = cast<GlobalVariable>(original);
    // The size of another part's array is of no use here, and may change with each patch.
    Type *type = variable.getValueType();
    if (!isDefinedHere && type->isArrayTy())
      type = ArrayType::get(type->getArrayElementType(), 0);
    auto *copy = new GlobalVariable(module, type, variable.isConstant(), linkage, nullptr, name);
    copy->copyAttributesFrom(&variable);
    return copy;
  }

  void moveBody(Function &from, Function &to) {
    to.copyMetadata(&from, 0);
    to.stealArgumentListFrom(from);
    to.splice(to.end(), &from);
    if (from.hasPersonalityFn())
      to.setPersonalityFn(mapper.mapConstant(*from.getPersonalityFn()));
    if (to.getSubprogram())
      units.insert(to.getSubprogram()->getUnit());
    for (Instruction &at : instructions(to)) {
      if (at.getDebugLoc() && at.getDebugLoc().getInlinedAt())
        units.insert(at.getDebugLoc()->getScope()->getSubprogram()->getUnit());
      for (Use &operand : at.operands())
        if (isa<Constant>(operand) && !isa<ConstantData>(operand))
          operand = mapper.mapValue(*operand);
    }
  }

  Module &module;
  ValueToValueMapTy copies;
  ValueMapper mapper;
  std::vector<GlobalObject *> pending;
  SetVector<DICompileUnit *> units;
};

} // namespace

LLVMModuleRef bridge_take_part(LLVMModuleRef whole, LLVMValueRef *members, unsigned count) {
  const Module &source = *unwrap(whole);
  auto *module = new Module("twincall.part", source.getContext());
  module->setSourceFileName(source.getSourceFileName());
  module->setDataLayout(source.getDataLayout());
  module->setTargetTriple(source.getTargetTriple());
  for (const MDNode *flag : source.getModuleFlagsMetadata()->operands())
    module->getOrInsertModuleFlagsMetadata()->addOperand(const_cast<MDNode *>(flag));
  Part part(*module);
  for (unsigned i = 0; i < count; i++)
    part.add(*unwrap<GlobalObject>(members[i]));
  part.complete();
  return wrap(module);
}
