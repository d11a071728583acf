#include "search/state/shared_state.h"

#include <ctime>

namespace ijon {

SharedState::SharedState(const SearchSettings& settings, const SavedCampaign& saved)
    : settings_(settings),
      coverage_(sites_, saved.queue),
      max_(sites_, settings.slots, saved.best),
      statistics_(saved),
      imports_(saved),
      resuming_(saved.best) {
  placements_.waiting = saved.placed;
  if (imports_.replay_left() == 0) finish_resuming();
  if (!settings_.snapshots) snapshots_.forbid("--no-snapshots");
}

bool SharedState::accepts_build(std::uint64_t stamp) {
  if (!program_stamp_) program_stamp_ = stamp;
  return program_stamp_ == stamp;
}

SiteIndex SharedState::add_site(const Site& site) {
  const std::size_t known = sites_.size();
  const SiteIndex index = sites_.add(site);
  if (index < known) return index;
  scheduler_.update_site(index);
  statistics_.add_site();
  apply_mutes();
  return index;
}

void SharedState::set_mutes(std::vector<Mute> mutes) {
  sites_.set_mutes(std::move(mutes));
  apply_mutes();
}

void SharedState::apply_mutes() {
  if (resuming_) return;
  for (const SiteIndex site : sites_.apply_mutes()) note_site_change(site);
}

void SharedState::note_site_change(SiteIndex site) {
  scheduler_.update_site(site);
  if (!sites_[site].site.annotation.empty()) update_orders();
  revision_++;
}

SharedState::Allowance SharedState::allow_runs(std::size_t wanted, bool is_replay) {
  // The seeds all run even if they outnumber the budget. Those beyond it are not counted.
  if (is_replay || (budget_.is_spent() && imports_.owed() > 0)) return {wanted, false};
  return {budget_.reserve(wanted), true};
}

void SharedState::count_runs(Allowance allowance, std::size_t runs) {
  if (!allowance.is_counted) return;
  budget_.settle(allowance.runs, runs);
  statistics_.counters().executions += runs;
}

Turn SharedState::begin_turn(Cost budget, Random& random) {
  Turn turn = scheduler_.begin_turn(budget, random);
  Counters& counters = statistics_.counters();
  if (turn.id) (turn.id->is_slot ? counters.max_picks : counters.coverage_picks)++;
  return turn;
}

void SharedState::end_turn(const Turn& turn, std::size_t mutants, Cost cost) {
  scheduler_.end_turn(turn, mutants, cost);
  if (turn.id) statistics_.count_mutants(turn.id->site, mutants);
}

float SharedState::keep(const Find& find, const Observation& observation) {
  const CorpusChange change = coverage_.add(find, observation);
  announce(change, find);
  scheduler_.note_distances(change, observation);
  return change.worth;
}

void SharedState::offer_scores(const Find& find, std::span<const Score> scores,
                               std::vector<std::uint32_t>& improved) {
  const bool had_room = !max_.first_to_share();
  announce(max_.offer(find, scores, improved), find);
  if (!had_room || !max_.first_to_share()) return;
  warn(sites_[*max_.first_to_share()].site.place() + ": all " + std::to_string(settings_.slots) +
       " slots are taken, so new keys share their site's slots; use fewer keys, or raise --slots");
}

void SharedState::confirm_best(std::uint32_t slot, const Provenance& provenance) {
  announce(max_.confirm(slot, provenance.origin), {.provenance = provenance});
}

void SharedState::doubt_best(std::uint32_t slot, std::uint64_t value) {
  if (max_.doubt(slot, value)) revision_++;
}

bool SharedState::settle_verification(std::uint32_t slot, const SharedBytes& input) {
  const bool has_held = max_.settle_verification(slot, input);
  if (!has_held) revision_++;
  return has_held;
}

void SharedState::move_to_queue(const SharedBytes& input) {
  if (!coverage_.queue().contains(*input)) announce(coverage_.adopt(input, Origin::best), {});
}

void SharedState::keep_unverified_bests() {
  for (const SharedBytes& input : max_.unverified_inputs()) move_to_queue(input);
}

bool SharedState::save_fault(FaultFind find, const std::optional<Diagnosis>& diagnosis,
                             Blame blame) {
  Counters& counters = statistics_.counters();
  const bool is_crash = !is_hang(find.kind);
  if (!faults_.add(std::move(find), diagnosis, blame)) return false;
  (is_crash ? counters.last_crash : counters.last_hang) = std::time(nullptr);
  if (is_crash) counters.executions_at_crash = counters.executions;
  return true;
}

void SharedState::note_unstable(const Feature& feature) {
  if (sites_[feature.site].is_asleep) return;
  // It took as much work as an entry does, so it counts towards a flood.
  if (feature.site != edge_site) sites_[feature.site].gate.note_input();
  coverage_.map().note_unstable(feature);
}

void SharedState::announce(const CorpusChange& change, const Find& find) {
  if (change.holds_input) {
    if (find.bytes) newly_kept_.push_back(find.bytes);
    timeouts_.note_kept_input(find.nanoseconds, find.provenance.origin == Origin::mutation);
    double& slowest = statistics_.behaviour().slowest_nanoseconds;
    slowest = std::max(slowest, find.nanoseconds);
  }
  for (const CorpusChange::Event& event : change.events) {
    SiteState& state = sites_[event.site];
    if (event.kind == CorpusChange::Kind::joined && event.site != edge_site &&
        !state.site.is_goal() && !state.is_automatic) {
      state.gate.note_input();
    }
  }
  scheduler_.apply(change, find.provenance);
  statistics_.count(change, find.provenance, sites_);
  count_for_placements(change, find.provenance);
}

}  // namespace ijon
