#include "search/running/fault_checker.h"

#include <algorithm>
#include <csignal>

#include "model/strict_limits.h"
#include "search/running/tuning.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

FaultFind find_of(const Run& run, SharedBytes input) {
  return {.kind = run.outcome,
          .signal = run.outcome == Outcome::crash ? run.signal : 0,
          .bytes = std::move(input)};
}

// For a run whose input did not fail when it ran alone.
FaultFind unrepeated_find(const Run& run, SharedBytes input, std::vector<Bytes> earlier) {
  FaultFind find = find_of(run, std::move(input));
  find.alone = false;
  find.earlier = std::move(earlier);
  return find;
}

}  // namespace

void FaultChecker::note(const Batch& batch, std::size_t first, std::span<const Run> runs,
                        bool are_saved) {
  history_.forget_if_full();
  const bool is_persistent = executor_.has_trait(IJON_TRAIT_PERSISTENT);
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
               !executor_.records_comparisons()) {
      record_until(index);
      leaks_.note(run, batch[first + index], executor_, observer_, history_);
    }
  }
  record_until(runs.size());
  // Under strict limits the process lives on, and it is its history that starts anew.
  if (wants_new_process() && has_strict_limits(campaign_.settings().command)) {
    history_.forget_if_full();
  }
}

bool FaultChecker::is_worth_a_history(SharedState& state, const Run& run) const {
  // A busy machine makes many runs look like hangs, and a history can take seconds to replay.
  if (is_hang(run.outcome)) return Clock::now() >= next_hang_history_;
  if (is_cut_short(run.outcome)) return has_strict_limits(campaign_.settings().command);
  return state.faults.dependent_endings().is_new(marks_of_end(run));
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
  FaultMap& known = state->faults.paths_of(run.outcome);
  if (is_saved) {
    known.merge(marks);
    return;
  }
  if (!is_hang(run.outcome)) state->statistics.counters().crashing_runs++;
  if (is_probably_slow(run, marks)) return;
  if (!known.is_new(marks) || std::ranges::count(candidates_, marks, &Candidate::marks) != 0)
    return;
  candidates_.push_back({share(to_bytes(input)),
                         {.outcome = run.outcome,
                          .is_reused = run.is_reused,
                          .is_whole = run.is_whole,
                          .signal = run.signal,
                          .fault = run.fault,
                          .nanoseconds = run.nanoseconds},
                         std::move(marks)});
  if (is_worth_a_history(*state, run)) candidates_.back().earlier = history_.latest();
}

bool FaultChecker::needs_diagnosis(Outcome outcome) {
  const SearchSettings& settings = campaign_.settings();
  // Diagnosing a hang takes another timeout, so without the gate its path decides.
  if (is_hang(outcome)) return settings.stop_on_hang;
  // The first fault is new whatever it is. If a brief campaign ends with it, to name its frames
  // would take longer than the whole search, unless a sanitizer has made that slow already.
  return !settings.stop_on_crash || spent_ > tuning::brief_campaign ||
         executor_.has_trait(IJON_TRAIT_SANITIZER) || campaign_.lock()->faults.knows_any();
}

// Returns nothing unless the input fails as `run` did, and the diagnosis can tell faults apart.
std::optional<Diagnosis> FaultChecker::diagnose(std::span<const Bytes> earlier, ByteView input,
                                                const Run& run) {
  std::optional<Diagnosis> found = diagnoser_.diagnose(earlier, input, run.outcome);
  if (!found || found->outcome != run.outcome) return std::nullopt;
  // A program that has the header alone shows no stack, unless it has a sanitizer.
  if (found->is_vague() && !executor_.has_trait(IJON_TRAIT_SHIM)) return std::nullopt;
  return found;
}

void FaultChecker::save_alone(const Candidate& candidate, const Run& again) {
  observer_.observe(again, observation_);
  const FaultMarks marks = marks_of_path(again, observation_);
  {
    const Campaign::Access state = campaign_.lock();
    const bool is_new = state->faults.paths_of(again.outcome).merge(marks);
    // The first run may have had a shorter timeout, or no unwinder yet. Its marks are remembered
    // too, or the same fault would be a candidate again and again.
    state->faults.paths_of(candidate.run.outcome).merge(candidate.marks);
    if (!is_new || campaign_.settings().faults.ignores(again.outcome)) return;
  }
  std::optional<Diagnosis> diagnosis;
  FaultFind find = find_of(again, candidate.input);
  if (needs_diagnosis(again.outcome)) {
    diagnosis = diagnose({}, *candidate.input, again);
  } else {
    find.summaries = diagnosis_of_ending(again.outcome, again.signal).lasting_identity() + "\n";
  }
  campaign_.lock()->save_fault(std::move(find), diagnosis);
}

