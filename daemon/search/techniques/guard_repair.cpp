#include "search/techniques/guard_repair.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "mutate/numbers.h"
#include "mutate/operands/replacements.h"
#include "mutate/stretches.h"
#include "mutate/tuning.h"

namespace ijon {
namespace {

// The part of a length field by which it is found. A wider field has it as its low half.
constexpr std::size_t length_bytes = sizeof(std::uint16_t);

// The nearest comparison, up to and including the goal, in which two variables were equal.
std::optional<std::size_t> guard_of(std::span<const Comparison> comparisons, std::size_t goal) {
  for (std::size_t index = goal + 1; index-- > 0 && goal - index <= tuning::guard_reach;) {
    const Comparison& comparison = comparisons[index];
    if (comparison.is_numeric() && !comparison.has_constant() && comparison.is_equal())
      return index;
  }
  return std::nullopt;
}

// The offsets of the fields that hold the guard's value, perhaps plus a header's size.
std::vector<std::size_t> length_fields_of(ByteView input, const Comparison& guard) {
  const std::uint64_t value = load_number(guard.a(), false);
  std::vector<std::size_t> offsets;
  if (value < tuning::least_long_length || value > UINT16_MAX) return offsets;
  for (std::size_t at = 0; at + length_bytes <= input.size(); at++) {
    const auto holds_value = [&](bool big_endian) {
      return load_number(input.subspan(at, length_bytes), big_endian) - value <=
             tuning::longest_header;
    };
    if (holds_value(false) || holds_value(true)) offsets.push_back(at);
  }
  return offsets;
}

bool has_room(const Batch& batch) {
  return batch.size() < tuning::most_replacements && batch.bytes() < tuning::solver_batch_bytes;
}

std::pair<std::size_t, std::size_t> surroundings(ByteView input, std::size_t offset) {
  return {offset - std::min(offset, tuning::tied_field_reach),
          std::min(offset + tuning::tied_field_reach, input.size())};
}

// Adds a variant for each field near that offset, of any width and byte order, to which `change`
// gives another value. A field is left to a narrower one unless its upper half changes.
template <class Change>
void add_changed_fields(ByteView input, std::size_t offset, Batch& batch, const Change& change) {
  const auto [start, end] = surroundings(input, offset);
  for (const std::size_t width : {1, 2, 4}) {
    for (std::size_t at = start; at + width <= end && has_room(batch); at++) {
      for (const bool big_endian : {false, true}) {
        const std::uint64_t value = load_number(input.subspan(at, width), big_endian);
        const std::uint64_t changed = change(ByteRange{at, width}, value);
        const bool needs_width = (changed ^ value) >> (8 * (width / 2)) != 0;
        if (needs_width && changed >> (8 * width) == 0 && (width > 1 || !big_endian))
          store_number(batch.add(input).subspan(at, width), big_endian, changed);
      }
    }
  }
}

}  // namespace

// A pair is tried in the 1st, 2nd, 4th... trace that has it, so that one with no tie costs ever
// less.
bool GuardRepair::is_due(const Comparison& goal, const Comparison& guard) {
  const std::uint64_t pair = ijon_simple_hash(goal.question() + guard.place());
  return !std::exchange(is_in_trace_[pair], true) && std::has_single_bit(++sightings_[pair]);
}

// The guard may see the tied field less a header's size, and then its operand is nowhere in the
// input. The field must still move as far as the other operand did, and it is usually near.
void GuardRepair::add_shifted_fields(ByteView input, ByteView variant, const Comparison& before,
                                     const Comparison& now) {
  const std::uint64_t a = load_number(now.a(), false);
  const std::uint64_t b = load_number(now.b(), false);
  const std::uint64_t shift =
      sign_extend(std::ranges::equal(now.a(), before.a()) ? b - a : a - b, now.a().size());
  const auto changed =
      static_cast<std::size_t>(std::ranges::mismatch(input, variant).in2 - variant.begin());
  add_changed_fields(variant, changed, repairs_,
                     [&](ByteRange, std::uint64_t value) { return value + shift; });
}

// The first count to pass its guard is a random one, and so is large. Trimming cannot lower it.
void GuardRepair::add_small_counts(ByteView input, std::size_t length_field) {
  for (std::uint64_t count = 1; count <= tuning::most_small_count; count++) {
    add_changed_fields(input, length_field, variants_, [&](ByteRange field, std::uint64_t value) {
      const bool is_length =
          field.start < length_field + length_bytes && field.end() > length_field;
      return is_length ? value : std::min(value, count);
    });
  }
}

Task GuardRepair::repair_variants(InputPart& part, const Turn& turn, ByteView input,
                                  Sighting guard) {
  repairs_.clear();
  Replacer replacer(part.room(worker_.settings.max_length), worker_.random, repairs_,
                    worker_.operands);
  const auto repair = [&](std::size_t index, const Run& run, ByteView) {
    const std::optional<Comparison> now = guard.in(run);
    if (!now || now->is_equal() || !has_room(repairs_)) return;
    replacer.replace(variants_[index], *now);
    add_shifted_fields(input, variants_[index], guard.comparison, *now);
  };
  part.watch(guard.comparison.place());
  co_await part.run_all(*worker_.cmplog, variants_, repair);

  const auto evaluate = [&](std::size_t, const Run& run, ByteView whole) {
    worker_.consider(run, whole, turn);
  };
  co_await part.run_all(worker_.runner, repairs_, evaluate);
}

Task GuardRepair::run(InputPart& part, const Turn& turn, ByteView input,
                      std::span<const Comparison> comparisons) {
  is_in_trace_.clear();
  std::size_t tried = 0;
  for (std::size_t index = comparisons.size(); index-- > 0 && tried < tuning::most_guarded_goals;) {
    const Comparison& comparison = comparisons[index];
    const std::optional<std::size_t> guard = guard_of(comparisons, index);
    if (!guard || comparison.kind() == IJON_COMPARISON_CASE) continue;
    variants_.clear();
    if (*guard == index) {
      const std::vector<std::size_t> fields = length_fields_of(input, comparison);
      if (fields.empty() || !is_due(comparison, comparison)) continue;
      for (const std::size_t field : fields) add_small_counts(input, field);
    } else {
      if (!comparison.is_numeric() || comparison.is_equal() ||
          !is_due(comparison, comparisons[*guard]))
        continue;
      Replacer replacer(part.room(worker_.settings.max_length), worker_.random, variants_,
                        worker_.operands);
      replacer.replace(input, comparison);
    }
    tried++;
    co_await repair_variants(part, turn, input, Sighting::of(comparisons, *guard));
  }
}

}  // namespace ijon
