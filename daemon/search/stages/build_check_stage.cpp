// Tells the user of feedback that the target's build keeps from ijond, with the cause and the
// remedy. It runs nothing itself, and looks again whenever the target has loaded another module.
#include <optional>

#include "search/stages/stage.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

const char* explain_lack_of_edges(const Executor& executor) {
  if (!executor.facts().has_shim) {
    return " has the header alone, so annotations are its only feedback; for edges too, build it "
           "with ijon-cc or ijon-c++";
  }
  return " has shown no edges, so annotations are its only feedback; compile its sources with "
         "ijon-cc or ijon-c++ too, and with no flag that turns coverage off";
}

std::string explain_loss(const Module& module) {
  if (module.loss == IJON_LOSS_CUT_OFF) {
    return module.path +
           " gives no edges, since the program does not export the shim's symbols to it; link the "
           "program with ijon-cc or ijon-c++, and let no linker script hide ijon_shim_*";
  }
  return "the edges of " + module.path +
         " are lost in a run that crashes or calls _exit, since its counters share pages with "
         "other data; link it with ijon-cc or ijon-c++, or compile it with IJON_EDGES=calls";
}

class BuildCheckStage final : public Stage {
 public:
  explicit BuildCheckStage(Worker& worker) : worker_(worker) {}

  bool step() override {
    check();
    return false;
  }

  void wind_up() override { check(); }

 private:
  void check() {
    // An executor learns of the modules from its first run, and again after each new start.
    const Executor& executor = worker_.runner.executor();
    const std::uint64_t runs = worker_.runner.run_count();
    const bool has_run = std::exchange(runs_, runs) != runs;
    const bool has_restarted =
        std::exchange(generation_, executor.generation()) != executor.generation();
    if (!has_run || has_restarted) return;
    const std::vector<Module>& modules = executor.modules();
    if (std::exchange(checked_modules_, modules.size()) == modules.size()) return;
    const Campaign::Access state = worker_.campaign.lock();
    if (modules.empty()) {
      const std::string& program = worker_.settings.command.arguments.front();
      state->warn_once("edges", program + explain_lack_of_edges(executor));
    }
    for (const Module& module : modules) {
      if (module.loss == IJON_LOSS_NONE) continue;
      state->warn_once("loss " + module.path, explain_loss(module));
    }
  }

  Worker& worker_;
  std::uint64_t runs_ = 0;  // these two are as at the last check
  std::uint32_t generation_ = worker_.runner.executor().generation();
  std::optional<std::size_t> checked_modules_;
};

}  // namespace

std::unique_ptr<Stage> make_build_check_stage(Worker& worker) {
  return std::make_unique<BuildCheckStage>(worker);
}

}  // namespace ijon