void FaultChecker::settle_unrepeated_hang(Candidate& candidate) {
  std::optional<Diagnosis> diagnosis;
  if (candidate.earlier && !candidate.earlier->empty()) {
    const Clock::time_point start = Clock::now();
    diagnosis = diagnose(*candidate.earlier, *candidate.input, candidate.run);
    if (!diagnosis) next_hang_history_ = start + (Clock::now() - start) * tuning::hang_history_rest;
  }
  const Campaign::Access state = campaign_.lock();
  const SearchSettings& settings = campaign_.settings();
  if (!diagnosis && has_strict_limits(settings.command)) {
    state->save_fault(unrepeated_find(candidate.run, candidate.input, {}), std::nullopt);
    return;
  }
  if (!diagnosis) {
    if (settings.timeout) {
      state->warn_once("unrepeated hang",
                       "a run passed --timeout, but its input ended in time when it was run again, "
                       "so it is not saved; a busy machine can cause that");
    }
    // It is only slow, perhaps because it gets further, so it is evaluated with more patience.
    state->imports.add({candidate.input, Origin::mutation, ""});
    return;
  }
  state->faults.paths_of(Outcome::hang).merge(candidate.marks);
  state->save_fault({Outcome::hang, 0, candidate.input, false, std::move(*candidate.earlier)},
                    diagnosis);
}

void FaultChecker::settle_unrepeated(Candidate& candidate) {
  const Run& run = candidate.run;
  if (is_hang(run.outcome)) return settle_unrepeated_hang(candidate);
  if (run.outcome == Outcome::out_of_memory && !run.is_reused &&
      has_strict_limits(campaign_.settings().command)) {
    std::vector<Bytes> earlier = std::move(candidate.earlier).value_or(std::vector<Bytes>{});
    campaign_.lock()->save_fault(unrepeated_find(run, candidate.input, std::move(earlier)),
                                 std::nullopt);
  } else if (run.outcome == Outcome::out_of_memory) {
    campaign_.lock()->warn_once(
        "memory", run.signal == SIGKILL
                      ? "a run was killed from outside, as by a container's memory limit; its "
                        "input runs well alone, so it is not saved"
                      : "a process passed --memory-limit over many inputs, so none is blamed; if "
                        "the target leaks, a build with -fsanitize=address shows where");
  } else if (run.is_reused) {
    // If the fault is the program's own and comes by chance, forked runs will meet it and save it.
    const Campaign::Access state = campaign_.lock();
    state->reuse.forbid("a run crashed in a reused process, and not in a fork");
    state->warn_once(
        "reused crash",
        "a run crashed in a reused process, but its input runs well in a new one, so "
        "it is not saved as a crash but added to queue/; from now on each input has a fork");
    state->imports.add({candidate.input, Origin::added, "the input of that crash"});
  } else if (!run.is_whole) {
    campaign_.lock()->snapshots.note_verification(false);
  } else if (candidate.earlier &&
             campaign_.lock()->faults.dependent_endings().merge(marks_of_end(run))) {
    // It is saved even if it does not happen again, since it did happen.
    const std::optional<Diagnosis> diagnosis = diagnose(*candidate.earlier, *candidate.input, run);
    campaign_.lock()->save_fault(
        unrepeated_find(run, candidate.input, std::move(*candidate.earlier)), diagnosis);
  }
}

void FaultChecker::confirm(const RunAlone& run_alone, Cost spent) {
  spent_ = spent;
  for (Candidate& candidate : std::exchange(candidates_, {})) {
    const Outcome outcome = candidate.run.outcome;
    if (!campaign_.lock()->faults.paths_of(outcome).is_new(candidate.marks)) continue;
    // A crash is settled even while the daemon stops, so that it is not lost.
    if (is_probably_slow(candidate.run, candidate.marks)) continue;
    const Clock::time_point start = Clock::now();
    const Run again = run_alone(*candidate.input, is_hang(outcome));
    history_.restart_with(*candidate.input);
    if (is_fault(again.outcome)) {
      save_alone(candidate, again);
    } else if (again.outcome == Outcome::ok) {
      if (is_hang(outcome)) {
        slow_paths_.merge(candidate.marks);
        slowest_nanoseconds_ = std::max(slowest_nanoseconds_, again.nanoseconds);
        next_slow_run_ = start + (Clock::now() - start) * tuning::slow_run_rest;
      }
      settle_unrepeated(candidate);
    }
  }
  leaks_.check_when_due(spent);
}

void FaultChecker::recheck(const SavedFault& saved, const Run& run) {
  const SearchSettings& settings = campaign_.settings();
  if (saved.is_hang && !settings.stop_on_hang) {
    campaign_.lock()->faults.remember_input(Outcome::hang, *saved.bytes);
    return;
  }
  std::optional<Diagnosis> now;
  for (int tries = saved.is_hang ? 1 : tuning::tries_of_a_saved_crash; tries > 0 && !now; tries--) {
    now = diagnoser_.diagnose(saved.earlier, *saved.bytes,
                              saved.is_hang ? Outcome::hang : Outcome::crash);
    if (diagnoser_.has_failed()) return;
  }
  if (now && settings.faults.ignores(now->outcome)) now.reset();
  // A crash can depend on the heap's layout, which differs in the process for diagnoses. What it
  // was last seen as then stands.
  if (!now && run.outcome == Outcome::crash) {
    if (saved.last_seen != SavedFault::mended) return;
    now = diagnosis_of_ending(run.outcome, run.signal);
  }
  campaign_.lock()->faults.recheck(saved, now);
}

}  // namespace ijon
