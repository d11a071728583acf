// Runs old inputs again for an annotation that has just been put on probes. That gives it its first
// entries, even if few inputs reach it.
#include "search/stages/stage.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

class ExampleStage final : public Stage {
 public:
  explicit ExampleStage(Worker& worker) : worker_(worker) {}

  bool step() override {
    if (task_.done()) {
      if (!take_examples()) return false;
      task_ = run_examples();
    }
    task_.step();
    return true;
  }

 private:
  bool take_examples() {
    if (!worker_.campaign.has_examples()) return false;
    batch_.clear();
    const std::vector<SharedBytes> examples =
        worker_.campaign.lock()->take_examples(tuning::examples_in_a_batch);
    for (const SharedBytes& example : examples) batch_.add(*example);
    return !batch_.empty();
  }

  Task run_examples() {
    const auto see = [&](std::size_t index, const Run& run) {
      worker_.evaluator.consider(run, batch_[index], [] { return Provenance{}; });
    };
    const RunOptions options{.is_patient = true};
    co_await worker_.runner.run_all(batch_, see, options);
  }

  Worker& worker_;
  Batch batch_;
  Task task_;
};

}  // namespace

std::unique_ptr<Stage> make_example_stage(Worker& worker) {
  return std::make_unique<ExampleStage>(worker);
}

}  // namespace ijon
