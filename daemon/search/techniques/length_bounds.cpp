#include "search/techniques/length_bounds.h"

#include <cmath>
#include <map>
#include <set>

#include "mutate/numbers.h"
#include "mutate/operands/comparison.h"

namespace ijon {
namespace {

// The first operand less the second, by a comparison's place and its number among those there.
using Gaps = std::map<std::pair<std::uint64_t, std::size_t>, double>;

Gaps gaps_in(const Run& run) {
  Gaps gaps;
  KeyMap<std::size_t> occurrences;
  for (const ijon_comparison& record : run.comparisons) {
    const Comparison comparison(record);
    if (!comparison.is_numeric() || comparison.kind() == IJON_COMPARISON_REALS) continue;
    const std::uint64_t gap =
        load_number(comparison.a(), false) - load_number(comparison.b(), false);
    gaps[{comparison.place(), occurrences[ijon_simple_hash(comparison.place())]++}] =
        static_cast<double>(sign_extend(gap, comparison.a().size()));
  }
  return gaps;
}

// `after` are the gaps once the stretch has grown. For each that has moved, this gives the length
// at which it would close, and those at which it would be 1 either way.
std::set<std::size_t> bounds_of(std::size_t length, const Gaps& before, const Gaps& after,
                                std::size_t most) {
  std::set<std::size_t> bounds;
  for (const auto& [comparison, gap] : before) {
    const auto moved = after.find(comparison);
    if (moved == after.end() || moved->second == gap) continue;
    const double bytes_per_step = tuning::narrow_field_growth / (moved->second - gap);
    const double closing = static_cast<double>(length) - gap * bytes_per_step;
    const double step = std::max(std::abs(bytes_per_step), 1.0);
    for (const double bound : {closing - step, closing, closing + step}) {
      if (bound >= 0 && bound <= static_cast<double>(most))
        bounds.insert(static_cast<std::size_t>(std::round(bound)));
    }
  }
  bounds.erase(length);
  return bounds;
}

}  // namespace

Task try_length_bounds(Worker& worker, InputPart& part, const Turn& turn,
                       const MeasuredInput& measured) {
  co_await worker.start_cmplog();
  const ByteView input = *measured.bytes;
  const std::size_t room =
      std::min(part.room(worker.settings.max_length) - input.size(), tuning::most_stretch_growth);
  Batch grown;
  grown.add(input);
  for (const SizeField& field : measured.size_fields)
    grown.add(with_length(measured, field.stretch,
                          field.stretch.length + tuning::narrow_field_growth, 0));

  Gaps before;
  Batch variants;
  const auto plan = [&](std::size_t index, const Run& run, ByteView) {
    if (index == 0) {
      before = gaps_in(run);
      return;
    }
    const ByteRange stretch = measured.size_fields[index - 1].stretch;
    for (const std::size_t length :
         bounds_of(stretch.length, before, gaps_in(run), stretch.length + room)) {
      if (variants.size() >= tuning::most_replacements ||
          variants.bytes() >= tuning::solver_batch_bytes)
        break;
      // A zero would end a string, and any other byte may be a wrong number.
      for (const std::uint8_t filler : {'\0', 'a'}) {
        if (filler == 0 || length > stretch.length)
          variants.add(with_length(measured, stretch, length, filler));
      }
    }
  };
  co_await part.run_all(*worker.cmplog, grown, plan);
  const auto see = [&](std::size_t, const Run& run, ByteView whole) {
    worker.consider(run, whole, turn);
    worker.runner.check_on_twins(run, whole);
  };
  co_await part.run_all(worker.runner, variants, see);
}

}  // namespace ijon
