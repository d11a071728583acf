// The plugin that the wrappers have clang load. It adds dormant probes to the program, and
// completes its feedback.
//
// Probes take two steps, both after the optimiser, so that they change none of its decisions.
// Places are chosen before the sanitizers run, while the code still matches its debug information.
// Their code is added after them, so that a probe gets no edge counter, comparison hook or check.
#include <llvm/Passes/PassBuilder.h>

#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <memory>
#include <optional>

#include "pass/branches/passes.h"
#include "pass/calls.h"
#include "pass/feedback.h"
#include "pass/outcomes.h"
#include "pass/probes/emission.h"
#include "pass/probes/placement.h"
#include "pass/seeds.h"
#include "pass/varied/callers.h"
#include "pass/varied/places.h"

namespace ijon::pass {
namespace {

using namespace llvm;

// Empty between modules, and for a module that gets no probes.
using SharedUnit = std::shared_ptr<std::optional<Unit>>;

struct PlacementPass : PassInfoMixin<PlacementPass> {
  SharedUnit unit;

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) const {
    // Bitcode that is compiled a second time has its probes already.
    if (has_variables(module) && module.getFunction("ijon_shim_add_unit") == nullptr) {
      place_probes(module,
                   unit->emplace(Unit{Table(module.getDataLayout().getPointerSizeInBits())}));
    }
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

struct EmissionPass : PassInfoMixin<EmissionPass> {
  SharedUnit unit;

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) const {
    if (!*unit) return PreservedAnalyses::all();
    emit_unit(module, **unit);
    unit->reset();
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

template <void (*change)(Module&)>
struct FeedbackPass : PassInfoMixin<FeedbackPass<change>> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) {
    if (has_complete_feedback(module)) return PreservedAnalyses::all();
    change(module);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

// A fault is known by its line. So two checks that each end in a call such as `abort` must keep
// their own calls, which the optimiser would otherwise merge.
struct SeparateFailuresPass : PassInfoMixin<SeparateFailuresPass> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) {
    for (Function& function : module) {
      for (Instruction& instruction : instructions(function)) {
        auto* call = dyn_cast<CallBase>(&instruction);
        if (call != nullptr && call->doesNotReturn()) call->addFnAttr(Attribute::NoMerge);
      }
    }
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

// Later versions of LLVM give their callbacks more arguments.
void add_passes(PassBuilder& builder) {
  add_branch_table(builder);
  const auto unit = std::make_shared<std::optional<Unit>>();
  builder.registerOptimizerLastEPCallback([unit](ModulePassManager& passes, auto...) {
    passes.addPass(PlacementPass{{}, unit});
    passes.addPass(FeedbackPass<hook_outcomes>{});
  });
  // clang registers the sanitizers after it has called this function, and before it starts to build
  // the pipeline. What is registered at that start therefore comes after them.
  builder.registerPipelineStartEPCallback([unit, &builder](ModulePassManager& first, auto...) {
    first.addPass(SeparateFailuresPass{});
    first.addPass(FeedbackPass<hook_calls>{});
    first.addPass(FeedbackPass<hook_seeds>{});
    builder.registerOptimizerLastEPCallback([unit](ModulePassManager& passes, auto...) {
      passes.addPass(FeedbackPass<mark_callers>{});
      passes.addPass(FeedbackPass<name_places>{});
      passes.addPass(FeedbackPass<complete_feedback>{});
      passes.addPass(EmissionPass{{}, unit});
    });
  });
}

}  // namespace
}  // namespace ijon::pass

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ijon", "1", ijon::pass::add_passes};
}
