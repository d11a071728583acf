#include "pass/probes/draft.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "pass/probes/dependences.h"
#include "protocol/variable_names.h"

namespace ijon::pass {

using namespace llvm;

namespace {

bool is_freed(const Value& address) {
  return llvm::any_of(address.users(), [](const User* user) {
    const auto* call = dyn_cast<CallBase>(user);
    const std::string_view name =
        call == nullptr ? "" : std::string_view(call->getCalledOperand()->getName());
    return name == "free" || name.starts_with("_Zdl");
  });
}

}  // namespace

bool is_number(const Type* type) {
  return type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

void Draft::add_line(const Probe::Line& line) {
  if (!llvm::is_contained(probe_.lines, line)) probe_.lines.push_back(line);
}

void Draft::add_subject(Role role, const std::string& name) {
  const std::size_t known = probe_.lines.size();
  if (subjects_ < tuning::most_subjects) add_line({'S', {{static_cast<char>(role)}, name}});
  subjects_ += probe_.lines.size() - known;
}

std::string Draft::add_value(Role role, Value* value, std::optional<Name> name,
                             const std::string& stand_in, bool is_signed) {
  const Type* type = value->getType();
  const std::uint64_t bits =
      before_->getModule()->getDataLayout().getTypeSizeInBits(value->getType()).getKnownMinValue();
  const bool is_real = type->isFloatingPointTy();
  Member member{.type_name = is_real ? "double" : "integer",
                .kind = is_real ? 'r' : (is_signed && bits > 1 ? 's' : 'u'),
                .bits = bits};
  if (type->isPointerTy()) member = {.type_name = "pointer", .kind = 'p', .bits = bits};
  if (name && (name->member->is_pointer() || (name->member->kind == 'r') != is_real)) name.reset();
  if (name) {
    member = *name->member;
    if (bits < member.bits && !is_real) member.kind = member.kind == 's' ? 'u' : member.kind;
    member.bits = is_real ? bits : std::min(member.bits, bits);
  }
  std::string text = name ? name->text : stand_in;
  member.formula = field_formula(member.kind, 0, member.bits);
  if (!bind({text, std::to_string(table_.layout_of(member)), "0", "64", "0"}, value, false))
    return {};
  add_subject(role, text);
  return text;
}

// The two are passed as the pieces of one variable.
std::string Draft::add_result(const std::string& stand_in, Value* left, char sign, Value* right,
                              bool is_signed) {
  const char kind = is_signed ? 's' : 'u';
  const std::uint64_t bits = left->getType()->getIntegerBitWidth();
  const std::string layout = std::to_string(table_.layout_of(Member{
      .type_name = "integer",
      .kind = kind,
      .formula = field_formula(kind, 0, bits) + " " + field_formula(kind, 64, bits) + " " + sign}));
  if (!bind({stand_in, layout, "0", "64", "0"}, left, false) ||
      !bind({stand_in, layout, "64", "64", "64"}, right, false))
    return {};
  add_subject(Role::compared, stand_in);
  return stand_in;
}

std::optional<Name> Draft::name_of(Value* value) {
  for (Value* form : {value, without_widening(value)}) {
    std::optional<Name> name = variables_.name_of(form, frame());
    if (name && !variables_.is_out_of_date(form, frame(), before_)) return name;
  }
  return std::nullopt;
}

bool Draft::add_write(Instruction& instruction, Role role) {
  if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    const DataLayout& layout = store->getModule()->getDataLayout();
    return add_write(
        store->getPointerOperand(),
        layout.getTypeStoreSizeInBits(store->getValueOperand()->getType()).getKnownMinValue(), role,
        false);
  }
  auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr || isa<IntrinsicInst>(call) || call->onlyReadsMemory()) return false;
  bool has_written = false;
  for (Value* argument : call->args()) {
    has_written |= argument->getType()->isPointerTy() && add_write(argument, 1, role, true);
  }
  return has_written;
}

// A call that is given a container is taken to change its size. A pointer to bytes is no state.
bool Draft::add_write(Value* address, std::uint64_t bits, Role role, bool is_by_call) {
  const std::optional<Target> target = variables_.target_of(address, bits, frame());
  if (!target) return false;
  bool has_written = false;
  for (const Member* member : target->members) {
    if (is_by_call ? !member->suffix.ends_with(".size()")
                   : member->is_pointer() && member->pointee == nullptr)
      continue;
    if (member->is_pointer() && member->suffix.empty()) continue;
    if (target->is_indexed && member->suffix.find('[') == std::string::npos) continue;
    has_written = true;
    if (!target->is_indexed) add_subject(role, member_name(target->object.name, member->suffix));
  }
  if (has_written && !isa<GlobalVariable>(target->object.value)) written_.push_back(target->object);
  return has_written;
}

void Draft::finish(std::vector<Probe>& probes, std::size_t spare) {
  most_operands_ = std::min(probe_.operands.size() + spare, tuning::most_operands);
  std::vector<Object> scope = variables_.in_scope(probe_.place, before_);
  const auto is_written = [&](const Object& object) {
    return llvm::any_of(written_, [&](const Object& written) {
      return written.name == object.name || written.name.starts_with(object.name + "->") ||
             written.name.starts_with(object.name + ".");
    });
  };
  // In case the operands run out, what changes goes first, and then what leads to many variables.
  const auto rest = std::stable_partition(scope.begin(), scope.end(), is_written);
  std::stable_partition(rest, scope.end(), [&](const Object& object) {
    return !isa_and_nonnull<DIBasicType>(bare(object.slice.type));
  });
  for (const Object& object : scope) bind(object);
  // The optimiser may have kept what a pointer led to, and not the pointer.
  for (const Object& object : written_) {
    if (!isa<AllocaInst>(object.value) &&
        !(probe_.kind == Probe::Kind::exit && is_freed(*object.value)))
      bind(object);
  }
  probes.push_back(std::move(probe_));
}

void Draft::bind(Object object) {
  const Type* type = object.value->getType();
  if (!object.is_address) {
    const std::uint64_t bits = type->getPrimitiveSizeInBits().getKnownMinValue();
    if (!is_number(type) && !type->isPointerTy() && !(isa<FixedVectorType>(type) && bits == 64))
      return;
    object.slice.bits = std::min<std::uint64_t>(object.slice.bits, 64);
  }
  const auto is_useful = [](const Member* member) {
    return !member->is_pointer() || member->pointee != nullptr;
  };
  if ((object.is_address && !type->isPointerTy()) ||
      llvm::none_of(table_.members_in(object.slice), is_useful))
    return;
  bind(object.fields(table_), object.value, object.is_address);
}

bool Draft::bind(std::vector<std::string> fields, Value* value, bool is_address) {
  if (!variables_.is_available(value, before_)) return false;
  auto operand = llvm::find(probe_.operands, value);
  if (operand == probe_.operands.end()) {
    if (probe_.operands.size() >= most_operands_) return false;
    operand = probe_.operands.insert(operand, value);
  }
  fields.insert(fields.end(),
                {is_address ? "a" : "v", std::to_string(operand - probe_.operands.begin())});
  add_line({'V', std::move(fields)});
  return true;
}

}  // namespace ijon::pass
