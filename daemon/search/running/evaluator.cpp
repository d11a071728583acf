#include "search/running/evaluator.h"

#include <algorithm>

#include "search/state/shared_state.h"

namespace ijon {

bool Evaluator::offer_scores(SharedState& state, const Find& find, const Observation& observation) {
  improved_.clear();
  state.offer_scores(find, observation.scores, improved_);
  const MaxMap& max_map = state.max().map();
  for (const Score& score : observation.scores) {
    const std::optional<std::uint32_t> slot = max_map.find(score);
    if (!slot) continue;
    const MaxMap::Slot& best = max_map.slots()[*slot];
    runner_.observer().remember(score, best.at_limit ? UINT64_MAX : best.value, best.size);
  }
  // The slot that is confirmed last gets the first turn, so the highest value goes last.
  std::ranges::sort(improved_, {}, [&](std::uint32_t slot) { return max_map.slots()[slot].value; });
  for (const std::uint32_t slot : improved_) {
    std::erase_if(candidates_, [&](const Candidate& older) { return older.slot == slot; });
    candidates_.push_back({.find = find, .slot = slot, .value = max_map.slots()[slot].value});
  }
  return !improved_.empty();
}

bool Evaluator::examine(const Run& run, ByteView input, Provenance provenance) {
  Observer& observer = runner_.observer();
  observer.observe(run, observation_);
  Candidate candidate{find_of(run, input, std::move(provenance))};
  const Campaign::Access state = campaign_.lock();
  for (const Feature& feature : observation_.features) {
    if (observer.remembers(feature) || state->sites()[feature.site].is_ignored()) continue;
    // Remembered at once, so that the rest of the batch does not claim it too.
    observer.remember(feature);
    const Novelty novelty = state->coverage().map().novelty(feature);
    if (novelty != Novelty::none) candidate.claims.push_back(feature);
    candidate.is_major |= novelty == Novelty::new_key;
  }
  const bool has_improved = offer_scores(*state, candidate.find, observation_);
  if (candidate.claims.empty()) return has_improved;
  candidate.first_run = observation_.features;
  candidates_.push_back(std::move(candidate));
  return true;
}

void Evaluator::sample(const Run& run, ByteView input, const Provenance& provenance,
                       std::uint32_t weight) {
  if (!runner_.is_usable(run)) return;
  runner_.observer().observe(run, observation_);
  const Campaign::Access state = campaign_.lock();
  const std::optional<SiteIndex> flooding =
      state->take_sample(input, provenance, observation_, weight);
  if (!flooding) return;
  Candidate candidate{find_of(run, input, provenance)};
  for (const Feature& feature : observation_.features) {
    if (feature.site == flooding && state->coverage().map().novelty(feature) != Novelty::none) {
      candidate.claims.assign(1, feature);
    }
  }
  candidates_.push_back(std::move(candidate));
}

Candidate Evaluator::take_candidate() {
  Candidate candidate = std::move(candidates_.front());
  candidates_.pop_front();
  return candidate;
}

}  // namespace ijon
