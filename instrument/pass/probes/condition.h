// A branch's condition as the parts that must all hold for it to go one of its ways. The optimiser
// joins `a && b` into one branch, so that no edge shows how much of it has been met.
#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

#include "pass/probes/draft.h"

namespace ijon::pass {

struct Condition {
  struct Part {
    llvm::Value* left = nullptr;
    llvm::CmpInst::Predicate relation = llvm::CmpInst::ICMP_NE;
    llvm::Value* right = nullptr;
    const llvm::DILocation* place = nullptr;
  };

  explicit Condition(llvm::Value* value);

  // Whether it compares numbers, and not only pointers or a loop's counter.
  [[nodiscard]] bool has_numbers() const;
  // Whether mutation alone is unlikely to turn it, and its operands could show the way.
  [[nodiscard]] bool is_hard(Draft& probe) const;
  // Adds the operands and the lines C.
  void describe(Draft& probe) const;

  std::vector<Part> parts;
  bool outcome = true;  // when they all hold
};

}  // namespace ijon::pass
