// Writes the table that lines.h describes. It adds no code to the program.
#pragma once

#include <llvm/IR/ValueHandle.h>

#include <string>
#include <vector>

#include "pass/branches/lines.h"

namespace llvm {
class Module;
}

namespace ijon::pass {

// Call these three in order.
class BranchTable {
 public:
  void describe_source(llvm::Module& module);
  // After the optimiser, and before the sanitizers split its blocks.
  void note_marks(llvm::Module& module);
  // After the counters have been added.
  void emit(llvm::Module& module);

 private:
  struct MarkedBlock {
    llvm::WeakVH block;
    std::string marks;
  };

  Lines lines_;
  unsigned block_count_ = 0;
  std::vector<MarkedBlock> marked_;
};

}  // namespace ijon::pass
