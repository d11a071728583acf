#include "pass/branches/spelling.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "pass/branches/tuning.h"
#include "pass/table.h"

namespace ijon::pass {
namespace {

using namespace llvm;

unsigned tag_of(const DIType* type) {
  return bare(type) == nullptr ? 0 : static_cast<unsigned>(bare(type)->getTag());
}

bool is_reference(const DIType* type) {
  return tag_of(type) == dwarf::DW_TAG_reference_type ||
         tag_of(type) == dwarf::DW_TAG_rvalue_reference_type;
}

bool is_pointer(const DIType* type) {
  return tag_of(type) == dwarf::DW_TAG_pointer_type || is_reference(type);
}

bool is_structure(const DIType* type) {
  return tag_of(type) == dwarf::DW_TAG_structure_type || tag_of(type) == dwarf::DW_TAG_class_type ||
         tag_of(type) == dwarf::DW_TAG_union_type;
}

const DIType* pointee_of(const DIType* type) {
  return is_pointer(type) ? cast<DIDerivedType>(bare(type))->getBaseType() : nullptr;
}

std::uint64_t bytes_of(const DIType* type) {
  return bare(type) == nullptr ? 0 : bare(type)->getSizeInBits() / 8;
}

unsigned encoding_of(const DIType* type) {
  const auto* basic = dyn_cast_or_null<DIBasicType>(bare(type));
  return basic == nullptr ? 0 : basic->getEncoding();
}

bool is_signed(const DIType* type) {
  return encoding_of(type) == dwarf::DW_ATE_signed ||
         encoding_of(type) == dwarf::DW_ATE_signed_char;
}

// The size of what one more subscript selects; 0 if that is not known.
std::uint64_t stride_of(const DICompositeType& array, unsigned dimension) {
  std::uint64_t stride = bytes_of(array.getBaseType());
  for (unsigned later = dimension + 1; later < array.getElements().size(); later++) {
    const auto* range = dyn_cast<DISubrange>(array.getElements()[later]);
    const auto* count = range == nullptr
                            ? nullptr
                            : mdconst::dyn_extract_or_null<ConstantInt>(range->getRawCountNode());
    stride *= count == nullptr ? 0 : count->getZExtValue();
  }
  return stride;
}

std::string integer_type(unsigned bits, bool with_sign) {
  const char* name = bits <= 8 ? "char" : bits <= 16 ? "short" : bits <= 32 ? "int" : "long long";
  return std::string(with_sign ? (bits <= 8 ? "signed " : "") : "unsigned ") + name;
}

Spelling converted(Spelling operand, const std::string& type) {
  operand.text = "(" + type + ")" + operand.as_operand();
  operand.is_compound = true;
  operand.type = nullptr;
  return operand;
}

// Question marks are escaped too, since two of them may start a trigraph.
std::string string_literal(StringRef bytes) {
  std::string text = "\"";
  for (const unsigned char byte : bytes) {
    if (byte == '"' || byte == '\\' || byte == '?') text += '\\';
    if (byte >= ' ' && byte <= '~') {
      text += static_cast<char>(byte);
    } else {
      text += '\\';
      for (const int shift : {6, 3, 0}) text += static_cast<char>('0' + (byte >> shift & 7));
    }
  }
  return text + '"';
}

Spelling spell_integer(const ConstantInt& number) {
  if (number.getBitWidth() > 64) return {};
  const bool is_small = number.getBitWidth() > 1 && number.getValue().abs().ult(1 << 16);
  return {.text = is_small                    ? std::to_string(number.getSExtValue())
                  : number.getBitWidth() == 1 ? std::to_string(number.getZExtValue())
                                              : "0x" + utohexstr(number.getZExtValue(), true),
          .is_repeatable = true};
}

const char* symbol_of(const BinaryOperator& operation) {
  switch (operation.getOpcode()) {
    case Instruction::Add:
    case Instruction::FAdd: return "+";
    case Instruction::Sub:
    case Instruction::FSub: return "-";
    case Instruction::Mul:
    case Instruction::FMul: return "*";
    case Instruction::And: return "&";
    case Instruction::Or: return "|";
    case Instruction::Xor: return "^";
    case Instruction::Shl: return "<<";
    case Instruction::LShr:
    case Instruction::AShr: return ">>";
    case Instruction::URem:
    case Instruction::SRem:
    case Instruction::FRem: return "%";
    default: return "/";
  }
}

Spelling joined(Spelling left, const char* symbol, const Spelling& right) {
  left.text = left.as_operand() + " " + symbol + " " + right.as_operand();
  left.type = nullptr;
  left.is_compound = true;
  left.is_repeatable &= right.is_repeatable;
  left.follows_pointer |= right.follows_pointer;
  return left;
}

// A static variable of another function, or one in a namespace, has no plain name here.
Spelling spell_global(GlobalVariable& global) {
  SmallVector<DIGlobalVariableExpression*, 1> descriptions;
  global.getDebugInfo(descriptions);
  if (descriptions.empty() || descriptions[0]->getVariable()->getName().empty()) {
    return {.text = demangle(global.getName().str())};
  }
  const DIGlobalVariable& variable = *descriptions[0]->getVariable();
  const auto* space = dyn_cast_or_null<DINamespace>(variable.getScope());
  return {.text = variable.getName().str(),
          .type = variable.getType(),
          .is_repeatable = variable.getStaticDataMemberDeclaration() == nullptr &&
                           (space == nullptr || space->getName().empty())};
}

}  // namespace

bool may_be_negative(const Spelling& value) {
  return value.type == nullptr ? value.is_compound : is_signed(value.type);
}

Spelling as_string(const Spelling& pointer) {
  const auto* array = dyn_cast_or_null<DICompositeType>(bare(pointer.type));
  const DIType* element = bare(array == nullptr ? pointee_of(pointer.type) : array->getBaseType());
  const bool is_plain =
      pointer.text[0] == '"' || (element != nullptr && element->getName() == "char");
  return is_plain ? pointer : converted(pointer, "const char*");
}

bool points_to_structure(const DIType* type) { return is_structure(pointee_of(type)); }

std::string plain_name(const Function& function) {
  if (const DISubprogram* source = function.getSubprogram()) return source->getName().str();
  const std::string name = demangle(function.getName().str());
  return name.substr(0, name.find('('));
}

template <class Record>
void Speller::note(const Record& record, const Value* address) {
  const DILocalVariable* variable = record.getVariable();
  if (variable->getName().empty() || record.getExpression()->getNumElements() != 0) return;
  variables_.try_emplace(address, variable);
  if (!variable->isParameter()) return;
  parameters_.resize(std::max<std::size_t>(parameters_.size(), variable->getArg()), "_");
  parameters_[variable->getArg() - 1] = variable->getName().str();
}

Speller::Speller(Function& function) : layout_(function.getParent()->getDataLayout()) {
  for (Instruction& instruction : instructions(function)) {
#if LLVM_VERSION_MAJOR >= 19
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isDbgDeclare()) note(record, record.getVariableLocationOp(0));
      if (record.isDbgAssign() && isa<AllocaInst>(record.getAddress()))
        note(record, record.getAddress());
    }
#endif
#if LLVM_VERSION_MAJOR >= 16
    const auto* assignment = dyn_cast<DbgAssignIntrinsic>(&instruction);
    if (assignment != nullptr && isa<AllocaInst>(assignment->getAddress()))
      note(*assignment, assignment->getAddress());
#endif
    if (const auto* record = dyn_cast<DbgDeclareInst>(&instruction))
      note(*record, record->getAddress());
  }
}

