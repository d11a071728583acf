#include "replay/replayer.h"

#include <set>
#include "support/files.h"
#include "support/limits.h"

namespace ijon {
namespace {

constexpr std::size_t inputs_in_batch = 256;
constexpr std::chrono::milliseconds batch_time{200};
constexpr std::size_t most_table_bytes = 4096 * limits::mebibyte;

ExecutorOptions options_for(const SearchSettings& settings, const ReplayOptions& options,
                            const ScratchFolder& scratch) {
  ExecutorOptions result = executor_options(settings, scratch / "input", options.build);
  result.comparisons = options.comparisons;
  result.probe_tables = options.probe_tables;
  write_file(scratch / "tables", {});
  result.counts_start = options.counts_start;
  if (options.tables) result.command.environment["IJON_TABLES"] = scratch / "tables";
  return result;
}

}  // namespace

Replayer::Replayer(const SearchSettings& settings, const ReplayOptions& options)
    : limits_{.interrupt = options.interrupt},
      policy_(settings.faults),
      has_strict_limits_(settings.command.has_strict_limits),
      executor_(options_for(settings, options, scratch_), options.interrupt),
      judge_(settings, options.warn, options.interrupt) {
  limits_.timeout = timeout_for(options.build, settings.timeout.value_or(limits_.timeout));
}

const Run& Replayer::run_alone(ByteView input) { return executor_.run_alone(input, limits_); }

void Replayer::run_while(std::span<const ByteView> inputs, const Visitor& visit,
                         const std::function<bool()>& goes_on) {
  RunLimits limits = limits_;
  limits.fresh = true;
  limits.batch_time = batch_time;
  Batch batch;
  for (std::size_t start = 0; start < inputs.size(); start += batch.size()) {
    batch.clear();
    for (const ByteView input : inputs.subspan(start)) {
      if (batch.size() == inputs_in_batch || batch.bytes() > limits::input_bytes) break;
      batch.add(input);
    }
    for (std::size_t done = 0; done < batch.size(); limits.fresh = false) {
      if (limits.interrupted()) return;
      for (const Run& run : executor_.run(batch, done, limits)) {
        if (run.outcome != Outcome::lost) visit(start + done++, run);
        if (!goes_on()) return;
      }
    }
  }
}

void Replayer::run_each(std::span<const ByteView> inputs, const Visitor& visit) {
  run_while(inputs, visit, [] { return true; });
}

void Replayer::judge_each(std::span<const ByteView> inputs, const Verdicts& verdicts) {
  std::size_t process_start = 0;
  std::set<std::size_t> cleared;  // they passed a limit here, and not for the judge
  std::vector<std::size_t> may_leak;
  const auto pass = [&](std::size_t index, const Run& run) {
    // Where a process takes many inputs, a leak can hide behind the freeing of an older block. The
    // first input also stands in for the program's set-up.
    const TargetFacts& facts = executor_.facts();
    const bool is_suspect = run.surplus != 0 || index == 0 || facts.is_persistent;
    const bool is_repeat =
        !may_leak.empty() && std::ranges::equal(inputs[may_leak.back()], inputs[index]);
    if (facts.checks_leaks && is_suspect && !is_repeat) may_leak.push_back(index);
    verdicts.passed(index, run);
  };
  const auto examine = [&](std::size_t index, const Run& run) {
    if (run.first_in_process) process_start = index;
    FaultFind seen = fault_find_of(run, nullptr);
    if (!is_fault(seen.kind) || policy_.ignores(seen.kind)) return pass(index, run);
    seen.bytes = share(to_bytes(inputs[index]));
    std::vector<Bytes> earlier;
    for (const ByteView input : inputs.subspan(process_start, index - process_start))
      earlier.push_back(to_bytes(input));
    // A hang under strict limits stands whatever a second run would do, and that could take
    // minutes.
    const bool stands = cleared.contains(index) || (is_hang(seen.kind) && has_strict_limits_);
    std::optional<Fault> fault = stands ? Fault{seen} : judge_.settle(seen, earlier);
    if (!fault) cleared.insert(index);
    if (fault && !limits_.interrupted()) verdicts.failed(index, std::move(*fault));
  };
  run_while(inputs, examine, verdicts.wants_more);

  // The caller still needs a whole run of each, for its features.
  for (const std::size_t index : cleared) {
    if (!verdicts.wants_more()) return;
    process_start = index;
    if (const Run& run = run_alone(inputs[index]); run.outcome != Outcome::lost)
      examine(index, run);
  }

  const auto has_enough = [&](const Diagnosis& = {}) {
    return !verdicts.wants_more() || !verdicts.wants_leaks() || limits_.interrupted();
  };
  if (has_enough()) return;
  std::vector<SharedBytes> suspects;
  suspects.reserve(may_leak.size());
  for (const std::size_t index : may_leak) suspects.push_back(share(to_bytes(inputs[index])));
  judge_.find_leaks({.suspects = suspects,
                     .is_known = has_enough,
                     .found = [&](std::size_t suspect, Fault fault) {
                       verdicts.failed(may_leak[suspect], std::move(fault));
                     }});
}

const Observation& Replayer::observe(const Run& run) {
  if (std::exchange(generation_, executor_.generation()) != executor_.generation()) observer_ = {};
  if (observer_.module_count() != executor_.modules().size())
    observer_.set_modules(executor_.modules());
  if (observer_.site_count() != executor_.sites().size()) {
    std::vector<Observer::SiteView> views;
    for (const Site& site : executor_.sites()) {
      views.push_back({static_cast<SiteIndex>(views.size()), site.is_goal(), site.counts_hits()});
    }
    observer_.set_sites(std::move(views));
  }
  observer_.observe(run, observation_);
  return observation_;
}

Bytes Replayer::tables() const { return read_file(scratch_ / "tables", most_table_bytes); }

}  // namespace ijon
