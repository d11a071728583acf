#include "pass/branches/spelling.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <memory>
#include <string_view>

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

std::optional<IntegerType> integer_type_of(const Spelling& value) {
  if (value.type == nullptr) return value.computed_type;
  const DIType* type = value.type;
  if (tag_of(type) == dwarf::DW_TAG_enumeration_type) {
    type = cast<DICompositeType>(bare(type))->getBaseType();
  }
  if (encoding_of(type) == 0 || encoding_of(type) == dwarf::DW_ATE_float) return std::nullopt;
  return IntegerType{static_cast<unsigned>(8 * bytes_of(type)), is_signed(type)};
}

Spelling converted(Spelling operand, const std::string& type) {
  operand.text = "(" + type + ")" + operand.as_operand();
  operand.is_compound = true;
  operand.type = nullptr;
  operand.computed_type.reset();
  return operand;
}

Spelling converted(Spelling operand, IntegerType type) {
  operand = converted(std::move(operand), type.name());
  operand.computed_type = type;
  return operand;
}

std::optional<IntegerType> common_type(const Spelling& left, const Spelling& right) {
  const std::optional<IntegerType> first = integer_type_of(left);
  const std::optional<IntegerType> second = integer_type_of(right);
  return first && second ? std::optional(first->common_with(*second)) : std::nullopt;
}

// Casts as few of the two as it takes for C to compute in that type.
void compute_in(IntegerType wanted, Spelling& left, Spelling& right) {
  for (Spelling* side : {&left, &right}) {
    if (common_type(left, right).value_or(wanted) == wanted) return;
    const IntegerType own = integer_type_of(*side)->promoted();
    if (own != wanted && (!wanted.is_signed || !own.is_signed || side == &right)) {
      *side = converted(*side, wanted);
    }
  }
}

// Whether a shift to the left keeps a widened number clear of the sign bit.
bool has_room_to_shift(const BinaryOperator& shift) {
  const auto* widened = dyn_cast<ZExtInst>(shift.getOperand(0));
  const auto* steps = dyn_cast<ConstantInt>(shift.getOperand(1));
  return widened != nullptr && steps != nullptr &&
         widened->getSrcTy()->getScalarSizeInBits() + steps->getLimitedValue(64) <
             shift.getType()->getScalarSizeInBits();
}

// None where the sign makes no difference. Arithmetic that may wrap must not become signed
// arithmetic, which may not.
std::optional<bool> needs_sign(const BinaryOperator& operation) {
  switch (operation.getOpcode()) {
    case Instruction::SDiv:
    case Instruction::SRem:
    case Instruction::AShr: return true;
    case Instruction::UDiv:
    case Instruction::URem:
    case Instruction::LShr: return false;
    case Instruction::Shl:
      return has_room_to_shift(operation) ? std::nullopt : std::optional(false);
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Mul: return operation.hasNoSignedWrap();
    default: return std::nullopt;
  }
}

