#include "pass/probes/placement.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "pass/probes/condition.h"
#include "pass/probes/dependences.h"
#include "pass/probes/fresh_memory.h"
#include "pass/probes/limits.h"

namespace ijon::pass {
namespace {

using namespace llvm;
using Kind = Probe::Kind;
using Role = Probe::Role;

bool is_users(const DILocation* place) {
  return place != nullptr && place->getLine() != 0 && !is_library(place->getFile());
}

// Whether the store steps a counter in memory, where every counter is without optimisation.
bool is_count(const StoreInst& store) {
  const auto* sum = dyn_cast<BinaryOperator>(store.getValueOperand());
  const auto* load = sum == nullptr ? nullptr : dyn_cast<LoadInst>(sum->getOperand(0));
  return load != nullptr && load->getPointerOperand() == store.getPointerOperand() &&
         is_step_from(load, sum);
}

bool calls_out(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && !isa<IntrinsicInst>(call) && !call->onlyReadsMemory();
}

// The code that one call of a function has left in its caller.
struct InlinedCall {
  DISubprogram* function = nullptr;
  MapVector<BasicBlock*, Instruction*> last_in_block;
  std::vector<Instruction*> writes;
};

// Places the probes of one function.
class Placer {
 public:
  Placer(Function& function, Unit& unit, unsigned& unnamed)
      : function_(function),
        unit_(unit),
        dominators_(function),
        loops_(dominators_),
        variables_(function, dominators_, unit.table),
        dependences_(variables_, dominators_, loops_, unnamed) {}

  void place_all() {
    probe_fresh_memory(function_, variables_, unit_);
    for (Loop* loop : loops_.getLoopsInPreorder()) probe_loop(*loop);
    probe_unrolled_rounds();
    for (BasicBlock& block : function_) {
      if (!dominators_.isReachableFromEntry(&block)) continue;
      if (loops_.getLoopDepth(&block) <= tuning::deepest_loop_of_a_limit) probe_limits(block);
      Instruction* last = block.getTerminator();
      if (auto* branch = dyn_cast<BranchInst>(last)) probe_branch(*branch);
      if (auto* selection = dyn_cast<SwitchInst>(last)) probe_switch(*selection);
      if (auto* exit = dyn_cast<ReturnInst>(last)) probe_exit(*exit);
    }
    probe_inlined_exits();
    dependences_.describe(function_, unit_);
  }

 private:
  Draft draft(Kind kind, const DILocation* place, Instruction* before,
              std::optional<bool> way = {}) {
    return {{kind, place, before, way}, variables_, unit_.table};
  }

  // Returns whether the loop carries more than counters.
  bool add_carried(Draft& probe, const Loop& loop) {
    BasicBlock* latch = loop.getLoopLatch();
    bool has_state = false;
    for (PHINode& phi : loop.getHeader()->phis()) {
      if (!is_number(phi.getType())) continue;
      const std::optional<Name> name = dependences_.name_of_carried(phi, probe.frame());
      const bool counts =
          latch != nullptr && is_step_from(&phi, phi.getIncomingValueForBlock(latch));
      if (counts && !name) continue;
      probe.add_value(counts ? Role::counter : Role::carried,
                      latch == nullptr ? &phi : phi.getIncomingValueForBlock(latch), name,
                      name ? name->text : dependences_.stand_in_for(phi));
      has_state |= !counts;
    }
    return has_state;
  }

  void probe_loop(Loop& loop) {
    const DILocation* place = loop.getStartLoc().get();
    if (!is_users(place) || getBooleanLoopAttribute(&loop, "llvm.loop.isvectorized")) return;
    BasicBlock* latch = loop.getLoopLatch();
    Draft probe = draft(Kind::loop, place, (latch ? latch : loop.getHeader())->getTerminator());
    bool has_state = add_carried(probe, loop);
    for (BasicBlock* block : loop.blocks()) {
      for (Instruction& instruction : *block) {
        const auto* store = dyn_cast<StoreInst>(&instruction);
        const bool counts = store != nullptr && is_count(*store) && block == latch;
        has_state |= probe.add_write(instruction, counts ? Role::counter : Role::stored) && !counts;
        has_state |= calls_out(instruction);
      }
    }
    // How far a loop gets is worth knowing if something other than its bound can end it.
    if (has_state || (probe.has_subjects() && loop.getExitingBlock() == nullptr)) {
      probe.finish(unit_.probes, tuning::most_operands);
    }
  }

