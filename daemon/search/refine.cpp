#include "search/refine.h"

#include <algorithm>

#include "search/state/shared_state.h"
#include "search/trim.h"

namespace ijon {
namespace {

// Whether an observation has all of some features. For a new key, any count will do.
class Claims {
 public:
  Claims(std::vector<Feature> features, bool any_count)
      : features_(std::move(features)), any_count_(any_count) {
    std::ranges::sort(features_, {}, &Feature::key);
    for (const Feature& feature : features_) sieve_ |= bit_of(feature);
  }

  // Those that the observation has, in their order here.
  const std::vector<bool>& met_by(const Observation& observation) {
    met_.assign(features_.size(), false);
    for (const Feature& feature : observation.features) {
      if ((sieve_ & bit_of(feature)) == 0) continue;
      auto claim = std::ranges::lower_bound(features_, feature.key, {}, &Feature::key);
      for (; claim != features_.end() && claim->key == feature.key; ++claim) {
        if (any_count_ || claim->bucket == feature.bucket) met_[claim - features_.begin()] = true;
      }
    }
    return met_;
  }

  bool all_met_by(const Observation& observation) {
    met_by(observation);
    return std::find(met_.begin(), met_.end(), false) == met_.end();
  }

  [[nodiscard]] const std::vector<Feature>& features() const { return features_; }

 private:
  static std::uint64_t bit_of(const Feature& feature) {
    return std::uint64_t{1} << feature.key % 64;
  }

  std::vector<Feature> features_;
  bool any_count_;
  std::uint64_t sieve_ = 0;
  std::vector<bool> met_;
};

class Refiner {
 public:
  explicit Refiner(Workshop& workshop) : workshop_(workshop) {}

  Task refine(Candidate candidate) {
    candidate_ = std::move(candidate);
    const double spent = workshop_.bench.spent();
    if (candidate_.slot) {
      co_await refine_best();
    } else {
      co_await refine_entry();
    }
    workshop_.campaign.lock()->knowledge.charge(payer_, workshop_.bench.spent() - spent);
  }

 private:
  // The claims that came back. If some are new keys, only those: counts are not worth a longer
  // input.
  Claims stable_claims(const Observation& observation) {
    Claims claimed(candidate_.claims, false);
    const std::vector<bool>& met = claimed.met_by(observation);
    std::vector<Feature> keys;
    std::vector<Feature> counts;
    const Campaign::Access state = workshop_.campaign.lock();
    Knowledge& knowledge = state->knowledge;
    for (std::size_t index = 0; index < met.size(); index++) {
      const Feature& claim = claimed.features()[index];
      const Novelty novelty = knowledge.coverage().novelty(claim);
      if (novelty == Novelty::none) continue;
      payer_ = claim.source;
      if (met[index]) {
        (novelty == Novelty::new_key ? keys : counts).push_back(claim);
      } else {
        knowledge.note_flicker(claim);
      }
    }
    const bool has_keys = !keys.empty();
    return {has_keys ? std::move(keys) : std::move(counts), has_keys};
  }

  // An entry is on disk from the moment that it is kept, so its proof cannot wait.
  Task run_whole() {
    Runner& bench = workshop_.bench;
    Find& find = candidate_.find;
    Batch batch;
    batch.add(*find.bytes);
    const auto see = [&](std::size_t, const Run& run) {
      bench.observer().observe(bench.is_usable(run) ? run : Run{}, whole_);
      find.nanoseconds = run.nanoseconds;
      find.is_whole = true;
    };
    const RunOptions care{.is_patient = true, .is_whole = true};
    co_await bench.run_all(batch, see, care);
  }

