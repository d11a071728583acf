#include "pass/branches/flows.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <string_view>

#include "pass/branches/tuning.h"

namespace ijon::pass {
namespace {

using namespace llvm;

bool is_followed(const Type* type) {
  return type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

// A pointer is taken to be null only where a null can be seen to flow.
const char* unknown_of(const Type* type) { return type->isPointerTy() ? "+" : "?"; }

std::string as_word(std::string text) {
  std::replace(text.begin(), text.end(), ' ', '_');
  return text;
}

// Without the number that tells apart types of one name, which differs from file to file.
std::string name_of(const Type* type) {
  const auto* structure = dyn_cast<StructType>(type);
  if (structure == nullptr || !structure->hasName()) return {};
  const StringRef name = structure->getName().split('.').second.split('.').first;
  return name == "anon" ? "" : as_word(name.str());
}

bool is_union(const Type* type) {
  const auto* structure = dyn_cast<StructType>(type);
  return structure != nullptr && structure->hasName() &&
         structure->getName().split('.').first == "union";
}

std::uint64_t offset_of(const DataLayout& layout, StructType* structure, unsigned member) {
  return layout.getStructLayout(structure)->getElementOffset(member);
}

bool is_row_of_pointers(const Type* type) {
  return type->isArrayTy() && type->getArrayElementType()->isPointerTy();
}

// The cell at that offset, by the innermost named structure around it, or else by `owner`. A row of
// pointers, which may be callbacks, is one cell.
std::string member_cell(const DataLayout& layout, Type* type, std::uint64_t offset,
                        std::string owner) {
  std::uint64_t in_owner = offset;
  while (type->isAggregateType() && type->isSized() && !is_union(type)) {
    if (auto* structure = dyn_cast<StructType>(type)) {
      if (offset >= layout.getTypeAllocSize(type).getKnownMinValue() ||
          structure->getNumElements() == 0) {
        return {};
      }
      if (!name_of(type).empty()) {
        owner = name_of(type);
        in_owner = offset;
      }
      const unsigned member = layout.getStructLayout(structure)->getElementContainingOffset(offset);
      offset -= offset_of(layout, structure, member);
      type = structure->getElementType(member);
    } else if (is_row_of_pointers(type)) {
      in_owner -= offset;
      break;
    } else {
      type = type->getArrayElementType();
      offset %= std::max<std::uint64_t>(layout.getTypeAllocSize(type).getKnownMinValue(), 1);
      owner.clear();
    }
  }
  return owner.empty() ? "" : "m" + owner + "+" + std::to_string(in_owner);
}

// Calls `visit(offset, constant)` for each number and pointer in it, up to a limit.
template <class Visit>
void each_scalar(const DataLayout& layout, Constant* constant, std::uint64_t offset, unsigned& left,
                 const Visit& visit) {
  Type* type = constant->getType();
  if (is_followed(type) && left > 0) {
    left--;
    visit(offset, constant);
  }
  if (!type->isAggregateType() ||
      (type->isArrayTy() && !type->getArrayElementType()->isStructTy() &&
       !is_row_of_pointers(type))) {
    return;
  }
  auto* structure = dyn_cast<StructType>(type);
  for (unsigned index = 0; left > 0 && index < tuning::most_first_values; index++) {
    Constant* element = constant->getAggregateElement(index);
    if (element == nullptr) return;
    const std::uint64_t within =
        structure != nullptr
            ? offset_of(layout, structure, index)
            : index * layout.getTypeAllocSize(element->getType()).getKnownMinValue();
    each_scalar(layout, element, offset + within, left, visit);
  }
}

std::string constant_value(const Constant& constant) {
  if (constant.isNullValue()) return "#0";
  if (constant.getType()->isPointerTy()) return "+";
  const auto* number = dyn_cast<ConstantInt>(&constant);
  if (number == nullptr) return "?";
  return "#" + std::to_string(number->getBitWidth() == 1 ? 1 : number->getSExtValue());
}

// The type of what the address was taken from, if the code shows it.
Type* type_at(Value* address) {
  while (auto* cast = dyn_cast<BitCastOperator>(address)) address = cast->getOperand(0);
  if (auto* slot = dyn_cast<AllocaInst>(address)) return slot->getAllocatedType();
  if (auto* global = dyn_cast<GlobalVariable>(address)) return global->getValueType();
  auto* step = dyn_cast<GEPOperator>(address);
  return step == nullptr ? nullptr : step->getResultElementType();
}

void describe_first_values(GlobalVariable& global, Lines& lines) {
  const DataLayout& layout = global.getParent()->getDataLayout();
  Type* type = global.getValueType();
  unsigned left = tuning::most_first_values;
  std::vector<std::pair<std::string, std::string>> known;
  each_scalar(layout, global.getInitializer(), 0, left, [&](std::uint64_t offset, Constant* value) {
    const std::string cell = type->isAggregateType()
                                 ? member_cell(layout, type, offset, symbol_of(global))
                                 : "g" + symbol_of(global);
    if (!cell.empty()) known.emplace_back(cell, constant_value(*value));
  });
  // Of a long table only the start has been seen.
  if (left == 0) {
    for (auto& [cell, value] : known) value = "?";
  }
  llvm::sort(known);
  known.erase(std::unique(known.begin(), known.end()), known.end());
  for (const auto& [cell, value] : known) lines.add('G', {cell, value});
}

}  // namespace

std::string symbol_of(const GlobalValue& global) {
  return (global.hasLocalLinkage() ? "." : "") + as_word(global.getName().str());
}

std::string signature_of(const FunctionType& type) {
  std::string signature;
  for (const Type* each : type.subtypes()) {
    signature += each->isPointerTy()   ? "p"
                 : each->isIntegerTy() ? "i" + std::to_string(each->getIntegerBitWidth())
                 : each->isVoidTy()    ? "v"
                                       : "x";
  }
  return signature;
}

void describe_globals(Module& module, Lines& lines) {
  for (const Function& function : module) {
    if (function.hasAddressTaken()) lines.add('&', {symbol_of(function)});
  }
  for (const GlobalAlias& alias : module.aliases()) {
    if (const auto* function = dyn_cast<Function>(alias.getAliasee()->stripPointerCasts())) {
      lines.add('E', {symbol_of(alias), symbol_of(*function)});
    }
  }
  for (GlobalVariable& global : module.globals()) {
    if (!global.hasInitializer()) continue;
    if (global.getName() == "llvm.global_ctors") {
      for (const Value* entry : global.getInitializer()->operand_values()) {
        const auto* function =
            dyn_cast_or_null<Function>(cast<Constant>(entry)->getAggregateElement(1));
        if (function != nullptr) lines.add('R', {symbol_of(*function)});
      }
    } else if (!global.hasAppendingLinkage()) {
      describe_first_values(global, lines);
    }
  }
}

std::string Flows::local(const Value* value) {
  return "l" + std::to_string(locals_.try_emplace(value, locals_.size()).first->second);
}

std::string Flows::cell_at(Value* address) {
  std::uint64_t offset = 0;
  for (; isa<BitCastOperator, GEPOperator>(address); address = cast<User>(address)->getOperand(0)) {
    auto* step = dyn_cast<GEPOperator>(address);
    if (step == nullptr) continue;
    Type* type = step->getSourceElementType();
    if (is_row_of_pointers(type) && isa<GEPOperator>(step->getPointerOperand())) continue;
    if (!type->isStructTy() && !isa<Constant>(step)) return {};
    for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index) {
      const auto* number = dyn_cast<ConstantInt>(index.getOperand());
      if (number == nullptr) return {};
      offset += index.isStruct()
                    ? offset_of(layout_, index.getStructType(), number->getZExtValue())
                    : number->getZExtValue() *
                          layout_.getTypeAllocSize(index.getIndexedType()).getKnownMinValue();
    }
    if (!name_of(type).empty()) return member_cell(layout_, type, offset, "");
  }
  auto* global = dyn_cast<GlobalVariable>(address);
  Type* type = type_at(address);
  if (type == nullptr || (global != nullptr && global->isConstant() && type->isAggregateType())) {
    return {};
  }
  if (type->isAggregateType()) {
    return member_cell(layout_, type, offset, global == nullptr ? "" : symbol_of(*global));
  }
  return global == nullptr ? local(address) : "g" + symbol_of(*global);
}

std::string Flows::value_of(Value* value, int depth) {
  value = without_expectation(value);
  if (!is_followed(value->getType()) || depth > tuning::most_flow_depth) return "?";
  if (const auto* constant = dyn_cast<Constant>(value)) return constant_value(*constant);
  if (const auto* parameter = dyn_cast<Argument>(value)) {
    return "p" + std::to_string(parameter->getArgNo());
  }
  if (auto* load = dyn_cast<LoadInst>(value)) {
    const std::string cell = cell_at(load->getPointerOperand());
    // Other rows are often filled through a pointer, which is not followed.
    const auto* step = dyn_cast<GEPOperator>(load->getPointerOperand());
    const bool is_known = step == nullptr || !is_row_of_pointers(step->getSourceElementType()) ||
                          points_to_function(printer_.spell(load).type);
    return cell.empty() || !is_known ? unknown_of(load->getType()) : cell;
  }
  auto* instruction = dyn_cast<Instruction>(value);
  const auto operand = [&](unsigned index) {
    return " " + value_of(instruction->getOperand(index), depth + 1);
  };
  if (isa<IntrinsicInst>(value)) return "?";
  if (isa<CallBase, PHINode>(value)) return local(value);
  if (isa<AllocaInst, GetElementPtrInst>(value)) return "+";
  if (isa<ZExtInst, SExtInst, TruncInst, BitCastInst>(value)) {
    return value_of(instruction->getOperand(0), depth);
  }
  if (isa<SelectInst>(value)) return "either" + operand(1) + operand(2);
  if (const auto* comparison = dyn_cast<ICmpInst>(value)) {
    if (comparison->getOperand(0)->getType()->isPointerTy() &&
        llvm::none_of(comparison->operand_values(),
                      [](const Value* side) { return isa<ConstantPointerNull>(side); })) {
      return "?";
    }
    return CmpInst::getPredicateName(comparison->getPredicate()).str() + operand(0) + operand(1);
  }
  return isa<BinaryOperator>(value) ? instruction->getOpcodeName() + operand(0) + operand(1) : "?";
}

void Flows::assign(const std::string& cell, const std::string& value) {
  if (!cell.empty()) lines_.add('=', {cell, value});
}

void Flows::note_buffer(Value* start) {
  const auto* global = dyn_cast<GlobalVariable>(start);
  if (global == nullptr ? !isa<AllocaInst>(start) : global->isConstant()) return;
  const Type* type = type_at(start);
  if (type->isArrayTy()) lines_.add('S', {std::to_string(type->getArrayNumElements())});
}

// Whoever has a cell's address may write anything to it.
void Flows::note_escape(Value* value) {
  if (!value->getType()->isPointerTy()) return;
  note_buffer(value->stripPointerCasts());
  const Type* type = type_at(value);
  if (type != nullptr && is_followed(type)) assign(cell_at(value), unknown_of(type));
}

StructType* Flows::structure_at(Value* address) const {
  if (!address->getType()->isPointerTy()) return nullptr;
  auto* type = dyn_cast_or_null<StructType>(type_at(address));
  if (type == nullptr) {
    for (const std::string& name : structure_names(printer_.spell(address).type)) {
      for (const char* kind : {"struct.", "class."}) {
        if (type == nullptr) type = StructType::getTypeByName(address->getContext(), kind + name);
      }
    }
  }
  return type != nullptr && type->isSized() ? type : nullptr;
}

// A structure is filled with raw bytes by a copy from something else, by a read, and probably by
// any other function that is given its address and then its size.
void Flows::note_filling(CallBase& call) {
  const Function* callee = call.getCalledFunction();
  const std::string_view name = callee == nullptr ? "" : std::string_view(callee->getName());
  if (isa<MemTransferInst>(call) ||
      (call.arg_size() == 3 && (name == "memcpy" || name == "memmove"))) {
    Value* source = call.getArgOperand(1);
    const Type* type = type_at(source);
    const bool is_like =
        (type != nullptr && type->isStructTy()) || points_to_structure(printer_.spell(source).type);
    if (!is_like) fill(structure_at(call.getArgOperand(0)));
    return;
  }
  if (is_contained(
          std::array{"fread", "fread_unlocked", "read", "pread", "pread64", "recv", "recvfrom"},
          name) &&
      call.arg_size() >= 3) {
    fill(structure_at(call.getArgOperand(name.starts_with("fread") ? 0 : 1)));
    return;
  }
  const auto is_in_name = [&](const char* word) {
    return name.find(word) != std::string_view::npos;
  };
  if (llvm::any_of(std::array{"zero", "alloc", "free", "_Zd", "write", "send"}, is_in_name)) return;
  for (unsigned index = 1; index < call.arg_size(); index++) {
    const auto* size = dyn_cast<ConstantInt>(call.getArgOperand(index));
    StructType* type =
        size == nullptr || size->isZero() ? nullptr : structure_at(call.getArgOperand(index - 1));
    if (type != nullptr && size->equalsInt(layout_.getTypeAllocSize(type).getKnownMinValue()))
      fill(type);
  }
}

// It may then hold any numbers. Its pointers can only be copies of those in another of its type,
// which has the same cells.
void Flows::fill(StructType* type) {
  if (type == nullptr) return;
  unsigned left = tuning::most_first_values;
  each_scalar(layout_, Constant::getNullValue(type), 0, left,
              [&](std::uint64_t offset, Constant* zero) {
                if (!zero->getType()->isPointerTy())
                  assign(member_cell(layout_, type, offset, ""), "?");
              });
}

void Flows::describe_call(CallBase& call) {
  if (isa<IntrinsicInst>(call) && !isa<MemTransferInst>(call)) return;
  note_filling(call);
  for (Value* argument : call.args()) note_escape(argument);
  if (isa<IntrinsicInst>(call)) return;
  const auto* callee =
      dyn_cast<GlobalValue>(call.getCalledOperand()->stripPointerCastsAndAliases());
  std::vector<std::string> fields{
      call.use_empty() ? "" : local(&call),
      callee == nullptr ? "*" + signature_of(*call.getFunctionType()) : symbol_of(*callee)};
  if (callee != nullptr) {
    for (Value* argument : call.args()) fields.push_back(value_of(argument));
  }
  lines_.add('C', fields);
}

void Flows::describe(BasicBlock& block) {
  for (Instruction& instruction : block) {
    if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      note_escape(store->getValueOperand());
      assign(cell_at(store->getPointerOperand()), value_of(store->getValueOperand()));
    } else if (auto* call = dyn_cast<CallBase>(&instruction)) {
      describe_call(*call);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      note_escape(instruction.getOperand(0));
    } else if (isa<ReturnInst>(instruction) && instruction.getNumOperands() == 1) {
      assign("r", value_of(instruction.getOperand(0)));
    }
  }
  for (BasicBlock* next : successors(&block)) {
    for (PHINode& phi : next->phis()) {
      note_escape(phi.getIncomingValueForBlock(&block));
      assign(local(&phi), value_of(phi.getIncomingValueForBlock(&block)));
    }
  }
}

}  // namespace ijon::pass
