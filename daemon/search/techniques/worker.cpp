#include "search/techniques/worker.h"

namespace ijon {

Strategy Worker::switch_to(Strategy next) {
  const std::uint64_t runs = run_count();
  const Cost cost = spent();
  // Havoc counts its own runs, by edit.
  if (strategy_ != Strategy::other)
    counts.count_runs(strategy_, runs - charged_runs_, cost - charged_cost_);
  charged_runs_ = runs;
  charged_cost_ = cost;
  return std::exchange(strategy_, next);
}

Task Worker::apply(Strategy strategy, Task task) {
  if (!uses(strategy)) co_return;
  for (;;) {
    const Strategy outer = switch_to(strategy);
    task.step();
    switch_to(outer);
    if (task.done()) break;
    co_await Task::Pause{};
  }
}

void Worker::consider(const Run& run, ByteView input, const Turn& turn) {
  if (is_fault(run.outcome))
    campaign.lock()->statistics().count_fault(turn.entry.lineage, run.outcome, run.fault);
  evaluator.consider(run, input, [&] {
    Provenance provenance = turn.provenance();
    provenance.strategy = strategy_;
    return provenance;
  });
}

Task Worker::read_records(ByteView input, bool has_new_edge) {
  const double size = 1 + static_cast<double>(edge_finds) / tuning::edge_finds_that_halve_reading;
  if (cmplog &&
      records.has_time(spent() * (has_new_edge ? tuning::reading_for_a_new_edge : 1) / size))
    co_await apply(Strategy::records, records.read(*cmplog, input));
}

Task Worker::start_cmplog() {
  if (cmplog) co_return;
  ExecutorOptions options = executor_options("-compare");
  options.comparisons = true;
  options.annotations = false;
  cmplog = std::make_unique<Runner>(campaign, start_executor(options, runner.limits().interrupt),
                                    diagnoser("-compare-diagnose"));
  co_await Task::Pause{};
}

}  // namespace ijon
