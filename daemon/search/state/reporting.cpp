#include "search/state/shared_state.h"

#include <algorithm>
#include <tuple>

#include "search/state/verdict.h"

namespace ijon {
namespace {

std::vector<SlotSummary> summarise_slots(const SharedState& state, SiteIndex index) {
  std::vector<std::pair<std::int64_t, std::uint64_t>> values;
  for (const std::uint32_t slot : state.scheduler().members(index)) {
    if (const std::optional<std::uint64_t> value = state.max().verified_value(slot)) {
      values.emplace_back(state.max().map().slots()[slot].key, *value);
    }
  }
  std::ranges::sort(values);
  const Site& site = state.sites()[index].site;
  std::vector<SlotSummary> slots;
  slots.reserve(values.size());
  for (const auto& [key, value] : values) {
    slots.push_back({site.slot_text(key), site.value_text(value)});
  }
  return slots;
}

SiteSummary summarise_site(const SharedState& state, SiteIndex index) {
  const Site& site = state.sites()[index].site;
  const Statistics::SiteFigures& figures = state.statistics().of(index);
  const Shares& shares = state.scheduler().shares();
  const double share = shares.spent(index) / std::max(shares.spent(), Cost{1});
  SiteSummary summary{
      .file = site.file,
      .line = site.line,
      .kind = std::string(site.kind_name()),
      .distinct = state.coverage().distinct_keys(index),
      .slots = site.is_goal() ? summarise_slots(state, index) : std::vector<SlotSummary>{},
      .entries = state.scheduler().members(index).size(),
      .annotation = site.annotation,
      .finds = figures.finds,
      .last_find = figures.last_find,
      .descendant_edges = figures.descendant_edges,
      .time_share = state.statistics().time_share(index, std::clamp(share, 0.0, 1.0)),
      .faults = figures.faults};
  judge(state, index, summary);
  return summary;
}

std::size_t count_best_inputs(const SharedState& state) {
  std::size_t count = 0;
  for (std::uint32_t slot = 0; slot < state.max().size(); slot++) {
    const bool is_held = state.sites()[state.max().map().slots()[slot].site].holds_entries;
    count += state.max().verified_value(slot) && !is_held ? 1 : 0;
  }
  return count;
}

void add_to_summary(const SharedState& state, SiteIndex index, Summary& summary) {
  const SiteState& known = state.sites()[index];
  if (known.is_removed) return;
  SiteSummary& site = (known.is_automatic ? summary.automatic : summary.sites)
                          .emplace_back(summarise_site(state, index));
  site.is_on_trial = known.is_automatic && !state.placements().placed.at(index).is_kept;
}

}  // namespace

Summary SharedState::summarise() {
  const CoverageQueue& queue = coverage_.queue();
  Summary summary{.counters = statistics_.counters(),
                  .total_edges = total_edges_,
                  .queue = queue.size(),
                  .favoured = queue.favoured(),
                  .pending = queue.pending(),
                  .max_queue = resuming_ ? resuming_->size() : count_best_inputs(*this),
                  .timeout_milliseconds = static_cast<std::uint64_t>(timeouts_.ordinary().count()),
                  .replay_left = imports_.replay_left(),
                  .replay_total = imports_.replay_total(),
                  .snapshot_gain = snapshots_.gain(),
                  .snapshot_obstacle = snapshots_.obstacle(),
                  .is_reusing = reuse_.gain() > 0,
                  .reuse_obstacle = reuse_.obstacle(),
                  .behaviour = statistics_.behaviour(),
                  .strategies = statistics_.strategies().summarise()};
  for (std::size_t index = 0; index < sites_.size(); index++) {
    if (sites_[index].site.has_edges()) summary.edges += coverage_.distinct_keys(index);
    if (index != edge_site) add_to_summary(*this, index, summary);
  }
  summary.placed = placements_.saved();
  if (resuming_) summary.sites = statistics_.saved_sites();
  std::ranges::sort(summary.sites, {}, [](const SiteSummary& site) {
    return std::tie(site.file, site.line, site.kind);
  });
  return summary;
}

Checkpoint SharedState::take_checkpoint() {
  Checkpoint checkpoint;
  faults_.move_unsaved_to(checkpoint);
  checkpoint.queue = coverage_.take_unsaved();
  // No file in max/ is replaced during the replay, since its input may still have to move to the
  // queue.
  if (!resuming_) checkpoint.best = max_.take_unsaved();
  checkpoint.retired_best = std::exchange(retired_bests_, {});
  checkpoint.summary = summarise();
  return checkpoint;
}

}  // namespace ijon
