// Puts the three steps of the branch table into clang's pipeline.
#pragma once

#include <llvm/Passes/PassBuilder.h>

#include <memory>

#include "pass/branches/branch_table.h"

namespace ijon::pass {

struct BranchTablePass : llvm::PassInfoMixin<BranchTablePass> {
  std::shared_ptr<BranchTable> table;
  void (BranchTable::*step)(llvm::Module&);

  llvm::PreservedAnalyses run(llvm::Module& module,
                              llvm::ModuleAnalysisManager& /*analyses*/) const {
    (*table.*step)(module);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

// What is registered as the pipeline starts comes after the sanitizers.
inline void add_branch_table(llvm::PassBuilder& builder) {
  const auto adder = [table = std::make_shared<BranchTable>()](auto step) {
    return [table, step](llvm::ModulePassManager& passes, auto...) {
      passes.addPass(BranchTablePass{{}, table, step});
    };
  };
  builder.registerPipelineStartEPCallback(adder(&BranchTable::describe_source));
  builder.registerOptimizerLastEPCallback(adder(&BranchTable::note_marks));
  builder.registerPipelineStartEPCallback([adder, &builder](llvm::ModulePassManager&, auto...) {
    builder.registerOptimizerLastEPCallback(adder(&BranchTable::emit));
  });
}

}  // namespace ijon::pass