  // An unrolled loop shows as a variable that one line computes anew in several blocks.
  void probe_unrolled_rounds() {
    SmallPtrSet<const BasicBlock*, 16> probed;
    for (const Variables::Variable& variable : variables_.all()) {
      MapVector<const DILocation*, MapVector<BasicBlock*, Instruction*>> updates;
      for (const Variables::Assignment& assignment : variable.assignments) {
        auto* update = dyn_cast_or_null<Instruction>(assignment.value);
        if (update == nullptr || !isa<BinaryOperator, CastInst>(update) || is_counter(update) ||
            !is_number(update->getType()) ||
            update->getParent() != assignment.before->getParent()) {
          continue;
        }
        const DILocation* place = update->getDebugLoc().get();
        if (is_users(place) && place->getInlinedAt() == variable.frame &&
            place->getLine() != variable.source->getLine()) {
          updates[place][assignment.before->getParent()] = update;
        }
      }
      for (const auto& [place, rounds] : updates) {
        if (rounds.size() < tuning::least_unrolled_rounds) continue;
        for (const auto& [block, update] : rounds) {
          if (!dominators_.isReachableFromEntry(block) || !probed.insert(block).second) continue;
          Draft probe = draft(Kind::round, place, last_place_in(*block));
          probe.add_value(Role::carried, update, probe.name_of(update), "$carried");
          probe.finish(unit_.probes, tuning::most_operands);
        }
      }
    }
  }

  // Nothing may come between a tail call and its return.
  static Instruction* last_place_in(BasicBlock& block) {
    if (CallInst* call = block.getTerminatingMustTailCall()) return call;
    Instruction* last = block.getTerminator();
    Instruction* before = last->getPrevNode();
    while (before != nullptr && before->isDebugOrPseudoInst()) before = before->getPrevNode();
    auto* call = dyn_cast_or_null<CallInst>(before);
    return isa<ReturnInst>(last) && call != nullptr && call->isTailCall() ? call : last;
  }

  // Whether there is more on that way than a few instructions: a call, or a further branch.
  bool leads_to_code(BasicBlock* way) const {
    const BasicBlock* next = way->getSingleSuccessor();
    if (isa<UnreachableInst>((next != nullptr ? next : way)->getTerminator())) return true;
    const auto* node = dominators_[way];
    if (way->getSinglePredecessor() == nullptr) return false;
    return node->getNumChildren() > 0 || way->getTerminator()->getNumSuccessors() > 1 ||
           llvm::any_of(*way, calls_out);
  }

  // The last test of `a && b` may be made some blocks before its branch, as when a destructor runs
  // between the two. Only there are its operands to be had.
  void probe_branch(BranchInst& branch) {
    if (!branch.isConditional() || isa<Constant>(branch.getCondition())) return;
    probe_test(branch, branch.getCondition(), &branch);
    auto* joined = dyn_cast<PHINode>(branch.getCondition());
    if (joined == nullptr || loops_.isLoopHeader(joined->getParent())) return;
    SmallPtrSet<const Value*, 4> seen;
    for (Value* each : joined->incoming_values()) {
      auto* test = dyn_cast<CmpInst>(each);
      if (test != nullptr && seen.insert(test).second &&
          llvm::all_of(test->users(), [](const User* user) { return isa<PHINode>(user); }))
        probe_test(branch, test, test->getParent()->getTerminator());
    }
  }

