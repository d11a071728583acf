// Hill climbing over an input's bytes: find those that move a number, then step them its way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "search/running/runner.h"
#include "support/random.h"
#include "support/task.h"

namespace ijon {

// Changes each byte of the input in turn, and shows `moved(position, run)` the result. In a long
// input it first changes whole blocks, with no position, and looks only into those for which that
// is true.
using Moved = std::function<bool(std::optional<std::size_t>, const Run&)>;
Task probe(Runner& bench, const Bytes& input, const Moved& moved);

// Greater is better; none if the run did not get there.
using Height = std::optional<std::uint64_t>;

struct Ascent {
  std::function<Height(const Run&, ByteView)> measure;
  Bytes input;  // these two follow the climb
  std::uint64_t height = 0;
  std::vector<std::size_t> positions;  // that move the height
  std::uint64_t summit = UINT64_MAX;
  std::size_t max_length = 0;
  std::size_t most_runs = 0;  // beyond those that each gain earns
};

// Ends at the summit, or where no step helps. Steps are bit flips, sums with carries in both byte
// orders, and every value of a byte. All that help are tried together, so a round can gain on every
// byte at once.
Task climb(Runner& bench, Ascent& ascent, Random& random);

}  // namespace ijon
