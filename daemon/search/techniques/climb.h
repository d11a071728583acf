// Hill climbing over an input's bytes: find those that move a number, then step them its way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "search/formats/input_part.h"
#include "support/random.h"
#include "support/task.h"

namespace ijon {

// Changes each byte of `input`, which is a variant of the part, and calls `moved` with its
// position and the result. In a long input it first changes whole blocks, and calls `moved` with no
// position. It then looks only into the blocks for which that returned true.
using Moved = std::function<bool(std::optional<std::size_t>, const Run&, ByteView whole_input)>;
Task find_moving_bytes(Runner& runner, InputPart& part, const Bytes& input, const Moved& moved);

// Greater is better; none if the run did not get there.
using Height = std::optional<std::uint64_t>;

struct Ascent {
  std::function<Height(const Run&, ByteView whole_input)> measure;
  Bytes input;  // a variant of the part; it and its height follow the climb
  std::uint64_t height = 0;
  std::vector<std::size_t> positions;  // that move the height
  std::uint64_t top = UINT64_MAX;
  std::size_t max_length = 0;
  std::size_t most_runs = 0;  // that bring no gain
  std::optional<Cost> most_cost;
  bool is_distance = false;  // the height falls short of `top` by the distance to the goal
  bool is_prefix = false;    // the height is the length of a matching prefix
};

// Ends at the top, or where no step helps. Steps are bit flips, sums with carries in both byte
// orders, and every value of a byte. Towards a distance, there are also leaps along the slope that
// a step of 1 has shown. All that help are tried together, so a round can gain on every
// byte at once.
Task climb(Runner& runner, InputPart& part, Ascent& ascent, Random& random);

// As `climb`, but each step changes two bytes so that their sum, difference or xor stays the same.
// That keeps an earlier comparison of the same bytes true.
Task climb_in_pairs(Runner& runner, InputPart& part, Ascent& ascent, Random& random);

}  // namespace ijon
