#include "pass/probes/dependences.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

#include "pass/tuning.h"
#include "protocol/variable_names.h"

namespace ijon::pass {
namespace {

using namespace llvm;

std::uint64_t bits_of(const Instruction& access, Type* type) {
  return access.getModule()->getDataLayout().getTypeStoreSizeInBits(type).getKnownMinValue();
}

// A function's result counts as a variable.
std::string stem_of_result(const Function& function) {
  return "$" + std::to_string(static_cast<std::uint32_t>(xxHash64(function.getName())));
}

Value* condition_of(const Instruction& last) {
  if (const auto* selection = dyn_cast<SwitchInst>(&last)) return selection->getCondition();
  const auto* branch = dyn_cast<BranchInst>(&last);
  return branch != nullptr && branch->isConditional() ? branch->getCondition() : nullptr;
}

void add_some(Stems& stems, const Stems& more) {
  for (const std::string& stem : more) {
    if (stems.size() < tuning::most_dependences) stems.insert(stem);
  }
}

}  // namespace

Value* without_widening(Value* value) {
  while (isa<ZExtInst, SExtInst, FPExtInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

bool is_step_from(const Value* previous, const Value* next) {
  const auto* sum = dyn_cast<BinaryOperator>(next);
  return sum != nullptr && sum->getOperand(0) == previous && isa<ConstantInt>(sum->getOperand(1)) &&
         (sum->getOpcode() == Instruction::Add || sum->getOpcode() == Instruction::Sub);
}

bool is_counter(Value* value) {
  value = without_widening(value);
  if (auto* sum = dyn_cast<BinaryOperator>(value); sum && is_step_from(sum->getOperand(0), sum)) {
    value = sum->getOperand(0);
  }
  const auto* phi = dyn_cast<PHINode>(value);
  return phi != nullptr && phi->getNumIncomingValues() == 2 &&
         llvm::any_of(phi->incoming_values(),
                      [&](const Value* next) { return is_step_from(phi, next); });
}

// The optimiser keeps a global or a field in a register during a loop, and the debug information
// does not tell. The loads and stores around the loop do.
std::optional<Name> Dependences::name_of_carried(PHINode& phi, Scope scope) {
  if (std::optional<Name> name = variables_.name_of(&phi, scope)) return name;
  for (Value* incoming : phi.incoming_values()) {
    if (isa<Constant>(incoming)) continue;
    for (Value* form : {incoming, without_widening(incoming)}) {
      if (std::optional<Name> name = variables_.name_of(form, scope)) return name;
    }
    for (User* user : incoming->users()) {
      if (isa<PHINode>(user) && user->hasOneUse()) user = user->user_back();
      auto* store = dyn_cast<StoreInst>(user);
      if (store == nullptr || store->getPointerOperand() == incoming) continue;
      const std::optional<Target> target =
          variables_.target_of(store->getPointerOperand(), 1, scope);
      if (!target || target->is_indexed || target->members.front()->first_bit != target->first_bit)
        continue;
      const Member* member = target->members.front();
      if (member->bits != 0) return Name{member_name(target->object.name, member->suffix), member};
    }
  }
  return std::nullopt;
}

const std::string& Dependences::stand_in_for(const PHINode& phi) {
  std::string& name = stand_ins_[&phi];
  if (name.empty()) name = "$carried" + std::to_string(++unnamed_);
  return name;
}

Stems Dependences::stems_at(Value* address, std::uint64_t bits) {
  Stems stems;
  if (const std::optional<Target> target = variables_.target_of(address, bits, std::nullopt)) {
    for (const Member* member : target->members) {
      stems.emplace(stem_of(member_name(target->object.name, member->suffix)));
    }
  } else if (const auto* global = dyn_cast<GlobalVariable>(getUnderlyingObject(address));
             global != nullptr && global->isDeclaration()) {
    stems.insert(global->getName().str());
  }
  return stems;
}

// It may have a name in one frame, and only its stand-in at the loop's probe.
Stems Dependences::stems_of_carried(PHINode& phi) {
  Stems stems;
  if (!phi.getType()->isPointerTy() && !variables_.name_of(&phi, nullptr))
    stems.insert(stand_in_for(phi));
  if (const std::optional<Name> name = name_of_carried(phi, std::nullopt))
    stems.emplace(stem_of(name->text));
  if (const std::string stem = variables_.stem_of_value(&phi); !stem.empty()) stems.insert(stem);
  return stems;
}

void Dependences::follow(Value* value, Sources& sources, SmallVectorImpl<Value*>& next) {
  auto* phi = dyn_cast<PHINode>(value);
  auto* call = dyn_cast<CallBase>(value);
  if (phi != nullptr && loops_.isLoopHeader(phi->getParent())) {
    if (is_counter(phi)) return;
    add_some(sources.stems, stems_of_carried(*phi));
    sources.has_state |=
        !phi->getType()->isPointerTy() || loops_.getLoopDepth(phi->getParent()) == 1;
  } else if (auto* load = dyn_cast<LoadInst>(value)) {
    Value* address = load->getPointerOperand();
    const Stems stems = stems_at(address, bits_of(*load, load->getType()));
    add_some(sources.stems, stems);
    sources.has_state |= !stems.empty() || !load->getType()->isIntegerTy(8);
    const std::size_t known = next.size();
    for (; isa<GEPOperator>(address); address = cast<User>(address)->getOperand(0)) {
      for (Value* index : llvm::drop_begin(cast<User>(address)->operand_values())) {
        if (!isa<Constant>(index) && !is_counter(index)) next.push_back(index);
      }
    }
    // A byte of a grid or of a table that the program writes is no byte of the input.
    const auto* table = dyn_cast<GlobalVariable>(address);
    sources.has_state |=
        next.size() - known >= (table != nullptr && !table->isConstant() ? 1U : 2U);
  } else if (call != nullptr && !isa<IntrinsicInst>(call)) {
    const Function* callee = call->getCalledFunction();
    if (callee != nullptr && !call->getType()->isPointerTy())
      sources.stems.insert(stem_of_result(*callee));
    sources.has_state |= callee != nullptr && !callee->isDeclaration();
    for (Value* argument : call->args()) {
      if (argument->getType()->isPointerTy()) add_some(sources.stems, stems_at(argument, 1));
    }
  } else if (auto* instruction = dyn_cast<Instruction>(value)) {
    llvm::append_range(next, instruction->operand_values());
  } else if (isa<Argument>(value)) {
    if (const std::string stem = variables_.stem_of_value(value); !stem.empty())
      sources.stems.insert(stem);
  }
}

Dependences::Sources Dependences::sources_of(Value* value) {
  Sources sources;
  // The indices of loads come last, and add only stems.
  SmallSetVector<Value*, 16> direct;
  SmallSetVector<Value*, 16> indices;
  direct.insert(value);
  bool has_state = false;
  for (auto* values : {&direct, &indices}) {
    for (std::size_t done = 0; done < std::min(values->size(), tuning::most_sliced_values);
         done++) {
      Value* each = (*values)[done];
      SmallVector<Value*> next;
      follow(each, sources, next);
      (isa<LoadInst>(each) ? indices : *values).insert(next.begin(), next.end());
    }
    if (values == &direct) has_state = sources.has_state;
  }
  sources.has_state = has_state;
  return sources;
}

const Stems& Dependences::guards_of(const BasicBlock* block) {
  const auto [known, is_new] = guards_.try_emplace(block);
  std::size_t guards = 0;
  for (const auto* node = dominators_[block];
       is_new && node != nullptr && guards < tuning::most_guards; node = node->getIDom()) {
    if (loops_.isLoopHeader(node->getBlock()) && node->getBlock() != block &&
        loops_.getLoopFor(node->getBlock())->contains(block))
      break;
    const BasicBlock* before = node->getBlock()->getUniquePredecessor();
    Value* condition = before == nullptr ? nullptr : condition_of(*before->getTerminator());
    if (condition == nullptr) continue;
    guards++;
    add_some(known->second, sources_of(condition).stems);
  }
  return known->second;
}

void Dependences::describe(Function& function, Unit& unit) {
  const auto note = [&](const Stems& stems, Value* value, const BasicBlock* block) {
    if (stems.empty()) return;
    Stems sources = sources_of(value).stems;
    add_some(sources, guards_of(block));
    for (const std::string& stem : stems) add_some(unit.dependences[stem], sources);
  };
  // Each way into a merge of values is an assignment.
  const auto note_ways = [&](const Stems& stems, PHINode& first) {
    SmallSetVector<PHINode*, 8> merges;
    merges.insert(&first);
    for (std::size_t done = 0; done < std::min(merges.size(), tuning::most_sliced_values); done++) {
      PHINode& phi = *merges[done];
      for (const Use& way : phi.incoming_values()) {
        if (auto* merge = dyn_cast<PHINode>(way.get())) {
          merges.insert(merge);
        } else {
          note(stems, way.get(), phi.getIncomingBlock(way));
        }
      }
    }
  };
  for (Instruction& instruction : instructions(function)) {
    BasicBlock* block = instruction.getParent();
    if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      Value* value = store->getValueOperand();
      note(stems_at(store->getPointerOperand(), bits_of(*store, value->getType())), value, block);
    } else if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      if (loops_.isLoopHeader(block) && !is_counter(phi)) note_ways(stems_of_carried(*phi), *phi);
    } else if (isa<ReturnInst>(instruction) && instruction.getNumOperands() == 1 &&
               instruction.getOperand(0)->getType()->isIntegerTy() &&
               !is_library(function.getSubprogram()->getFile())) {
      auto* merge = dyn_cast<PHINode>(instruction.getOperand(0));
      if (merge != nullptr) note_ways({stem_of_result(function)}, *merge);
      note({stem_of_result(function)}, instruction.getOperand(0), block);
    }
  }
}

}  // namespace ijon::pass
