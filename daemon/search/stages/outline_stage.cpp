// Finds the gaps of an entry that is text, for the Recombiner. It removes each likely unit, and
// puts a plain word in its place, to see whether the entry still reaches what it was kept for.
#include <algorithm>

#include "search/stages/entry_stage.h"

namespace ijon {
namespace {

class OutlineStage final : public EntryStage {
  using EntryStage::EntryStage;

  bool wants(const Entry& entry, const Site& site) override {
    const ByteView bytes = *entry.bytes;
    return site.kind == IJON_KIND_EDGE && entry.is_major && entry.stage_rounds == 0 &&
           entry.mutants > tuning::mutants_before_outlining &&
           bytes.size() <= tuning::most_outlined_bytes && looks_like_text(bytes);
  }

  Task work_on(Turn turn) override {
    std::vector<InputPart> parts = editable_parts(turn);
    const ByteView text = *turn.entry.bytes;
    if (parts.size() != 1 || parts[0].bytes().size() != text.size()) co_return;
    std::vector<ByteRange> units = likely_units(text);
    while (units.size() > tuning::most_outlined_units) {
      units.erase(units.begin() + static_cast<std::ptrdiff_t>(worker_.random.below(units.size())));
    }
    Batch variants;
    for (const ByteRange& unit : units) {
      Bytes variant = to_bytes(text.first(unit.start));
      const ByteView rest = text.subspan(unit.end());
      variant.insert(variant.end(), rest.begin(), rest.end());
      variants.add(variant);
      const std::uint8_t word = as_text(unit.in(text)) == "1" ? 'a' : '1';
      variant.insert(variant.begin() + static_cast<std::ptrdiff_t>(unit.start), word);
      variants.add(ByteView(variant).first(std::min(variant.size(), worker_.settings.max_length)));
    }
    Outline outline{turn.entry.bytes};
    Observation observation;
    const auto see = [&](std::size_t index, const Run& run, ByteView input) {
      worker_.consider(run, input, turn);
      const ByteRange unit = units[index / 2];
      // An empty unit, as between two brackets, is a gap only if it can be filled.
      if (unit.length == 0 && index % 2 == 0) return;
      worker_.runner.observe(run, observation);
      if (std::ranges::count(observation.features, turn.entry.earned, &Feature::key) != 0 &&
          (outline.gaps.empty() || outline.gaps.back() != unit)) {
        outline.gaps.push_back(unit);
      }
    };
    co_await parts[0].run_all(worker_.runner, variants, see);
    if (!outline.gaps.empty()) worker_.outlines.add(std::move(outline));
  }
};

}  // namespace

std::unique_ptr<Stage> make_outline_stage(Worker& worker) {
  return std::make_unique<OutlineStage>(worker, Strategy::outlines);
}

}  // namespace ijon
