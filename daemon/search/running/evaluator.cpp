#include "search/running/evaluator.h"

#include <algorithm>

#include "search/state/shared_state.h"

namespace ijon {

bool Evaluator::offer_scores(Knowledge& knowledge, const Find& find,
                             const Observation& observation) {
  improved_.clear();
  knowledge.offer_scores(find, observation.scores, improved_);
  const MaxMap& max_map = knowledge.max_map();
  for (const Score& score : observation.scores) {
    const std::optional<std::uint32_t> slot = max_map.find(score);
    if (!slot) continue;
    const MaxMap::Slot& best = max_map.slots()[*slot];
    bench_.observer().remember(score, best.at_limit ? UINT64_MAX : best.value, best.size);
  }
  // The last to be confirmed has the first turn.
  std::ranges::sort(improved_, {}, [&](std::uint32_t slot) { return max_map.slots()[slot].value; });
  for (const std::uint32_t slot : improved_) {
    std::erase_if(candidates_, [&](const Candidate& older) { return older.slot == slot; });
    candidates_.push_back({.find = find, .slot = slot, .value = max_map.slots()[slot].value});
  }
  return !improved_.empty();
}

bool Evaluator::examine(const Run& run, ByteView input, Provenance provenance) {
  Observer& observer = bench_.observer();
  observer.observe(run, observation_);
  Candidate candidate{find_of(run, input, std::move(provenance))};
  const Campaign::Access state = campaign_.lock();
  Knowledge& knowledge = state->knowledge;
  for (const Feature& feature : observation_.features) {
    if (observer.remembers(feature) || knowledge.source(feature.source).is_ignored()) continue;
    // Remembered at once, so that the rest of the batch does not claim it too.
    observer.remember(feature);
    if (knowledge.coverage().novelty(feature) != Novelty::none) candidate.claims.push_back(feature);
  }
  const bool has_improved = offer_scores(knowledge, candidate.find, observation_);
  if (candidate.claims.empty()) return has_improved;
  candidates_.push_back(std::move(candidate));
  return true;
}

void Evaluator::sample(const Run& run, ByteView input, const Provenance& provenance) {
  if (!bench_.is_usable(run)) return;
  bench_.observer().observe(run, observation_);
  const Campaign::Access state = campaign_.lock();
  if (provenance.recipe && !provenance.recipe->has_tail() && provenance.ticket) {
    state->knowledge.try_shortcut(*provenance.ticket, input, observation_);
  }
  const std::optional<SiteIndex> flooding = state->knowledge.sample(observation_);
  if (!flooding) return;
  Candidate candidate{find_of(run, input, provenance)};
  for (const Feature& feature : observation_.features) {
    if (feature.source == flooding &&
        state->knowledge.coverage().novelty(feature) != Novelty::none) {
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
