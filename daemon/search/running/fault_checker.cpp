#include "search/running/fault_checker.h"

#include <algorithm>
#include <csignal>

#include "model/command.h"
#include "search/running/tuning.h"
#include "search/state/shared_state.h"

namespace ijon {
FaultChecker::~FaultChecker() {
  const Campaign::Access state = campaign_.lock();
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

// A hang can take the same path as an input that is only slow, so such runs are still tried again,
// but in a bounded part of the time. One that had ample time for a slow input is always tried
// again.
bool FaultChecker::is_probably_slow(const Run& run, const FaultMarks& marks) const {
  const SearchSettings& settings = campaign_.settings();
  return is_hang(run.outcome) && !settings.timeout && !settings.deterministic &&
         run.nanoseconds < tuning::ample_time_factor * slowest_nanoseconds_ &&
         Clock::now() < next_slow_run_ && !slow_paths_.is_new(marks);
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
  if (is_probably_slow(run, marks)) return;
  // A hang costs the base a whole timeout, so only one that has taken as long here is tried there.
  const bool is_full_hang =
      is_hang(run.outcome) && campaign_.settings().stop_on_hang &&
      std::chrono::duration<float, std::nano>{run.nanoseconds} >= state->timeouts().patient() / 2;
  if (judge_.has_base() && (is_full_hang || !is_cut_short(run.outcome)) && !known.is_new(marks)) {
    familiar_.push_back({share(to_bytes(input)), run.without_lists()});
  }
  if (!known.is_new(marks) || std::ranges::count(candidates_, marks, &Candidate::marks) != 0)
    return;
  candidates_.push_back({share(to_bytes(input)), run.without_lists(), std::move(marks)});
  if (is_worth_a_history(*state, run)) candidates_.back().earlier = history_.latest();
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

void FaultChecker::save_alone(const Candidate& candidate, const Run& again) {
  observer_.observe(again, observation_);
  const FaultMarks marks = marks_of_path(again, observation_);
  {
    const Campaign::Access state = campaign_.lock();
    const bool is_new = state->faults().paths_of(again.outcome).merge(marks);
    // The first run may have had a shorter timeout, or no unwinder yet. Its marks are remembered
    // too, or the same fault would be a candidate again and again.
    state->faults().paths_of(candidate.run.outcome).merge(candidate.marks);
    if (!is_new || campaign_.settings().faults.ignores(again.outcome)) return;
  }
  Fault fault{fault_find_of(again, candidate.input)};
  // Diagnosing a hang takes another timeout, so its path decides unless the campaign stops on it.
  if (!is_hang(again.outcome) || campaign_.settings().stop_on_hang) {
    judge_.ask(true, [&](Judge& judge) {
      fault.diagnosis = judge.diagnose({}, *candidate.input, is_hang(again.outcome));
    });
  }
  if (fault.diagnosis && fault.diagnosis->outcome != again.outcome) fault.diagnosis.reset();
  save(std::move(fault));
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

void FaultChecker::settle_unrepeated(const Candidate& candidate) {
  const Run& run = candidate.run;
  const bool is_limit = is_cut_short(run.outcome);
  // Of the crashes that end in the same way, one is enough.
  if (!is_limit && (!candidate.earlier ||
                    !campaign_.lock()->faults().dependent_endings().is_new(marks_of_end(run))))
    return;
  const std::vector<Bytes> earlier = candidate.earlier.value_or(std::vector<Bytes>{});
  const Clock::time_point start = Clock::now();
  std::optional<Fault> fault;
  const auto try_after = [&](Judge& judge, std::span<const Bytes> inputs) {
    fault = judge.settle_unrepeated(fault_find_of(run, candidate.input), inputs);
  };
  if (!judge_.ask(!is_limit, [&](Judge& judge) { try_after(judge, earlier); })) {
    judge_.ask(true, [&](Judge& judge) { try_after(judge, {}); });
    if (fault) fault->find.earlier = earlier;
  }
  if (is_hang(run.outcome) && !earlier.empty() && !(fault && fault->diagnosis)) {
    next_hang_history_ = start + (Clock::now() - start) * tuning::hang_history_rest;
  }
  if (!fault) return clear(candidate);
  if (is_hang(run.outcome))
    campaign_.lock()->faults().paths_of(Outcome::hang).merge(candidate.marks);
  if (is_limit || campaign_.lock()->faults().dependent_endings().merge(marks_of_end(run)))
    save(std::move(*fault));
}

void FaultChecker::settle(const Candidate& candidate, const RunAgain& run_again) {
  const Outcome outcome = candidate.run.outcome;
  if (!campaign_.lock()->faults().paths_of(outcome).is_new(candidate.marks)) return;
  if (is_probably_slow(candidate.run, candidate.marks)) return;
  const Clock::time_point start = Clock::now();
  // A crash is settled even while the daemon stops, so that it is not lost.
  const Run& again = run_again(*candidate.input, Shortcut::none, is_hang(outcome));
  history_.restart_with(*candidate.input);
  if (is_fault(again.outcome)) return save_alone(candidate, again);
  if (again.outcome == Outcome::lost) return;
  if (is_hang(outcome)) {
    slow_paths_.merge(candidate.marks);
    slowest_nanoseconds_ = std::max(slowest_nanoseconds_, again.nanoseconds);
    next_slow_run_ = start + (Clock::now() - start) * tuning::slow_run_rest;
  }
  const auto run_by = [&](Shortcut shortcut) -> const Run& {
    return run_again(*candidate.input, shortcut, false);
  };
  if (is_cut_short(outcome) || !auditor_.takes_the_blame(candidate.run, run_by))
    settle_unrepeated(candidate);
}

void FaultChecker::confirm(const RunAgain& run_again, Cost spent) {
  for (; !candidates_.empty(); candidates_.pop_front()) settle(candidates_.front(), run_again);
  for (; !familiar_.empty(); familiar_.pop_front()) check_on_base(familiar_.front());
  leaks_.check_when_due(spent);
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
