// Takes the evaluator's candidates. Each runs again, so that what happens only by chance is not
// rewarded. It is then trimmed and kept, and the mutation that made it is rewarded.
#include <algorithm>

#include "search/stages/stage.h"
#include "search/state/shared_state.h"
#include "search/techniques/trimmer.h"
#include "typed/transcript.h"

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

  [[nodiscard]] bool has_keys() const { return any_count_; }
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

class Calibrator {
 public:
  explicit Calibrator(Worker& worker) : worker_(worker) {}

  Task calibrate(Candidate candidate) {
    candidate_ = std::move(candidate);
    worker_.calibrations++;
    candidate_.find.bytes =
        typed::without_order(worker_.runner.executor(), candidate_.find.bytes,
                             worker_.runner.limits(), worker_.settings.max_length);
    const Cost spent = worker_.runner.spent();
    const std::uint64_t runs = worker_.runner.run_count();
    if (candidate_.slot) {
      co_await calibrate_best();
    } else {
      co_await calibrate_entry();
    }
    const Cost cost = worker_.runner.spent() - spent;
    worker_.counts.count_runs(Strategy::trimming, worker_.runner.run_count() - runs, cost);
    worker_.campaign.lock()->charge(payer_, cost);
  }

 private:
  // The claims that came back on the second run. If some are new keys, only those are returned: a
  // new count is not worth keeping a longer input for.
  Claims stable_claims(const Observation& observation) {
    Claims claimed(candidate_.claims, false);
    const std::vector<bool>& met = claimed.met_by(observation);
    std::vector<Feature> keys;
    std::vector<Feature> counts;
    const Campaign::Access state = worker_.campaign.lock();
    for (std::size_t index = 0; index < met.size(); index++) {
      const Feature& claim = claimed.features()[index];
      const Novelty novelty = state->coverage().map().novelty(claim);
      if (novelty == Novelty::none) continue;
      payer_ = claim.site;
      if (met[index]) {
        (novelty == Novelty::new_key ? keys : counts).push_back(claim);
      } else {
        state->note_unstable(claim);
      }
    }
    const bool has_keys = !keys.empty();
    return {has_keys ? std::move(keys) : std::move(counts), has_keys};
  }

  // For a find that came by a shortcut. An entry goes to disk as soon as it is kept, so unlike a
  // best input it cannot wait for the verification stage.
  Task run_whole() {
    Runner& runner = worker_.runner;
    Find& find = candidate_.find;
    Batch batch;
    batch.add(*find.bytes);
    const auto see = [&](std::size_t, const Run& run) {
      runner.observe(run, whole_);
      find.nanoseconds = run.nanoseconds;
      find.shortcut = Shortcut::none;
    };
    const RunOptions options{.is_patient = true, .is_whole = true};
    co_await runner.run_all(batch, see, options);
  }

  Task calibrate_entry() {
    Claims claims({}, false);
    bool has_varied = false;
    std::optional<Trimmer> trimmer;
    const auto repeats = [&](const Observation& again) {
      has_varied =
          worker_.campaign.lock()->note_variable_edges(candidate_.first_run, again.features);
      claims = stable_claims(again);
      if (!claims.has_keys()) {
        trimmer->hurry();
      } else if (std::ranges::count(claims.features(), edge_site, &Feature::site) > 0) {
        trimmer->insist();
        worker_.edge_finds++;
      }
      return !claims.features().empty();
    };
    const auto keeps = [&](const Observation& attempt) { return claims.all_met_by(attempt); };
    trimmer.emplace(worker_, candidate_.find, repeats, keeps);
    co_await trimmer->run();
    const Shortcut shortcut = candidate_.find.shortcut;
    const bool needs_whole_run = trimmer->has_repeated() && shortcut != Shortcut::none;
    if (needs_whole_run) co_await run_whole();
    const Observation& observation = needs_whole_run ? whole_ : trimmer->observation();
    const bool has_held = trimmer->has_repeated() && (!needs_whole_run || keeps(whole_));
    const Campaign::Access state = worker_.campaign.lock();
    if (needs_whole_run) state->trust(shortcut).note_verification(has_held);
    float worth = 0;
    if (has_held) {
      worth = state->keep(candidate_.find, observation);
      worker_.evaluator.offer_scores(*state, candidate_.find, observation);
    }
    for (const Feature& claim : candidate_.claims) {
      if (state->coverage().map().novelty(claim) != Novelty::none)
        worker_.runner.observer().forget(claim);
    }
    if (worth > 0 && has_varied) state->statistics().behaviour().variable_entries++;
    if (worth > 0) worker_.format->reward(candidate_.find, worth);
  }

