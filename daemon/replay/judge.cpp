#include "replay/judge.h"

#include "execute/drivers/process_executor.h"
#include "support/error.h"

namespace ijon {
namespace {

// A sanitizer can be slow to write its report. A run that is expected to crash gets this much more
// time, or the report would turn it into a hang.
constexpr std::chrono::seconds time_for_report{2};

// The stacks that are taken of a hang, to find the function that it stays in.
constexpr unsigned samples_of_a_hang = 8;

// A saved fault counts as mended when it has not happened in this many runs.
constexpr int tries_of_a_saved_fault = 3;

// TSan and MSan make some programs this much slower.
constexpr int twin_slowdown = 10;

Run run_sequence(Executor& executor, std::span<const Bytes> earlier, ByteView input,
                 RunLimits limits) {
  Batch batch;
  for (const Bytes& each : earlier) batch.add(each);
  for (std::size_t done = 0; done < batch.size(); limits.fresh = false) {
    if (limits.interrupted()) return {.outcome = Outcome::lost};
    done += executor.run(batch, done, limits).size();
  }
  batch.clear();
  batch.add(input);
  limits.is_thorough = true;
  limits.stack_samples = samples_of_a_hang;
  return executor.run(batch, 0, limits).front();
}

Fault repeated(Diagnosis diagnosis, SharedBytes input, std::vector<Bytes> earlier) {
  return {{.kind = diagnosis.outcome,
           .signal = diagnosis.signal,
           .bytes = std::move(input),
           .alone = earlier.empty(),
           .earlier = std::move(earlier)},
          std::move(diagnosis)};
}

}  // namespace

FaultFind fault_find_of(const Run& run, SharedBytes input) {
  const bool is_modified = run.outcome == Outcome::ok && run.has_modified_input;
  return {.kind = is_modified ? Outcome::modified_input : run.outcome,
          .signal = run.outcome == Outcome::crash ? run.signal : 0,
          .bytes = std::move(input)};
}

ExecutorOptions executor_options(const SearchSettings& settings, std::filesystem::path input_file,
                                 std::size_t build) {
  ExecutorOptions options{.command = settings.command,
                          .input_file = std::move(input_file),
                          .memory_limit = settings.memory_limit,
                          .annotations = settings.annotations,
                          .faults = settings.faults,
                          .flag_names = settings.flag_names};
  if (build == 0) return options;
  options.command.arguments.front() = settings.sanitized.at(build - 1);
  options.input_file += "-twin-" + std::to_string(build);
  options.annotations = false;
  return options;
}

std::chrono::milliseconds timeout_for(std::size_t build, std::chrono::milliseconds timeout) {
  return build == 0 ? timeout : timeout * twin_slowdown;
}

Judge::Judge(const SearchSettings& settings, Warn warn, const std::atomic<bool>* interrupt,
             Start start)
    : settings_(settings),
      warn_(std::move(warn)),
      interrupt_(interrupt),
      start_(std::move(start)),
      timeout_(settings.timeout.value_or(RunLimits{}.timeout)),
      builds_(settings.builds()) {}

Executor& Judge::executor(std::size_t build) {
  auto& [started, diagnoser] = builds_.at(build);
  if (started) return *started;
  if (start_) {
    started = start_(build);
  } else {
    if (!scratch_) scratch_.emplace();
    ExecutorOptions options = executor_options(settings_, *scratch_ / "input", build);
    options.diagnose = true;
    started = std::make_unique<ProcessExecutor>(std::move(options), interrupt_);
  }
  diagnoser.emplace(*started, warn_, interrupt_);
  return *started;
}

std::optional<Diagnosis> Judge::diagnose_in(std::size_t build, std::span<const Bytes> earlier,
                                            ByteView input, bool expects_hang) {
  const std::chrono::milliseconds timeout = timeout_for(build, timeout_);
  try {
    const Run run = run_sequence(executor(build), earlier, input,
                                 {.timeout = expects_hang ? timeout : timeout + time_for_report,
                                  .interrupt = run_interrupt_,
                                  .fresh = true});
    if (build == 0) last_nanoseconds_ = run.nanoseconds;
    std::optional<Diagnosis> found = builds_[build].diagnoser->diagnose(run);
    if (!found || settings_.faults.ignores(found->outcome)) return std::nullopt;
    if (build != 0) found->twin = settings_.sanitized[build - 1];
    return found;
  } catch (const LeaksUnchecked&) {
    throw Failure{
        "leaks cannot be checked, since LeakSanitizer may not use ptrace here; allow that, or "
        "pass " +
        settings_.flag_names.ignore_leaks};
  } catch (const Failure&) {
    builds_[build] = {};
    throw;
  }
}

// The build that is searched goes first. A twin may stop at a fault that is known, and so hide a
// crash that lies behind it.
std::optional<Diagnosis> Judge::diagnose(std::span<const Bytes> earlier, ByteView input,
                                         bool expects_hang) {
  std::optional<Diagnosis> found;
  for (std::size_t build = 0; build < builds_.size() && !found; build++)
    found = diagnose_in(build, earlier, input, expects_hang);
  return found;
}

std::optional<Diagnosis> Judge::reproduce(std::span<const Bytes> earlier, ByteView input,
                                          bool expects_hang) {
  std::optional<Diagnosis> found;
  for (int done = 0; done < tries_of_a_saved_fault && !found; done++)
    found = diagnose(earlier, input, expects_hang);
  return found;
}

std::optional<Fault> Judge::settle(FaultFind seen, std::span<const Bytes> earlier) {
  std::optional<Diagnosis> alone = diagnose({}, *seen.bytes, is_hang(seen.kind));
  // A report can take too long or too much memory. The crash that was seen then stands undiagnosed.
  if (alone && is_cut_short(alone->outcome) && !is_cut_short(seen.kind))
    return Fault{std::move(seen)};
  // What only a thorough run shows, such as a leak, must not take the place of a crash.
  if (alone && (alone->outcome == seen.kind || !fault_kind(alone->outcome).needs_thorough_run))
    return repeated(std::move(*alone), seen.bytes, {});
  seen.earlier.assign(earlier.begin(), earlier.end());
  std::optional<Diagnosis> found;
  if (!earlier.empty()) found = diagnose(earlier, *seen.bytes, is_hang(seen.kind));
  if (found && found->outcome == seen.kind)
    return repeated(std::move(*found), seen.bytes, std::move(seen.earlier));
  if (is_cut_short(seen.kind) && !settings_.command.has_strict_limits)
    return alone ? std::optional{repeated(std::move(*alone), seen.bytes, {})} : std::nullopt;
  seen.alone = seen.is_repeated = false;
  return Fault{std::move(seen)};
}

bool Judge::report_leak(const LeakSearch& search, std::size_t index, std::vector<Bytes> earlier) {
  std::optional<Diagnosis> found = diagnose(earlier, *search.suspects[index]);
  // A slow check is no hang of the program's.
  if (!found || is_cut_short(found->outcome) || search.is_known(*found)) return false;
  search.found(index, repeated(std::move(*found), search.suspects[index], std::move(earlier)));
  return true;
}

// Returns whether it has reported a fault.
bool Judge::find_leaks_between(const LeakSearch& search, std::size_t first, std::size_t end,
                               std::vector<Bytes> earlier) {
  // Each runs twice. A block that is kept in a global leaks only when the next run overwrites that.
  for (int round = 0; round < 2; round++) {
    for (std::size_t index = first; index < end; index++)
      earlier.push_back(*search.suspects[index]);
  }
  earlier.pop_back();
  const std::optional<Diagnosis> all = diagnose(earlier, *search.suspects[end - 1]);
  // Another kind of fault ends the run before its check for leaks, and so explains nothing.
  if (!all || (all->outcome == Outcome::leak && search.is_known(*all))) return false;
  bool has_reported = false;
  if (const std::size_t middle = first + (end - first) / 2; middle > first) {
    has_reported = find_leaks_between(search, first, middle, {});
    if (all->outcome != Outcome::leak || !search.is_known(*all))
      has_reported |= find_leaks_between(search, middle, end, {});
  } else {
    has_reported =
        report_leak(search, first, {}) || report_leak(search, first, {*search.suspects[first]});
  }
  return has_reported || report_leak(search, end - 1, std::move(earlier));
}

void Judge::find_leaks(const LeakSearch& search) {
  if (search.suspects.empty()) return;
  // A program with a loop of its own shows only in its first run that it is persistent.
  const auto is_persistent = [&] { return executor(1 % builds_.size()).facts().is_persistent; };
  if (!is_persistent()) report_leak(search, 0, {});
  if (is_persistent()) {
    find_leaks_between(search, 0, search.suspects.size(), search.context);
    return;
  }
  for (std::size_t index = 1; index < search.suspects.size(); index++)
    report_leak(search, index, {});
}

}  // namespace ijon
