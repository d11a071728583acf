// Turns the values of a function that has not been optimised back into C, by its debug information.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include <optional>
#include <string>
#include <vector>

namespace ijon::pass {

struct Spelling {
  [[nodiscard]] std::string as_operand() const { return is_compound ? "(" + text + ")" : text; }

  std::string text = "...";
  const llvm::DIType* type = nullptr;
  bool is_repeatable = false;  // the text compiles to the same value, and has no effect
  bool is_compound = false;
  bool follows_pointer = false;
  std::vector<llvm::Value*> subscripts;  // those that vary, the outermost first
};

class Speller {
 public:
  explicit Speller(llvm::Function& function);

  [[nodiscard]] Spelling spell(llvm::Value* value, int depth = 0) const;
  [[nodiscard]] const llvm::DILocalVariable* variable_at(const llvm::Value* address) const {
    return variables_.lookup(address);
  }
  // By their numbers, which count from 0.
  [[nodiscard]] const std::vector<std::string>& parameters() const { return parameters_; }

 private:
  // Some bytes into a thing that has a name.
  struct Location {
    Spelling whole;
    bool is_pointee = false;  // the text is a pointer to the thing
    unsigned dimension = 0;   // of an array, that has its subscript already
    std::int64_t offset = 0;
    std::vector<std::uint64_t> structure_sizes;  // on the way there; they choose among a union's
  };

  // A number or pointer of that type, or if there is none an array with elements of that size.
  struct Wanted {
    const llvm::Type* type = nullptr;
    std::uint64_t bytes = 0;
  };

  template <class Record>
  void note(const Record& record, const llvm::Value* address);

  [[nodiscard]] Location locate(llvm::Value* address, int depth) const;
  [[nodiscard]] Location locate_element(llvm::GEPOperator& step, int depth) const;
  [[nodiscard]] Spelling spell_address(llvm::Value* address, int depth) const;
  [[nodiscard]] Spelling spell_cast(llvm::CastInst& cast, int depth) const;
  [[nodiscard]] Spelling spell_arithmetic(llvm::BinaryOperator& operation, int depth) const;
  [[nodiscard]] Spelling spell_call(llvm::CallBase& call, int depth) const;

  static std::optional<Location> descend(Location at, Wanted wanted);
  static std::optional<Location> descend_members(const Location& at, Wanted wanted);
  static Location element_of(Location array, const std::string& subscript);

  const llvm::DataLayout& layout_;
  llvm::DenseMap<const llvm::Value*, const llvm::DILocalVariable*> variables_;
  std::vector<std::string> parameters_;
};

// Whether C may take the text as a negative number.
bool may_be_negative(const Spelling& value);

// The pointer, with a cast unless it is known to point to plain characters.
Spelling as_string(const Spelling& pointer);

// Whether the type is a pointer to a structure, class or union.
bool points_to_structure(const llvm::DIType* type);

// As the source calls it, without its scope and parameters.
std::string plain_name(const llvm::Function& function);

}  // namespace ijon::pass
