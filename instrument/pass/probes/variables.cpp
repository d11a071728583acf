#include "pass/probes/variables.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "pass/tuning.h"
#include "protocol/variable_names.h"

namespace ijon::pass {
namespace {

using namespace llvm;
constexpr std::pair<std::uint64_t, std::uint64_t> all_bits{0, UINT32_MAX};

// Whether the expression takes a value as it is, or only adds zeros to it.
bool is_plain(const DIExpression& expression) {
  return llvm::all_of(expression.expr_ops(), [](const DIExpression::ExprOperand& step) {
    return step.getOp() == dwarf::DW_OP_LLVM_fragment || step.getOp() == dwarf::DW_OP_stack_value ||
           (step.getOp() == dwarf::DW_OP_LLVM_convert && step.getArg(1) == dwarf::DW_ATE_unsigned);
  });
}

Slice slice_of(const DIType* type, const DIExpression& expression) {
  const auto fragment = expression.getFragmentInfo();
  return fragment ? Slice{type, fragment->OffsetInBits, fragment->SizeInBits} : Slice{type};
}

// Adds what a step adds to its address to `bits`, with 0 for an index that varies. Returns whether
// one does.
bool add_offset(const GEPOperator& step, const DataLayout& layout, std::uint64_t& bits) {
  APInt offset(layout.getIndexTypeSizeInBits(step.getType()), 0);
  if (step.accumulateConstantOffset(layout, offset)) {
    bits += 8 * offset.getSExtValue();
    return false;
  }
  for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index) {
    if (!index.isStruct()) continue;
    bits += layout.getStructLayout(index.getStructType())
                ->getElementOffsetInBits(cast<ConstantInt>(index.getOperand())->getZExtValue());
  }
  return true;
}

bool ends_life(const CallBase& call) {
  if (call.isLifetimeStartOrEnd()) return true;
  const std::string_view name = call.getCalledOperand()->getName();
  return name.starts_with("_ZN") && (name.ends_with("D1Ev") || name.ends_with("D2Ev"));
}

const DIScope* scope_of(const DILocalScope* scope) { return scope->getNonLexicalBlockFileScope(); }

}  // namespace

std::vector<std::string> Object::fields(Table& table) const {
  return {name, std::to_string(table.layout_of(slice.type)), std::to_string(slice.first_bit),
          std::to_string(slice.bits), std::to_string(origin)};
}

std::optional<GlobalObject> object_of_global(GlobalVariable& global) {
  SmallVector<DIGlobalVariableExpression*, 1> descriptions;
  global.getDebugInfo(descriptions);
  if (descriptions.empty() || global.isConstant() || global.isThreadLocal()) return std::nullopt;
  const DIGlobalVariable& source = *descriptions[0]->getVariable();
  const DIExpression& expression = *descriptions[0]->getExpression();
  const Slice slice = slice_of(source.getType(), expression);
  GlobalObject object{{source.getName().str(), slice, &global, true, slice.first_bit}, &source};
  const ArrayRef<std::uint64_t> steps = expression.getElements();
  if (steps.size() >= 9 && steps[0] == dwarf::DW_OP_deref_size && steps[4] == dwarf::DW_OP_mul &&
      steps[7] == dwarf::DW_OP_plus) {
    object.scale = static_cast<std::int64_t>(steps[3]);
    object.base = static_cast<std::int64_t>(steps[6]);
  } else if (!is_plain(expression)) {
    return std::nullopt;
  }
  return is_library(source.getFile()) ? std::nullopt : std::optional(object);
}

