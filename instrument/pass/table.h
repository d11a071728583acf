// The table of one object file: what the daemon has to know about its probes.
//
// It is text, in the lines of lines.h. A reader passes over the letters that it does not know, and
// over further fields. Files, layouts, globals and probes are each numbered from 0 in the order of
// their lines.
//
//   F  name, directory                       a source file
//   L                                        a layout; its members follow
//   M  suffix, type, kind, formula, layout, scopes
//                                            a number in it: kind is s, u or r, or e for an enum.
//                                            A pointer is p and a reference &, and they may have
//                                            the layout of what they lead to
//   G  name, layout, first bit, bits, origin, scale, base, file, line, scopes
//                                            a global, or that stretch of one. Its address is that
//                                            of the bit `origin`. With a scale, the optimiser has
//                                            left one bit, and the value is base + scale * bit
//   X  name                                  a global of another file that this one uses
//   P  kind, file, line, column, function, the function's line, operands, scopes
//                                            a probe; the lines down to W are about it
//   V  name, layout, first bit, bits, origin, access, operand
//                                            as G. access is v if the operand is the value, and a
//                                            if it is the address
//   S  role, name                            a variable that the probe is there for
//   C  left, relation, right, line, outcome  a part of a branch's condition; each side is a name or
//                                            a number. The branch has that outcome if all hold
//   W  0 or 1, 0 or 1                        whether more than a few instructions lie behind the
//                                            branch if its parts do not all hold, and if they do
//   D  stem, stems                           what a variable is computed from, or assigned under
//
// A formula is in postfix notation. u8:16 is the unsigned field of 16 bits at bit 8, and likewise
// with s and r. #N is a number. The operators are + - * / and ?, which fails on 0 and else gives 0.
// Scopes are the names of functions, classes and namespaces. Source can name a member or a global
// only inside all of its scopes. `:Base` is the inside of that class and of those derived from it.
// protocol/variable_names.h explains names and stems. Of two variables with one name, the first
// counts. probes/probe.h explains the kinds and roles.
#pragma once

#include <deque>
#include <map>

#include "pass/lines.h"
#include "pass/members.h"

namespace ijon::pass {

// A stretch of a type. The optimiser splits variables into such.
struct Slice {
  const llvm::DIType* type = nullptr;
  std::uint64_t first_bit = 0;
  std::uint64_t bits = UINT32_MAX;
};

class Table {
 public:
  explicit Table(unsigned pointer_bits) : pointer_bits_(pointer_bits) {}

  const std::vector<Member>& members_of(const llvm::DIType* type);
  // The member whose field starts the slice, or null.
  const Member* first_member(const Slice& slice);
  // Those that tell of any part of it.
  llvm::SmallVector<const Member*, 2> members_in(const Slice& slice);

  unsigned layout_of(const llvm::DIType* type);
  // For a number that is passed as a value.
  unsigned layout_of(const Member& only_member);
  unsigned file_of(const llvm::DIFile* file);

  // Adds the layouts, and returns all the text.
  const std::string& finish();

  Lines lines;

 private:
  struct Layout {
    const std::vector<Member>* members = nullptr;
    int depth = 0;  // the pointers that lie between a variable and it
  };

  unsigned pointer_bits_;
  std::deque<Layout> layouts_;
  std::map<const llvm::DIType*, std::vector<Member>> members_;
  std::map<const llvm::DIType*, unsigned> layouts_of_types_;
  std::map<std::string, std::pair<std::vector<Member>, unsigned>> layouts_of_numbers_;
  std::map<const llvm::DIFile*, unsigned> files_;
};

}  // namespace ijon::pass
