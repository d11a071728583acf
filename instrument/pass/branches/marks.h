// Marks tell which parts of the source each compiled block stands for.
//
// A mark is a call of an intrinsic that yields no code. One is put at the start of each function
// and on each way of each branch before the optimiser runs, and all are taken out after it. The
// optimiser copies them with the code around them, and never moves one to where it would not have
// run.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

#include <string>
#include <vector>

namespace ijon::pass {

using BlockNumbers = llvm::DenseMap<const llvm::BasicBlock*, unsigned>;

// Where the marks of one function go. The function must not have been optimised.
class MarkPlan {
 public:
  explicit MarkPlan(llvm::Function& function);

  // False for the code that only cleans up while an exception passes, or reports for a sanitizer.
  [[nodiscard]] bool is_ordinary(const llvm::BasicBlock& block) const {
    return ordinary_.contains(&block);
  }
  // The fields of the block's line B.
  [[nodiscard]] std::vector<std::string> describe(llvm::BasicBlock& block,
                                                  const BlockNumbers& numbers) const;
  // This adds blocks, so describe the whole function first.
  void insert(const BlockNumbers& numbers) const;

 private:
  [[nodiscard]] bool is_choice(const llvm::BasicBlock& block) const;

  llvm::Function& function_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> ordinary_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> marked_starts_;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> plain_loop_ways_;
};

// Takes the marks out of a compiled block, and lists them as a line K does.
std::string take_marks(llvm::BasicBlock& block);

}  // namespace ijon::pass
