// Words the ways of a branch, and finds what an annotation before its statement may read.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include "pass/branches/flows.h"
#include "pass/branches/statements.h"

namespace ijon::pass {

// What is known of the function that is being described.
struct FunctionFacts {
  const Printer& printer;
  Flows& flows;
  const Statements& statements;
  const llvm::DenseMap<const llvm::BasicBlock*, unsigned>& numbers;
};

// Where the source has the branch that ends the block; null if it has none there.
const llvm::DILocation* place_of_branch(llvm::BasicBlock& block);

// The lines T, W, I and A, for a block that has such a place. `file` is the number of its file.
void describe_branch(llvm::BasicBlock& block, unsigned file, const FunctionFacts& facts,
                     Lines& lines);

}  // namespace ijon::pass
