#include "pass/varied/callers.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <optional>
#include <string_view>

#include "pass/members.h"
#include "pass/varied/calls.h"
#include "protocol/choices.h"

namespace ijon::pass {
namespace {

using namespace llvm;

// Unset for the code of the C and C++ libraries' headers.
using Caller = std::optional<ijon_caller>;

bool is_entry(const DIScope* scope) {
  for (; scope != nullptr; scope = scope->getScope()) {
    const std::string_view name = scope->getName();
    if (name == "LLVMFuzzerTestOneInput" || name.starts_with("ijon_test_")) return true;
  }
  return false;
}

bool is_standard_function(const Function& function) {
  const std::string_view name = function.getName();
  if (function.isDeclaration()) return name.starts_with("_ZNSt") || name.starts_with("_ZSt");
  return function.getSubprogram() != nullptr && is_standard(function.getSubprogram()->getFile());
}

// Null unless the call works for its caller.
Function* agent_of(const CallBase& call) {
  auto* callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCasts());
  return callee != nullptr && (is_varied(*callee) || is_standard_function(*callee)) ? callee
                                                                                    : nullptr;
}

class CallerMarker {
 public:
  explicit CallerMarker(Module& module) : module_(module) {
    for (const Function& function : module) {
      for (const Instruction& instruction : instructions(function)) {
        const DILocation* place = own_place(instruction);
        if (place != nullptr && is_entry(place->getScope())) harness_file_ = place->getFile();
      }
    }
  }

  void mark_module() {
    bool has_program_file = harness_file_ == nullptr;
    for (Function& function : module_) {
      for (const Instruction& instruction : instructions(function))
        has_program_file |= caller_at(own_place(instruction)) == IJON_CALLER_PROGRAM;
      for (const CallBase* call : calls_in(function)) {
        const DILocation* place = own_place(*call);
        has_more_than_entry_ |=
            agent_of(*call) != nullptr && is_in_harness_file(place) && !is_entry(place->getScope());
      }
    }
    for (Function& function : module_) {
      if (!is_standard_function(function)) mark_function(function, false);
    }
    // The list grows meanwhile.
    std::size_t done = 0;
    while (done < agents_.size()) mark_function(*agents_[done++], true);
    if (has_program_file)
      define_for_shim(module_, "ijon_has_program_file", 8)
          ->setVisibility(GlobalValue::HiddenVisibility);
  }

 private:
  [[nodiscard]] bool is_in_harness_file(const DILocation* place) const {
    return place != nullptr && harness_file_ != nullptr && place->getFile() == harness_file_;
  }

  // An entry that makes all of its file's calls is the code under test, unless there are more
  // files.
  [[nodiscard]] Caller caller_at(const DILocation* place) const {
    if (place == nullptr) return std::nullopt;
    if (is_library(place->getFile())) return IJON_CALLER_HARNESS;
    if (!is_in_harness_file(place)) return IJON_CALLER_PROGRAM;
    return has_more_than_entry_ && is_entry(place->getScope()) ? IJON_CALLER_HARNESS
                                                               : IJON_CALLER_HARNESS_FILE;
  }

  // An agent is a standard function that the harness may have called. Any other function is entered
  // with IJON_CALLER_PROGRAM, and each leaves the value as it found it.
  void mark_function(Function& function, bool is_agent) {
    Value* found = nullptr;
    for (CallBase* call : calls_in(function)) {
      Function* const agent = agent_of(*call);
      const Caller caller = agent == nullptr ? IJON_CALLER_PROGRAM : caller_at(own_place(*call));
      const bool is_marked = caller && (is_agent || caller != IJON_CALLER_PROGRAM);
      if (agent != nullptr && !agent->isDeclaration() && (is_agent || is_marked))
        agents_.insert(agent);
      if (!is_marked) continue;
      IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
      if (found == nullptr && is_agent) found = builder.CreateLoad(builder.getInt8Ty(), variable());
      surround(*call, *caller, is_agent ? found : builder.getInt8(IJON_CALLER_PROGRAM));
    }
  }

  void surround(CallBase& call, ijon_caller caller, Value* afterwards) {
    IRBuilder<> builder(&call);
    builder.CreateStore(builder.getInt8(caller), variable());
    const auto restore_before = [&](Instruction& next) {
      builder.SetInsertPoint(&next);
      builder.CreateStore(afterwards, variable());
    };
    if (!call.isTerminator()) return restore_before(*call.getNextNode());
    for (unsigned index = 0; index < call.getNumSuccessors(); index++)
      restore_before(*call.getSuccessor(index)->getFirstInsertionPt());
  }

  GlobalVariable* variable() {
    GlobalVariable* const global = define_for_shim(module_, "ijon_shim_caller", 8);
    global->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
    return global;
  }

  Module& module_;
  const DIFile* harness_file_ = nullptr;
  bool has_more_than_entry_ = false;  // the harness's file makes varied calls outside its entries
  SetVector<Function*> agents_;
};

}  // namespace

void mark_callers(Module& module) { CallerMarker(module).mark_module(); }

}  // namespace ijon::pass
