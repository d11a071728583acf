// The table of one object file: what the daemon has to know about its probes.
//
// It is text. Each line is a letter and fields, with a tab before each field. A reader passes over
// the letters that it does not know, and over further fields. Files, layouts, globals and probes
// are each numbered from 0 in the order of their lines.
//
//   F  name, directory                       a source file
//   L                                        a layout; its members follow
//   M  suffix, type, kind, first bit, bits   a number in it: kind is s, u or r, or e for an enum
//   G  prefix, layout                        a global
//   P  kind, file, line, column, function, the function's line, operands
//                                            a probe; its variables and subjects follow
//   V  prefix, layout, access, operand       access is v if the operand is the value, a if the
//                                            operand is its address
//   S  role, name                            a variable that the probe is there for, or a number
//
// A variable's name is a prefix and a suffix together, as "player->" and "x". Of two variables with
// one name, the first counts. probe.h explains the kinds and roles.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace ijon::pass {

// A number or a pointer, somewhere in a type.
struct Member {
  std::string suffix;
  std::string type_name;
  char kind = 's';  // as in the table, or p for a pointer
  std::uint64_t first_bit = 0;
  std::uint64_t bits = 0;
  const llvm::DIType* type = nullptr;
};

// A stretch of a type. The optimiser splits variables into such.
struct Slice {
  const llvm::DIType* type = nullptr;
  std::uint64_t first_bit = 0;
  std::uint64_t bits = UINT32_MAX;
};

// The type without its typedefs and qualifiers; null for void.
const llvm::DIType* bare(const llvm::DIType* type);

class Table {
 public:
  static constexpr unsigned no_layout = ~0U;

  // Those of nested structures and of short arrays too, up to a limit.
  const std::vector<Member>& members_of(const llvm::DIType* type);
  // The member that starts `bit` bits into the slice, or null.
  const Member* member_at(const Slice& slice, std::uint64_t bit);

  // These add their lines when they first meet a thing. A slice with no number has `no_layout`.
  unsigned layout_of(const Slice& slice);
  unsigned layout_of(const Member& only_member);
  unsigned file_of(const llvm::DIFile* file);

  void add_line(char letter, std::initializer_list<std::string> fields);
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add_member(const Member& member, std::uint64_t first_bit);

  std::string text_;
  unsigned layout_count_ = 0;
  std::map<const llvm::DIType*, std::vector<Member>> members_;
  std::map<std::tuple<const llvm::DIType*, std::uint64_t, std::uint64_t>, unsigned> slices_;
  std::map<std::tuple<std::string, char, std::uint64_t>, unsigned> numbers_;
  std::map<const llvm::DIFile*, unsigned> files_;
};

}  // namespace ijon::pass
