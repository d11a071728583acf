// Which source variables the values of an optimised function stand for, by its debug information.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Function.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "pass/table.h"

namespace ijon::pass {

// A call that was inlined, or null for the function itself.
using Frame = const llvm::DILocation*;

// One or more variables that can be read through a value.
struct Object {
  enum class Access : std::uint8_t {
    value,
    address,
    stored_address  // the value is where the address is stored
  };

  std::string prefix;  // of its members' names
  Slice slice;
  Access access = Access::value;
  llvm::Value* value = nullptr;
};

// What a value is called in the source.
struct Name {
  std::string text;
  const Member* member = nullptr;
};

// What an address leads to. `member` is null if that varies, as an array's element does.
struct Target {
  Object object;
  const Member* member = nullptr;
};

// The object of a global variable, if it has debug information.
std::optional<Object> object_of_global(llvm::GlobalVariable& global, Table& table);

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

  // What is in scope at `place` and can be read before `at`, the innermost first. A pointer gives
  // what it points to.
  std::vector<Object> in_scope(const llvm::DILocation* place, const llvm::Instruction* at);

  // Both use only the names of that frame, and of globals.
  std::optional<Name> name_of(llvm::Value* value, Frame frame, int depth = 0);
  std::optional<Target> target_of(llvm::Value* address, Frame frame, int depth = 0);

 private:
  template <class Record>
  void note(const Record& record, llvm::Instruction* before, bool is_declaration,
            llvm::Value* home);
  llvm::Value* value_at(const Variable& variable, const llvm::Instruction* at) const;
  std::optional<Object> object_at(llvm::Value* address, Frame frame, int depth);

  const llvm::DataLayout& data_layout_;
  const llvm::DominatorTree& dominators_;
  Table& table_;
  std::deque<Variable> variables_;
  llvm::DenseMap<std::pair<const llvm::DIScope*, Frame>, std::vector<Variable*>> by_scope_;
  llvm::DenseMap<std::pair<const llvm::Value*, Frame>, const Variable*> by_value_;
  llvm::DenseMap<std::pair<const llvm::Value*, Frame>, const Variable*> by_home_;
};

}  // namespace ijon::pass
