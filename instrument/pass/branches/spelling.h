// Turns the values of a function that has not been optimised back into C, by its debug information.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include <optional>
#include <string>
#include <vector>

#include "pass/branches/integer_type.h"

namespace ijon::pass {

struct Spelling {
  [[nodiscard]] std::string as_operand() const { return is_compound ? "(" + text + ")" : text; }

  std::string text = "...";
  const llvm::DIType* type = nullptr;
  std::optional<IntegerType> computed_type;  // where there is no `type`
  bool is_repeatable = false;  // the text compiles to the same value, and has no effect
  bool is_compound = false;
  bool follows_pointer = false;
  bool is_closure = false;  // a lambda's own `this`, whose members the source calls by their names
  std::vector<llvm::Value*> subscripts;  // those that vary, the outermost first
};

class Printer {
 public:
  explicit Printer(llvm::Function& function);

  [[nodiscard]] Spelling spell(llvm::Value* value, int depth = 0) const;
  // The object at the address, if it is of a class whose name starts so.
  [[nodiscard]] Spelling spell_object(llvm::Value* address, llvm::StringRef class_name,
                                      int depth = 0) const;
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
  // With a `class_name`, it is an object instead.
  struct Wanted {
    const llvm::Type* type = nullptr;
    std::uint64_t bytes = 0;
    llvm::StringRef class_name;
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

// How debug information starts the name of std::string.
constexpr const char* string_class = "basic_string<char,";

// The value without any __builtin_expect or [[likely]] around it.
llvm::Value* without_expectation(llvm::Value* value);

// Casts either side if C would otherwise not compare the two with that sign.
void compare_with_sign(bool is_signed, unsigned bits, Spelling& left, Spelling& right);

// The pointer, with a cast unless it is known to point to plain characters.
Spelling as_string(const Spelling& pointer);

// Whether the type is a pointer to a structure, class or union.
bool points_to_structure(const llvm::DIType* type);

// The names that clang may have given the type of such a structure, without its "struct.".
std::vector<std::string> structure_names(const llvm::DIType* pointer);
bool points_to_function(const llvm::DIType* type);

// As the source calls it, without its scope and parameters.
std::string plain_name(const llvm::Function& function);

}  // namespace ijon::pass