  void probe_test(BranchInst& branch, Value* test, Instruction* before) {
    const Condition condition(test);
    const auto own = llvm::find_if(
        condition.parts, [](const Condition::Part& part) { return is_users(part.place); });
    const DILocation* place =
        own == condition.parts.end() ? branch.getDebugLoc().get() : own->place;
    if (!is_users(place) || !condition.has_numbers() || branch.getMetadata("nosanitize") != nullptr)
      return;
    Draft probe = draft(Kind::branch, place, before);
    const Dependences::Sources sources = dependences_.sources_of(test);
    const bool is_shallow =
        loops_.getLoopDepth(branch.getParent()) <= tuning::deepest_loop_of_a_branch;
    if (!(sources.has_state && is_shallow) && !condition.is_hard(probe)) return;
    condition.describe(probe);
    probe.add_value(Role::outcome, test, std::nullopt, "$outcome");
    const auto add_stems = [&](Role role, const Stems& stems) {
      for (const std::string& stem : stems)
        probe.add_line({'S', {{static_cast<char>(role)}, stem}});
    };
    const auto field = [&](bool holds) {
      return leads_to_code(branch.getSuccessor(holds == condition.outcome ? 0 : 1)) ? "1" : "0";
    };
    probe.add_line({'W', {field(false), field(true)}});
    add_stems(Role::tested, sources.stems);
    add_stems(Role::guarding, dependences_.guards_of(before->getParent()));
    probe.finish(unit_.probes, tuning::most_spare_operands);
  }

  void probe_limits(BasicBlock& block) {
    for (Instruction& instruction : block) {
      const DILocation* place = instruction.getDebugLoc().get();
      if (!may_have_limits(instruction) || !is_users(place)) continue;
      Draft probe = draft(Kind::limit, place, &instruction);
      if (describe_limits(instruction, loops_.getLoopFor(&block) != nullptr, probe))
        probe.finish(unit_.probes, 0);
    }
  }

  void probe_switch(SwitchInst& selection) {
    const DILocation* place = selection.getDebugLoc().get();
    Value* value = selection.getCondition();
    if (!is_users(place) || !is_number(value->getType())) return;
    Draft probe = draft(Kind::selection, place, &selection);
    probe.add_value(Role::switched, value, probe.name_of(value), "$switched", false);
    probe.finish(unit_.probes, tuning::most_operands);
  }

  // What is written on the stack does not outlive the function.
  static bool may_outlive(const Instruction& instruction) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    if (store != nullptr)
      return !isa<AllocaInst>(store->getPointerOperand()->stripInBoundsOffsets());
    const auto* call = dyn_cast<CallBase>(&instruction);
    return calls_out(instruction) && call->arg_size() > 0 &&
           !isa<AllocaInst>(call->getArgOperand(0)->stripInBoundsOffsets());
  }

  void probe_exit(ReturnInst& exit) {
    const DILocation* place = exit.getDebugLoc().get();
    if (!is_users(place) || place->getInlinedAt() != nullptr) return;
    // A destructor leaves nothing behind.
    if (std::string_view(function_.getSubprogram()->getName()).starts_with('~')) return;
    Draft probe = draft(Kind::exit, place, last_place_in(*exit.getParent()));
    bool has_state = false;
    for (Instruction& instruction : instructions(function_)) {
      has_state |= may_outlive(instruction) && probe.add_write(instruction, Role::stored);
    }
    if (has_state) probe.finish(unit_.probes, tuning::most_operands);
  }

  void probe_inlined_exits() {
    MapVector<DILocation*, InlinedCall> calls;
    DenseMap<const DISubprogram*, unsigned> last_lines;
    for (Instruction& instruction : instructions(function_)) {
      if (isa<PHINode, DbgInfoIntrinsic>(instruction) || instruction.isEHPad()) continue;
      for (const DILocation* place = instruction.getDebugLoc().get();
           place != nullptr && place->getInlinedAt() != nullptr; place = place->getInlinedAt()) {
        if (is_library(place->getFile())) continue;
        InlinedCall& call = calls[place->getInlinedAt()];
        call.function = place->getScope()->getSubprogram();
        call.last_in_block[instruction.getParent()] = &instruction;
        if (isa<StoreInst>(instruction) || calls_out(instruction))
          call.writes.push_back(&instruction);
        last_lines[call.function] = std::max(last_lines[call.function], place->getLine());
      }
    }
    for (auto& [frame, call] : calls) {
      if (call.writes.empty() || last_lines[call.function] == 0 ||
          std::string_view(call.function->getName()).starts_with('~'))
        continue;
      probe_inlined_exit(call, DILocation::get(function_.getContext(), last_lines[call.function], 0,
                                               call.function, frame));
    }
  }

