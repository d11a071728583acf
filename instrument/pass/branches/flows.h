// Where the values of a function that has not been optimised come from, and where they go. lines.h
// gives the notation.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <string>

#include "pass/branches/lines.h"
#include "pass/branches/spelling.h"

namespace ijon::pass {

std::string symbol_of(const llvm::GlobalValue& global);
// The same for a function and for each call through a pointer that may reach it.
std::string signature_of(const llvm::FunctionType& type);

// The lines G, &, E and R.
void describe_globals(llvm::Module& module, Lines& lines);

class Flows {
 public:
  Flows(const llvm::DataLayout& layout, const Printer& printer, Lines& lines)
      : layout_(layout), printer_(printer), lines_(lines) {}

  // The lines =, C and S.
  void describe(llvm::BasicBlock& block);
  std::string value_of(llvm::Value* value, int depth = 0);

 private:
  std::string local(const llvm::Value* value);
  // Empty for memory that is not followed, such as an array's.
  std::string cell_at(llvm::Value* address);
  void assign(const std::string& cell, const std::string& value);
  void note_buffer(llvm::Value* start);
  void note_escape(llvm::Value* value);
  // Null unless it is known to point to one.
  [[nodiscard]] llvm::StructType* structure_at(llvm::Value* address) const;
  void note_filling(llvm::CallBase& call);
  void fill(llvm::StructType* type);
  void describe_call(llvm::CallBase& call);

  const llvm::DataLayout& layout_;
  const Printer& printer_;
  Lines& lines_;
  llvm::DenseMap<const llvm::Value*, unsigned> locals_;
};

}  // namespace ijon::pass
