// Gives a second, whole run to each best input that has had none. Until then it is fuzzed, but is
// not saved.
#include <algorithm>

#include "search/stages/stage.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

class VerificationStage final : public Stage {
 public:
  explicit VerificationStage(Worker& worker) : worker_(worker) {}

  bool step() override {
    const Cost before = worker_.runner.spent();
    if (before < next_step_) return false;
    const SharedBytes input = verify_next();
    if (!input) {
      next_step_ = before + tuning::verification_gap;
      return false;
    }
    const Cost cost =
        worker_.runner.spent() - before + worker_.runner.auditor().unseen_cost_of(input->size());
    next_step_ =
        std::max(next_step_, before - tuning::verification_gap) + cost / tuning::verification_share;
    return true;
  }

  void wind_up() override {
    const Clock::time_point end = Clock::now() + tuning::last_verification_time;
    // Values that differ at every run could keep taking each other's slots.
    std::size_t runs_left = 2 * worker_.campaign.lock()->max().size();
    while (runs_left-- > 0 && (worker_.settings.deterministic || Clock::now() < end) &&
           verify_next()) {
      worker_.runner.follow_up();
    }
    const Campaign::Access state = worker_.campaign.lock();
    if (!state->next_unverified()) return;
    state->warn(
        "some best inputs had no time for a second run, so they are saved in queue/, and max/ "
        "keeps earlier ones for their slots");
  }

 private:
  // Runs the input that has waited longest. The run counts for every slot that it reaches. Returns
  // that input, or null if none waits.
  SharedBytes verify_next() {
    std::optional<std::uint32_t> slot;
    SharedBytes input;
    {
      const Campaign::Access state = worker_.campaign.lock();
      slot = state->next_unverified();
      if (!slot) return nullptr;
      input = state->max().best_input(*slot);
    }
    Batch batch;
    batch.add(*input);
    Runner& runner = worker_.runner;
    const std::span<const Run> runs =
        runner.run(batch, 0, {.is_patient = true, .is_replay = true, .is_whole = true});
    if (runs.empty()) return input;
    const Run& run = runs.front();
    Observation observation;
    runner.observe(run, observation);
    const Campaign::Access state = worker_.campaign.lock();
    const Find find{input, {}, runner.cost_of(run, input->size()), run.nanoseconds};
    const Shortcut shortcut = state->max().shortcut_of(*slot);
    worker_.evaluator.offer_scores(*state, find, observation);
    const bool has_held = state->settle_verification(*slot, input);
    if (shortcut != Shortcut::none) state->trust(shortcut).note_verification(has_held);
    return input;
  }

  Worker& worker_;
  Cost next_step_;  // by what the runner has spent
};

}  // namespace

std::unique_ptr<Stage> make_verification_stage(Worker& worker) {
  return std::make_unique<VerificationStage>(worker);
}

}  // namespace ijon
