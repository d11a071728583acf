#include "pass/branches/marks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "pass/branches/lines.h"

namespace ijon::pass {
namespace {

using namespace llvm;

constexpr const char* mark_attribute = "ijon-mark";

bool is_real_call(const Instruction& instruction) {
  return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction);
}

bool is_handler(const BasicBlock& block) {
  return llvm::any_of(block, [](const Instruction& each) {
    const auto* call = dyn_cast<CallBase>(&each);
    return call != nullptr && call->getCalledOperand()->getName() == "__cxa_begin_catch";
  });
}

// A sanitizer's check goes on by its first successor.
bool is_check(const Instruction& last) {
  return isa<BranchInst>(last) && last.getMetadata("nosanitize") != nullptr;
}

bool is_dead_end(const BasicBlock& block) { return isa<UnreachableInst>(block.front()); }

SmallSetVector<BasicBlock*, 4> successors_of(BasicBlock& block) {
  return {succ_begin(&block), succ_end(&block)};
}

// The optimiser deletes a `droppable` mark that stands in its way, and keeps any other.
void add_mark(Instruction& before, const std::string& name, bool droppable) {
  IRBuilder<> builder(&before);
  builder.SetCurrentDebugLocation({});
  SmallVector<Value*, 4> arguments;
  if (droppable)
    arguments = {builder.getInt64(0), builder.getInt64(0), builder.getInt32(0),
                 builder.getInt64(0)};
  auto* mark = cast<CallInst>(builder.CreateIntrinsic(
      droppable ? Intrinsic::pseudoprobe : Intrinsic::sideeffect, ArrayRef<Type*>{}, arguments));
  mark->addFnAttr(Attribute::get(before.getContext(), mark_attribute, name));
  mark->addFnAttr(Attribute::NoMerge);
}

Instruction& start_of(BasicBlock& block) {
  auto first = block.getFirstInsertionPt();
  while (isa<AllocaInst>(*first)) ++first;
  return *first;
}

// The block that runs only if control goes from the one to the other, by whichever case.
BasicBlock& block_on_way(BasicBlock& from, BasicBlock& to) {
  if (to.getUniquePredecessor() == &from) return to;
  BasicBlock* way = BasicBlock::Create(from.getContext(), "", from.getParent(), &to);
  Instruction* last = from.getTerminator();
  BranchInst* jump = BranchInst::Create(&to, way);
  jump->setDebugLoc(last->getDebugLoc());
  for (PHINode& phi : to.phis()) {
    phi.addIncoming(phi.getIncomingValueForBlock(&from), way);
    while (phi.getBasicBlockIndex(&from) >= 0) phi.removeIncomingValue(&from, false);
  }
  last->replaceSuccessorWith(&to, way);
  // A loop's hints belong on its way back.
  if (MDNode* hints = last->getMetadata(LLVMContext::MD_loop)) {
    jump->setMetadata(LLVMContext::MD_loop, hints);
  }
  return *way;
}

}  // namespace

MarkPlan::MarkPlan(Function& function) : function_(function) {
  SmallVector<BasicBlock*, 32> waiting{&function.getEntryBlock()};
  for (BasicBlock& block : function) {
    if (!is_handler(block)) continue;
    marked_starts_.insert(&block);
    waiting.push_back(&block);
  }
  while (!waiting.empty()) {
    BasicBlock* block = waiting.pop_back_val();
    if (!ordinary_.insert(block).second) continue;
    const Instruction& last = *block->getTerminator();
    for (BasicBlock* next : successors(block)) {
      if (next->isEHPad() || (is_check(last) && next != last.getSuccessor(0))) continue;
      waiting.push_back(next);
      // No block can be put on these ways.
      if (!isa<BranchInst, SwitchInst>(last) && !is_dead_end(*next)) marked_starts_.insert(next);
    }
  }
  // A loop with no call and one branch may become a call of memset or a formula.
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock* test = loop->getExitingBlock();
    const auto is_plain = [&](const BasicBlock* block) {
      return (block == test || !is_choice(*block)) && llvm::none_of(*block, is_real_call);
    };
    if (test == nullptr || !llvm::all_of(loop->blocks(), is_plain)) continue;
    for (const BasicBlock* next : successors(test)) {
      if (loop->contains(next)) plain_loop_ways_[test] = next;
    }
  }
}

bool MarkPlan::is_choice(const BasicBlock& block) const {
  const Instruction& last = *block.getTerminator();
  return is_ordinary(block) && isa<BranchInst, SwitchInst>(last) && !is_check(last) &&
         block.getUniqueSuccessor() == nullptr;
}

std::vector<std::string> MarkPlan::describe(BasicBlock& block, const BlockNumbers& numbers) const {
  const Instruction& last = *block.getTerminator();
  std::string next;
  for (const BasicBlock* each : successors_of(block)) {
    add_word(next, std::to_string(numbers.lookup(each)));
  }
  const char* ending = !is_ordinary(block)                             ? "aside"
                       : is_choice(block)                              ? "choice"
                       : isa<ReturnInst>(last)                         ? "return"
                       : last.getNumSuccessors() == 0                  ? "stop"
                       : isa<BranchInst, SwitchInst, InvokeInst>(last) ? "next"
                                                                       : "any";
  const BasicBlock* loop_way = plain_loop_ways_.lookup(&block);
  return {next, ending, marked_starts_.contains(&block) ? "1" : "0",
          loop_way == nullptr ? "" : std::to_string(numbers.lookup(loop_way))};
}

void MarkPlan::insert(const BlockNumbers& numbers) const {
  if (function_.hasFnAttribute(Attribute::Naked)) return;
  const auto name = [&](const BasicBlock& block) { return std::to_string(numbers.lookup(&block)); };
  SmallVector<BasicBlock*, 32> choices;
  for (BasicBlock& block : function_) {
    if (is_choice(block)) choices.push_back(&block);
    // The mark of an entry must leave a pure function pure.
    if (block.isEntryBlock() || marked_starts_.contains(&block)) {
      add_mark(start_of(block), name(block), block.isEntryBlock());
    }
  }
  for (BasicBlock* block : choices) {
    for (BasicBlock* next : successors_of(*block)) {
      if (is_dead_end(*next)) continue;
      add_mark(start_of(block_on_way(*block, *next)), name(*block) + ">" + name(*next),
               plain_loop_ways_.lookup(block) == next);
    }
  }
}

std::string take_marks(BasicBlock& block) {
  std::string list;
  std::set<std::string> listed;
  for (Instruction& instruction : make_early_inc_range(block)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr) continue;
    const Attribute mark = call->getAttributes().getFnAttr(mark_attribute);
    const bool may_leave = is_real_call(*call) && !(call->willReturn() && call->doesNotThrow());
    const std::string word = mark.isValid() ? mark.getValueAsString().str() : may_leave ? "c" : "";
    if (!word.empty() && listed.insert(word).second) add_word(list, word);
    if (mark.isValid()) call->eraseFromParent();
  }
  return list;
}

}  // namespace ijon::pass
