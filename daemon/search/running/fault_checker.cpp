#include "search/running/fault_checker.h"

#include <algorithm>
#include <ctime>

#include "search/running/tuning.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

void save(SharedState& state, const Run& run, FaultFind find) {
  if (std::exchange(state.faults.contents[content_hash(*find.bytes)], true)) return;
  find.kind = run.outcome;
  find.signal = run.outcome == Outcome::crash ? run.signal : 0;
  state.faults.unsaved.push_back(std::move(find));
  Counters& counters = state.statistics.counters();
  (is_hang(run.outcome) ? counters.last_hang : counters.last_crash) = std::time(nullptr);
  state.faults.has_new_crash |= !is_hang(run.outcome);
  state.faults.is_unannounced = true;
}

}  // namespace

bool FaultChecker::is_history_full() const {
  return history_.bytes() > tuning::most_history_bytes ||
         history_.size() > tuning::most_history_inputs;
}

bool FaultChecker::wants_new_process() const {
  return is_history_full() &&
         (campaign_.settings().deterministic ||
          life_nanoseconds_ > tuning::least_life_over_start * start_nanoseconds_);
}

void FaultChecker::note(const Batch& batch, std::size_t first, std::span<const Run> runs,
                        Context context) {
  if (is_history_full()) history_.clear();
  std::size_t recorded = 0;
  const auto record_until = [&](std::size_t end) {
    if (context.is_persistent) history_.add(batch, first + recorded, first + end);
    recorded = end;
  };
  for (std::size_t index = 0; index < runs.size(); index++) {
    const Run& run = runs[index];
    life_nanoseconds_ += run.nanoseconds;
    if (run.first_in_process) {
      history_.clear();
      recorded = index;
      start_nanoseconds_ = life_nanoseconds_ = run.nanoseconds;
    }
    if (!is_fault(run.outcome)) continue;
    record_until(index);
    examine(run, batch[first + index], context);
  }
  record_until(runs.size());
}

void FaultChecker::examine(const Run& run, ByteView input, Context context) {
  observer_.observe(run, observation_);
  FaultMarks marks = marks_of_path(run, observation_);
  const Campaign::Access state = campaign_.lock();
  FaultMap& known = state->faults.map_for(run.outcome);
  if (context.is_known_fault) {
    known.merge(marks);
    return;
  }
  if (!is_hang(run.outcome)) state->statistics.counters().crashing_runs++;
  if (!known.is_new(marks) || std::ranges::count(candidates_, marks, &Candidate::marks) != 0)
    return;
  Candidate& candidate = candidates_.emplace_back();
  candidate.input = to_bytes(input);
  candidate.run = {
      .outcome = run.outcome, .is_whole = run.is_whole, .signal = run.signal, .fault = run.fault};
  candidate.marks = std::move(marks);
  if (run.outcome != Outcome::crash || !state->faults.dependent_crashes.is_new(marks_of_end(run)))
    return;
  candidate.earlier.reserve(history_.size());
  for (std::size_t index = 0; index < history_.size(); index++) {
    candidate.earlier.push_back(to_bytes(history_[index]));
  }
}

void FaultChecker::settle(SharedState& state, Candidate& candidate, const Run& again,
                          const FaultMarks& marks) {
  const SharedBytes bytes = share(std::move(candidate.input));
  if (is_fault(again.outcome)) {
    if (state.faults.map_for(again.outcome).merge(marks)) save(state, again, {.bytes = bytes});
    // The first run had a shorter timeout, and so may have taken fewer edges. Its marks are
    // remembered too, or the same hang would be a candidate again and again.
    state.faults.map_for(candidate.run.outcome).merge(candidate.marks);
  } else if (again.outcome == Outcome::lost) {
    return;
  } else if (is_hang(candidate.run.outcome)) {
    // It is only slow, perhaps because it gets further, so it is evaluated with more patience.
    state.imports.add({bytes, Origin::mutation, ""});
  } else if (!candidate.run.is_whole) {
    state.snapshots.note_verification(false);
  } else if (candidate.run.outcome == Outcome::crash &&
             state.faults.dependent_crashes.merge(marks_of_end(candidate.run))) {
    save(state, candidate.run,
         {.bytes = bytes, .alone = false, .earlier = std::move(candidate.earlier)});
  }
}

void FaultChecker::confirm(const RunAlone& run_alone) {
  for (Candidate& candidate : std::exchange(candidates_, {})) {
    if (!campaign_.lock()->faults.map_for(candidate.run.outcome).is_new(candidate.marks)) continue;
    const std::chrono::milliseconds timeout = campaign_.lock()->timeouts.patient();
    // A crash is settled even while the daemon stops, so that it is not lost.
    const Run again = run_alone(candidate.input, timeout, candidate.run.outcome != Outcome::crash);
    history_.clear();
    history_.add(candidate.input);
    observer_.observe(again, observation_);
    settle(*campaign_.lock(), candidate, again, marks_of_path(again, observation_));
  }
}

}  // namespace ijon
