// The numbers and pointers that a type holds, by its debug information.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include <string>
#include <vector>

namespace ijon::pass {

struct Member {
  [[nodiscard]] bool is_pointer() const { return kind == 'p' || kind == '&'; }

  std::string suffix;  // as in member_name
  std::string type_name;
  char kind = 's';  // as in table.h
  // Where it lies. One that is computed from several fields has no bits.
  std::uint64_t first_bit = 0;
  std::uint64_t bits = 0;
  std::string formula;  // as in table.h
  // The part of the type that it tells of: all of a container, for its size.
  std::uint64_t extent_start = 0;
  std::uint64_t extent_end = 0;
  const llvm::DIType* pointee = nullptr;  // null unless that is worth following
  std::string owners;  // the classes in which a step of the way to it is not public, as words
};

// The type without its typedefs and qualifiers; null for void.
const llvm::DIType* bare(const llvm::DIType* type);
// Nobody annotates the C++ library, FuzzedDataProvider or ijon's headers.
bool is_library(const llvm::DIFile* file);
// The names of the function, class or namespace and of those around it, as words.
std::string scope_names(const llvm::DIScope* scope);
// A formula that reads one field.
std::string field_formula(char kind, std::uint64_t first_bit, std::uint64_t bits);

// Those of nested structures and of short arrays too, up to a limit. The containers, strings,
// optionals and smart pointers of libstdc++ and libc++ have the members that C++ gives them.
std::vector<Member> list_members(const llvm::DIType* type, unsigned pointer_bits);

}  // namespace ijon::pass
