// What LLVM can prove about the paths through a function: its cycles and its dominators.
#include "bridge.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace {

class Loops {
public:
  explicit Loops(Function &code)
      : dominators(code), loops(dominators), libraries(Triple(code.getParent()->getTargetTriple())),
        library(libraries), assumptions(code),
        evolution(code, library, assumptions, dominators, loops) {}

  // An edge from outside the header's loop closes a larger cycle, which has more than one entry.
  bridge_cycle closedBy(const BasicBlock *from, const BasicBlock *header) {
    const Loop *loop = loops.getLoopFor(header);
    if (!loop || loop->getHeader() != header || !loop->isInnermost() || !loop->contains(from))
      return {wrap(header), 0, false};
    return {wrap(header), evolution.getSmallConstantMaxTripCount(loop), walksMemory(*loop)};
  }

private:
  bool hasConstantStride(const Loop &loop, Value *pointer) {
    const auto *address = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(pointer));
    return address && address->getLoop() == &loop &&
           isa<SCEVConstant>(address->getStepRecurrence(evolution));
  }

  bool walksMemory(const Loop &loop) {
    const BasicBlock *latch = loop.getLoopLatch();
    if (!latch)
      return false;
    bool walks = false;
    for (BasicBlock *block : loop.blocks()) {
      for (Instruction &instruction : *block) {
        if (isa<MemIntrinsic>(instruction) ||
            (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction)))
          return false;
        Value *pointer = getLoadStorePointerOperand(&instruction);
        walks = walks ||
                (pointer && dominators.dominates(block, latch) && hasConstantStride(loop, pointer));
      }
    }
    return walks;
  }

  DominatorTree dominators;
  LoopInfo loops;
  TargetLibraryInfoImpl libraries;
  TargetLibraryInfo library;
  AssumptionCache assumptions;
  ScalarEvolution evolution;
};

} // namespace

void bridge_each_cycle(LLVMValueRef function, bool is_analysed, bridge_cycle_visitor *visit,
                       void *context) {
  Function &code = *unwrap<Function>(function);
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> edges;
  FindFunctionBackedges(code, edges);
  std::optional<Loops> loops;
  if (is_analysed && !edges.empty())
    loops.emplace(code);
  for (const auto &[from, header] : edges)
    visit(loops ? loops->closedBy(from, header) : bridge_cycle{wrap(header), 0, false}, context);
}

void bridge_each_block_by_dominance(LLVMValueRef function, bridge_block_visitor *visit,
                                    void *context) {
  DominatorTree dominators(*unwrap<Function>(function));
  dominators.updateDFSNumbers();
  for (const DomTreeNode *node : depth_first(dominators.getRootNode()))
    visit(wrap(node->getBlock()), node->getDFSNumIn(), node->getDFSNumOut(), context);
}
