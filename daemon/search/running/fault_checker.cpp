#include "search/running/fault_checker.h"

#include <algorithm>
#include <csignal>

#include "model/command.h"
#include "search/running/tuning.h"
#include "search/state/shared_state.h"

namespace ijon {
FaultChecker::~FaultChecker() {
  const Campaign::Access state = campaign_.lock();
  candidates_.insert(candidates_.end(), waiting_.begin(), waiting_.end());
  for (const Candidate& candidate : candidates_) {
    if (is_cut_short(candidate.run.outcome)) {
      state->add_import({candidate.input, Origin::mutation, "", true});
      continue;
    }
    FaultFind find = fault_find_of(candidate.run, candidate.input);
    find.alone = find.is_repeated = false;
    find.earlier = candidate.earlier.value_or(std::vector<Bytes>{});
    state->save_fault(std::move(find), std::nullopt);
  }
}

void FaultChecker::note(const Batch& batch, std::size_t first, std::span<const Run> runs,
                        bool are_saved) {
  history_.forget_if_full();
  const bool is_persistent = executor_.facts().is_persistent;
  // The inputs are copied in stretches, since one copy for each would slow every run.
  std::size_t recorded = 0;
  const auto record_until = [&](std::size_t end) {
    if (is_persistent) history_.add(batch, first + recorded, first + end);
    recorded = end;
  };
  for (std::size_t index = 0; index < runs.size(); index++) {
    const Run& run = runs[index];
    history_.note_run(run);
    if (run.first_in_process) recorded = index;
    if (is_fault(run.outcome)) {
      record_until(index);
      examine(run, batch[first + index], are_saved);
    } else if (leaks_.is_of_interest(run) && run.outcome == Outcome::ok && !are_saved &&
               !executor_.facts().records_comparisons) {
      record_until(index);
      leaks_.note(run, batch[first + index], executor_, observer_, history_);
    }
  }
  record_until(runs.size());
  // Under strict limits the process lives on, and it is its history that starts anew.
  if (wants_new_process() && campaign_.settings().command.has_strict_limits) {
    history_.forget_if_full();
  }
}

bool FaultChecker::is_worth_a_history(SharedState& state, const Run& run) const {
  // A busy machine makes many runs look like hangs, and a history can take seconds to replay.
  if (is_hang(run.outcome)) return Clock::now() >= next_hang_history_;
  if (is_cut_short(run.outcome)) return campaign_.settings().command.has_strict_limits;
  return state.faults().dependent_endings().is_new(marks_of_end(run));
}

// A hang can take the same path as an input that is only slow. Such runs wait their turn, in a
// bounded part of the time, unless they had ample time for a slow input or the status depends on
// them.
bool FaultChecker::is_probably_slow(const Candidate& candidate) const {
  const SearchSettings& settings = campaign_.settings();
  return is_hang(candidate.run.outcome) && !settings.timeout && !settings.deterministic &&
         !settings.stop_on_hang &&
         candidate.run.nanoseconds < tuning::ample_time_factor * slowest_nanoseconds_ &&
         Clock::now() < next_slow_run_ && !slow_paths_.is_new(candidate.marks);
}

void FaultChecker::put_off(Candidate candidate) {
  if (waiting_.size() < tuning::most_waiting_timeouts) {
    waiting_.push_back(std::move(candidate));
  } else {
    has_dropped_timeouts_ = true;
  }
}

void FaultChecker::examine(const Run& run, ByteView input, bool is_saved) {
  if (campaign_.settings().faults.ignores(run.outcome)) return;
  observer_.observe(run, observation_);
  FaultMarks marks = marks_of_path(run, observation_);
  const Campaign::Access state = campaign_.lock();
  FaultMap& known = state->faults().paths_of(run.outcome);
  if (is_saved) {
    known.merge(marks);
    return;
  }
  if (!is_hang(run.outcome)) state->statistics().counters().crashing_runs++;
  // A hang costs the base a whole timeout, so only one that has taken as long here is tried there.
  const bool is_full_hang =
      is_hang(run.outcome) && campaign_.settings().stop_on_hang &&
      std::chrono::duration<float, std::nano>{run.nanoseconds} >= state->timeouts().patient() / 2;
  if (judge_.has_base() && (is_full_hang || !is_cut_short(run.outcome)) && !known.is_new(marks)) {
    familiar_.push_back({share(to_bytes(input)), run.without_lists()});
  }
  // Of two timeouts on one path, the first may be only slow.
  const bool is_in_line =
      !is_hang(run.outcome) && std::ranges::count(candidates_, marks, &Candidate::marks) != 0;
  if (!known.is_new(marks) || is_in_line) return;
  Candidate candidate{share(to_bytes(input)), run.without_lists(), std::move(marks)};
  if (is_probably_slow(candidate)) return put_off(std::move(candidate));
  if (is_worth_a_history(*state, run)) candidate.earlier = history_.latest();
  candidates_.push_back(std::move(candidate));
}

void FaultChecker::save(Fault fault) {
  // A program that has the header alone shows no stack, unless it has a sanitizer. Its path then
  // tells faults apart.
  if (fault.diagnosis && fault.diagnosis->is_vague() && !executor_.facts().has_shim)
    fault.diagnosis.reset();
  if (!fault.diagnosis) fault.find.summaries = fault.best_diagnosis().lasting_identity() + "\n";
  judge_.save(std::move(fault));
}

void FaultChecker::check_on_base(const Candidate& candidate) {
  const Run& run = candidate.run;
  if (stacks_of_the_change_.contains(run.fault) || judge_.base()->ends_alike(*candidate.input, run))
    return;
  std::optional<Fault> fault;
  judge_.ask(false,
             [&](Judge& judge) { fault = judge.settle(fault_find_of(run, candidate.input), {}); });
  // One that needs earlier inputs has been judged with them, when its path was new.
  if (!fault || !fault->diagnosis) return;
  const Diagnosis diagnosis = *fault->diagnosis;
  save(std::move(*fault));
  if (campaign_.lock()->faults().knows(diagnosis, Blame::change))
    stacks_of_the_change_.insert(run.fault);
}

// For an input that passed a limit once, and not when it was tried again.
void FaultChecker::clear(const Candidate& candidate) {
  const SearchSettings& settings = campaign_.settings();
  const Campaign::Access state = campaign_.lock();
  if (!is_hang(candidate.run.outcome)) {
    state->warn_once("memory", candidate.run.signal == SIGKILL
                                   ? "a run was killed from outside, as by a container's memory "
                                     "limit; its input runs well alone, so it is not saved"
                                   : "a process passed " + settings.flag_names.memory_limit +
                                         " over many inputs, so none is blamed; if the target "
                                         "leaks, a build with -fsanitize=address shows where");
    return;
  }
  if (settings.timeout) {
    state->warn_once("unrepeated hang", "a run passed " + settings.flag_names.timeout +
                                            ", but its input ended in time when it was run again, "
                                            "so it is not saved; a busy machine can cause that");
  }
  // It is only slow, perhaps because it gets further, so it is evaluated with more patience.
  state->add_import({candidate.input, Origin::mutation, ""});
}

bool FaultChecker::is_worth_saving(const Candidate& candidate, const Fault& fault,
                                   const RunAgain& run_again) {
  const Run& run = candidate.run;
  if (fault.find.alone || is_cut_short(run.outcome))
    return campaign_.lock()->faults().paths_of(run.outcome).merge(candidate.marks);
  const auto run_by = [&](Shortcut shortcut) -> const Run& {
    return run_again(*candidate.input, shortcut);
  };
  // Of the crashes that do not happen alone and end in the same way, one is enough.
  return !auditor_.takes_the_blame(run, run_by) &&
         campaign_.lock()->faults().dependent_endings().merge(marks_of_end(run));
}

bool FaultChecker::settle(const Candidate& candidate, const std::atomic<bool>* interrupt,
                          const RunAgain& run_again) {
  const Run& run = candidate.run;
  if (!campaign_.lock()->faults().paths_of(run.outcome).is_new(candidate.marks)) return true;
  // Anything but a timeout is settled even while the daemon stops.
  if (!is_hang(run.outcome)) interrupt = nullptr;
  const FaultFind seen = fault_find_of(run, candidate.input);
  const std::span<const Bytes> earlier =
      candidate.earlier ? *candidate.earlier : std::span<const Bytes>{};
  const Clock::time_point start = Clock::now();
  // A crash that cannot be diagnosed is saved as it was seen.
  std::optional<Fault> fault = Fault{seen};
  float nanoseconds = 0;
  bool has_timed_out = false;
  const auto question = [&](Judge& judge) {
    fault = judge.settle(seen, earlier);
    nanoseconds = judge.last_nanoseconds();
    has_timed_out = (fault && is_hang(fault->find.kind)) ||
                    std::chrono::duration<float, std::nano>{nanoseconds} >= judge.timeout();
  };
  const bool is_limit = is_cut_short(run.outcome);
  if (!judge_.ask(!is_limit, question, interrupt) && is_limit) return true;
  const bool is_repeated = fault && fault->find.is_repeated;
  if (!is_repeated && interrupt != nullptr && *interrupt) return false;

  // A crash whose handler never ends is a timeout here, and a crash only to the judge.
  const bool is_slow = is_hang(run.outcome) && !(is_repeated && has_timed_out);
  if (is_slow) {
    const Clock::duration taken = Clock::now() - start;
    if (!earlier.empty()) next_hang_history_ = start + taken * tuning::hang_history_rest;
    slow_paths_.merge(candidate.marks);
    slowest_nanoseconds_ = std::max(slowest_nanoseconds_, nanoseconds);
    next_slow_run_ = start + taken * tuning::slow_run_rest;
  }
  if (!fault) {
    clear(candidate);
  } else if ((is_slow && !is_hang(fault->find.kind)) ||
             is_worth_saving(candidate, *fault, run_again)) {
    save(std::move(*fault));
  }
  return true;
}

void FaultChecker::confirm(Cost spent, const std::atomic<bool>* interrupt,
                           const RunAgain& run_again) {
  if (!waiting_.empty() && !is_probably_slow(waiting_.front())) {
    candidates_.push_back(std::move(waiting_.front()));
    waiting_.pop_front();
  }
  for (; !candidates_.empty(); candidates_.pop_front()) {
    Candidate& candidate = candidates_.front();
    if (is_probably_slow(candidate) || !settle(candidate, interrupt, run_again))
      put_off(std::move(candidate));
  }
  for (; !familiar_.empty(); familiar_.pop_front()) check_on_base(familiar_.front());
  leaks_.check_when_due(spent);
}

void FaultChecker::wind_up() {
  leaks_.check();
  const SearchSettings& settings = campaign_.settings();
  const Clock::time_point end = Clock::now() + tuning::time_for_waiting_timeouts;
  for (; !waiting_.empty(); waiting_.pop_front()) {
    if (campaign_.lock()->faults().must_stop()) return;
    // A given timeout may be far longer than anyone would wait for a stop.
    if (!settings.stop_on_hang && (settings.timeout || Clock::now() >= end)) break;
    settle(waiting_.front(), nullptr, {});
  }
  if (waiting_.empty() && !has_dropped_timeouts_) return;
  campaign_.lock()->warn_once("waiting timeouts",
                              "some runs timed out, and there was no time to see whether they were "
                              "hangs or only slow; --stop-on-hang waits for each");
}

void FaultChecker::recheck(const SavedFault& saved, const Run& run) {
  if (saved.is_hang && !campaign_.settings().stop_on_hang) {
    campaign_.lock()->faults().remember_input(Outcome::hang, *saved.bytes);
    return;
  }
  std::optional<Diagnosis> now;
  const auto try_it = [&](Judge& judge) {
    now = saved.is_hang ? judge.diagnose(saved.earlier, *saved.bytes, true)
                        : judge.reproduce(saved.earlier, *saved.bytes);
  };
  if (!judge_.ask(false, try_it)) return;
  // A crash can depend on the heap's layout, which differs in the judge's process.
  if (!now && run.outcome == Outcome::crash) now = diagnosis_of_ending(run.outcome, run.signal);
  judge_.recheck(saved, now);
}

}  // namespace ijon
