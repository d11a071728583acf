// An executor whose target is a function of the test, so that a stage can be tested with no
// process.
#pragma once

#include <cstring>
#include <deque>
#include <functional>

#include "search/stages/stage.h"
#include "search/state/shared_state.h"

namespace ijon {

// What the fake target does in one run.
struct FakeRun {
  static constexpr std::uint32_t goal_site = 1;

  void take_edge(std::uint64_t number) {
    records.push_back({.key = ijon_simple_hash(number + 1), .count = 1});
  }
  void maximise(std::uint64_t value) { records.push_back({.value = value, .site = goal_site}); }

  // Returns whether they are equal.
  bool compare(std::uint64_t place, std::uint32_t value, std::uint32_t constant) {
    ijon_comparison record{place, IJON_COMPARISON_CONSTANT, sizeof value, sizeof constant};
    std::memcpy(record.a, &value, sizeof value);
    std::memcpy(record.b, &constant, sizeof constant);
    comparisons.push_back(record);
    return value == constant;
  }

  void crash(std::uint32_t place) {
    run.outcome = Outcome::crash;
    run.signal = 11;
    run.fault = place;
  }

  Run run;
  std::vector<ijon_record> records;
  std::vector<ijon_comparison> comparisons;
};

using FakeTarget = std::function<void(std::string_view input, FakeRun&)>;

// It behaves as a harness does: one process runs input after input, until one of them faults.
class FakeExecutor final : public Executor {
 public:
  explicit FakeExecutor(FakeTarget target) : target_(std::move(target)) {
    facts_ = {.has_shim = true, .is_persistent = true};
    sites_.push_back({1, "fake.c", 1, IJON_KIND_MAX});
  }

  std::span<const Run> run(const Batch& batch, std::size_t first,
                           const RunLimits& limits) override {
    lists_.clear();
    runs_.clear();
    is_new_process_ |= limits.fresh;
    for (std::size_t index = first; index < batch.size() && runs_.size() < limits.most_inputs;
         index++) {
      FakeRun& made = lists_.emplace_back();
      made.run = {.first_in_process = is_new_process_, .nanoseconds = 1000};
      made.take_edge(0);
      target_(as_text(batch[index]), made);
      made.run.records = made.records;
      made.run.comparisons = made.comparisons;
      is_new_process_ = made.run.outcome != Outcome::ok;
      runs_.push_back(made.run);
    }
    return runs_;
  }

 private:
  FakeTarget target_;
  bool is_new_process_ = true;
  std::deque<FakeRun> lists_;
  std::vector<Run> runs_;
};

// A seeded campaign with one worker on a fake target.
struct FakeCampaign {
  explicit FakeCampaign(const FakeTarget& target,
                        SearchSettings settings = {.seed = 1, .deterministic = true})
      : campaign(std::move(settings), {}, {}),
        worker(campaign, 0, "unused", [target](const ExecutorOptions&, const std::atomic<bool>*) {
          return std::make_unique<FakeExecutor>(target);
        }) {}

  static void finish(Task task) {
    while (!task.done()) task.step();
  }

  Campaign campaign;
  Worker worker;
};

}  // namespace ijon
