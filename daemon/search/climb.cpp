#include "search/climb.h"

#include <algorithm>
#include <map>
#include <set>

#include "mutate/numbers.h"

namespace ijon {
namespace {

constexpr std::size_t most_probes = 256;
constexpr std::size_t most_positions = 64;
// A batch of long inputs is run in parts.
constexpr std::size_t most_batch_bytes = 4 * limits::mebibyte;

struct Step {
  std::size_t at = 0;
  std::uint64_t amount = 0;
  std::size_t width = 0;  // of the number to add to; 0 to XOR one byte
  bool big_endian = false;

  void apply(Bytes& input) const {
    input.resize(std::max(input.size(), at + std::max<std::size_t>(width, 1)));
    if (width == 0) {
      input[at] ^= static_cast<std::uint8_t>(amount);
    } else {
      add_to_number(std::span(input).subspan(at, width), big_endian, amount);
    }
  }
};

// Runs `count` variants of an input, each as `change(index, copy)` makes it.
template <class Change, class See>
Task run_variants(Runner& bench, const Bytes& input, std::size_t count, Change change, See see) {
  Batch batch;
  Bytes variant;
  for (std::size_t first = 0; first < count; first += batch.size()) {
    batch.clear();
    while (first + batch.size() < count && batch.bytes() < most_batch_bytes) {
      variant = input;
      change(first + batch.size(), variant);
      batch.add(variant);
    }
    const auto pass_on = [&](std::size_t index, const Run& run) {
      see(first + index, run, batch[index]);
    };
    co_await bench.run_all(batch, pass_on);
  }
}

class Climber {
 public:
  Climber(Runner& bench, Ascent& ascent, Random& random) : bench_(bench), ascent_(ascent) {
    std::vector<std::size_t>& positions = ascent.positions;
    while (positions.size() > most_positions) {
      std::swap(positions[random.below(positions.size())], positions.back());
      positions.pop_back();
    }
    for (const std::size_t position : positions) include(position);
  }

  Task run() {
    constexpr int kinds = 3;
    constexpr std::size_t most_gains = 256;
    std::size_t gains = 0;
    std::size_t fruitless_runs = 0;
    for (int kind = 0, failures = 0; failures < kinds && ascent_.height < ascent_.summit &&
                                     fruitless_runs < ascent_.most_runs && gains < most_gains;) {
      const std::uint64_t before = ascent_.height;
      steps_.clear();
      if (kind == 0) list_small_steps();
      if (kind == 1) list_sums();
      if (kind == 2) list_values();
      co_await take_best_steps();
      if (ascent_.height > before) {
        gains++;
        failures = 0;
        unswept_ = positions_;
        continue;
      }
      fruitless_runs += steps_.size();
      if (kind == 2 && !unswept_.empty()) continue;
      failures++;
      kind = (kind + 1) % kinds;
    }
  }

 private:
  // A prefix that matches grows at the byte after it, which no probe shows.
  void include(std::size_t position) {
    for (const std::size_t each : {position, position + 1}) {
      if (each < ascent_.max_length && positions_.insert(each).second) unswept_.insert(each);
    }
  }

  void list_small_steps() {
    for (const std::size_t at : positions_) {
      for (unsigned bit = 0; bit < 8; bit++) steps_.push_back({at, 1U << bit});
      steps_.push_back({at, 1, 1});
      steps_.push_back({at, UINT64_MAX, 1});
    }
  }

  // The widest number at the start of each stretch of positions, and after it.
  void list_sums() {
    for (auto position = positions_.begin(); position != positions_.end();) {
      const std::size_t at = *position;
      std::size_t length = 0;
      while (length < 8 && positions_.contains(at + length)) length++;
      const std::size_t width = std::bit_floor(length);
      std::advance(position, width);
      for (std::size_t bit = 0; bit < 8 * width && width > 1; bit++) {
        for (const bool big_endian : {false, true}) {
          steps_.push_back({at, std::uint64_t{1} << bit, width, big_endian});
          steps_.push_back({at, -(std::uint64_t{1} << bit), width, big_endian});
        }
      }
    }
  }

  // One byte at a time, from the last.
  void list_values() {
    if (unswept_.empty()) return;
    const std::size_t at = unswept_.extract(std::prev(unswept_.end())).value();
    for (unsigned change = 0; change < 256; change++) steps_.push_back({at, change});
  }

  Task take_best_steps() {
    const Bytes start = ascent_.input;
    const std::uint64_t base = ascent_.height;
    std::map<std::size_t, std::pair<std::uint64_t, std::size_t>> best_by_position;
    const auto measure = [&](const Run& run, ByteView input) {
      const Height height = ascent_.measure(run, input);
      if (height > ascent_.height) {
        ascent_.height = *height;
        ascent_.input = to_bytes(input);
      }
      return height;
    };
    const auto take_one = [&](std::size_t index, Bytes& input) { steps_[index].apply(input); };
    const auto see_one = [&](std::size_t index, const Run& run, ByteView input) {
      const Height height = measure(run, input);
      if (height <= base) return;
      auto& best = best_by_position[steps_[index].at];
      best = std::max(best, {*height, index});
    };
    co_await run_variants(bench_, start, steps_.size(), take_one, see_one);

    std::vector<std::pair<std::uint64_t, std::size_t>> helpful;
    for (const auto& [position, best] : best_by_position) {
      helpful.push_back(best);
      include(position);
    }
    if (helpful.size() < 2) co_return;
    std::ranges::sort(helpful, std::greater{});
    const auto take_many = [&](std::size_t index, Bytes& input) {
      for (std::size_t each = 0; each < index + 2; each++)
        steps_[helpful[each].second].apply(input);
    };
    const auto see_many = [&](std::size_t, const Run& run, ByteView input) { measure(run, input); };
    co_await run_variants(bench_, start, helpful.size() - 1, take_many, see_many);
  }

  Runner& bench_;
  Ascent& ascent_;
  std::set<std::size_t> positions_;
  std::set<std::size_t> unswept_;
  std::vector<Step> steps_;
};

}  // namespace

Task probe(Runner& bench, const Bytes& input, const Moved& moved) {
  const std::size_t block = (input.size() + most_probes - 1) / most_probes;
  std::vector<std::size_t> positions;
  if (block <= 1) {
    for (std::size_t at = 0; at < input.size(); at++) positions.push_back(at);
  } else {
    const auto end_of = [&](std::size_t index) {
      return std::min((index + 1) * block, input.size());
    };
    const auto change = [&](std::size_t index, Bytes& variant) {
      for (std::size_t at = index * block; at < end_of(index); at++) variant[at] ^= 1U + at % 7;
    };
    const auto see = [&](std::size_t index, const Run& run, ByteView) {
      if (!moved(std::nullopt, run)) return;
      for (std::size_t at = index * block; at < end_of(index) && positions.size() < 2 * most_probes;
           at++) {
        positions.push_back(at);
      }
    };
    co_await run_variants(bench, input, (input.size() + block - 1) / block, change, see);
  }
  // A small change keeps a parser on its path, and a large one gets past a mask or a shift.
  const auto change = [&](std::size_t index, Bytes& variant) {
    variant[positions[index / 2]] ^= index % 2 == 0 ? 0x01 : 0xfe;
  };
  const auto see = [&](std::size_t index, const Run& run, ByteView) {
    moved(positions[index / 2], run);
  };
  co_await run_variants(bench, input, 2 * positions.size(), change, see);
}

Task climb(Runner& bench, Ascent& ascent, Random& random) {
  Climber climber(bench, ascent, random);
  co_await climber.run();
}

}  // namespace ijon
