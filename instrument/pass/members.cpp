#include "pass/members.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>

#include <array>

#include "pass/lines.h"
#include "pass/tuning.h"

namespace ijon::pass {
namespace {

using namespace llvm;

// The kind of a type that is a number or a pointer, and otherwise 0.
char kind_of(const DIType* type) {
  const std::uint64_t bits = type->getSizeInBits();
  switch (type->getTag()) {
    case dwarf::DW_TAG_pointer_type: return 'p';
    case dwarf::DW_TAG_reference_type:
    case dwarf::DW_TAG_rvalue_reference_type: return '&';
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

constexpr const char* protected_mark = ":";

// With no template arguments. An operator's name may have a space.
std::string word_for(const DIScope& scope) {
  return scope.getName()
      .take_until([](char letter) { return letter == '<' || letter == ' '; })
      .str();
}

// The debug information leaves out the access that is the record's default.
bool is_public(const DIDerivedType& field, const DICompositeType& record) {
  return field.isPublic() || (!field.isPrivate() && !field.isProtected() &&
                              record.getTag() != dwarf::DW_TAG_class_type);
}

void add_bases(std::string& names, const DICompositeType* record) {
  if (record == nullptr) return;
  add_word(names, protected_mark + word_for(*record));
  for (const DINode* node : record->getElements()) {
    if (node == nullptr || node->getTag() != dwarf::DW_TAG_inheritance) continue;
    add_bases(names,
              dyn_cast_or_null<DICompositeType>(bare(cast<DIDerivedType>(node)->getBaseType())));
  }
}

enum class Library : std::uint8_t { none, gnu, llvm };

// The debugging containers of libstdc++ have other layouts, and so count as none.
Library library_of(const DIType& type) {
  const auto* space = dyn_cast_or_null<DINamespace>(type.getScope());
  if (space == nullptr) return Library::none;
  const auto* outer = dyn_cast_or_null<DINamespace>(space->getScope());
  if (outer == nullptr) return space->getName() == "std" ? Library::gnu : Library::none;
  if (outer->getName() != "std") return Library::none;
  return space->getName() == "__cxx11" ? Library::gnu
         : space->getName() == "__1"   ? Library::llvm
                                       : Library::none;
}

const DIType* template_argument(const DICompositeType& type, unsigned index) {
  const DITemplateParameterArray parameters = type.getTemplateParams();
  return index < parameters.size() ? parameters[index]->getType() : nullptr;
}

// The containers that count their elements. Their layouts are fixed by each library's ABI, and the
// debug information often has only a declaration. A type with another size, such as one whose
// allocator has fields, is left out.
struct CountedContainer {
  struct Words {
    unsigned all;
    unsigned count;  // the index of the one that holds it
  };
  std::string_view name;
  Words gnu;
  Words llvm;
};

constexpr std::array<CountedContainer, 11> counted_containers{{
    {"map", {6, 5}, {3, 2}},
    {"set", {6, 5}, {3, 2}},
    {"multimap", {6, 5}, {3, 2}},
    {"multiset", {6, 5}, {3, 2}},
    {"unordered_map", {7, 3}, {5, 3}},
    {"unordered_set", {7, 3}, {5, 3}},
    {"unordered_multimap", {7, 3}, {5, 3}},
    {"unordered_multiset", {7, 3}, {5, 3}},
    {"list", {3, 2}, {3, 2}},
    {"basic_string_view", {2, 0}, {2, 1}},
    {"span", {2, 1}, {2, 1}},
}};

// A part of the type whose members are listed.
struct Part {
  [[nodiscard]] Part then(const std::string& more, std::uint64_t offset = 0) const {
    return {suffix + more, first_bit + offset, guard, owners};
  }

  std::string suffix;
  std::uint64_t first_bit = 0;
  std::string guard;  // a formula that fails, or else gives 0; empty if the part is always there
  std::string owners;
};

class Lister {
 public:
  explicit Lister(unsigned pointer_bits) : word_(pointer_bits) {}

  void add(const DIType* named, const Part& part, std::uint64_t bit_field_bits = 0) {
    const DIType* type = bare(named);
    if (type == nullptr || members.size() >= tuning::most_members) return;
    const char kind = kind_of(type);
    if (kind == 'p' || kind == '&') {
      // A pointer to a number inside a structure is mostly an array, whose start tells little.
      add_pointer(kind, cast<DIDerivedType>(type)->getBaseType(), part, part.suffix.empty());
    } else if (kind != 0) {
      add_field(part, name_of(named), kind,
                bit_field_bits != 0 ? bit_field_bits : type->getSizeInBits());
    } else if (const auto* composite = dyn_cast<DICompositeType>(type)) {
      if (type->getTag() == dwarf::DW_TAG_array_type) return add_array(*composite, part);
      if (!add_library_type(*composite, part)) add_record(*composite, part);
    }
  }

  std::vector<Member> members;

 private:
  Member& add_formula(const Part& part, const std::string& type_name, char kind,
                      const std::string& formula) {
    members.push_back({.suffix = part.suffix,
                       .type_name = type_name,
                       .kind = kind,
                       .formula = part.guard.empty() ? formula : part.guard + " " + formula + " +",
                       .owners = part.owners});
    return members.back();
  }

  Member& add_field(const Part& part, const std::string& type_name, char kind, std::uint64_t bits) {
    Member& member = add_formula(part, type_name, kind, field_formula(kind, part.first_bit, bits));
    member.first_bit = member.extent_start = part.first_bit;
    member.bits = bits;
    member.extent_end = part.first_bit + bits;
    return member;
  }

  // A pointer to bytes leads to data, not state.
  void add_pointer(char kind, const DIType* pointee, const Part& part, bool follows_numbers) {
    const DIType* type = bare(pointee);
    const bool is_followed =
        type != nullptr &&
        (kind_of(type) == 0 ? isa<DICompositeType>(type)
                            : kind == '&' || (follows_numbers && type->getSizeInBits() > 8));
    add_field(part, "pointer", kind, word_).pointee = is_followed ? pointee : nullptr;
  }

  void add_array(const DICompositeType& array, const Part& part) {
    const std::vector<std::uint64_t> dimensions = dimensions_of(array);
    if (dimensions.empty()) return;
    std::vector<std::string> names{""};
    for (const std::uint64_t length : dimensions) {
      std::vector<std::string> longer;
      for (const std::string& name : names) {
        for (std::uint64_t index = 0; index < length; index++) {
          longer.push_back(name + "[" + std::to_string(index) + "]");
        }
      }
      names = std::move(longer);
    }
    const DIType* element = bare(array.getBaseType());
    // Text inside a structure would crowd out its other fields.
    if (element != nullptr && element->getName() == "char" && !part.suffix.empty()) names.resize(1);
    const std::uint64_t stride = element == nullptr ? 0 : bits_of(*element);
    for (std::size_t index = 0; index < names.size(); index++) {
      add(array.getBaseType(), part.then(names[index], index * stride));
    }
  }

  void add_record(const DICompositeType& record, const Part& part) {
    for (const DINode* node : record.getElements()) {
      const auto* field = dyn_cast_or_null<DIDerivedType>(node);
      if (field == nullptr || field->isStaticMember() || field->isVirtual() ||
          field->isArtificial() ||
          (field->getTag() != dwarf::DW_TAG_member &&
           field->getTag() != dwarf::DW_TAG_inheritance)) {
        continue;
      }
      // The C++ library's own members cannot be named in a program, but a std::array's elements
      // can.
      std::string name = field->getName().str();
      if (name == "_M_elems" || name == "__elems_") name.clear();
      if (name.starts_with("_M_") || name.starts_with("__")) continue;
      Part inner = part.then(name.empty() ? "" : "." + name, field->getOffsetInBits());
      if (!is_public(*field, record))
        add_word(inner.owners, (field->isProtected() ? protected_mark : "") + word_for(record));
      add(field->getBaseType(), inner, field->isBitField() ? field->getSizeInBits() : 0);
    }
  }

  // A string is often only declared, and then has no size.
  [[nodiscard]] std::uint64_t bits_of(const DIType& type) const {
    if (type.getSizeInBits() != 0 ||
        !std::string_view(type.getName()).starts_with("basic_string<")) {
      return type.getSizeInBits();
    }
    return library_of(type) == Library::gnu ? 2 * word_ + 128 : 3 * word_;
  }

  [[nodiscard]] std::string word(const Part& part, unsigned index) const {
    return field_formula('u', part.first_bit + index * word_, word_);
  }

  // The number of elements from the pointer in word `first` to that in word `end`.
  [[nodiscard]] std::string distance(const Part& part, unsigned first, unsigned end,
                                     std::uint64_t element_bits) const {
    return word(part, end) + " " + word(part, first) + " - #" + std::to_string(element_bits / 8) +
           " /";
  }

  // libstdc++ has two iterators, each with its place, its block's bounds and its place in the map.
  [[nodiscard]] std::string deque_size(const Part& part, std::uint64_t element_bits) const {
    const std::uint64_t in_a_block = std::max<std::uint64_t>(512 * 8 / element_bits, 1);
    return distance(part, 5, 9, word_) + " #" + std::to_string(in_a_block) + " * " +
           distance(part, 7, 6, element_bits) + " + " + distance(part, 3, 2, element_bits) + " -";
  }

  // libc++ keeps a short string's length in its first byte, above a bit that marks a long one.
  [[nodiscard]] std::string llvm_string_size(const Part& part) const {
    const std::string is_long = field_formula('u', part.first_bit, 1);
    return is_long + " " + word(part, 1) + " * #1 " + is_long + " - " +
           field_formula('u', part.first_bit + 1, 7) + " * +";
  }

  void add_size(const DICompositeType& type, std::string_view name, const Part& part) {
    const bool is_gnu = library_of(type) == Library::gnu;
    const DIType* element = bare(template_argument(type, 0));
    const std::uint64_t element_bits = element == nullptr ? 0 : bits_of(*element);
    const std::uint64_t words = bits_of(type) / word_;
    const auto add_count = [&](unsigned index) {
      add_field(part.then(".size()", index * word_), "size_t", 'u', word_);
    };
    const auto add_computed = [&](const std::string& formula) {
      add_formula(part.then(".size()"), "size_t", 'u', formula);
    };
    if (name == "basic_string" && is_gnu) {
      if (type.getScope()->getName() == "__cxx11" && bits_of(type) == 2 * word_ + 128) add_count(1);
    } else if (name == "basic_string") {
      if (words == 3) add_computed(llvm_string_size(part));
    } else if (std::string_view(type.getName()).starts_with("vector<bool,")) {
      if (!is_gnu && words == 3) add_count(1);
      // libstdc++ has two iterators, each with a pointer and the number of a bit behind it.
      if (is_gnu && words == 5) {
        add_computed(distance(part, 0, 2, 8) + " #8 * " +
                     field_formula('u', part.first_bit + 3 * word_, 32) + " +");
      }
    } else if (name == "vector" && element_bits != 0) {
      if (words == 3) add_computed(distance(part, 0, 1, element_bits));
    } else if (name == "deque") {
      if (!is_gnu && words == 6) add_count(5);
      if (is_gnu && words == 10 && element_bits != 0) add_computed(deque_size(part, element_bits));
    }
    for (const CountedContainer& container : counted_containers) {
      const CountedContainer::Words& layout = is_gnu ? container.gnu : container.llvm;
      if (container.name == name && layout.all == words) add_count(layout.count);
    }
  }

  // Returns false for a type whose own fields are to be listed, such as a pair.
  bool add_library_type(const DICompositeType& type, const Part& part) {
    if (library_of(type) == Library::none) return false;
    const std::string_view name = type.getName().split('<').first;
    const DIType* argument = template_argument(type, 0);
    const std::size_t first = members.size();
    if (name == "pair" || name == "array") return false;
    if (name == "stack" || name == "queue" || name == "priority_queue") {
      add(template_argument(type, 1), part);
    } else if (name == "optional" && bare(argument) != nullptr && bits_of(*bare(argument)) != 0) {
      const Part flag = part.then(".has_value()", bits_of(*bare(argument)));
      const std::string guard = add_field(flag, "bool", 'u', 8).formula + " ?";
      add(argument, {part.suffix + ".value()", part.first_bit, guard, part.owners});
    } else if (name == "atomic") {
      if (bare(argument) != nullptr && kind_of(bare(argument)) != 0)
        add(argument, part.then(".load()"));
    } else if (name == "bitset") {
      if (bits_of(type) == word_) add_field(part.then(".to_ulong()"), "unsigned long", 'u', word_);
    } else if (name == "shared_ptr" || (name == "unique_ptr" && bits_of(type) == word_)) {
      add_pointer('p', argument, part, true);
    } else {
      add_size(type, name, part);
      for (std::size_t index = first; index < members.size(); index++) {
        members[index].extent_start = part.first_bit;
        members[index].extent_end = part.first_bit + bits_of(type);
      }
    }
    return true;
  }

  std::uint64_t word_;  // in bits
};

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

bool is_library(const DIFile* file) {
  if (file == nullptr) return true;
  const std::string_view name = file->getFilename();
  return name.find("include/c++/") != std::string_view::npos ||
         name.ends_with("/FuzzedDataProvider.h") || name.ends_with("/ijon.h") ||
         name.ends_with("ijon/test.h");
}

std::string scope_names(const DIScope* scope) {
  std::string names;
  for (; scope != nullptr; scope = scope->getScope()) {
    if (scope->getName().empty()) continue;
    add_word(names, word_for(*scope));
    add_bases(names, dyn_cast<DICompositeType>(scope));
  }
  return names;
}

std::string field_formula(char kind, std::uint64_t first_bit, std::uint64_t bits) {
  // Most enumerations are unsigned, but a whole int may hold a negative one.
  const char letter = kind == 'r' || kind == 's' ? kind : kind == 'e' && bits >= 32 ? 's' : 'u';
  return letter + std::to_string(first_bit) + ":" + std::to_string(bits);
}

std::vector<Member> list_members(const DIType* type, unsigned pointer_bits) {
  Lister lister(pointer_bits);
  lister.add(type, {});
  return std::move(lister.members);
}

}  // namespace ijon::pass
