#include "search/state/shared_state.h"

#include <ctime>

#include "search/state/resume.h"

namespace ijon {

SharedState::SharedState(const SearchSettings& chosen, const SavedCampaign& saved)
    : settings(chosen),
      coverage(sites, saved.queue),
      max(sites, chosen.slots, saved.best),
      statistics(saved),
      imports(saved),
      resuming(saved.best) {
  placements.waiting = saved.placed;
  if (imports.replay_left() == 0) finish_resuming(*this);
  if (!settings.snapshots) snapshots.forbid("--no-snapshots");
}

SiteIndex SharedState::add_site(const Site& site) {
  const std::size_t known = sites.size();
  const SiteIndex index = sites.add(site);
  if (index < known) return index;
  scheduler.update_site(index);
  statistics.add_site();
  apply_mutes();
  return index;
}

void SharedState::apply_mutes() {
  if (resuming) return;
  for (const SiteIndex site : sites.apply_mutes()) note_site_change(site);
}

void SharedState::note_site_change(SiteIndex site) {
  scheduler.update_site(site);
  if (!sites[site].site.annotation.empty()) update_orders(*this);
  revision++;
}

float SharedState::keep(const Find& find, const Observation& observation) {
  const CorpusChange change = coverage.add(find, observation);
  announce(change, find);
  scheduler.note_distances(change, observation);
  return change.worth;
}

void SharedState::offer_scores(const Find& find, std::span<const Score> scores,
                               std::vector<std::uint32_t>& improved) {
  const bool had_room = !max.first_to_share();
  announce(max.offer(find, scores, improved), find);
  if (!had_room || !max.first_to_share()) return;
  warn(sites[*max.first_to_share()].site.place() + ": all " + std::to_string(settings.slots) +
       " slots are taken, so new keys share their site's slots; use fewer keys, or raise --slots");
}

void SharedState::confirm_best(std::uint32_t slot, const Provenance& provenance) {
  announce(max.confirm(slot, provenance.origin), {.provenance = provenance});
}

void SharedState::doubt_best(std::uint32_t slot, std::uint64_t value) {
  if (max.doubt(slot, value)) revision++;
}

bool SharedState::settle_verification(std::uint32_t slot, const SharedBytes& input) {
  const bool has_held = max.settle_verification(slot, input);
  if (!has_held) revision++;
  return has_held;
}

void SharedState::save_fault(FaultFind find, const std::optional<Diagnosis>& diagnosis,
                             Blame blame) {
  Counters& counters = statistics.counters();
  const bool is_crash = !is_hang(find.kind);
  if (!faults.add(std::move(find), diagnosis, blame)) return;
  (is_crash ? counters.last_crash : counters.last_hang) = std::time(nullptr);
  if (is_crash) counters.executions_at_crash = counters.executions;
}

void SharedState::note_unstable(const Feature& feature) {
  if (sites[feature.site].is_asleep) return;
  // It took as much work as an entry does, so it counts towards a flood.
  if (feature.site != edge_site) sites[feature.site].gate.note_input();
  coverage.map().note_unstable(feature);
}

void SharedState::announce(const CorpusChange& change, const Find& find) {
  if (change.holds_input) {
    if (find.bytes) newly_kept.push_back(find.bytes);
    timeouts.note_kept_input(find.nanoseconds, find.provenance.origin == Origin::mutation);
    double& slowest = statistics.behaviour().slowest_nanoseconds;
    slowest = std::max(slowest, find.nanoseconds);
  }
  for (const CorpusChange::Event& event : change.events) {
    SiteState& state = sites[event.site];
    if (event.kind == CorpusChange::Kind::joined && event.site != edge_site &&
        !state.site.is_goal() && !state.is_automatic) {
      state.gate.note_input();
    }
  }
  scheduler.apply(change, find.provenance);
  statistics.count(change, find.provenance, sites);
  count_for_placements(*this, change, find.provenance);
}

}  // namespace ijon