Speller::Location Speller::element_of(Location array, const std::string& subscript) {
  array.whole.text = array.whole.as_operand() + "[" + subscript + "]";
  array.whole.is_compound = false;
  if (std::exchange(array.is_pointee, false)) return array;
  const auto* type = cast<DICompositeType>(bare(array.whole.type));
  if (++array.dimension >= type->getElements().size()) {
    array.dimension = 0;
    array.whole.type = type->getBaseType();
  }
  return array;
}

std::optional<Speller::Location> Speller::descend_members(const Location& at, Wanted wanted) {
  const auto& structure = *cast<DICompositeType>(bare(at.whole.type));
  const bool is_union = structure.getTag() == dwarf::DW_TAG_union_type;
  for (const DINode* element : structure.getElements()) {
    const auto* member = dyn_cast<DIDerivedType>(element);
    if (member == nullptr || member->isStaticMember() || member->isBitField() ||
        member->isVirtual() || member->isArtificial() ||
        (member->getTag() != dwarf::DW_TAG_member &&
         member->getTag() != dwarf::DW_TAG_inheritance)) {
      continue;
    }
    Location inner = at;
    inner.whole.type = member->getBaseType();
    inner.offset -= static_cast<std::int64_t>(member->getOffsetInBits() / 8);
    const std::uint64_t size = bytes_of(inner.whole.type);
    if (inner.offset < 0 || (size != 0 && static_cast<std::uint64_t>(inner.offset) >= size) ||
        (is_union && is_structure(inner.whole.type) && !is_contained(at.structure_sizes, size))) {
      continue;
    }
    if (!member->getName().empty()) {
      inner.whole.text =
          at.whole.as_operand() + (at.is_pointee ? "->" : ".") + member->getName().str();
      inner.whole.is_compound = inner.is_pointee = false;
    }
    if (std::optional<Location> found = descend(std::move(inner), wanted)) return found;
  }
  return std::nullopt;
}

