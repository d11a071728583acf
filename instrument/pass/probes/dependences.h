// Which variables the values of an optimised function are computed from. They are given as stems,
// so that ijond can follow a branch back to state that other functions change.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "pass/probes/probe.h"
#include "pass/probes/variables.h"

namespace ijon::pass {

using Stems = std::set<std::string>;

llvm::Value* without_widening(llvm::Value* value);
// Whether `next` is `previous` plus or minus a constant.
bool is_step_from(const llvm::Value* previous, const llvm::Value* next);
// Whether the value is a loop's counter, before or after its step.
bool is_counter(llvm::Value* value);

class Dependences {
 public:
  struct Sources {
    Stems stems;
    bool has_state = false;  // they are more than bytes of data, counters and parameters
  };

  // `unnamed` counts the values that have been given a stand-in for a name, in all functions.
  Dependences(Variables& variables, const llvm::DominatorTree& dominators,
              const llvm::LoopInfo& loops, unsigned& unnamed)
      : variables_(variables), dominators_(dominators), loops_(loops), unnamed_(unnamed) {}

  Sources sources_of(llvm::Value* value);
  // The sources of the nearest branches that decide whether the block runs.
  const Stems& guards_of(const llvm::BasicBlock* block);
  // Adds what the function's stores, loops and result depend on.
  void describe(llvm::Function& function, Unit& unit);

  // The name of what a loop carries, and one like "$carried1" for when it has none.
  std::optional<Name> name_of_carried(llvm::PHINode& phi, Scope scope);
  const std::string& stand_in_for(const llvm::PHINode& phi);

 private:
  Stems stems_at(llvm::Value* address, std::uint64_t bits);
  Stems stems_of_carried(llvm::PHINode& phi);
  void follow(llvm::Value* value, Sources& sources, llvm::SmallVectorImpl<llvm::Value*>& next);

  Variables& variables_;
  const llvm::DominatorTree& dominators_;
  const llvm::LoopInfo& loops_;
  unsigned& unnamed_;
  std::map<const llvm::BasicBlock*, Stems> guards_;
  std::map<const llvm::PHINode*, std::string> stand_ins_;
};

}  // namespace ijon::pass
