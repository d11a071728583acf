#include "pass/variables.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "pass/tuning.h"

namespace ijon::pass {
namespace {

using namespace llvm;
using Access = Object::Access;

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

// Whether the names of the type's members start with that of a field, and so need a dot.
bool has_fields(const DIType* type, Table& table) {
  const std::vector<Member>& members = table.members_of(type);
  return !members.empty() && !members[0].suffix.empty() && members[0].suffix[0] != '[';
}

std::string prefix_of(StringRef name, const DIType* type, Table& table) {
  return name.str() + (has_fields(type, table) ? "." : "");
}

// What a pointer or reference of that name leads to. A pointer to bytes leads to data, not state.
std::optional<Object> pointee_of(const Name& pointer, Value* value, Access access, Table& table) {
  const DIType* type = cast<DIDerivedType>(pointer.member->type)->getBaseType();
  if (table.members_of(type).empty()) return std::nullopt;
  std::string prefix = prefix_of(pointer.text, type, table);
  if (pointer.member->type->getTag() == dwarf::DW_TAG_pointer_type) {
    if (has_fields(type, table)) {
      prefix = pointer.text == "this" ? "" : pointer.text + "->";
    } else if (bare(type)->getSizeInBits() > 8) {
      prefix = "(*" + pointer.text + ")";
    } else {
      return std::nullopt;
    }
  }
  return Object{prefix, {type}, access, value};
}

const DIScope* scope_of(const DILocalScope* scope) { return scope->getNonLexicalBlockFileScope(); }

}  // namespace

std::optional<Object> object_of_global(GlobalVariable& global, Table& table) {
  SmallVector<DIGlobalVariableExpression*, 1> descriptions;
  global.getDebugInfo(descriptions);
  if (descriptions.empty() || global.isConstant() || global.isThreadLocal() ||
      !is_plain(*descriptions[0]->getExpression())) {
    return std::nullopt;
  }
  const DIGlobalVariable& source = *descriptions[0]->getVariable();
  return Object{prefix_of(source.getName(), source.getType(), table),
                slice_of(source.getType(), *descriptions[0]->getExpression()), Access::address,
                &global};
}

template <class Record>
void Variables::note(const Record& record, Instruction* before, bool is_declaration, Value* home) {
  const DILocalVariable* source = record.getVariable();
  const Frame frame = record.getDebugLoc().getInlinedAt();
  // The names that start with two underscores are the compiler's, as in a range-based loop.
  if (source->getName().empty() || source->getName().substr(0, 2) == "__") return;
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
    by_home_.try_emplace({variable.home, frame}, &variable);
  }
  if (is_declaration) return;
  if (isa_and_nonnull<UndefValue>(value)) value = nullptr;
  variable.assignments.push_back({before, value});
  if (value != nullptr && !isa<Constant>(value)) by_value_.try_emplace({value, frame}, &variable);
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
Value* Variables::value_at(const Variable& variable, const Instruction* at) const {
  if (variable.assignments.size() == 1) {
    const Assignment& only = variable.assignments[0];
    return only.before == at || dominators_.dominates(only.before, at) ? only.value : nullptr;
  }
  SmallDenseMap<const BasicBlock*, Value*, 16> at_end;
  std::optional<Value*> found;
  for (const Assignment& assignment : variable.assignments) {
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
  const Variable* variable = by_value_.lookup({value, frame});
  return variable != nullptr && value_at(*variable, at) != value;
}

std::vector<Object> Variables::in_scope(const DILocation* place, const Instruction* at) {
  std::vector<Object> objects;
  for (const auto* scope = place->getScope(); scope != nullptr;
       scope = dyn_cast_or_null<DILocalScope>(scope->getScope())) {
    const auto neighbours = by_scope_.find({scope, place->getInlinedAt()});
    if (neighbours == by_scope_.end()) continue;
    for (const Variable* variable : neighbours->second) {
      if (variable->source->getLine() > place->getLine()) continue;
      const bool is_in_memory = variable->home != nullptr;
      Value* value = is_in_memory ? variable->home : value_at(*variable, at);
      if (value == nullptr || !is_available(value, at)) continue;
      const StringRef name = variable->source->getName();
      const Member* first = table_.member_at(variable->slice, 0);
      const std::string prefix = prefix_of(name, variable->slice.type, table_);
      if (first != nullptr && first->kind == 'p' &&
          (is_in_memory || value->getType()->isPointerTy())) {
        const Access access = is_in_memory ? Access::stored_address : Access::address;
        auto pointee = pointee_of({prefix + first->suffix, first}, value, access, table_);
        if (pointee) objects.push_back(*pointee);
      }
      objects.push_back(
          {prefix, variable->slice, is_in_memory ? Access::address : Access::value, value});
    }
    if (isa<DISubprogram>(scope)) break;
  }
  return objects;
}

std::optional<Name> Variables::name_of(Value* value, Frame frame, int depth) {
  if (const Variable* variable = by_value_.lookup({value, frame})) {
    const Member* member = table_.member_at(variable->slice, 0);
    if (member == nullptr) return std::nullopt;
    return Name{
        prefix_of(variable->source->getName(), variable->slice.type, table_) + member->suffix,
        member};
  }
  auto* load = dyn_cast<LoadInst>(value);
  if (load == nullptr || depth > tuning::most_name_depth) return std::nullopt;
  const std::optional<Target> target = target_of(load->getPointerOperand(), frame, depth + 1);
  if (!target || target->member == nullptr) return std::nullopt;
  return Name{target->object.prefix + target->member->suffix, target->member};
}

std::optional<Object> Variables::object_at(Value* address, Frame frame, int depth) {
  if (auto* global = dyn_cast<GlobalVariable>(address)) return object_of_global(*global, table_);
  if (const Variable* variable = by_home_.lookup({address, frame})) {
    return Object{prefix_of(variable->source->getName(), variable->slice.type, table_),
                  variable->slice, Access::address, address};
  }
  std::optional<Name> pointer = name_of(address, frame, depth);
  // Before LLVM 15, a variable's value may be a cast of the address.
  for (auto user = address->user_begin(); !pointer && user != address->user_end(); ++user) {
    if (isa<BitCastInst>(*user)) pointer = name_of(*user, frame, depth);
  }
  if (!pointer || pointer->member->kind != 'p') return std::nullopt;
  return pointee_of(*pointer, address, Access::address, table_);
}

std::optional<Target> Variables::target_of(Value* address, Frame frame, int depth) {
  APInt offset(data_layout_.getIndexTypeSizeInBits(address->getType()), 0);
  Value* near = address->stripAndAccumulateConstantOffsets(data_layout_, offset, true);
  if (const std::optional<Object> object = object_at(near, frame, depth)) {
    const Member* member = table_.member_at(object->slice, 8 * offset.getZExtValue());
    return member == nullptr ? std::nullopt : std::optional(Target{*object, member});
  }
  Value* base = near->stripInBoundsOffsets();
  const std::optional<Object> object = base == near ? std::nullopt : object_at(base, frame, depth);
  if (!object) return std::nullopt;
  const bool has_array =
      llvm::any_of(table_.members_of(object->slice.type),
                   [](const Member& each) { return each.suffix.find('[') != std::string::npos; });
  return has_array ? std::optional(Target{*object}) : std::nullopt;
}

}  // namespace ijon::pass