  Task refine_entry() {
    Claims claims({}, false);
    const auto repeats = [&](const Observation& again) {
      claims = stable_claims(again);
      return !claims.features().empty();
    };
    const auto keeps = [&](const Observation& trial) { return claims.all_met_by(trial); };
    Trimmer trimmer(workshop_, candidate_.find, repeats, keeps);
    co_await trimmer.run();
    const bool needs_proof = trimmer.has_repeated() && !candidate_.find.is_whole;
    if (needs_proof) co_await run_whole();
    const Observation& observation = needs_proof ? whole_ : trimmer.observation();
    const bool has_held = trimmer.has_repeated() && (!needs_proof || keeps(whole_));
    const Campaign::Access state = workshop_.campaign.lock();
    Knowledge& knowledge = state->knowledge;
    if (needs_proof) state->snapshots.note_proof(has_held);
    float worth = 0;
    if (has_held) {
      worth = knowledge.keep(candidate_.find, observation);
      workshop_.judge.offer_scores(knowledge, candidate_.find, observation);
    }
    for (const Feature& claim : candidate_.claims) {
      if (knowledge.coverage().novelty(claim) != Novelty::none)
        workshop_.bench.observer().forget(claim);
    }
    if (worth > 0) credit_mutation(worth);
  }

  // Also finds which key holds the slot's value, since several may share the slot.
  bool has_value_again(const Observation& again) {
    const Campaign::Access state = workshop_.campaign.lock();
    Knowledge& knowledge = state->knowledge;
    const std::uint32_t slot = *candidate_.slot;
    const MaxMap::Slot& best = knowledge.max_map().slots()[slot];
    payer_ = best.source;
    std::optional<Score> found;
    for (const Score& score : again.scores) {
      if (knowledge.max_map().find(score) != slot) continue;
      if (!found || score.value > found->value) found = score;
    }
    goal_ = found.value_or(Score{});
    // Another worker may have won the slot since.
    if (best.value != candidate_.value) return false;
    // A value that is higher at every run is a counter or a clock, and no more progress than a
    // lower.
    if (found && goal_.value == candidate_.value) return true;
    knowledge.doubt_best(slot, std::min(goal_.value, candidate_.value));
    return false;
  }

  bool is_behind_its_site() {
    const Campaign::Access state = workshop_.campaign.lock();
    const SiteIndex source = state->knowledge.max_map().slots()[*candidate_.slot].source;
    return candidate_.value < state->knowledge.source(source).best_value;
  }

  Task refine_best() {
    const auto repeats = [&](const Observation& again) { return has_value_again(again); };
    const auto keeps = [&](const Observation& trial) {
      return std::ranges::any_of(trial.scores, [&](const Score& score) {
        return score.source == goal_.source && score.slot == goal_.slot &&
               score.value >= goal_.value;
      });
    };
    Trimmer trimmer(workshop_, candidate_.find, repeats, keeps, &known_);
    // One find often wins several slots, and all but the leading one are soon won again.
    if (is_behind_its_site()) trimmer.allow_slack();
    co_await trimmer.run();
    if (!trimmer.has_repeated()) co_return;
    const Campaign::Access state = workshop_.campaign.lock();
    workshop_.judge.offer_scores(state->knowledge, candidate_.find, trimmer.observation());
    state->knowledge.confirm_best(*candidate_.slot, candidate_.find.provenance);
    // Trimmed, its growth tells a stride from a step.
    const Find& find = candidate_.find;
    const SharedBytes& parent = find.provenance.parent ? find.provenance.parent : find.bytes;
    const float growth =
        static_cast<float>(find.bytes->size()) - static_cast<float>(parent->size());
    credit_mutation(std::clamp(growth / 4, 1.0F, 8.0F));
  }

  void credit_mutation(float worth) {
    const Provenance& provenance = candidate_.find.provenance;
    if (!provenance.recipe) return;
    const ByteView bytes = *candidate_.find.bytes;
    const Difference changed(*provenance.parent, bytes);
    workshop_.mutator_for(provenance.ticket)
        .reward(*provenance.recipe, worth,
                bytes.subspan(changed.start, changed.end - changed.start));
  }

  Workshop& workshop_;
  Candidate candidate_;
  SiteIndex payer_ = edge_site;
  Score goal_;
  Observation whole_;
  PrefixScores known_;
};

}  // namespace

Task refine_candidates(Workshop& workshop) {
  Refiner refiner(workshop);
  while (workshop.judge.has_candidates()) {
    Task task = refiner.refine(workshop.judge.take_candidate());
    co_await task;
  }
}

}  // namespace ijon
