#include "mutate/mutator.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "mutate/tuning.h"

namespace ijon {
namespace {

constexpr std::uint8_t rewound = Recipe::rewound;

std::size_t draw_length(std::size_t scale, Random& random) {
  constexpr auto& limits = tuning::scale_limits;
  if (scale == 0) return limits[0];
  if (scale < limits.size()) {
    return limits[scale - 1] + 1 + random.below(limits[scale] - limits[scale - 1]);
  }
  // The chance of a length above n falls as 1/n. So any length can come up, and the mean stays
  // small.
  constexpr std::size_t steps = std::size_t{1} << 20;
  return limits.back() * steps / (1 + random.below(steps));
}

std::size_t draw_position(Placement placement, const Parent& parent, std::size_t size,
                          Random& random) {
  const std::size_t reach =
      std::min<std::uint64_t>(size,
                              tuning::end_reach + parent.misses / tuning::misses_per_end_byte) +
      1;
  switch (placement) {
    case Placement::end: return size - random.mostly_small(reach);
    case Placement::head:
      return random.mostly_small(std::min<std::size_t>(size, tuning::head_bytes));
    case Placement::hot:
      if (parent.focus.hot_count > 0) {
        const std::size_t hot = parent.focus.hot[random.below(parent.focus.hot_count)];
        const std::size_t away = random.one_in(tuning::one_exactly_hot_in)
                                     ? 0
                                     : random.mostly_small(tuning::hot_reach + 1);
        const std::size_t position =
            random.one_in(tuning::one_before_hot_in) ? hot - away : hot + away;
        if (position <= size) return position;
      }
      [[fallthrough]];
    default: return random.below(size + 1);
  }
}

}  // namespace

Mutator::Mutator(std::size_t max_length, bool is_for_goal, Without without)
    : max_length_(max_length),
      edits_(priors_of(all_edits(), &Edit::prior, without)),
      depths_(is_for_goal ? Odds(tuning::goal_depth_priors) : Odds(tuning::depth_priors)),
      scales_(tuning::scale_priors),
      placements_(tuning::placement_priors),
      tails_(tuning::tail_priors),
      tail_edits_(priors_of(all_edits(), &Edit::tail_prior, without)),
      snippets_(tuning::most_snippets) {}

Recipe Mutator::choose(const Parent& parent, Random& random) const {
  std::uint64_t luck = random.next();
  const bool is_stale = parent.misses > tuning::misses_of_a_stale_entry && luck % 2 == 0;
  const auto draw = [&](const Odds& odds) {
    const auto byte = static_cast<std::uint8_t>(luck >>= 8);
    return is_stale ? odds.draw_unlearnt(byte) : odds.draw(byte);
  };
  Recipe recipe{draw(edits_),      draw(depths_), draw(scales_),
                draw(placements_), draw(tails_),  draw(tail_edits_)};
  // The two bits that are left say, one time in four, to mutate where this entry last paid.
  if (luck >> 14 == 0) recipe.placement = static_cast<std::uint8_t>(parent.focus.placement);
  recipe.shape = static_cast<std::uint32_t>(random.next());
  if (recipe.depth == rewound) recipe.tail = 0;
  if (recipe.depth == 0 && recipe.tail == 0) recipe.tail = recipe.scale + 1;
  recipe.strategy =
      after(first_strategy_, recipe.edit_count() != 0 ? recipe.edit : recipe.tail_edit);
  return recipe;
}

void Mutator::mutate(const Recipe& recipe, const Parent& parent, Material& material, Random& random,
                     Batch& batch) const {
  Random shape(recipe.shape);
  const std::size_t length = draw_length(recipe.scale, shape);
  std::size_t tail = recipe.tail != 0 ? draw_length(recipe.tail - 1U, shape) : 0;
  std::size_t lost = 0;
  if (recipe.depth == rewound) {
    const std::uint64_t reach =
        tuning::rewind_reach + parent.misses / tuning::misses_per_rewound_byte;
    lost = random.below(std::min<std::uint64_t>(parent.bytes.size(), reach) + 1);
    tail = lost + tuning::rewind_extension + random.below(tuning::rewind_extension);
  }
  const std::size_t spare =
      parent.size_fields.empty() ? tuning::spare_bytes : tuning::spare_bytes_for_stretches;
  const std::size_t wanted =
      parent.bytes.size() + material.partner.size() + 2 * length + tail + spare;
  Draft draft{batch.open(std::min(wanted, max_length_))};
  draft.size = std::min(parent.bytes.size() - lost, max_length_);
  if (draft.size > 0) std::memcpy(draft.buffer.data(), parent.bytes.data(), draft.size);

  if (!parent.size_fields.empty() && !shape.one_in(tuning::one_wrong_length_in)) {
    size_fields_.assign(parent.size_fields.begin(), parent.size_fields.end());
    draft.size_fields = &size_fields_;
  }

  material.bytes = &bytes_;
  material.snippets = snippets_.all();
  const std::span<const Edit> edits = all_edits();
  const auto placement = static_cast<Placement>(recipe.placement);
  for (unsigned count = recipe.edit_count(), done = 0; done < count; done++) {
    const std::size_t edit = done == 0 ? recipe.edit : edits_.draw(shape.next() & 0xffU);
    edits[edit].apply(draft, draw_position(placement, parent, draft.size, random),
                      done == 0 ? length : 1 + shape.mostly_small(length), material, random);
  }
  // An entry was trimmed to end where its progress ends. If a change gets the program further, the
  // program needs more bytes to show it.
  if (tail != 0) edits[recipe.tail_edit].apply(draft, draft.size, tail, material, random);
  batch.close(draft.size);
}

void Mutator::reward(const Recipe& recipe, float worth, ByteView change) {
  depths_.reward(recipe.depth, worth);
  if (recipe.depth != rewound) tails_.reward(recipe.tail, worth);
  if (recipe.edit_count() != 0) {
    edits_.reward(recipe.edit, worth);
    scales_.reward(recipe.scale, worth);
    placements_.reward(recipe.placement, worth);
  }
  if (recipe.has_tail()) tail_edits_.reward(recipe.tail_edit, worth);
  if (worth < 1) return;
  bytes_.reward(change);
  if (change.size() >= tuning::least_snippet_bytes && change.size() <= tuning::most_snippet_bytes) {
    snippets_.add(change);
  }
}

void Mutator::penalise(ByteView change) {
  if (change.empty()) return;
  bytes_.penalise(change.front());
  snippets_.remove_prefixes_of(change);
}

}  // namespace ijon
