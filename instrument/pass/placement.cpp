#include "pass/placement.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IntrinsicInst.h>

#include "pass/tuning.h"
#include "pass/variables.h"

namespace ijon::pass {
namespace {

using namespace llvm;
using Access = Object::Access;
using Kind = Probe::Kind;
using Role = Probe::Role;

// Nobody annotates the C++ library, or the header of typed tests.
bool is_users(const DILocation* place) {
  return place != nullptr && place->getLine() != 0 && place->getFile() != nullptr &&
         !place->getFilename().contains("include/c++/") &&
         !place->getFilename().contains("ijon/test.h");
}

bool is_number(const Type* type) {
  return type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

Value* without_widening(Value* value) {
  while (isa<ZExtInst, SExtInst, FPExtInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

// Whether `next` is `previous` plus or minus a constant.
bool is_step_from(const Value* previous, const Value* next) {
  const auto* sum = dyn_cast<BinaryOperator>(next);
  return sum != nullptr && sum->getOperand(0) == previous && isa<ConstantInt>(sum->getOperand(1)) &&
         (sum->getOpcode() == Instruction::Add || sum->getOpcode() == Instruction::Sub);
}

// Whether the value is a loop's counter, before or after its step.
bool is_counter(Value* value) {
  value = without_widening(value);
  if (auto* sum = dyn_cast<BinaryOperator>(value); sum && is_step_from(sum->getOperand(0), sum)) {
    value = sum->getOperand(0);
  }
  const auto* phi = dyn_cast<PHINode>(value);
  return phi != nullptr && llvm::any_of(phi->incoming_values(),
                                        [&](const Value* next) { return is_step_from(phi, next); });
}

// The same for a counter in memory, as every counter is without optimisation.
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

// Whether mutation alone is unlikely to turn the comparison, and its operands could show the way.
bool is_hard(CmpInst& comparison, bool is_left_named) {
  Value* left = without_widening(comparison.getOperand(0));
  Value* right = without_widening(comparison.getOperand(1));
  if (!is_number(left->getType()) || isa<Constant>(left) || is_counter(left) || is_counter(right)) {
    return false;
  }
  if (isa<FCmpInst>(comparison)) return true;
  if (const auto* bound = dyn_cast<ConstantInt>(right)) {
    return left->getType()->getIntegerBitWidth() > 8 &&
           bound->getValue().abs().uge(is_left_named ? tuning::least_named_bound
                                                     : tuning::least_unnamed_bound);
  }
  return !isa<Constant>(right) && comparison.isEquality() &&
         left->getType()->getIntegerBitWidth() > 8;
}

// Collects the variables of one probe.
class Draft {
 public:
  Draft(Kind kind, const DILocation* place, Instruction* before, Variables& variables, Table& table)
      : probe_{kind, place, before}, before_(before), variables_(variables), table_(table) {}

  [[nodiscard]] Frame frame() const { return probe_.place->getInlinedAt(); }
  [[nodiscard]] bool has_subjects() const { return !probe_.subjects.empty(); }

  void add_subject(Role role, const std::string& name) {
    const bool is_known = llvm::any_of(probe_.subjects, [&](const Probe::Subject& subject) {
      return subject.name == name && subject.role == role;
    });
    if (!is_known && probe_.subjects.size() < tuning::most_subjects) {
      probe_.subjects.push_back({role, name});
    }
  }

  // A value with no name in the source gets `stand_in`.
  void add_value(Role role, Value* value, std::optional<Name> name, const std::string& stand_in,
                 bool is_signed = true) {
    const Type* type = value->getType();
    const std::uint64_t bits = type->getScalarSizeInBits();
    const bool is_real = type->isFloatingPointTy();
    Member member{.type_name = is_real ? "double" : "integer",
                  .kind = is_real ? 'r' : (is_signed && bits > 1 ? 's' : 'u'),
                  .bits = bits};
    if (name && (name->member->kind == 'p' || (name->member->kind == 'r') != is_real)) name.reset();
    if (name) {
      member = *name->member;
      if (bits < member.bits && !is_real) member.kind = member.kind == 's' ? 'u' : member.kind;
      member.bits = is_real ? bits : std::min(member.bits, bits);
    }
    const std::string& text = name ? name->text : stand_in;
    if (bind(text, table_.layout_of(member), Access::value, value)) add_subject(role, text);
  }

  void add_operand(Role role, Value* value, const std::string& stand_in, bool is_signed = true) {
    for (Value* form : {value, without_widening(value)}) {
      const std::optional<Name> name = variables_.name_of(form, frame());
      if (!name || variables_.is_out_of_date(form, frame(), before_)) continue;
      return add_value(role, form, name, stand_in, is_signed);
    }
    add_value(role, value, std::nullopt, stand_in, is_signed);
  }

  // Returns whether the store changes a variable that has a name here.
  bool add_store(StoreInst& store, Role role) {
    const std::optional<Target> target = variables_.target_of(store.getPointerOperand(), frame());
    if (!target || (target->member != nullptr && target->member->kind == 'p')) return false;
    stored_.push_back(target->object);
    if (target->member != nullptr)
      add_subject(role, target->object.prefix + target->member->suffix);
    return true;
  }

  void finish(std::vector<Probe>& probes) {
    const std::vector<Object> scope = variables_.in_scope(probe_.place, before_);
    // The subjects go first, in case the operands run out. One that is in scope is read from there,
    // since a pointer may have changed since the store.
    for (const Object& stored : stored_) {
      const auto same =
          llvm::find_if(scope, [&](const Object& it) { return it.prefix == stored.prefix; });
      if (!isa<GlobalVariable>(stored.value)) bind(same == scope.end() ? stored : *same);
    }
    for (const Object& object : scope) {
      if (object.access != Access::value || !is_subject(object)) bind(object);
    }
    probes.push_back(std::move(probe_));
  }

 private:
  bool is_subject(const Object& object) {
    const Member* first = table_.member_at(object.slice, 0);
    return first != nullptr && llvm::any_of(probe_.bindings, [&](const Probe::Binding& binding) {
             return !binding.is_address && binding.prefix == object.prefix + first->suffix;
           });
  }

  void bind(const Object& object) {
    Slice slice = object.slice;
    if (object.access == Access::value) {
      const Type* type = object.value->getType();
      const std::uint64_t bits = type->getPrimitiveSizeInBits().getKnownMinValue();
      if (!is_number(type) && !(isa<FixedVectorType>(type) && bits == 64)) return;
      slice.bits = std::min<std::uint64_t>(slice.bits, 64);
    } else if (!object.value->getType()->isPointerTy()) {
      return;
    }
    bind(object.prefix, table_.layout_of(slice), object.access, object.value);
  }

  bool bind(const std::string& prefix, unsigned layout, Access access, Value* value) {
    if (layout == Table::no_layout || !variables_.is_available(value, before_)) return false;
    for (const Probe::Binding& binding : probe_.bindings) {
      if (binding.prefix == prefix && binding.layout == layout) return true;
    }
    const bool needs_load = access == Access::stored_address;
    auto operand = llvm::find_if(probe_.operands, [&](const Probe::Operand& each) {
      return each.value == value && each.needs_load == needs_load;
    });
    if (operand == probe_.operands.end()) {
      if (probe_.operands.size() == tuning::most_operands) return false;
      operand = probe_.operands.insert(operand, {value, needs_load});
    }
    probe_.bindings.push_back({prefix, layout, access != Access::value,
                               static_cast<unsigned>(operand - probe_.operands.begin())});
    return true;
  }

  Probe probe_;
  Instruction* before_;
  Variables& variables_;
  Table& table_;
  std::vector<Object> stored_;
};

// Places the probes of one function.
class Placer {
 public:
  Placer(Function& function, Unit& unit)
      : function_(function),
        unit_(unit),
        dominators_(function),
        loops_(dominators_),
        variables_(function, dominators_, unit.table) {}

  void place_all() {
    for (Loop* loop : loops_.getLoopsInPreorder()) probe_loop(*loop);
    probe_unrolled_rounds();
    for (BasicBlock& block : function_) {
      if (!dominators_.isReachableFromEntry(&block)) continue;
      Instruction* last = block.getTerminator();
      if (auto* branch = dyn_cast<BranchInst>(last)) probe_branch(*branch);
      if (auto* selection = dyn_cast<SwitchInst>(last)) probe_switch(*selection);
      if (auto* exit = dyn_cast<ReturnInst>(last)) probe_exit(*exit);
    }
  }

 private:
  Draft draft(Kind kind, const DILocation* place, Instruction* before) {
    return {kind, place, before, variables_, unit_.table};
  }

  // The optimiser keeps a global or a field in a register during a loop, and the debug information
  // does not tell. The loads and stores around the loop do.
  std::optional<Name> name_of_carried(PHINode& phi, Frame frame) {
    if (std::optional<Name> name = variables_.name_of(&phi, frame)) return name;
    for (Value* incoming : phi.incoming_values()) {
      if (isa<Constant>(incoming)) continue;
      for (Value* form : {incoming, without_widening(incoming)}) {
        if (std::optional<Name> name = variables_.name_of(form, frame)) return name;
      }
      for (User* user : incoming->users()) {
        if (isa<PHINode>(user) && user->hasOneUse()) user = user->user_back();
        auto* store = dyn_cast<StoreInst>(user);
        if (store == nullptr) continue;
        const std::optional<Target> target =
            variables_.target_of(store->getPointerOperand(), frame);
        if (target && target->member != nullptr) {
          return Name{target->object.prefix + target->member->suffix, target->member};
        }
      }
    }
    return std::nullopt;
  }

  // Returns whether the loop carries more than counters.
  bool add_carried(Draft& probe, const Loop& loop) {
    BasicBlock* latch = loop.getLoopLatch();
    bool has_state = false;
    unsigned unnamed = 0;
    for (PHINode& phi : loop.getHeader()->phis()) {
      if (!is_number(phi.getType())) continue;
      const std::optional<Name> name = name_of_carried(phi, probe.frame());
      const bool counts =
          latch != nullptr && is_step_from(&phi, phi.getIncomingValueForBlock(latch));
      if (counts && !name) continue;
      probe.add_value(counts ? Role::counter : Role::carried,
                      latch == nullptr ? &phi : phi.getIncomingValueForBlock(latch), name,
                      name ? "" : "$carried" + std::to_string(++unnamed));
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
        has_state |= calls_out(instruction);
        auto* store = dyn_cast<StoreInst>(&instruction);
        if (store == nullptr) continue;
        const bool counts = is_count(*store) && block == latch;
        has_state |= probe.add_store(*store, counts ? Role::counter : Role::stored) && !counts;
      }
    }
    // How far a loop gets is worth knowing if something other than its bound can end it.
    if (has_state || (probe.has_subjects() && loop.getExitingBlock() == nullptr)) {
      probe.finish(unit_.probes);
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
          probe.add_operand(Role::carried, update, "$carried1");
          probe.finish(unit_.probes);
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

  void probe_branch(BranchInst& branch) {
    auto* comparison = branch.isConditional() ? dyn_cast<CmpInst>(branch.getCondition()) : nullptr;
    if (comparison == nullptr || !is_users(comparison->getDebugLoc().get())) return;
    const DILocation* place = comparison->getDebugLoc().get();
    Value* left = comparison->getOperand(0);
    Value* right = comparison->getOperand(1);
    if (!is_number(left->getType()) || !is_hard(*comparison, true) ||
        !is_hard(*comparison,
                 variables_.name_of(without_widening(left), place->getInlinedAt()).has_value())) {
      return;
    }
    Draft probe =
        draft(comparison->isEquality() ? Kind::equality : Kind::inequality, place, &branch);
    const bool is_signed = !comparison->isUnsigned();
    probe.add_operand(Role::left, left, "$left", is_signed);
    if (const auto* bound = dyn_cast<ConstantInt>(right)) {
      probe.add_subject(Role::right, is_signed ? std::to_string(bound->getSExtValue())
                                               : std::to_string(bound->getZExtValue()));
    } else {
      probe.add_operand(Role::right, right, "$right", is_signed);
    }
    probe.add_value(Role::outcome, comparison, std::nullopt, "$outcome");
    probe.finish(unit_.probes);
  }

  void probe_switch(SwitchInst& selection) {
    const DILocation* place = selection.getDebugLoc().get();
    if (!is_users(place) || !is_number(selection.getCondition()->getType())) return;
    Draft probe = draft(Kind::selection, place, &selection);
    probe.add_operand(Role::switched, selection.getCondition(), "$switched", false);
    probe.finish(unit_.probes);
  }

  void probe_exit(ReturnInst& exit) {
    const DILocation* place = exit.getDebugLoc().get();
    if (!is_users(place) || place->getInlinedAt() != nullptr) return;
    Draft probe = draft(Kind::exit, place, last_place_in(*exit.getParent()));
    bool has_state = false;
    for (BasicBlock& block : function_) {
      for (Instruction& instruction : block) {
        auto* store = dyn_cast<StoreInst>(&instruction);
        if (store == nullptr ||
            isa<AllocaInst>(store->getPointerOperand()->stripInBoundsOffsets())) {
          continue;
        }
        has_state |= probe.add_store(*store, Role::stored);
      }
    }
    if (has_state) probe.finish(unit_.probes);
  }

  Function& function_;
  Unit& unit_;
  DominatorTree dominators_;
  LoopInfo loops_;
  Variables variables_;
};

// The table's reference keeps a global in the program, and with it all that it points to. So one
// that points to anything is left out.
void list_globals(Module& module, Unit& unit) {
  for (GlobalVariable& global : module.globals()) {
    if (!global.hasInitializer() || global.getInitializer()->needsRelocation() ||
        (global.hasComdat() && global.hasLocalLinkage()) || global.getAddressSpace() != 0) {
      continue;
    }
    if (global.getName().contains("ijon_module")) continue;  // ijon.h's own
    const std::optional<Object> object = object_of_global(global, unit.table);
    const unsigned layout = object ? unit.table.layout_of(object->slice) : Table::no_layout;
    if (layout != Table::no_layout) unit.globals.push_back({object->prefix, layout, &global});
    if (unit.globals.size() == tuning::most_globals) return;
  }
}

}  // namespace

bool has_variables(const Module& module) {
  return llvm::any_of(module.debug_compile_units(), [](const DICompileUnit* source) {
    return source->getEmissionKind() == DICompileUnit::FullDebug;
  });
}

void place_probes(Module& module, Unit& unit) {
  for (Function& function : module) {
    if (function.isDeclarationForLinker() || function.getSubprogram() == nullptr ||
        function.hasFnAttribute(Attribute::NoSanitizeCoverage) ||
        function.hasFnAttribute(Attribute::Naked)) {
      continue;
    }
    Placer(function, unit).place_all();
  }
  if (!unit.probes.empty()) list_globals(module, unit);
}

}  // namespace ijon::pass
