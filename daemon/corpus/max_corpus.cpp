#include "corpus/max_corpus.h"

#include <algorithm>

#include "corpus/tuning.h"

namespace ijon {

using Kind = CorpusChange::Kind;

MaxCorpus::MaxCorpus(const SiteRegistry& sites, std::size_t capacity,
                     const std::vector<BestInput>& saved)
    : sites_(sites), map_(capacity) {
  for (const BestInput& best : saved) awaited_.insert(best.name);
}

std::uint32_t MaxCorpus::slot_of(const Score& score, CorpusChange& change) {
  const bool is_awaited =
      !awaited_.empty() && awaited_.erase(sites_.slot_name(score.site, score.slot)) != 0;
  const std::uint32_t slot = map_.slot_of(score, is_awaited ? 0 : awaited_.size());
  if (slot == bests_.size()) {
    bests_.emplace_back();
    change.events.push_back({Kind::joined, score.site, slot});
  }
  if (map_.has_shared() && !first_to_share_) first_to_share_ = score.site;
  return slot;
}

CorpusChange MaxCorpus::offer(const Find& find, std::span<const Score> scores,
                              std::vector<std::uint32_t>& improved) {
  goals_.resize(sites_.size());
  CorpusChange change;
  for (Score score : scores) {
    if (sites_[score.site].is_off()) continue;
    const std::uint32_t slot = slot_of(score, change);
    Best& best = bests_[slot];
    Goal& goal = goals_[score.site];
    goal.has_varied |= map_.differs(slot, score);
    const bool is_verified = verify(slot, find, score.value);
    change.holds_input |= is_verified;
    // A slot that reaches its limit is never fuzzed again, so only a verified value may take it
    // there.
    score.at_limit &= map_.slots()[slot].at_limit ||
                      (find.shortcut == Shortcut::none && best.is_settled(find.bytes, score.value));
    if (score.at_limit && !map_.slots()[slot].at_limit) map_.clear(slot);
    const MaxMap::Change won = map_.offer(slot, score, find.bytes->size());
    if (won == MaxMap::Change::none) continue;
    best.shortcut = find.shortcut;
    if (!best.is_settled(find.bytes, score.value) &&
        !std::exchange(best.awaits_verification, true)) {
      unverified_.push_back(slot);
    }
    if (won == MaxMap::Change::shorter) {
      best.entry.bytes = find.bytes;
      continue;
    }
    best.entry = make_entry(find);
    best.entry.lineage = score.site;
    change.holds_input = true;
    goal.best_value = std::max(goal.best_value, score.value);
    if (score.at_limit) change.events.push_back({Kind::retired, score.site, slot});
    if (best.unstable_runs < tuning::most_unstable_values) improved.push_back(slot);
  }
  return change;
}

// Call it before the score is offered to the map. Returns whether the input became the verified
// one.
bool MaxCorpus::verify(std::uint32_t slot, const Find& find, std::uint64_t value) {
  Best& best = bests_[slot];
  const bool is_repeat = find.bytes == best.entry.bytes && map_.has_value(slot);
  if (find.shortcut != Shortcut::none || (best.verified && !is_repeat)) return false;
  if (is_repeat) value = std::min(value, map_.slots()[slot].value);
  if (best.verified && value < best.verified_value) return false;
  best.has_repeated = is_repeat;
  if (best.is_settled(find.bytes, value)) return false;
  best.verified = find.bytes;
  best.verified_value = value;
  if (sites_[map_.slots()[slot].site].holds_entries) return true;
  if (!std::exchange(best.is_unsaved, true)) unsaved_.push_back(slot);
  return true;
}

void MaxCorpus::fall_back(std::uint32_t slot) {
  Best& best = bests_[slot];
  const bool was_at_limit = map_.slots()[slot].at_limit;
  map_.clear(slot);
  if (!best.verified) return;
  map_.offer(slot, {.at_limit = was_at_limit, .value = best.verified_value}, best.verified->size());
  best.entry.bytes = best.verified;
}

void MaxCorpus::release(SiteIndex site) {
  for (const std::uint32_t slot : map_.slots_of(site)) {
    Best& best = bests_[slot];
    if (best.verified && !std::exchange(best.is_unsaved, true)) unsaved_.push_back(slot);
  }
}

std::vector<BestInput> MaxCorpus::forget(SiteIndex site) {
  std::vector<BestInput> saved;
  for (const std::uint32_t slot : map_.slots_of(site)) {
    const Best best = std::exchange(bests_[slot], {});
    if (best.verified && !sites_[site].holds_entries)
      saved.push_back({name_of(slot), best.verified});
    map_.clear(slot);
  }
  return saved;
}

CorpusChange MaxCorpus::confirm(std::uint32_t slot, Origin origin) const {
  const MaxMap::Slot& state = map_.slots()[slot];
  CorpusChange change{.worth = 1};
  if (!state.at_limit) change.events.push_back({Kind::improved, state.site, slot});
  if (!is_from_user(origin)) change.advanced.push_back(state.site);
  return change;
}

bool MaxCorpus::doubt(std::uint32_t slot, std::uint64_t value) {
  Best& best = bests_[slot];
  // A value from a snapshot is settled by its whole run, and says nothing of the verified input.
  if (best.shortcut != Shortcut::none) return false;
  // Nor does a run in which the site was off.
  if (sites_[map_.slots()[slot].site].is_off()) return false;
  // If a value that came by luck stayed, no input that earns a lower one could win the slot. A slot
  // that stays unstable is left as it is, or it would be won and lost for ever.
  if (++best.unstable_runs >= tuning::most_unstable_values) return false;
  if (best.is_settled(best.entry.bytes, map_.slots()[slot].value)) {
    if (best.has_repeated) return false;
    best.verified_value = std::min(best.verified_value, value);
  }
  fall_back(slot);
  return true;
}

std::vector<SharedBytes> MaxCorpus::unverified_inputs() const {
  std::vector<SharedBytes> inputs;
  for (const std::uint32_t slot : unverified_) {
    const Best& best = bests_[slot];
    if (sites_[map_.slots()[slot].site].holds_entries) continue;
    if (map_.has_value(slot) && best.verified != best.entry.bytes)
      inputs.push_back(best.entry.bytes);
  }
  return inputs;
}

std::optional<std::uint32_t> MaxCorpus::next_unverified() {
  for (std::size_t left = unverified_.size(); left > 0; left--) {
    const std::uint32_t slot = unverified_.front();
    unverified_.pop_front();
    Best& best = bests_[slot];
    best.awaits_verification =
        map_.has_value(slot) && !best.is_settled(best.entry.bytes, map_.slots()[slot].value);
    if (!best.awaits_verification) continue;
    // It stays in line, since its run may be interrupted.
    unverified_.push_back(slot);
    // No run shows the value of a site that is off.
    if (!sites_[map_.slots()[slot].site].is_off()) return slot;
  }
  return std::nullopt;
}

bool MaxCorpus::settle_verification(std::uint32_t slot, const SharedBytes& input) {
  const Best& best = bests_[slot];
  const MaxMap::Slot claim = map_.slots()[slot];
  if (best.entry.bytes != input || best.is_settled(input, claim.value) ||
      sites_[claim.site].is_off()) {
    return true;
  }
  fall_back(slot);
  return false;
}

void MaxCorpus::note_sample(const Score& score) {
  const std::optional<std::uint32_t> slot = map_.find(score);
  if (slot && map_.differs(*slot, score)) goals_[score.site].has_varied = true;
}

std::optional<std::uint64_t> MaxCorpus::verified_value(std::uint32_t slot) const {
  if (!bests_[slot].verified) return std::nullopt;
  return bests_[slot].verified_value;
}

std::string MaxCorpus::name_of(std::uint32_t slot) const {
  return sites_.slot_name(map_.slots()[slot].site, map_.slots()[slot].key);
}

std::vector<BestInput> MaxCorpus::take_unsaved() {
  std::vector<BestInput> inputs;
  for (const std::uint32_t slot : std::exchange(unsaved_, {})) {
    Best& best = bests_[slot];
    if (std::exchange(best.is_unsaved, false)) inputs.push_back({name_of(slot), best.verified});
  }
  return inputs;
}

}  // namespace ijon
