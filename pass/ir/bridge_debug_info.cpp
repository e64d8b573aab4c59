// Reads debug information, of which LLVM-C can mostly only build.
#include "bridge.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace {

// The strings of metadata are stored with a terminator.
const char *terminated(StringRef text) {
  return text.empty() ? "" : text.begin();
}

bool hasIgnoreTag(DINodeArray annotations) {
  const auto isIgnore = [](const MDOperand &entry) {
    const auto *text = dyn_cast<MDString>(cast<MDNode>(entry)->getOperand(1));
    return text && text->getString() == "twincall.ignore";
  };
  return annotations && any_of(annotations->operands(), isIgnore);
}

const MDTuple *elementsOf(const Metadata *node) {
  if (const auto *composite = dyn_cast<DICompositeType>(node))
    return composite->getElements().get();
  if (const auto *function = dyn_cast<DISubroutineType>(node))
    return function->getTypeArray().get();
  return nullptr;
}

void describeType(const DIType &type, debug_node &out) {
  out.line = type.getLine();
  out.bits = type.getSizeInBits();
  out.bit_offset = type.getOffsetInBits();
  out.is_declaration = type.isForwardDecl();
  out.is_artificial = type.isArtificial();
  out.is_bit_field = type.isBitField();
  out.is_static = type.isStaticMember() || type.isVirtual();
  if (const auto *basic = dyn_cast<DIBasicType>(&type))
    out.encoding = basic->getEncoding();
  if (const auto *composite = dyn_cast<DICompositeType>(&type))
    out.type = wrap(composite->getBaseType());
  if (const auto *derived = dyn_cast<DIDerivedType>(&type)) {
    out.type = wrap(derived->getBaseType());
    out.has_ignore_tag = hasIgnoreTag(derived->getAnnotations());
  }
}

void describeVariable(const DIVariable &variable, debug_node &out) {
  out.name = terminated(variable.getName());
  out.file = terminated(variable.getFilename());
  out.line = variable.getLine();
  out.type = wrap(variable.getType());
  if (const auto *local = dyn_cast<DILocalVariable>(&variable))
    out.value = local->getArg();
  if (const auto *global = dyn_cast<DIGlobalVariable>(&variable))
    out.has_ignore_tag = hasIgnoreTag(global->getAnnotations());
}

} // namespace

debug_node bridge_describe(LLVMMetadataRef node) {
  const auto *source = cast<DINode>(unwrap(node));
  debug_node out = {};
  out.tag = source->getTag();
  out.name = out.file = "";
  if (const auto *scope = dyn_cast<DIScope>(source)) {
    out.name = terminated(scope->getName());
    out.file = terminated(scope->getFilename());
    if (!isa_and_present<DIFile, DICompileUnit>(scope->getScope()))
      out.scope = wrap(scope->getScope());
  }
  if (const MDTuple *elements = elementsOf(source))
    out.element_count = elements->getNumOperands();

  if (const auto *type = dyn_cast<DIType>(source)) {
    describeType(*type, out);
  } else if (const auto *variable = dyn_cast<DIVariable>(source)) {
    describeVariable(*variable, out);
  } else if (const auto *function = dyn_cast<DISubprogram>(source)) {
    out.line = function->getLine();
    out.type = wrap(function->getType());
    out.is_artificial = function->isArtificial();
  } else if (const auto *enumerator = dyn_cast<DIEnumerator>(source)) {
    const APInt &value = enumerator->getValue();
    out.name = terminated(enumerator->getName());
    out.value =
        (enumerator->isUnsigned() ? value.zextOrTrunc(64) : value.sextOrTrunc(64)).getSExtValue();
  } else if (const auto *range = dyn_cast<DISubrange>(source)) {
    const auto *count = dyn_cast_if_present<ConstantInt *>(range->getCount());
    out.value = count ? std::max<int64_t>(count->getSExtValue(), 0) : 0;
  }
  return out;
}

LLVMMetadataRef bridge_element(LLVMMetadataRef node, unsigned index) {
  return wrap(elementsOf(unwrap(node))->getOperand(index).get());
}

LLVMMetadataRef bridge_variable_of(LLVMValueRef global) {
  SmallVector<DIGlobalVariableExpression *, 1> found;
  unwrap<GlobalVariable>(global)->getDebugInfo(found);
  return found.empty() ? nullptr : wrap(found.front()->getVariable());
}

bool bridge_has_type_information(LLVMModuleRef module) {
  return any_of(unwrap(module)->debug_compile_units(), [](const DICompileUnit *unit) {
    return unit->getEmissionKind() == DICompileUnit::FullDebug;
  });
}

void bridge_each_type(LLVMModuleRef module, bridge_type_visitor *visit, void *context) {
  DebugInfoFinder finder;
  finder.processModule(*unwrap(module));
  for (const DIType *type : finder.types())
    visit(wrap(type), context);
}

void bridge_each_local(LLVMValueRef function, bridge_local_visitor *visit, void *context) {
  SmallPtrSet<const DILocalVariable *, 16> seen;
  const auto report = [&](const auto &declaration) {
    if (seen.insert(declaration.getVariable()).second)
      visit(wrap(declaration.getVariable()), wrap(declaration.getAddress()), context);
  };
  for (const Instruction &instruction : instructions(unwrap<Function>(function))) {
    for (const DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
      if (record.getType() != DbgVariableRecord::LocationType::Value)
        report(record);
    if (const auto *declaration = dyn_cast<DbgDeclareInst>(&instruction))
      report(*declaration);
    // When optimizing, clang has by now turned declarations into assignments.
    if (const auto *assignment = dyn_cast<DbgAssignIntrinsic>(&instruction))
      report(*assignment);
  }
}
