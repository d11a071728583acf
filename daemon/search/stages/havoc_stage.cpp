// The main stage. It asks the scheduler for turns, has the format make their mutants, and runs them
// as one batch.
#include <algorithm>

#include "search/stages/entry_stage.h"
#include "search/state/shared_state.h"
#include "search/techniques/health_check.h"

namespace ijon {
namespace {

class HavocStage final : public Stage {
 public:
  explicit HavocStage(Worker& worker) : worker_(worker), health_(worker) {}

  bool step() override {
    const Cost before = worker_.runner.spent();
    // After its last round trip a batch needs one more step, in which it only ends its turns. The
    // next batch then starts in the same step.
    if (!task_.done()) task_.step();
    if (task_.done()) {
      task_ = run_batch();
      task_.step();
    }
    const Cost cost = worker_.runner.spent() - before;
    yield_.add(cost, worker_.evaluator.major_candidates());
    for (EntryStage* stage : worker_.entry_stages) stage->earn_time(cost, yield_);
    return true;
  }

  void wind_up() override {
    worker_.campaign.lock()->statistics().strategies().take(worker_.counts);
  }

 private:
  // What one turn's mutants came to.
  struct Tally {
    std::size_t end = 0;  // of its mutants in the batch
    std::size_t runs = 0;
    Cost cost;
  };

  Task run_batch() {
    batch_cost_ =
        std::clamp(batch_cost_ * (has_found_ ? tuning::batch_shrink : tuning::batch_growth),
                   tuning::least_batch_cost, tuning::most_batch_cost);
    has_found_ = false;
    // The entries of earlier turns may wait for their records.
    while (const SharedBytes input = worker_.records.take_waiting())
      co_await worker_.read_records(*input);
    begin_turns();
    make_mutants();
    Runner& runner = worker_.runner;
    const Batch& batch = mutants_.batch;
    const Cost limit = runner.spent() + tuning::abandoned_batch_cost;
    const RunOptions options{.cuts = mutants_.cuts.all(), .parent_nanoseconds = slowest_parent()};
    for (std::size_t done = 0; done < batch.size() && runner.spent() < limit;) {
      const std::span<const Run> runs = runner.run(batch, done, options);
      see_all(done, runs, runner.costs());
      done += runs.size();
      co_await Task::Pause{};
    }
    end_turns();
    health_.check();
  }

  // Unknown if one has not been timed from the program's start.
  [[nodiscard]] std::optional<double> slowest_parent() const {
    double slowest = 0;
    for (const Turn& turn : turns_) {
      if (turn.entry.nanoseconds == 0) return std::nullopt;
      slowest = std::max<double>(slowest, turn.entry.nanoseconds);
    }
    return slowest;
  }

  // A batch has one timeout, which a slow parent would raise for the mutants of all the others.
  [[nodiscard]] bool needs_own_batch(const Turn& turn) const {
    return !worker_.settings.deterministic &&
           turn.entry.nanoseconds > tuning::nanoseconds_of_a_slow_parent;
  }

  void begin_turns() {
    turns_.clear();
    if (held_turn_) {
      turns_.push_back(*std::exchange(held_turn_, std::nullopt));
      return;
    }
    const Campaign::Access state = worker_.campaign.lock();
    std::size_t mutants = 0;
    std::size_t bytes = 0;
    const bool is_persistent = worker_.runner.executor().facts().is_persistent;
    Cost left = is_persistent ? batch_cost_ : tuning::forking_batch_factor * batch_cost_;
    while (left > Cost{} && mutants < tuning::most_havoc_mutants &&
           bytes < tuning::havoc_batch_bytes) {
      const Turn& turn = turns_.emplace_back(state->begin_turn(left, worker_.random));
      left -= turn.estimated_cost();
      mutants += turn.mutants;
      bytes += turn.mutants * turn.entry.bytes->size();
      if (!turn.id) continue;
      const Entry& entry = state->scheduler().entry(*turn.id);
      std::uint16_t taken = 0;
      for (EntryStage* stage : worker_.entry_stages)
        taken |= stage->consider(turn, entry, state->sites()[turn.id->site].site);
      state->note_stages(*turn.id, taken);
      if (!needs_own_batch(turn)) continue;
      if (turns_.size() > 1) {
        held_turn_ = turn;
        turns_.pop_back();
      }
      return;
    }
  }