std::optional<Speller::Location> Speller::descend(Location at, Wanted wanted) {
  if (is_structure(at.whole.type)) return descend_members(at, wanted);
  if (at.is_pointee) {
    at.whole.text = "*" + at.whole.as_operand();
    at.whole.is_compound = true;
    at.is_pointee = false;
  }
  if (tag_of(at.whole.type) == dwarf::DW_TAG_array_type) {
    const auto stride = static_cast<std::int64_t>(
        stride_of(*cast<DICompositeType>(bare(at.whole.type)), at.dimension));
    if (stride == 0 || at.offset < 0) return std::nullopt;
    if (wanted.type == nullptr && at.offset == 0 && std::cmp_equal(stride, wanted.bytes)) return at;
    const std::int64_t index = at.offset / stride;
    at.offset %= stride;
    return descend(element_of(std::move(at), std::to_string(index)), wanted);
  }
  const bool fits =
      wanted.type != nullptr && at.offset == 0 && bytes_of(at.whole.type) == wanted.bytes &&
      is_pointer(at.whole.type) == wanted.type->isPointerTy() &&
      (encoding_of(at.whole.type) == dwarf::DW_ATE_float) == wanted.type->isFloatingPointTy();
  return fits ? std::optional(std::move(at)) : std::nullopt;
}

Speller::Location Speller::locate_element(GEPOperator& step, int depth) const {
  Location at = locate(step.getPointerOperand(), depth + 1);
  StructType* structure = nullptr;
  for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index) {
    const auto* constant = dyn_cast<ConstantInt>(index.getOperand());
    if ((structure = index.getStructTypeOrNull()) != nullptr && constant != nullptr) {
      at.structure_sizes.push_back(layout_.getTypeAllocSize(structure).getKnownMinValue());
      at.offset += static_cast<std::int64_t>(static_cast<std::uint64_t>(
          layout_.getStructLayout(structure)->getElementOffset(constant->getZExtValue())));
      continue;
    }
    const std::uint64_t stride =
        layout_.getTypeAllocSize(index.getIndexedType()).getKnownMinValue();
    const bool is_row = at.is_pointee && at.offset == 0 && bytes_of(at.whole.type) == stride;
    if (constant != nullptr && (constant->isZero() || !is_row)) {
      at.offset += constant->getSExtValue() * static_cast<std::int64_t>(stride);
      continue;
    }
    const std::optional<Location> array = is_row ? at : descend(at, {nullptr, stride});
    if (!array) return {};
    const Spelling subscript = spell(index.getOperand(), depth + 1);
    at = element_of(*array, subscript.text);
    at.whole.is_repeatable &= subscript.is_repeatable;
    at.whole.follows_pointer = true;
    if (constant == nullptr) at.whole.subscripts.push_back(index.getOperand());
  }
  return at;
}

