#include "search/goal_climb.h"

#include <algorithm>

#include "search/climb.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

struct Slope {
  SiteIndex source = edge_site;
  ijon_kind kind = IJON_KIND_MAX;
  std::optional<std::uint64_t> slot;

  [[nodiscard]] Height height_of(const Run& run, const Observer& observer) const {
    Height height;
    observer.each_record(run, [&](const ijon_record& record, const Observer::SiteView& site) {
      if (site.source != source || (slot && record.key != *slot)) return;
      if (kind == IJON_KIND_CMP) {
        // Summed, so that in a row of comparisons reaching the next one is a gain too.
        height =
            height.value_or(0) + (65 - std::min<std::uint64_t>(record.value, 64)) * record.count;
      } else {
        height = std::max(height.value_or(0), record.value);
      }
    });
    return height;
  }
};

Slope slope_of(Campaign& campaign, const EntryId& ticket) {
  const Campaign::Access state = campaign.lock();
  Slope slope{ticket.source, state->knowledge.source(ticket.source).site.kind};
  if (ticket.is_slot) slope.slot = state->knowledge.max_map().slots()[ticket.member].key;
  return slope;
}

}  // namespace

bool has_slope(const Site& site) {
  return site.is_goal() ||
         (site.is_map() && site.kind != IJON_KIND_SET && site.kind != IJON_KIND_INC);
}

Task climb_annotation(Workshop& workshop, Turn turn) {
  Runner& bench = workshop.bench;
  const Slope slope = slope_of(workshop.campaign, *turn.ticket);
  Ascent ascent{
      .input = *turn.entry.bytes, .max_length = workshop.settings.max_length, .most_runs = 4096};
  const auto height_of = [&](const Run& run) {
    return bench.is_usable(run) ? slope.height_of(run, bench.observer()) : std::nullopt;
  };
  ascent.measure = [&](const Run& run, ByteView input) {
    workshop.judge.consider(run, input, [&] { return Provenance::child_of(turn); });
    return height_of(run);
  };

  Batch batch;
  batch.add(ascent.input);
  Height start;
  const auto see = [&](std::size_t, const Run& run) { start = height_of(run); };
  co_await bench.run_all(batch, see);
  if (!start) co_return;
  ascent.height = *start;

  const Moved moved = [&](std::optional<std::size_t> position, const Run& run) {
    const Height height = height_of(run);
    if (position && height && height != start) ascent.positions.push_back(*position);
    return height != start;
  };
  co_await probe(bench, ascent.input, moved);
  ascent.positions.erase(std::unique(ascent.positions.begin(), ascent.positions.end()),
                         ascent.positions.end());
  co_await climb(bench, ascent, workshop.random);
}

}  // namespace ijon
