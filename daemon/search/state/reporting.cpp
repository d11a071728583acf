#include "search/state/reporting.h"

#include <algorithm>
#include <tuple>

#include "program/expression.h"
#include "search/state/verdict.h"

namespace ijon {
namespace {

std::vector<SlotSummary> summarise_slots(const SharedState& state, SiteIndex index) {
  std::vector<std::pair<std::int64_t, std::uint64_t>> values;
  for (const std::uint32_t slot : state.scheduler.members(index)) {
    if (const std::optional<std::uint64_t> value = state.max.verified_value(slot)) {
      values.emplace_back(state.max.map().slots()[slot].key, *value);
    }
  }
  std::ranges::sort(values);
  const Site& site = state.sites[index].site;
  std::vector<SlotSummary> slots;
  slots.reserve(values.size());
  for (const auto& [key, value] : values) {
    slots.push_back({site.slot_text(key), site.value_text(value)});
  }
  return slots;
}

SiteSummary summarise_site(const SharedState& state, SiteIndex index) {
  const Site& site = state.sites[index].site;
  const Statistics::SiteFigures& figures = state.statistics.of(index);
  const Shares& shares = state.scheduler.shares();
  const double share = shares.spent(index) / std::max(shares.spent(), Cost{1});
  SiteSummary summary{
      .file = site.file,
      .line = site.line,
      .kind = std::string(site.kind_name()),
      .distinct = state.coverage.distinct_keys(index),
      .slots = site.is_goal() ? summarise_slots(state, index) : std::vector<SlotSummary>{},
      .entries = state.scheduler.members(index).size(),
      .annotation = site.annotation.empty() ? "" : line_to_paste(site.annotation),
      .finds = figures.finds,
      .last_find = figures.last_find,
      .descendant_edges = figures.descendant_edges,
      .time_share = state.statistics.time_share(index, std::clamp(share, 0.0, 1.0)),
      .faults = figures.faults};
  judge(state, index, summary);
  return summary;
}

std::size_t count_best_inputs(const SharedState& state) {
  if (state.resuming) return state.resuming->size();
  std::size_t count = 0;
  for (std::uint32_t slot = 0; slot < state.max.size(); slot++) {
    const bool is_held = state.sites[state.max.map().slots()[slot].site].holds_entries;
    count += state.max.verified_value(slot) && !is_held ? 1 : 0;
  }
  return count;
}

void add_site(const SharedState& state, SiteIndex index, Summary& summary) {
  const SiteState& known = state.sites[index];
  if (known.is_removed) return;
  SiteSummary& site = (known.is_automatic ? summary.automatic : summary.sites)
                          .emplace_back(summarise_site(state, index));
  site.is_on_trial = known.is_automatic && !state.placements.placed.at(index).is_kept;
}

Summary summarise(SharedState& state) {
  const CoverageQueue& queue = state.coverage.queue();
  Summary summary{
      .counters = state.statistics.counters(),
      .total_edges = state.total_edges,
      .queue = queue.size(),
      .favoured = queue.favoured(),
      .pending = queue.pending(),
      .max_queue = count_best_inputs(state),
      .timeout_milliseconds = static_cast<std::uint64_t>(state.timeouts.ordinary().count()),
      .replay_left = state.imports.replay_left(),
      .replay_total = state.imports.replay_total(),
      .snapshot_gain = state.snapshots.is_forbidden() ? 0 : state.snapshot_gain,
      .snapshot_obstacle = state.snapshots.obstacle(),
      .is_reusing = state.is_reusing && !state.reuse.is_forbidden(),
      .reuse_obstacle = state.reuse.obstacle(),
      .behaviour = state.statistics.behaviour(),
      .strategies = state.statistics.strategies().summarise()};
  for (std::size_t index = 0; index < state.sites.size(); index++) {
    if (state.sites[index].site.has_edges()) summary.edges += state.coverage.distinct_keys(index);
    if (index != edge_site) add_site(state, index, summary);
  }
  summary.placed = state.placements.saved();
  if (state.resuming) summary.sites = state.statistics.saved_sites();
  std::ranges::sort(summary.sites, {}, [](const SiteSummary& site) {
    return std::tie(site.file, site.line, site.kind);
  });
  return summary;
}

}  // namespace

Checkpoint take_checkpoint(SharedState& state) {
  Checkpoint checkpoint;
  state.faults.move_unsaved_to(checkpoint);
  checkpoint.queue = state.coverage.take_unsaved();
  // No file in max/ is replaced during the replay, since its input may still have to move to the
  // queue.
  if (!state.resuming) checkpoint.best = state.max.take_unsaved();
  checkpoint.retired_best = std::exchange(state.retired_bests, {});
  checkpoint.summary = summarise(state);
  return checkpoint;
}

}  // namespace ijon