  // It returns wherever control goes on to a block that has none of its code.
  void probe_inlined_exit(const InlinedCall& call, const DILocation* place) {
    std::vector<std::pair<Instruction*, std::optional<bool>>> exits;
    for (const auto& [block, last] : call.last_in_block) {
      const auto is_outside = [&](BasicBlock* next) { return call.last_in_block.count(next) == 0; };
      Instruction* end = last_place_in(*block);
      const auto* branch = dyn_cast<BranchInst>(end);
      if (!dominators_.isReachableFromEntry(block) ||
          isa<UnreachableInst, InvokeInst, ResumeInst>(end) || block->isEHPad())
        continue;
      if (llvm::all_of(successors(block), is_outside)) {
        exits.emplace_back(last->comesBefore(end) ? last->getNextNode() : end, std::nullopt);
      } else if (branch != nullptr && llvm::any_of(successors(block), is_outside)) {
        exits.emplace_back(end, is_outside(branch->getSuccessor(0)));
      }
    }
    if (exits.size() > tuning::most_inlined_exits) return;
    for (const auto& [before, way] : exits) {
      if (loops_.getLoopDepth(before->getParent()) > tuning::deepest_loop_of_an_exit) continue;
      Draft probe = draft(Kind::exit, place, before, way);
      bool has_state = false;
      for (Instruction* write : call.writes) has_state |= probe.add_write(*write, Role::stored);
      if (has_state) probe.finish(unit_.probes, tuning::most_spare_operands);
    }
  }

  Function& function_;
  Unit& unit_;
  DominatorTree dominators_;
  LoopInfo loops_;
  Variables variables_;
  Dependences dependences_;
};

// The table's reference keeps a global in the program, and with it all that it points to. So one
// that starts with a pointer to anything is left out, and another file's is only named.
void list_globals(Module& module, Unit& unit) {
  for (GlobalVariable& global : module.globals()) {
    if (global.isDeclaration() && !global.isConstant() && !global.use_empty())
      unit.table.lines.add('X', {global.getName().str()});
    if (!global.hasInitializer() || global.getInitializer()->needsRelocation() ||
        (global.hasComdat() && global.hasLocalLinkage()) || global.getAddressSpace() != 0 ||
        unit.globals.size() == tuning::most_globals) {
      continue;
    }
    const std::optional<GlobalObject> object = object_of_global(global);
    if (!object || unit.table.members_in(object->slice).empty()) continue;
    unit.globals.push_back({object->fields(unit.table), &global});
    for (const std::int64_t number : {object->scale, object->base})
      unit.globals.back().fields.push_back(std::to_string(number));
    const DIGlobalVariable& source = *object->source;
    const DIDerivedType* in_class = source.getStaticDataMemberDeclaration();
    llvm::append_range(
        unit.globals.back().fields,
        std::array{std::to_string(unit.table.file_of(source.getFile())),
                   std::to_string(source.getLine()),
                   scope_names(in_class ? in_class->getScope() : source.getScope())});
  }
}

}  // namespace

bool has_variables(const Module& module) {
  return llvm::any_of(module.debug_compile_units(), [](const DICompileUnit* source) {
    return source->getEmissionKind() == DICompileUnit::FullDebug;
  });
}

void place_probes(Module& module, Unit& unit) {
  unsigned unnamed = 0;
  for (Function& function : module) {
    if (function.isDeclarationForLinker() || function.getSubprogram() == nullptr ||
        function.hasFnAttribute(Attribute::NoSanitizeCoverage) ||
        function.hasFnAttribute(Attribute::Naked)) {
      continue;
    }
    Placer(function, unit, unnamed).place_all();
  }
  list_globals(module, unit);
}

}  // namespace ijon::pass
