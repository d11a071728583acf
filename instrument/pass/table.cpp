#include "pass/table.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>

#include <algorithm>

#include "pass/tuning.h"

namespace ijon::pass {
namespace {

using namespace llvm;

// The kind of a type that is a number or a pointer, and otherwise 0.
char kind_of(const DIType* type) {
  const std::uint64_t bits = type->getSizeInBits();
  switch (type->getTag()) {
    case dwarf::DW_TAG_pointer_type:
    case dwarf::DW_TAG_reference_type:
    case dwarf::DW_TAG_rvalue_reference_type: return 'p';
    case dwarf::DW_TAG_enumeration_type: return bits > 0 && bits <= 64 ? 'e' : 0;
    default: break;
  }
  const auto* basic = dyn_cast<DIBasicType>(type);
  if (basic == nullptr || bits == 0 || bits > 64) return 0;
  switch (basic->getEncoding()) {
    case dwarf::DW_ATE_float: return bits >= 32 ? 'r' : 0;
    case dwarf::DW_ATE_signed:
    case dwarf::DW_ATE_signed_char: return 's';
    case dwarf::DW_ATE_boolean:
    case dwarf::DW_ATE_UTF:
    case dwarf::DW_ATE_unsigned:
    case dwarf::DW_ATE_unsigned_char: return 'u';
    default: return 0;
  }
}

std::string name_of(const DIType* type) {
  while (type->getName().empty() && isa<DIDerivedType>(type) &&
         cast<DIDerivedType>(type)->getBaseType() != nullptr) {
    type = cast<DIDerivedType>(type)->getBaseType();
  }
  if (type->getTag() != dwarf::DW_TAG_enumeration_type) return type->getName().str();
  return type->getName().empty() ? "enum" : "enum " + type->getName().str();
}

// The length of each dimension of an array; empty if it is long, or of a length that varies.
std::vector<std::uint64_t> dimensions_of(const DICompositeType& array) {
  std::vector<std::uint64_t> dimensions;
  std::uint64_t elements = 1;
  for (const DINode* node : array.getElements()) {
    const auto* range = dyn_cast<DISubrange>(node);
    const auto* count = range == nullptr ? nullptr : range->getCount().dyn_cast<ConstantInt*>();
    if (count == nullptr || count->getZExtValue() > tuning::most_array_elements) return {};
    dimensions.push_back(count->getZExtValue());
    elements *= dimensions.back();
    if (elements == 0 || elements > tuning::most_array_elements) return {};
  }
  return dimensions;
}

void flatten(const DIType* named, const std::string& suffix, std::uint64_t first_bit,
             std::vector<Member>& members);

void flatten_array(const DICompositeType& array, const std::string& suffix, std::uint64_t first_bit,
                   std::vector<Member>& members) {
  const std::vector<std::uint64_t> dimensions = dimensions_of(array);
  if (dimensions.empty()) return;
  std::vector<std::string> names{suffix};
  for (const std::uint64_t length : dimensions) {
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      for (std::uint64_t index = 0; index < length; index++) {
        longer.push_back(name + "[" + std::to_string(index) + "]");
      }
    }
    names = std::move(longer);
  }
  const std::uint64_t stride = array.getSizeInBits() / names.size();
  for (std::size_t index = 0; index < names.size(); index++) {
    flatten(array.getBaseType(), names[index], first_bit + index * stride, members);
  }
}

void flatten_record(const DICompositeType& record, const std::string& suffix,
                    std::uint64_t first_bit, std::vector<Member>& members) {
  for (const DINode* node : record.getElements()) {
    const auto* field = dyn_cast_or_null<DIDerivedType>(node);
    if (field == nullptr || field->isStaticMember() || field->isVirtual() ||
        (field->getTag() != dwarf::DW_TAG_member && field->getTag() != dwarf::DW_TAG_inheritance)) {
      continue;
    }
    // The C++ library's own members cannot be named in a program, but a std::array's elements can.
    std::string name = field->getName().str();
    if (name == "_M_elems" || name == "__elems_") name.clear();
    if (name.starts_with("_M_") || name.starts_with("__")) continue;
    const std::size_t before = members.size();
    flatten(field->getBaseType(),
            suffix.empty() || name.empty() ? suffix + name : suffix + "." + name,
            first_bit + field->getOffsetInBits(), members);
    if (field->isBitField() && members.size() > before) {
      members.back().bits = field->getSizeInBits();
    }
  }
}

void flatten(const DIType* named, const std::string& suffix, std::uint64_t first_bit,
             std::vector<Member>& members) {
  const DIType* type = bare(named);
  if (type == nullptr || members.size() >= tuning::most_members) return;
  if (const char kind = kind_of(type)) {
    members.push_back({suffix, name_of(named), kind, first_bit, type->getSizeInBits(), type});
  } else if (const auto* composite = dyn_cast<DICompositeType>(type)) {
    const bool is_array = type->getTag() == dwarf::DW_TAG_array_type;
    (is_array ? flatten_array : flatten_record)(*composite, suffix, first_bit, members);
  }
}

}  // namespace