  void make_mutants() {
    mutants_.batch.clear();
    mutants_.stretches.clear();
    mutants_.cuts.begin_batch();
    tallies_.clear();
    for (const Turn& turn : turns_) {
      const std::size_t first = mutants_.batch.size();
      worker_.format->mutate(turn, mutants_);
      mutants_.batch.append_to_each(turn.choices(), first);
      tallies_.push_back({.end = mutants_.batch.size()});
    }
    turn_ = stretch_ = 0;
  }

  // Goes stretch by stretch, so that a run adds to no sum in memory. `first` is its first run's
  // place in the batch.
  void see_all(std::size_t first, std::span<const Run> runs, std::span<const Cost> costs) {
    for (std::size_t done = 0; done < runs.size();) {
      while (first + done >= tallies_[turn_].end) turn_++;
      while (first + done >= mutants_.stretches[stretch_].end) stretch_++;
      const Mutants::Stretch& stretch = mutants_.stretches[stretch_];
      const std::size_t count = std::min(stretch.end - first, runs.size()) - done;
      Cost cost;
      for (const std::size_t end = done + count; done < end; done++) {
        see(first + done, runs[done], costs[done]);
        cost += costs[done];
      }
      tallies_[turn_].runs += count;
      tallies_[turn_].cost += cost;
      cost_of_finished_ += cost;
      worker_.counts.count_runs(stretch.strategy(), count, cost);
    }
  }

  // Of the mutant whose result is being read.
  [[nodiscard]] Provenance provenance() const {
    Provenance made = turns_[turn_].provenance();
    made.recipe = mutants_.stretches[stretch_].recipe;
    made.strategy = mutants_.stretches[stretch_].strategy();
    return made;
  }

  void sample(const Run& run, ByteView input, Cost cost) {
    const auto features = static_cast<double>(run.edges.size() + run.records.size());
    until_sample_ = tuning::least_sample_gap + tuning::sample_gap_per_feature * features;
    // A run that lasts many gaps stands for as many samples, or slow code would always look rare.
    const auto weight = static_cast<std::uint32_t>(std::max(cost / until_sample_, 1.0));
    worker_.evaluator.sample(run, input, provenance(), weight);
  }

  void note_fault(const Run& run, ByteView input, Cost cost) {
    if (run.outcome == Outcome::hang) {
      timeouts_++;
      cost_of_finished_ -= cost;
      worker_.format->penalise(provenance(), input);
    }
    worker_.campaign.lock()->statistics().count_fault(provenance().lineage, run.outcome, run.fault);
  }

  void see(std::size_t index, const Run& run, Cost cost) {
    const ByteView input = mutants_.batch[index];
    if (is_fault(run.outcome)) note_fault(run, input, cost);
    // The parent's cost counts here, not the run's own, or slow runs would be sampled more often.
    until_sample_ -= turns_[turn_].entry.cost.value();
    if (until_sample_ <= Cost{}) sample(run, input, cost);
    const bool is_new = worker_.evaluator.consider(run, input, [this] { return provenance(); });
    if (!mutants_.cuts.all().empty()) mutants_.cuts.note(index, cost, is_new);
    if (is_new) {
      has_found_ = true;
      until_sample_ -= tuning::sample_gap_saved_by_a_find;
    }
    health_.note(run);
  }

  void end_turns() {
    const Campaign::Access state = worker_.campaign.lock();
    state->statistics().strategies().take(worker_.counts);
    state->note_mutants(std::exchange(cost_of_finished_, {}), std::exchange(timeouts_, 0));
    for (std::size_t turn = 0; turn < turns_.size(); turn++) {
      state->end_turn(turns_[turn], tallies_[turn].runs, tallies_[turn].cost);
    }
  }

  Worker& worker_;
  HealthCheck health_;
  Cost batch_cost_;  // what a batch should cost
  Yield yield_;
  Cost until_sample_;
  std::optional<Turn> held_turn_;  // it has begun, and is the next batch

  // Of the batch in hand.
  std::vector<Turn> turns_;
  std::vector<Tally> tallies_;  // by turn
  std::size_t turn_ = 0;        // whose results are being read
  std::size_t stretch_ = 0;     // likewise
  Mutants mutants_;
  bool has_found_ = false;
  std::size_t timeouts_ = 0;
  Cost cost_of_finished_;
  Task task_;
};

}  // namespace

std::unique_ptr<Stage> make_havoc_stage(Worker& worker) {
  return std::make_unique<HavocStage>(worker);
}

}  // namespace ijon