template <class Record>
void Variables::note(const Record& record, Instruction* before, bool is_declaration, Value* home) {
  const DILocalVariable* source = record.getVariable();
  const Frame frame = record.getDebugLoc().getInlinedAt();
  // The names that start with two underscores are the compiler's, as in a range-based loop.
  if (source->getName().empty() || source->getName().substr(0, 2) == "__") return;
  if (is_library(source->getScope()->getFile())) return;
  Value* value = record.hasArgList() || !is_plain(*record.getExpression())
                     ? nullptr
                     : record.getVariableLocationOp(0);
  if (is_declaration) home = std::exchange(value, nullptr);
  const Slice slice = slice_of(source->getType(), *record.getExpression());

  std::vector<Variable*>& neighbours = by_scope_[{scope_of(source->getScope()), frame}];
  auto known = llvm::find_if(neighbours, [&](const Variable* each) {
    return each->source == source && each->slice.first_bit == slice.first_bit &&
           each->slice.bits == slice.bits;
  });
  if (known == neighbours.end()) {
    known = neighbours.insert(known, &variables_.emplace_back(Variable{source, frame, slice}));
  }
  Variable& variable = **known;
  if (home != nullptr && !isa<Constant>(home)) {
    variable.home = home->stripPointerCasts();
    if (find(by_home_, variable.home, frame) == nullptr)
      by_home_[variable.home].push_back(&variable);
  }
  if (is_declaration) return;
  if (isa_and_nonnull<UndefValue>(value)) value = nullptr;
  variable.assignments.push_back({before, value});
  if (value != nullptr && !isa<Constant>(value) && find(by_value_, value, frame) == nullptr) {
    by_value_[value].push_back(&variable);
  }
}

const Variables::Variable* Variables::find(const Index& index, const Value* value, Scope scope) {
  const auto known = index.find(value);
  if (known == index.end()) return nullptr;
  for (const Variable* variable : known->second) {
    if (!scope || variable->frame == *scope) return variable;
  }
  return nullptr;
}

Variables::Variables(Function& function, const DominatorTree& dominators, Table& table)
    : data_layout_(function.getParent()->getDataLayout()), dominators_(dominators), table_(table) {
  for (BasicBlock& block : function) {
    for (Instruction& instruction : block) {
#if LLVM_VERSION_MAJOR >= 19
      for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
        const bool has_home = record.isDbgAssign() && !record.isKillAddress() &&
                              record.getAddressExpression()->getNumElements() == 0;
        note(record, &instruction, record.isDbgDeclare(), has_home ? record.getAddress() : nullptr);
      }
#endif
      const auto* record = dyn_cast<DbgVariableIntrinsic>(&instruction);
      if (record == nullptr) continue;
      // A variable that lives in memory may also be described as what its address leads to.
      const ArrayRef<std::uint64_t> steps = record->getExpression()->getElements();
      const bool has_home = steps.size() == 1 && steps[0] == dwarf::DW_OP_deref &&
                            isa_and_nonnull<AllocaInst>(record->getVariableLocationOp(0));
      note(*record, &instruction, isa<DbgDeclareInst>(record),
           has_home ? record->getVariableLocationOp(0) : nullptr);
    }
  }
}

bool Variables::is_available(const Value* value, const Instruction* at) const {
  if (const auto* instruction = dyn_cast<Instruction>(value)) {
    return dominators_.dominates(instruction, at);
  }
  return isa<Argument, ConstantInt, ConstantFP, GlobalVariable>(value);
}

// The value that the last assignment gave it, if that is the same on every way to `at`.
Value* Variables::value_at(ArrayRef<Assignment> assignments, const Instruction* at) const {
  if (assignments.size() == 1) {
    const Assignment& only = assignments[0];
    return only.before == at || dominators_.dominates(only.before, at) ? only.value : nullptr;
  }
  SmallDenseMap<const BasicBlock*, Value*, 16> at_end;
  std::optional<Value*> found;
  for (const Assignment& assignment : assignments) {
    const BasicBlock* block = assignment.before->getParent();
    at_end[block] = assignment.value;
    if (block == at->getParent() && !at->comesBefore(assignment.before)) found = assignment.value;
  }
  if (found || at_end.empty()) return found.value_or(nullptr);
  SmallPtrSet<const BasicBlock*, 32> seen;
  SmallVector<const BasicBlock*, 32> waiting(predecessors(at->getParent()));
  while (!waiting.empty()) {
    const BasicBlock* block = waiting.pop_back_val();
    if (!seen.insert(block).second) continue;
    const auto assigned = at_end.find(block);
    if (assigned == at_end.end()) {
      if (pred_empty(block) || seen.size() > tuning::most_searched_blocks) return nullptr;
      waiting.append(pred_begin(block), pred_end(block));
    } else if (found.value_or(assigned->second) != assigned->second) {
      return nullptr;
    } else {
      found = assigned->second;
    }
  }
  return found.value_or(nullptr);
}

