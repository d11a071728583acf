// The library's public functions that the harness never calls, and the code that only they lead to.
#pragma once

#include <span>
#include <vector>

#include "program/branches/reach.h"

namespace ijon {

struct UncalledFunction {
  FunctionId function = 0;
  std::size_t hidden_lines = 0;  // that neither the harness nor one earlier in the list leads to
};

// Its program must outlive it.
class UncalledCode {
 public:
  UncalledCode(const SourceProgram& program, std::span<const BlockReach> reach);

  // Those that hide the most come first.
  [[nodiscard]] const std::vector<UncalledFunction>& functions() const { return functions_; }
  // The smallest of them that would set some of the memory that the block's branch tests.
  [[nodiscard]] std::optional<FunctionId> writer_for(BlockId block) const;

 private:
  const SourceProgram& program_;
  std::vector<UncalledFunction> functions_;
  std::map<CellId, std::pair<std::size_t, FunctionId>> writers_;  // each with its size
};

// By function: whether any input might make it run. `reach` may be empty.
[[nodiscard]] std::vector<bool> callable_functions(const SourceProgram& program,
                                                   std::span<const BlockReach> reach);

}  // namespace ijon