const DIType* bare(const DIType* type) {
  while (const auto* derived = dyn_cast_or_null<DIDerivedType>(type)) {
    switch (type->getTag()) {
      case dwarf::DW_TAG_typedef:
      case dwarf::DW_TAG_const_type:
      case dwarf::DW_TAG_volatile_type:
      case dwarf::DW_TAG_restrict_type:
      case dwarf::DW_TAG_atomic_type: type = derived->getBaseType(); break;
      default: return type;
    }
  }
  return type;
}

const std::vector<Member>& Table::members_of(const DIType* type) {
  const auto [known, is_new] = members_.try_emplace(type);
  if (is_new) flatten(type, "", 0, known->second);
  return known->second;
}

const Member* Table::member_at(const Slice& slice, std::uint64_t bit) {
  for (const Member& member : members_of(slice.type)) {
    if (member.first_bit == slice.first_bit + bit) return &member;
  }
  return nullptr;
}

void Table::add_member(const Member& member, std::uint64_t first_bit) {
  add_line('M', {member.suffix,
                 member.type_name,
                 {member.kind},
                 std::to_string(first_bit),
                 std::to_string(member.bits)});
}

unsigned Table::layout_of(const Slice& slice) {
  const auto [known, is_new] =
      slices_.try_emplace({slice.type, slice.first_bit, slice.bits}, no_layout);
  if (!is_new) return known->second;
  for (const Member& member : members_of(slice.type)) {
    if (member.kind == 'p' || member.first_bit < slice.first_bit ||
        member.first_bit + member.bits > slice.first_bit + slice.bits) {
      continue;
    }
    if (known->second == no_layout) {
      add_line('L', {});
      known->second = layout_count_++;
    }
    add_member(member, member.first_bit - slice.first_bit);
  }
  return known->second;
}

unsigned Table::layout_of(const Member& only_member) {
  const auto [known, is_new] = numbers_.try_emplace(
      {only_member.type_name, only_member.kind, only_member.bits}, layout_count_);
  if (is_new) {
    layout_count_++;
    add_line('L', {});
    add_member({"", only_member.type_name, only_member.kind, 0, only_member.bits}, 0);
  }
  return known->second;
}

unsigned Table::file_of(const DIFile* file) {
  const auto [known, is_new] = files_.try_emplace(file, files_.size());
  if (is_new) add_line('F', {file->getFilename().str(), file->getDirectory().str()});
  return known->second;
}

void Table::add_line(char letter, std::initializer_list<std::string> fields) {
  text_ += letter;
  for (const std::string& field : fields) {
    text_ += '\t';
    for (const char each : field) text_ += each == '\t' || each == '\n' ? ' ' : each;
  }
  text_ += '\n';
}

}  // namespace ijon::pass
