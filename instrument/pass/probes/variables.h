// Which source variables the values of an optimised function stand for, by its debug information.
#pragma once

#include <llvm/IR/Dominators.h>

#include <deque>
#include <optional>

#include "pass/table.h"

namespace ijon::pass {

// A call that was inlined, or null for the function itself.
using Frame = const llvm::DILocation*;
// Where a name must be valid: in one frame, or anywhere.
using Scope = std::optional<Frame>;

// A variable or a piece of one, and the value through which it can be read.
struct Object {
  // Those that the lines G and V have in common.
  [[nodiscard]] std::vector<std::string> fields(Table& table) const;

  std::string name;  // as in member_name
  Slice slice;
  llvm::Value* value = nullptr;
  bool is_address = false;
  std::uint64_t origin = 0;  // the bit of the type at which the value starts, or to which it points
};

// What a value is called in the source.
struct Name {
  std::string text;
  const Member* member = nullptr;
};

// The members that some bits of memory belong to.
struct Target {
  Object object;
  llvm::SmallVector<const Member*, 2> members;
  std::uint64_t first_bit = 0;
  bool is_indexed = false;  // the address varies, and the members are those of the first element
};

// The object of a global variable, if it has debug information. If the optimiser has left one bit
// of it, its value is base + scale * bit.
struct GlobalObject : Object {
  const llvm::DIGlobalVariable* source = nullptr;
  std::int64_t scale = 0;
  std::int64_t base = 0;
};
std::optional<GlobalObject> object_of_global(llvm::GlobalVariable& global);

class Variables {
 public:
  struct Assignment {
    llvm::Instruction* before;  // the first instruction at which it holds
    llvm::Value* value;         // null if it was optimised away
  };

  // A variable in one frame, or a piece of it.
  struct Variable {
    const llvm::DILocalVariable* source = nullptr;
    Frame frame = nullptr;
    Slice slice;
    llvm::Value* home = nullptr;  // its address, if it lives in memory
    std::vector<Assignment> assignments;
  };

  Variables(llvm::Function& function, const llvm::DominatorTree& dominators, Table& table);

  [[nodiscard]] const std::deque<Variable>& all() const { return variables_; }
  // Whether the value can be used just before the instruction.
  [[nodiscard]] bool is_available(const llvm::Value* value, const llvm::Instruction* at) const;
  // Whether the value was a variable's, but that has been assigned another before `at`.
  [[nodiscard]] bool is_out_of_date(const llvm::Value* value, Frame frame,
                                    const llvm::Instruction* at) const;

  // What is in scope at `place` and has been given a value before `at`, the innermost first.
  std::vector<Object> in_scope(const llvm::DILocation* place, const llvm::Instruction* at);

  std::optional<Name> name_of(llvm::Value* value, Scope scope, int depth = 0);
  // The stem of the variable that the value is, or is a piece of; empty if there is none.
  std::string stem_of_value(const llvm::Value* value);
  std::optional<Target> target_of(llvm::Value* address, std::uint64_t bits, Scope scope,
                                  int depth = 0);

 private:
  using Index = llvm::DenseMap<const llvm::Value*, llvm::SmallVector<const Variable*, 1>>;
  // What happens to a variable on the stack, by the first bit and the bits that it happens to. A
  // write is an assignment of the address, and the end of its life is one of null.
  using Writes = std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<Assignment>>;

  template <class Record>
  void note(const Record& record, llvm::Instruction* before, bool is_declaration,
            llvm::Value* home);
  static const Variable* find(const Index& index, const llvm::Value* value, Scope scope);
  llvm::Value* value_at(llvm::ArrayRef<Assignment> assignments, const llvm::Instruction* at) const;
  const Writes& writes_of(llvm::Value* home);
  void add_written_parts(Object object, const llvm::Instruction* at, std::vector<Object>& objects);
  std::optional<Object> object_at(llvm::Value* address, Scope scope, int depth);

  const llvm::DataLayout& data_layout_;
  const llvm::DominatorTree& dominators_;
  Table& table_;
  std::deque<Variable> variables_;
  llvm::DenseMap<std::pair<const llvm::DIScope*, Frame>, std::vector<Variable*>> by_scope_;
  Index by_value_;
  Index by_home_;
  std::map<const llvm::Value*, Writes> writes_;
};

}  // namespace ijon::pass