std::optional<bool> sign_for_user(const CastInst& cast) {
  const User* user = cast.hasOneUse() ? cast.user_back() : nullptr;
  if (const auto* operation = dyn_cast_or_null<BinaryOperator>(user)) return needs_sign(*operation);
  const auto* comparison = dyn_cast_or_null<ICmpInst>(user);
  if (comparison != nullptr && comparison->isRelational()) return comparison->isSigned();
  return isa_and_nonnull<SExtInst>(user) ? std::optional(true) : std::nullopt;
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
  if (number.getBitWidth() == 1 || number.getValue().abs().ult(1 << 16)) {
    const std::int64_t value = number.isOne() ? 1 : number.getSExtValue();
    return {.text = std::to_string(value), .computed_type = IntegerType{}, .is_repeatable = true};
  }
  const unsigned used = number.getValue().getActiveBits();
  const unsigned bits = used > IntegerType::int_bits ? 64 : IntegerType::int_bits;
  return {.text = "0x" + utohexstr(number.getZExtValue(), true),
          .computed_type = IntegerType{bits, used < bits},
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

Spelling joined(Spelling left, const std::string& symbol, const Spelling& right) {
  left.computed_type = common_type(left, right);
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

// A part of a C++ function's name; empty for a C function.
std::string name_part(const Function& function,
                      char* (ItaniumPartialDemangler::*part)(char*, std::size_t*) const) {
  const std::string symbol = function.getName().str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) return {};
  const std::unique_ptr<char, decltype(&std::free)> text((demangler.*part)(nullptr, nullptr),
                                                         &std::free);
  return text == nullptr ? "" : text.get();
}

// The class or namespace that holds the function, without those around it and any <...>.
std::string owner_of(const Function& function) {
  std::string owner;
  int depth = 0;
  for (const char letter :
       name_part(function, &ItaniumPartialDemangler::getFunctionDeclContextName)) {
    depth += letter == '<' ? 1 : 0;
    if (depth == 0) owner = letter == ':' ? "" : owner + letter;
    depth -= letter == '>' ? 1 : 0;
  }
  return owner;
}

// Of a member function, the first argument is the object.
Spelling written_call(const std::string& name, ArrayRef<Spelling> arguments, bool is_member) {
  const std::string symbol = name.starts_with("operator") ? name.substr(strlen("operator")) : "";
  if (arguments.size() == 2 && symbol == "[]") {
    return {arguments[0].as_operand() + "[" + arguments[1].text + "]"};
  }
  if (arguments.size() == 2 && !symbol.empty() &&
      symbol.find_first_not_of("=!<>+-*/%&|^") == std::string::npos) {
    return {.text = joined(arguments[0], symbol, arguments[1]).text, .is_compound = true};
  }
  std::string list;
  for (const Spelling& argument : arguments.drop_front(is_member ? 1 : 0)) {
    list += (list.empty() ? "" : ", ") + argument.text;
  }
  return {(is_member ? arguments[0].as_operand() + "." : "") + name + "(" +
          (list.size() > tuning::longest_arguments ? "..." : list) + ")"};
}

}  // namespace

Value* without_expectation(Value* value) {
  const auto* call = dyn_cast<IntrinsicInst>(value);
  const bool is_hint =
      call != nullptr && (call->getIntrinsicID() == Intrinsic::expect ||
                          call->getIntrinsicID() == Intrinsic::expect_with_probability);
  return is_hint ? without_expectation(call->getArgOperand(0)) : value;
}

void compare_with_sign(bool is_signed, unsigned bits, Spelling& left, Spelling& right) {
  const std::optional<IntegerType> common = common_type(left, right);
  if (common && common->is_signed != is_signed) {
    compute_in(IntegerType{bits, is_signed}.promoted(), left, right);
  }
}

Spelling as_string(const Spelling& pointer) {
  const auto* array = dyn_cast_or_null<DICompositeType>(bare(pointer.type));
  const DIType* element = bare(array == nullptr ? pointee_of(pointer.type) : array->getBaseType());
  const bool is_plain =
      pointer.text[0] == '"' || (element != nullptr && element->getName() == "char");
  return is_plain ? pointer : converted(pointer, "const char*");
}

bool points_to_structure(const DIType* type) { return is_structure(pointee_of(type)); }

std::vector<std::string> structure_names(const DIType* pointer) {
  std::vector<std::string> names;
  for (const DIType* type = pointee_of(pointer); type != nullptr;) {
    std::string name = type->getName().str();
    for (const DIScope* scope = type->getScope();
         isa_and_nonnull<DINamespace, DICompositeType>(scope); scope = scope->getScope()) {
      name.insert(0, scope->getName().str() + "::");
    }
    if (!type->getName().empty()) names.push_back(name);
    const auto* derived = dyn_cast<DIDerivedType>(type);
    type = derived == nullptr || is_pointer(derived) ? nullptr : derived->getBaseType();
  }
  return names;
}

bool points_to_function(const DIType* type) {
  return isa_and_nonnull<DISubroutineType>(bare(pointee_of(type)));
}

std::string plain_name(const Function& function) {
  std::string name = name_part(function, &ItaniumPartialDemangler::getFunctionBaseName);
  if (!name.empty()) return name;
  const DISubprogram* source = function.getSubprogram();
  return (source == nullptr ? function.getName() : source->getName()).str();
}

template <class Record>
void Printer::note(const Record& record, const Value* address) {
  const DILocalVariable* variable = record.getVariable();
  if (variable->getName().empty() || record.getExpression()->getNumElements() != 0) return;
  variables_.try_emplace(address, variable);
  if (!variable->isParameter()) return;
  parameters_.resize(std::max<std::size_t>(parameters_.size(), variable->getArg()), "_");
  parameters_[variable->getArg() - 1] = variable->getName().str();
}

Printer::Printer(Function& function) : layout_(function.getParent()->getDataLayout()) {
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

Printer::Location Printer::element_of(Location array, const std::string& subscript) {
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

std::optional<Printer::Location> Printer::descend_members(const Location& at, Wanted wanted) {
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
    if (at.whole.is_closure) {
      inner.whole.text = member->getName() == "__this" ? "this" : member->getName().str();
      inner.whole.is_repeatable = !inner.whole.text.empty();
      inner.whole.is_closure = inner.is_pointee = false;
    } else if (!member->getName().empty()) {
      inner.whole.text =
          at.whole.as_operand() + (at.is_pointee ? "->" : ".") + member->getName().str();
      inner.whole.is_compound = inner.is_pointee = false;
    }
    if (std::optional<Location> found = descend(std::move(inner), wanted)) return found;
  }
  return std::nullopt;
}

std::optional<Printer::Location> Printer::descend(Location at, Wanted wanted) {
  const bool is_wanted_object =
      !wanted.class_name.empty() && at.offset == 0 && is_structure(at.whole.type) &&
      std::string_view(bare(at.whole.type)->getName()).starts_with(wanted.class_name);
  if (is_structure(at.whole.type) && !is_wanted_object) return descend_members(at, wanted);
  if (at.is_pointee) {
    at.whole.text = "*" + at.whole.as_operand();
    at.whole.is_compound = true;
    at.is_pointee = false;
  }
  if (is_wanted_object) return at;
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

Printer::Location Printer::locate_element(GEPOperator& step, int depth) const {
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

Printer::Location Printer::locate(Value* address, int depth) const {
  if (depth > tuning::most_spelling_depth) return {};
  if (auto* cast = dyn_cast<BitCastOperator>(address)) return locate(cast->getOperand(0), depth);
  if (auto* step = dyn_cast<GEPOperator>(address)) return locate_element(*step, depth);
  if (auto* global = dyn_cast<GlobalVariable>(address)) return {spell_global(*global)};
  if (const DILocalVariable* variable = variable_at(address)) {
    // In a lambda, the compiler's `this` is the closure and the source's is not.
    const DIType* object = bare(pointee_of(variable->getType()));
    const std::string_view function = variable->getScope()->getSubprogram()->getName();
    const bool is_own =
        !variable->isArtificial() ||
        (variable->getName() == "this" && object != nullptr && !object->getName().empty());
    return {{.text = variable->getName().str(),
             .type = variable->getType(),
             .is_repeatable = is_own,
             .is_closure =
                 !is_own && variable->getName() == "this" && function.starts_with("operator()")}};
  }
  if (isa<AllocaInst>(address)) return {};
  Location at{spell(address, depth + 1)};
  at.is_pointee = !is_reference(at.whole.type);
  at.whole.type = pointee_of(at.whole.type);
  at.whole.follows_pointer = true;
  return at;
}

// Only the addresses of bytes are spelt, which is what a comparison of strings needs.
Spelling Printer::spell_address(Value* address, int depth) const {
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
Spelling Printer::spell_cast(CastInst& cast, int depth) const {
  Spelling operand = spell(cast.getOperand(0), depth + 1);
  const unsigned from = cast.getSrcTy()->getScalarSizeInBits();
  const unsigned to = cast.getDestTy()->getScalarSizeInBits();
  if (isa<BitCastInst>(cast) && cast.getType()->isPointerTy()) return operand;
  if (isa<FPExtInst>(cast) || (isa<TruncInst>(cast) && to == 1)) return operand;
  if (isa<TruncInst>(cast))
    return converted(operand, IntegerType{to, sign_for_user(cast).value_or(false)});
  if (isa<SIToFPInst, UIToFPInst>(cast)) return converted(operand, "double");
  if (isa<FPToSIInst, FPToUIInst>(cast)) {
    return converted(operand, IntegerType{to, isa<FPToSIInst>(cast)});
  }
  if (!isa<ZExtInst, SExtInst>(cast) || to > 64) return {};
  const auto* user = cast.hasOneUse() ? dyn_cast<BinaryOperator>(cast.user_back()) : nullptr;
  if (user != nullptr && user->isShift() && user->getOperand(1) == &cast) return operand;
  const bool keeps_sign = isa<SExtInst>(cast);
  const std::optional<IntegerType> own = integer_type_of(operand);
  if (own && own->is_signed != keeps_sign && own->bits == from) {
    operand = converted(operand, IntegerType{from, keeps_sign});
  }
  if (to <= IntegerType::int_bits || user == nullptr) return operand;
  return converted(operand, IntegerType{to, sign_for_user(cast).value_or(keeps_sign)});
}

Spelling Printer::spell_arithmetic(BinaryOperator& operation, int depth) const {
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
    result.computed_type = IntegerType{operation.getType()->getScalarSizeInBits(), true};
    result.is_repeatable &=
        bare(pointee_of(end.type)) == bare(pointee_of(start.type)) &&
        bytes_of(pointee_of(end.type)) == (divisor == nullptr ? 1 : divisor->getZExtValue());
    return result;
  }
  Spelling left = spell(operation.getOperand(0), depth + 1);
  Spelling right = spell(operation.getOperand(1), depth + 1);
  const unsigned bits = operation.getType()->getScalarSizeInBits();
  const std::optional<bool> sign = needs_sign(operation);
  // The count of a shift has no say in the type of its result.
  Spelling& partner = operation.isShift() ? left : right;
  if (sign) compute_in(IntegerType{bits, *sign}.promoted(), left, partner);
  Spelling result = joined(left, symbol_of(operation), right);
  result.computed_type = common_type(left, partner);
  return result;
}

Spelling Printer::spell_object(Value* address, StringRef class_name, int depth) const {
  if (!address->getType()->isPointerTy() || class_name.empty()) return {};
  const std::optional<Location> found =
      descend(locate(address, depth + 1), {.class_name = class_name});
  return found ? found->whole : Spelling{};
}

Spelling Printer::spell_call(CallBase& call, int depth) const {
  const auto* callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCasts());
  const std::string name = callee == nullptr
                               ? spell(call.getCalledOperand(), depth + 1).as_operand()
                               : plain_name(*callee);
  std::vector<Spelling> arguments;
  for (Value* argument : call.args()) {
    // A std::string is passed by its address, which the source does not show.
    Spelling text = spell_object(argument, name.starts_with("operator") ? string_class : "", depth);
    arguments.push_back(text.type == nullptr ? spell(argument, depth + 1) : std::move(text));
  }
  const Spelling object = callee == nullptr || arguments.empty()
                              ? Spelling{}
                              : spell_object(call.getArgOperand(0), owner_of(*callee), depth);
  if (object.type != nullptr) arguments[0] = object;
  Spelling result = written_call(name, arguments, object.type != nullptr);
  const DISubprogram* source = callee == nullptr ? nullptr : callee->getSubprogram();
  if (source != nullptr && source->getType() != nullptr &&
      source->getType()->getTypeArray().size() > 0) {
    result.type = source->getType()->getTypeArray()[0];
  }
  return result;
}

Spelling Printer::spell(Value* value, int depth) const {
  if (depth > tuning::most_spelling_depth) return {};
  value = without_expectation(value);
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
