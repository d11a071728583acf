#include "search/running/leak_checker.h"

#include <bit>

#include "search/state/shared_state.h"

namespace ijon {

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
  is_persistent_ = executor.has_trait(IJON_TRAIT_PERSISTENT);
  if (run.has_modified_input && !std::exchange(has_checked_modifier_, true)) {
    modifier_ = to_bytes(input);
  }
  if (!executor.checks_leaks()) return;
  const bool is_sampled = noted_ >= tuning::first_leak_sample &&
                          (std::has_single_bit(noted_) || noted_ % tuning::leak_sample_gap == 0);
  if (!takes_new_path(run, observer) && !is_sampled) return;
  picked_.push_back(to_bytes(input));
  // One input may allocate a block, and a later one lose it while it allocates nothing itself.
  if (is_sampled) context_ = history.latest(tuning::leak_context_inputs);
}

void LeakChecker::check_when_due(Cost spent) {
  if (picked_.empty() && !modifier_) return;
  if (spent < next_check_ && picked_.size() < tuning::most_picked_for_leaks) return;
  next_check_ = spent + tuning::leak_check_gap;
  check();
}

bool LeakChecker::save_if_new(std::vector<Bytes> earlier, const Bytes& input) {
  const std::optional<Diagnosis> found = diagnoser_.diagnose(earlier, input, Outcome::leak);
  const Campaign::Access state = campaign_.lock();
  // A slow check is no hang of the program's.
  if (!found || is_cut_short(found->outcome) || state->faults.knows(*found)) return false;
  state->save_fault({.kind = found->outcome,
                     .signal = found->signal,
                     .bytes = share(input),
                     .alone = earlier.empty(),
                     .earlier = std::move(earlier)},
                    found);
  return true;
}

void LeakChecker::check() {
  if (modifier_) save_if_new({}, *std::exchange(modifier_, std::nullopt));
  const std::vector<Bytes> picked = std::exchange(picked_, {});
  if (picked.empty()) return;
  if (!is_persistent_) {
    for (const Bytes& input : picked) save_if_new({}, input);
    return;
  }
  // Each runs twice. A block that is kept in a global leaks only when the next run overwrites that.
  std::vector<Bytes> earlier = std::exchange(context_, {});
  for (int round = 0; round < 2; round++)
    earlier.insert(earlier.end(), picked.begin(), picked.end());
  earlier.pop_back();
  const std::optional<Diagnosis> all = diagnoser_.diagnose(earlier, picked.back(), Outcome::leak);
  // Another kind of fault ends the run before its check for leaks, and so explains nothing.
  const auto is_explained = [&] {
    return !all || (all->outcome == Outcome::leak && campaign_.lock()->faults.knows(*all));
  };
  for (const Bytes& input : picked) {
    if (!is_explained()) save_if_new({}, input);
  }
  for (const Bytes& input : picked) {
    if (!is_explained()) save_if_new({input}, input);
  }
  if (!is_explained()) save_if_new(std::move(earlier), picked.back());
}

}  // namespace ijon
