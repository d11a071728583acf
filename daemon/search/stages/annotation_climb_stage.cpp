// Climbs the number that an annotation gives: a goal's value, or the likeness that IJON_CMP and its
// kin measure.
#include <algorithm>

#include "search/stages/entry_stage.h"
#include "search/state/shared_state.h"
#include "search/techniques/climb.h"

namespace ijon {
namespace {

bool has_slope(const Site& site) {
  return site.is_goal() ||
         (site.is_map() && site.kind != IJON_KIND_SET && site.kind != IJON_KIND_INC);
}

// The number to climb.
struct Slope {
  SiteIndex site = edge_site;
  ijon_kind kind = IJON_KIND_MAX;
  std::optional<std::uint64_t> slot;

  [[nodiscard]] Height height_of(const Run& run, const Observer& observer) const {
    Height height;
    observer.each_record(run, [&](const ijon_record& record, const Observer::SiteView& view) {
      if (view.index != site || (slot && record.key != *slot)) return;
      if (kind == IJON_KIND_CMP) {
        // The value is the number of bits that differ. The comparisons of a run are summed, so
        // that in a row of them it is also a gain to reach the next one.
        height =
            height.value_or(0) + (65 - std::min<std::uint64_t>(record.value, 64)) * record.count;
      } else {
        height = std::max(height.value_or(0), record.value);
      }
    });
    return height;
  }
};

class AnnotationClimbStage final : public EntryStage {
  using EntryStage::EntryStage;

  bool wants(const Entry& entry, const Site& site) override {
    const std::size_t patience =
        tuning::misses_before_a_climb +
        tuning::misses_per_byte_before_a_climb *
            std::min(entry.bytes->size(), tuning::bytes_that_delay_a_climb);
    return entry.misses > patience && has_slope(site) &&
           !worker_.format->editable_parts(*entry.bytes).empty();
  }

  Task work_on(Turn turn) override {
    const Slope slope = slope_of(*turn.id);
    for (InputPart& part : editable_parts(turn)) co_await climb_part(part, slope, turn);
  }

  Slope slope_of(const EntryId& id) {
    const Campaign::Access state = worker_.campaign.lock();
    Slope slope{id.site, state->sites()[id.site].site.kind};
    if (id.is_slot) slope.slot = state->max().map().slots()[id.member].key;
    return slope;
  }

  Task climb_part(InputPart& part, const Slope& slope, const Turn& turn) {
    Runner& runner = worker_.runner;
    Ascent ascent{.input = to_bytes(part.bytes()),
                  .max_length = part.room(worker_.settings.max_length),
                  .most_runs = tuning::annotation_climb_runs,
                  .is_prefix = slope.kind == IJON_KIND_STRDIST || slope.kind == IJON_KIND_MEMDIST};
    const auto height_of = [&](const Run& run) {
      return runner.is_usable(run) ? slope.height_of(run, runner.observer()) : std::nullopt;
    };
    ascent.measure = [&](const Run& run, ByteView input) {
      worker_.consider(run, input, turn);
      return height_of(run);
    };

    Batch batch;
    batch.add(ascent.input);
    Height start;
    const auto see = [&](std::size_t, const Run& run, ByteView) { start = height_of(run); };
    co_await part.run_all(runner, batch, see);
    if (!start) co_return;
    ascent.height = *start;

    const Moved moved = [&](std::optional<std::size_t> position, const Run& run, ByteView) {
      const Height height = height_of(run);
      if (position && height && height != start) ascent.positions.push_back(*position);
      return height != start;
    };
    co_await find_moving_bytes(runner, part, ascent.input, moved);
    ascent.positions.erase(std::unique(ascent.positions.begin(), ascent.positions.end()),
                           ascent.positions.end());
    co_await climb(runner, part, ascent, worker_.random);
  }
};

}  // namespace

std::unique_ptr<Stage> make_annotation_climb_stage(Worker& worker) {
  return std::make_unique<AnnotationClimbStage>(worker, Strategy::annotation_climb);
}

}  // namespace ijon
