#include "search/automatic/selection.h"

#include <algorithm>
#include <cmath>

#include "search/automatic/tuning.h"
#include "support/error.h"

namespace ijon {

namespace {

// A name that the source does not have means something else at each probe.
std::string identity_of(const PlacedAnnotation& annotation) {
  const bool is_local = annotation.text.find('$') != std::string::npos;
  return annotation.text + (is_local ? annotation.function + std::to_string(annotation.line) + ":" +
                                           std::to_string(annotation.column)
                                     : "");
}

}  // namespace

Cost Selection::cost_of_an_execution() const {
  return age() / static_cast<double>(state_.budget().used() + 1);
}

Cost Selection::unit() const {
  return std::max({tuning::least_period, tuning::executions_in_a_period * cost_of_an_execution(),
                   tuning::period_part_of_age * age()});
}

double Selection::promise_of(const Trial& trial) const {
  const Cost fruitful = trial.spent - trial.dry + trial.patience * unit() / 2;
  return fruitful / (fruitful + trial.dry);
}

// The user may remove an automatic annotation, and a restart brings back those that were kept.
void Selection::follow_placements() {
  const std::map<SiteIndex, ActiveAnnotation>& placed = state_.placements().placed;
  std::erase_if(trials_, [&](const auto& trial) { return !placed.contains(trial.first); });
  if (period_ && !trials_.contains(period_->site)) period_.reset();
  for (const auto& [site, placement] : placed) {
    if (!placement.annotation.is_automatic || trials_.contains(site)) continue;
    const std::size_t files = state_.scheduler().members(site).size();
    trials_[site] = {.site = site, .files = files, .due = now_};
    files_ += files;
    tries_[identity_of(placement.annotation)]++;
  }
}

bool Selection::advance() {
  if (state_.is_resuming()) return false;
  follow_placements();
  const Cost cost = std::max(age() - last_age_, Cost{});
  last_age_ += cost;
  dry_ += cost;
  if (!period_) {
    note_plain_work(cost);
  } else if (!continues_period(cost)) {
    end_period();
  }
  ordinary_finds_ = state_.placements().ordinary_finds;
  const bool is_dry = dry_ >= std::max(tuning::least_dry_spell,
                                       tuning::executions_in_a_dry_spell * cost_of_an_execution());
  if (period_ || is_surveying_ || !is_dry || credit_ <= Cost{}) return false;
  is_surveying_ = !begin_next();
  return is_surveying_;
}

void Selection::wind_up() {
  if (!period_) return;
  follow_placements();
  if (period_) end_period();
}

void Selection::note_plain_work(Cost cost) {
  const std::uint64_t finds = state_.placements().ordinary_finds - ordinary_finds_;
  if (finds > 0) dry_ = {};
  const double fade = std::exp(-(cost / std::max(age(), Cost{1})) / tuning::recent_part_of_age);
  recent_finds_ = recent_finds_ * fade + static_cast<double>(finds);
  recent_cost_ = recent_cost_ * fade + cost;
  const double share = std::clamp(tuning::trial_share_factor * (dry_ / std::max(age(), Cost{1})),
                                  tuning::least_trial_share, tuning::most_trial_share);
  credit_ = std::min(credit_ + cost * share / (1 - share), unit());
}

bool Selection::continues_period(Cost cost) {
  Trial& trial = trials_.at(period_->site);
  const bool has_found = placement_of(trial).finds != trial.finds;
  trial.finds = placement_of(trial).finds;
  trial.spent += cost;
  trial.dry = has_found ? Cost{} : trial.dry + cost;
  period_->spent += cost;
  period_->dry = has_found ? Cost{} : period_->dry + cost;
  const Cost length = trial.patience * unit();
  return period_->dry < length &&
         period_->spent < length * (2U << std::min(trial.periods, tuning::most_period_doublings));
}

bool Selection::has_earned_its_place(const Trial& trial) const {
  const double by_chance = recent_finds_ * (trial.spent / std::max(recent_cost_, Cost{1}));
  const auto edge_finds = static_cast<double>(placement_of(trial).edge_finds);
  return state_.statistics().of(trial.site).faults > 0 ||
         edge_finds > std::round(tuning::edge_advantage * by_chance) ||
         (edge_finds > 0 && trial.periods >= tuning::steady_periods &&
          promise_of(trial) >= tuning::steady_promise && !state_.sites()[trial.site].is_full &&
          files_ < tuning::most_automatic_files);
}

void Selection::end_period() {
  const Period period = *std::exchange(period_, std::nullopt);
  Trial& trial = trials_.at(period.site);
  const ActiveAnnotation& placement = placement_of(trial);
  state_.set_asleep(trial.site, true);
  trial.periods++;
  if (placement.is_kept || has_earned_its_place(trial)) keep(trial);

  // A period that found new edges faster than plain fuzzing does has paid for itself.
  const double by_chance = recent_finds_ * (period.spent / std::max(recent_cost_, Cost{1}));
  const auto edge_finds = static_cast<double>(placement.edge_finds - period.edge_finds);
  if (edge_finds <= tuning::edge_advantage * by_chance) credit_ -= period.spent;
  if (edge_finds > 0) trial.dry = {};
  cost_until_survey_ -= period.spent;
  const double promise = promise_of(trial);
  trial.due += period.spent / (trial.weight * promise * promise);
  if (std::exchange(is_newcomer_, false)) newcomers_due_ += period.spent;
  // Those that were kept go only when they are many, and have long been dry.
  const bool may_go = !placement.is_kept || trials_.size() > 4 * tuning::most_trials_at_once;
  if (may_go && promise < tuning::hopeless_promise) retire(trial.site);
  bound_memory();
}

// An annotation whose values never run out would fill the memory with inputs. The one that holds
// the most for its promise goes first.
void Selection::bound_memory() {
  const auto held_by = [&](const auto& trial) { return state_.coverage().held_bytes(trial.first); };
  std::size_t held = 0;
  for (const auto& trial : trials_) held += held_by(trial);
  while (held > tuning::most_held_bytes) {
    const auto worst = std::ranges::max_element(trials_, {}, [&](const auto& trial) {
      return static_cast<double>(held_by(trial)) / promise_of(trial.second);
    });
    held -= held_by(*worst);
    retire(worst->first);
  }
}

void Selection::keep(Trial& trial) {
  const auto room = [](std::size_t most, std::size_t used) { return most - std::min(most, used); };
  const std::size_t files = state_.keep_placement(
      trial.site, std::min({tuning::most_files_of_a_period,
                            room(tuning::most_files_of_an_annotation, trial.files),
                            room(tuning::most_automatic_files, files_)}));
  trial.files += files;
  files_ += files;
}

void Selection::retire(SiteIndex site) {
  state_.remove_placement(site);
  trials_.erase(site);
}

// Returns false if a survey is needed first.
bool Selection::begin_next() {
  const auto due_of = [](const auto& trial) { return trial.second.due.units(); };
  auto next = std::ranges::min_element(trials_, {}, due_of);
  if (next == trials_.end() || newcomers_due_ <= next->second.due) {
    // New edges bring new roadblocks.
    const bool is_stale =
        trials_until_survey_ == 0 || state_.coverage().distinct_keys(edge_site) > edges_surveyed_;
    if (is_stale && cost_until_survey_ <= Cost{}) return false;
    now_ = newcomers_due_;
    if (make_room() && begin_trial()) return true;
    // There is nothing to try now. The wait counts as a trial, so that a new survey comes in time.
    newcomers_due_ += unit();
    cost_until_survey_ -= unit();
    trials_until_survey_ -= std::min(trials_until_survey_, 1U);
    next = std::ranges::min_element(trials_, {}, due_of);
    if (next == trials_.end()) {
      credit_ -= unit();
      return true;
    }
  }
  now_ = next->second.due;
  begin_period(next->second);
  return true;
}

void Selection::begin_period(Trial& trial) {
  period_ = Period{.site = trial.site, .edge_finds = placement_of(trial).edge_finds};
  state_.set_asleep(trial.site, false);
}

bool Selection::make_room() {
  std::vector<const Trial*> open;
  for (const auto& [site, trial] : trials_) {
    if (!placement_of(trial).is_kept) open.push_back(&trial);
  }
  if (open.size() < tuning::most_trials_at_once) return true;
  const Trial* worst = std::ranges::min(open, {}, [&](const Trial* it) { return promise_of(*it); });
  if (promise_of(*worst) >= tuning::stalled_promise) return false;
  retire(worst->site);
  return true;
}

// A form counts for less the more often it has been tried, so that all forms get their turn.
double Selection::merit_of(const Proposal& proposal) const {
  const std::string text = identity_of(proposal.annotation);
  const auto tries = tries_.find(text);
  const std::optional<Steering>& steering = state_.scheduler().steering();
  const std::string& function = proposal.annotation.function;
  const bool is_near = steering && steering->distances().near_functions.contains(
                                       function.substr(0, function.find('<')));
  const double merit = (is_near ? tuning::merit_near_a_change : 1) * proposal.merit /
                       (1 + tries_of_forms_.at(static_cast<std::size_t>(proposal.form)));
  if (tries == tries_.end()) return merit;
  const bool is_open = std::ranges::any_of(state_.placements().placed, [&](const auto& placed) {
    const PlacedAnnotation& other = placed.second.annotation;
    return identity_of(other) == text && other.function == proposal.annotation.function;
  });
  return is_open ? 0 : merit / std::pow(tuning::retry_discount, tries->second);
}

bool Selection::begin_trial() {
  const auto best =
      std::ranges::max_element(proposals_, {}, [&](const Proposal& it) { return merit_of(it); });
  if (best == proposals_.end() || merit_of(*best) == 0) return false;
  const unsigned earlier_tries = tries_[identity_of(best->annotation)]++;
  tries_of_forms_.at(static_cast<std::size_t>(best->form))++;
  SiteIndex site = edge_site;
  try {
    site = state_.place(best->annotation, best->examples);
  } catch (const std::runtime_error&) {
    // No one copy of the probe has all its variables, or the campaign can have no more sites.
    proposals_.erase(best);
    return false;
  }
  trials_until_survey_ -= std::min(trials_until_survey_, 1U);
  is_newcomer_ = true;
  const double patience = 1U << std::min(earlier_tries, tuning::most_period_doublings);
  begin_period(
      trials_[site] = {.site = site,
                       .patience = patience,
                       .weight = best->is_for_roadblock() ? tuning::weight_for_a_roadblock : 1,
                       .due = now_});
  return true;
}

// Half are entries with files, and half are those of the present trials, which may have got
// further.
SurveyInputs Selection::inputs_to_survey(Random& random) {
  std::vector<SharedBytes> unseen;
  std::array<std::vector<SharedBytes>, 2> pools;
  Cost least_cost = Cost::infinite();
  for (const Entry& entry : state_.coverage().queue().entries()) {
    if (entry.price > 0) least_cost = std::min(least_cost, own_cost(entry));
  }
  const Cost most_cost = tuning::surveyed_cost_factor * least_cost + tuning::surveyed_cost_base;
  for (const Entry& entry : state_.coverage().queue().entries()) {
    if (!entry.bytes || own_cost(entry) > most_cost) continue;
    pools.at(entry.has_file() ? 0 : 1).push_back(entry.bytes);
    // The favoured entries take every edge between them.
    const bool takes_edges =
        entry.has_file() && entry.is_favoured() && entry.file >= files_surveyed_;
    if (takes_edges && unseen.size() < tuning::most_unseen_inputs) unseen.push_back(entry.bytes);
  }
  files_surveyed_ = state_.coverage().queue().size();
  edges_surveyed_ = state_.coverage().distinct_keys(edge_site);
  for (std::uint32_t slot = 0; slot < state_.max().size(); slot++) {
    if (state_.max().best_input(slot)) pools[1].push_back(state_.max().best_input(slot));
  }
  std::vector<SharedBytes> inputs;
  if (const std::optional<Steering>& steering = state_.scheduler().steering()) {
    const std::span<const std::uint32_t> nearest = steering->nearest_entries();
    for (const std::uint32_t id :
         nearest.last(std::min(nearest.size(), tuning::surveyed_inputs / 2))) {
      inputs.push_back(state_.coverage().queue().entries()[id].bytes);
    }
  }
  for (std::size_t turn = 0; inputs.size() < tuning::surveyed_inputs; turn++) {
    std::vector<SharedBytes>& pool = pools.at(pools.at(turn % 2).empty() ? 1 - turn % 2 : turn % 2);
    if (pool.empty()) break;
    std::swap(pool[random.below(pool.size())], pool.back());
    inputs.push_back(std::move(pool.back()));
    pool.pop_back();
  }
  return {std::move(inputs), std::move(unseen)};
}

void Selection::end_survey(std::vector<Proposal> proposals, Cost cost) {
  is_surveying_ = false;
  proposals_ = std::move(proposals);
  credit_ -= cost;
  trials_until_survey_ = tuning::trials_per_survey;
  cost_until_survey_ = tuning::trials_per_survey_cost * cost;
}

}  // namespace ijon