  // Also finds which key holds the slot's value, since several may share the slot.
  bool has_value_again(const Observation& again) {
    const Campaign::Access state = worker_.campaign.lock();
    const std::uint32_t slot = *candidate_.slot;
    const MaxMap::Slot& best = state->max().map().slots()[slot];
    payer_ = best.site;
    std::optional<Score> found;
    for (const Score& score : again.scores) {
      if (state->max().map().find(score) != slot) continue;
      if (!found || score.value > found->value) found = score;
    }
    goal_ = found.value_or(Score{});
    // Another worker may have won the slot since.
    if (best.value != candidate_.value) return false;
    // A run that timed out says nothing of the value. The verification stage has more patience.
    if (again.features.empty() && again.scores.empty()) return false;
    // Only the same value counts. One that is higher at every run comes from a counter or a clock,
    // and is no progress.
    if (found && goal_.value == candidate_.value) return true;
    state->doubt_best(slot, std::min(goal_.value, candidate_.value));
    return false;
  }

  bool is_behind_its_site() {
    const Campaign::Access state = worker_.campaign.lock();
    const SiteIndex site = state->max().map().slots()[*candidate_.slot].site;
    return candidate_.value < state->max().best_value(site);
  }

  Task calibrate_best() {
    const auto repeats = [&](const Observation& again) { return has_value_again(again); };
    const auto keeps = [&](const Observation& attempt) {
      return std::ranges::any_of(attempt.scores, [&](const Score& score) {
        return score.site == goal_.site && score.slot == goal_.slot && score.value >= goal_.value;
      });
    };
    Trimmer trimmer(worker_, candidate_.find, repeats, keeps, &known_);
    // One find often wins several slots. All but the leading one are soon won by another find, so
    // they are not worth trimming to the byte.
    if (is_behind_its_site()) trimmer.allow_slack();
    co_await trimmer.run();
    if (!trimmer.has_repeated()) co_return;
    const Campaign::Access state = worker_.campaign.lock();
    worker_.evaluator.offer_scores(*state, candidate_.find, trimmer.observation());
    state->confirm_best(*candidate_.slot, candidate_.find.provenance);
    const Find& find = candidate_.find;
    const SharedBytes& parent = find.provenance.parent ? find.provenance.parent : find.bytes;
    const float growth =
        static_cast<float>(find.bytes->size()) - static_cast<float>(parent->size());
    worker_.format->reward(
        find, std::clamp(growth / tuning::bytes_of_progress, 1.0F, tuning::most_progress_worth));
  }

  Worker& worker_;
  Candidate candidate_;
  SiteIndex payer_ = edge_site;  // the site that is charged for the runs
  Score goal_;
  Observation whole_;
  PrefixScores known_;
};

class CalibrationStage final : public Stage {
 public:
  explicit CalibrationStage(Worker& worker) : worker_(worker) {}

  bool step() override {
    if (task_.done() && worker_.evaluator.has_candidates()) task_ = calibrate_all();
    if (task_.done()) return false;
    task_.step();
    return true;
  }

 private:
  Task calibrate_all() {
    Calibrator calibrator(worker_);
    while (worker_.evaluator.has_candidates()) {
      Task task = calibrator.calibrate(worker_.evaluator.take_candidate());
      co_await task;
    }
  }

  Worker& worker_;
  Task task_;
};

}  // namespace

std::unique_ptr<Stage> make_calibration_stage(Worker& worker) {
  return std::make_unique<CalibrationStage>(worker);
}

}  // namespace ijon
