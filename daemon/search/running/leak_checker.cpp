#include "search/running/leak_checker.h"

#include <algorithm>
#include <bit>

#include "search/state/shared_state.h"

namespace ijon {

LeakChecker::~LeakChecker() {
  picked_.insert(picked_.end(), modified_.begin(), modified_.end());
  const Campaign::Access state = campaign_.lock();
  for (const SharedBytes& input : picked_) state->add_import({input, Origin::mutation, "", true});
}

bool LeakChecker::takes_new_path(const Run& run, const Observer& observer) {
  const std::uint32_t surplus =
      run.surplus <= tuning::most_exact_surplus ? run.surplus : std::bit_ceil(run.surplus);
  bool is_new = !std::exchange(seen_[ijon_simple_hash(surplus + 1)], true);
  observer.observe(run, observation_);
  for (const Feature& feature : observation_.features) {
    if (feature.site == edge_site) is_new |= !std::exchange(seen_[feature.key], true);
  }
  return is_new;
}

void LeakChecker::note(const Run& run, ByteView input, const Executor& executor,
                       const Observer& observer, const InputHistory& history) {
  noted_++;
  if (run.has_modified_input) {
    observer.observe(run, observation_);
    if (modifying_paths_.merge(marks_of_path(run, observation_)))
      modified_.push_back(share(to_bytes(input)));
  }
  if (!executor.facts().checks_leaks) return;
  const bool is_sampled = noted_ >= tuning::first_leak_sample &&
                          (std::has_single_bit(noted_) || noted_ % tuning::leak_sample_gap == 0);
  if (!takes_new_path(run, observer) && !is_sampled) return;
  picked_.push_back(share(to_bytes(input)));
  // One input may allocate a block, and a later one lose it while it allocates nothing itself.
  if (is_sampled) context_ = history.latest(tuning::leak_context_inputs);
}

void LeakChecker::check_when_due(Cost spent) {
  if (picked_.empty() && modified_.empty()) return;
  if (spent < next_check_ && picked_.size() < tuning::most_picked_for_leaks) return;
  next_check_ = spent + std::clamp(spent * tuning::leak_gap_growth, tuning::least_leak_gap,
                                   tuning::most_leak_gap);
  check();
}

void LeakChecker::check() {
  if (picked_.empty() && modified_.empty()) return;
  const auto save = [&](std::size_t, Fault fault) { judge_.save(std::move(fault)); };
  const auto is_known = [&](const Diagnosis& fault) {
    const Campaign::Access state = campaign_.lock();
    // The base may leak a block only for other inputs, so its leaks excuse none unseen.
    return judge_.has_base() ? state->faults().knows(fault, Blame::change)
                             : state->faults().knows(fault);
  };
  judge_.ask(false, [&](Judge& judge) {
    for (const SharedBytes& input : modified_)
      save(0, *judge.settle({.kind = Outcome::modified_input, .bytes = input}, {}));
    judge.find_leaks({picked_, std::exchange(context_, {}), is_known, save});
  });
  modified_.clear();
  picked_.clear();
}

}  // namespace ijon