bool Variables::is_out_of_date(const Value* value, Frame frame, const Instruction* at) const {
  const Variable* variable = find(by_value_, value, frame);
  return variable != nullptr && value_at(variable->assignments, at) != value;
}

// Whoever is given the address is taken to write all of the variable.
const Variables::Writes& Variables::writes_of(Value* home) {
  const auto [known, is_new] = writes_.try_emplace(home);
  Writes& writes = known->second;
  if (!is_new) return writes;
  std::vector<Assignment>& whole = writes[all_bits];
  std::vector<Assignment> ends;
  for (SmallVector<std::tuple<Value*, std::uint64_t, bool>> waiting{{home, 0, false}};
       !waiting.empty();) {
    const auto [address, first_bit, is_indexed] = waiting.pop_back_val();
    for (User* user : address->users()) {
      auto* instruction = cast<Instruction>(user);
      auto* store = dyn_cast<StoreInst>(user);
      auto* call = dyn_cast<CallBase>(user);
      Instruction* after = instruction->isTerminator() ? instruction : instruction->getNextNode();
      std::uint64_t bit = first_bit;
      if (isa<LoadInst, CmpInst, PHINode>(user) ||
          !dominators_.isReachableFromEntry(after->getParent()))
        continue;
      if (isa<BitCastInst, GEPOperator>(user)) {
        const bool varies =
            isa<GEPOperator>(user) && add_offset(*cast<GEPOperator>(user), data_layout_, bit);
        waiting.emplace_back(user, bit, is_indexed || varies);
      } else if (call != nullptr && ends_life(*call)) {
        ends.push_back({after, nullptr});
      } else if (store == nullptr || store->getPointerOperand() != address) {
        whole.push_back({after, home});
      } else if (!is_indexed) {
        Type* type = store->getValueOperand()->getType();
        writes[{bit, data_layout_.getTypeStoreSizeInBits(type).getKnownMinValue()}].push_back(
            {after, home});
      } else if (const auto* test = dominators_[store->getParent()]->getIDom();
                 test != nullptr && !store->getValueOperand()->getType()->isIntegerTy(8)) {
        // A loop that fills an array may have no rounds, for all that its code shows.
        whole.push_back({test->getBlock()->getTerminator(), home});
      }
    }
  }
  for (auto& [bits, assignments] : writes) {
    llvm::append_range(assignments, ends);
    llvm::stable_sort(assignments, [](const Assignment& one, const Assignment& other) {
      const BasicBlock* block = one.before->getParent();
      return block == other.before->getParent() ? one.before->comesBefore(other.before)
                                                : std::less{}(block, other.before->getParent());
    });
  }
  return writes;
}

void Variables::add_written_parts(Object object, const Instruction* at,
                                  std::vector<Object>& objects) {
  const auto comes_before = [&](const Instruction* one, const Instruction* other) {
    return one->getParent() == other->getParent()
               ? !other->comesBefore(one)
               : dominators_.dominates(one->getParent(), other->getParent());
  };
  // Dominators decide most cases, also in functions that are too large to search.
  const auto is_written = [&](ArrayRef<Assignment> writes) {
    const Assignment* last = nullptr;
    for (const Assignment& write : writes) {
      if (comes_before(write.before, at) &&
          (last == nullptr || comes_before(last->before, write.before)))
        last = &write;
    }
    return (last != nullptr && last->value != nullptr) || value_at(writes, at) != nullptr;
  };
  const Writes& writes = writes_of(object.value);
  if (is_written(writes.at(all_bits))) return objects.push_back(object);
  for (const auto& [bits, assignments] : writes) {
    object.slice = {object.slice.type, object.origin + bits.first, bits.second};
    if (bits != all_bits && is_written(assignments)) objects.push_back(object);
  }
}

