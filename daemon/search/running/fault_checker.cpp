#include "search/running/fault_checker.h"

#include <algorithm>
#include <ctime>

#include "search/state/shared_state.h"

namespace ijon {
namespace {

constexpr std::size_t most_history_bytes = 4 * limits::mebibyte;
constexpr std::size_t most_history_inputs = 400'000;

void save(SharedState& state, const Run& run, FaultFind find) {
  if (std::exchange(state.faults.contents[content_hash(*find.bytes)], true)) return;
  const bool is_hang = run.outcome == Outcome::hang;
  find.kind = run.outcome;
  find.signal = run.outcome == Outcome::crash ? run.signal : 0;
  state.faults.unsaved.push_back(std::move(find));
  Counters& counters = state.knowledge.counters();
  (is_hang ? counters.last_hang : counters.last_crash) = std::time(nullptr);
  state.has_new_crash |= !is_hang;
  state.has_unannounced_fault = true;
}

}  // namespace

bool FaultChecker::is_history_full() const {
  return history_.bytes() > most_history_bytes || history_.size() > most_history_inputs;
}

bool FaultChecker::wants_new_process() const {
  return is_history_full() && (is_deterministic_ || life_nanoseconds_ > 30 * start_nanoseconds_);
}

void FaultChecker::note(Campaign& campaign, const Observer& observer, const Exchange& exchange,
                        Context context) {
  is_deterministic_ = campaign.settings().deterministic;
  if (is_history_full()) history_.clear();
  std::size_t recorded = 0;
  const auto record_until = [&](std::size_t end) {
    if (context.is_persistent)
      history_.add(exchange.batch, exchange.first + recorded, exchange.first + end);
    recorded = end;
  };
  for (std::size_t index = 0; index < exchange.runs.size(); index++) {
    const Run& run = exchange.runs[index];
    life_nanoseconds_ += run.nanoseconds;
    if (run.first_in_process) {
      history_.clear();
      recorded = index;
      start_nanoseconds_ = life_nanoseconds_ = run.nanoseconds;
    }
    if (!is_fault(run.outcome)) continue;
    record_until(index);
    examine(campaign, observer, run, exchange.batch[exchange.first + index], context);
  }
  record_until(exchange.runs.size());
}

void FaultChecker::examine(Campaign& campaign, const Observer& observer, const Run& run,
                           ByteView input, Context context) {
  observer.observe(run, observation_);
  FaultMarks marks = marks_of_path(run, observation_);
  const Campaign::Access state = campaign.lock();
  FaultMap& known = state->faults.map_for(run.outcome);
  if (context.is_known_fault) {
    known.merge(marks);
    return;
  }
  if (run.outcome != Outcome::hang) state->knowledge.counters().crashing_runs++;
  if (!known.is_new(marks) || std::ranges::count(suspects_, marks, &Suspect::marks) != 0) return;
  Suspect& suspect = suspects_.emplace_back();
  suspect.input = to_bytes(input);
  suspect.run = {
      .outcome = run.outcome, .is_whole = run.is_whole, .signal = run.signal, .fault = run.fault};
  suspect.marks = std::move(marks);
  if (run.outcome != Outcome::crash || !state->faults.dependent_crashes.is_new(marks_of_end(run)))
    return;
  suspect.earlier.reserve(history_.size());
  for (std::size_t index = 0; index < history_.size(); index++) {
    suspect.earlier.push_back(to_bytes(history_[index]));
  }
}

void FaultChecker::settle(SharedState& state, Suspect& suspect, const Run& again,
                          const FaultMarks& marks) {
  const SharedBytes bytes = share(std::move(suspect.input));
  if (is_fault(again.outcome)) {
    if (state.faults.map_for(again.outcome).merge(marks)) save(state, again, {.bytes = bytes});
    // Cut short sooner, it took another path, which needs no second look either.
    state.faults.map_for(suspect.run.outcome).merge(suspect.marks);
  } else if (again.outcome == Outcome::lost) {
    return;
  } else if (suspect.run.outcome == Outcome::hang) {
    // Only slow, and perhaps slow because it gets further.
    state.inbox.add({bytes, Origin::mutation, ""});
  } else if (!suspect.run.is_whole) {
    state.snapshots.note_proof(false);
  } else if (suspect.run.outcome == Outcome::crash &&
             state.faults.dependent_crashes.merge(marks_of_end(suspect.run))) {
    save(state, suspect.run,
         {.bytes = bytes, .alone = false, .earlier = std::move(suspect.earlier)});
  }
}

void FaultChecker::confirm(Campaign& campaign, const RunAlone& run_alone,
                           const Observer& observer) {
  for (Suspect& suspect : std::exchange(suspects_, {})) {
    if (!campaign.lock()->faults.map_for(suspect.run.outcome).is_new(suspect.marks)) continue;
    const std::chrono::milliseconds timeout = campaign.lock()->knowledge.patient_timeout();
    // A crash is settled even while the daemon stops, so that it is not lost.
    const Run again = run_alone(suspect.input, timeout, suspect.run.outcome != Outcome::crash);
    history_.clear();
    history_.add(suspect.input);
    observer.observe(again, observation_);
    settle(*campaign.lock(), suspect, again, marks_of_path(again, observation_));
  }
}

}  // namespace ijon