Speller::Location Speller::locate(Value* address, int depth) const {
  if (depth > tuning::most_spelling_depth) return {};
  if (auto* cast = dyn_cast<BitCastOperator>(address)) return locate(cast->getOperand(0), depth);
  if (auto* step = dyn_cast<GEPOperator>(address)) return locate_element(*step, depth);
  if (auto* global = dyn_cast<GlobalVariable>(address)) return {spell_global(*global)};
  if (const DILocalVariable* variable = variable_at(address)) {
    // In a lambda, the compiler's `this` is the closure and the source's is not.
    const DIType* object = bare(pointee_of(variable->getType()));
    const bool is_own =
        !variable->isArtificial() ||
        (variable->getName() == "this" && object != nullptr && !object->getName().empty());
    return {
        {.text = variable->getName().str(), .type = variable->getType(), .is_repeatable = is_own}};
  }
  if (isa<AllocaInst>(address)) return {};
  Location at{spell(address, depth + 1)};
  at.is_pointee = !is_reference(at.whole.type);
  at.whole.type = pointee_of(at.whole.type);
  at.whole.follows_pointer = true;
  return at;
}

// Only the addresses of bytes are spelt, which is what a comparison of strings needs.
Spelling Speller::spell_address(Value* address, int depth) const {
  auto* global = dyn_cast<GlobalVariable>(address->stripPointerCasts());
  if (global != nullptr && global->hasPrivateLinkage() && global->isConstant()) {
    const auto* data = dyn_cast<ConstantDataArray>(global->getInitializer());
    if (data == nullptr || !data->isString() || data->getAsString().back() != 0) return {};
    return {.text = string_literal(data->getAsString().drop_back()), .is_repeatable = true};
  }
  const Location at = locate(address, depth + 1);
  if (const std::optional<Location> array = descend(at, {nullptr, 1})) return array->whole;
  std::optional<Location> byte = descend(at, {Type::getInt8Ty(address->getContext()), 1});
  if (!byte) return {};
  byte->whole.text = "&" + byte->whole.as_operand();
  byte->whole.type = nullptr;
  return byte->whole;
}

// The source's own casts leave no trace, so one is written wherever C would not do the same
// unasked.
Spelling Speller::spell_cast(CastInst& cast, int depth) const {
  Spelling operand = spell(cast.getOperand(0), depth + 1);
  const unsigned from = cast.getSrcTy()->getScalarSizeInBits();
  const unsigned to = cast.getDestTy()->getScalarSizeInBits();
  if (isa<BitCastInst>(cast) && cast.getType()->isPointerTy()) return operand;
  if (isa<FPExtInst>(cast) || (isa<TruncInst>(cast) && to == 1)) return operand;
  if (isa<TruncInst>(cast)) return converted(operand, integer_type(to, false));
  if (isa<SIToFPInst, UIToFPInst>(cast)) return converted(operand, "double");
  if (isa<FPToSIInst, FPToUIInst>(cast)) {
    return converted(operand, integer_type(to, isa<FPToSIInst>(cast)));
  }
  if (!isa<ZExtInst, SExtInst>(cast) || to > 64) return {};
  const bool keeps_sign = isa<SExtInst>(cast);
  const bool is_otherwise =
      isa<TruncInst>(cast.getOperand(0))
          ? keeps_sign
          : encoding_of(operand.type) != 0 && is_signed(operand.type) != keeps_sign;
  if (is_otherwise && from > 1) operand = converted(operand, integer_type(from, keeps_sign));
  const bool is_computed_with =
      llvm::any_of(cast.users(), [](const User* user) { return isa<BinaryOperator>(user); });
  return to > 32 && is_computed_with ? converted(operand, integer_type(to, keeps_sign)) : operand;
}