std::vector<Object> Variables::in_scope(const DILocation* place, const Instruction* at) {
  std::vector<Object> objects;
  for (const auto* scope = place->getScope(); scope != nullptr;
       scope = isa<DISubprogram>(scope) ? nullptr
                                        : dyn_cast_or_null<DILocalScope>(scope->getScope())) {
    const auto neighbours = by_scope_.find({scope, place->getInlinedAt()});
    if (neighbours == by_scope_.end()) continue;
    for (const Variable* variable : neighbours->second) {
      if (variable->source->getLine() > place->getLine()) continue;
      Value* value =
          variable->home != nullptr ? variable->home : value_at(variable->assignments, at);
      if (value == nullptr || !is_available(value, at)) continue;
      const Object object{variable->source->getName().str(), variable->slice, value,
                          variable->home != nullptr, variable->slice.first_bit};
      if (object.is_address && isa<AllocaInst>(value)) {
        add_written_parts(object, at, objects);
      } else {
        objects.push_back(object);
      }
    }
  }
  return objects;
}

std::optional<Name> Variables::name_of(Value* value, Scope scope, int depth) {
  if (const Variable* variable = find(by_value_, value, scope)) {
    const Member* member = table_.first_member(variable->slice);
    if (member == nullptr || member->bits > variable->slice.bits) return std::nullopt;
    return Name{member_name(variable->source->getName(), member->suffix), member};
  }
  auto* load = dyn_cast<LoadInst>(value);
  if (load == nullptr || depth > tuning::most_name_depth) return std::nullopt;
  const std::uint64_t bits = data_layout_.getTypeSizeInBits(load->getType()).getKnownMinValue();
  const std::optional<Target> target = target_of(load->getPointerOperand(), bits, scope, depth + 1);
  if (!target || target->is_indexed) return std::nullopt;
  const Member* member = target->members.front();
  if (member->first_bit != target->first_bit || member->bits != bits) return std::nullopt;
  return Name{member_name(target->object.name, member->suffix), member};
}

std::string Variables::stem_of_value(const Value* value) {
  const Variable* variable = find(by_value_, value, std::nullopt);
  if (variable == nullptr) return {};
  const auto members = table_.members_in(variable->slice);
  if (members.empty()) return {};
  return std::string(stem_of(member_name(variable->source->getName(), members.front()->suffix)));
}

std::optional<Object> Variables::object_at(Value* address, Scope scope, int depth) {
  if (auto* global = dyn_cast<GlobalVariable>(address)) return object_of_global(*global);
  if (const Variable* variable = find(by_home_, address, scope)) {
    return Object{variable->source->getName().str(), variable->slice, address, true,
                  variable->slice.first_bit};
  }
  std::optional<Name> pointer = name_of(address, scope, depth);
  // Before LLVM 15, a variable's value may be a cast of the address.
  for (auto user = address->user_begin(); !pointer && user != address->user_end(); ++user) {
    if (isa<BitCastInst>(*user)) pointer = name_of(*user, scope, depth);
  }
  if (!pointer || pointer->member->pointee == nullptr) return std::nullopt;
  return Object{pointer->text + (pointer->member->kind == 'p' ? "->" : ""),
                {pointer->member->pointee},
                address,
                true};
}

std::optional<Target> Variables::target_of(Value* address, std::uint64_t bits, Scope scope,
                                           int depth) {
  Target target;
  for (;; address = cast<User>(address)->getOperand(0)) {
    if (std::optional<Object> object = object_at(address, scope, depth)) {
      target.first_bit += object->origin;
      target.members = table_.members_in({object->slice.type, target.first_bit, bits});
      target.object = std::move(*object);
      return target.members.empty() ? std::nullopt : std::optional(target);
    }
    if (!isa<BitCastOperator, GEPOperator>(address)) return std::nullopt;
    if (const auto* step = dyn_cast<GEPOperator>(address)) {
      target.is_indexed |= add_offset(*step, data_layout_, target.first_bit);
    }
  }
}

}  // namespace ijon::pass