Spelling Speller::spell_arithmetic(BinaryOperator& operation, int depth) const {
  // The difference of two pointers is that of their addresses, divided by the size of an element.
  const bool is_scaled = operation.getOpcode() == Instruction::SDiv && operation.isExact();
  auto* difference = is_scaled ? dyn_cast<BinaryOperator>(operation.getOperand(0)) : &operation;
  if (difference != nullptr && difference->getOpcode() == Instruction::Sub &&
      isa<PtrToIntInst>(difference->getOperand(0)) &&
      isa<PtrToIntInst>(difference->getOperand(1))) {
    const Spelling end = spell(cast<User>(difference->getOperand(0))->getOperand(0), depth + 1);
    const Spelling start = spell(cast<User>(difference->getOperand(1))->getOperand(0), depth + 1);
    const auto* divisor = dyn_cast<ConstantInt>(operation.getOperand(1));
    Spelling result = joined(end, "-", start);
    result.is_repeatable &=
        bare(pointee_of(end.type)) == bare(pointee_of(start.type)) &&
        bytes_of(pointee_of(end.type)) == (divisor == nullptr ? 1 : divisor->getZExtValue());
    return result;
  }
  Spelling left = spell(operation.getOperand(0), depth + 1);
  const Spelling right = spell(operation.getOperand(1), depth + 1);
  // Arithmetic that may wrap must not become signed arithmetic, which may not.
  const bool may_wrap = isa<OverflowingBinaryOperator>(operation) && !operation.hasNoSignedWrap();
  if ((may_wrap || operation.getOpcode() == Instruction::LShr) && is_signed(left.type)) {
    left = converted(left, integer_type(operation.getType()->getScalarSizeInBits(), false));
  }
  return joined(left, symbol_of(operation), right);
}

Spelling Speller::spell_call(CallBase& call, int depth) const {
  const auto* callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCasts());
  std::string arguments;
  for (Value* argument : call.args()) {
    arguments += (arguments.empty() ? "" : ", ") + spell(argument, depth + 1).text;
  }
  Spelling result;
  result.text = (callee == nullptr ? spell(call.getCalledOperand(), depth + 1).as_operand()
                                   : plain_name(*callee)) +
                "(" + (arguments.size() > tuning::longest_arguments ? "..." : arguments) + ")";
  const DISubprogram* source = callee == nullptr ? nullptr : callee->getSubprogram();
  if (source != nullptr && source->getType() != nullptr &&
      source->getType()->getTypeArray().size() > 0) {
    result.type = source->getType()->getTypeArray()[0];
  }
  return result;
}

Spelling Speller::spell(Value* value, int depth) const {
  if (depth > tuning::most_spelling_depth) return {};
  if (const auto* number = dyn_cast<ConstantInt>(value)) return spell_integer(*number);
  if (isa<ConstantPointerNull>(value)) return {.text = "0", .is_repeatable = true};
  if (const auto* real = dyn_cast<ConstantFP>(value)) {
    SmallString<32> digits;
    real->getValueAPF().toString(digits);
    return {.text = digits.str().str(), .is_repeatable = real->getValueAPF().isFinite()};
  }
  if (auto* load = dyn_cast<LoadInst>(value)) {
    const Location at = locate(load->getPointerOperand(), depth + 1);
    const Wanted wanted{load->getType(),
                        layout_.getTypeAllocSize(load->getType()).getKnownMinValue()};
    std::optional<Location> found = descend(at, wanted);
    if (!found)
      return isa<GlobalVariable>(load->getPointerOperand()) ? Spelling{at.whole.text} : Spelling{};
    found->whole.is_repeatable &= load->isSimple();
    return found->whole;
  }
  if (auto* cast = dyn_cast<CastInst>(value)) return spell_cast(*cast, depth);
  if (auto* operation = dyn_cast<BinaryOperator>(value)) return spell_arithmetic(*operation, depth);
  if (auto* call = dyn_cast<CallBase>(value)) return spell_call(*call, depth);
  if (isa<GEPOperator, GlobalVariable>(value)) return spell_address(value, depth);
  return {};
}

}  // namespace ijon::pass
