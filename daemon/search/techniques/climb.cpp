#include "search/techniques/climb.h"

#include <algorithm>
#include <map>
#include <set>

#include "mutate/numbers.h"
#include "search/techniques/tuning.h"

namespace ijon {
namespace {

struct Step {
  std::size_t at = 0;
  std::uint64_t amount = 0;
  std::size_t width = 0;  // of the number to add to; 0 to XOR one byte
  bool big_endian = false;
  std::size_t partner_distance = 0;  // if not 0, the number that far on changes too
  std::uint64_t partner_amount = 0;
  bool inserts = false;  // `amount` as a new byte

  auto operator<=>(const Step&) const = default;

  void apply(Bytes& input) const {
    if (inserts) {
      input.insert(input.begin() + static_cast<std::ptrdiff_t>(std::min(at, input.size())),
                   static_cast<std::uint8_t>(amount));
      return;
    }
    change(input, at, amount);
    if (partner_distance != 0) change(input, at + partner_distance, partner_amount);
  }

  void change(Bytes& input, std::size_t start, std::uint64_t by) const {
    input.resize(std::max(input.size(), start + std::max<std::size_t>(width, 1)));
    if (width == 0) {
      input[start] ^= static_cast<std::uint8_t>(by);
    } else {
      add_to_number(std::span(input).subspan(start, width), big_endian, by);
    }
  }
};

// A small change keeps a parser on its path, and at the end of a range such as the digits only one
// of the two does. A large one gets past a mask or a shift. It goes to a letter that is a digit in
// most encodings, since a decoder may read all other bytes alike.
constexpr std::size_t changes_of_a_byte = 3;
std::uint8_t changed_byte(std::uint8_t byte, std::size_t which) {
  if (which < 2) return which == 0 ? byte + 1 : byte - 1;
  return byte >= 'a' && byte <= 'z' ? byte ^ 0xfe : 'e';
}

struct Variant {
  const Run& run;
  ByteView variant;
  ByteView whole_input;
};

// Runs `count` variants of an input, each as `change(index, copy)` makes it, and calls
// `see(index, tried)` for each.
template <class Change, class See>
Task run_variants(Runner& runner, InputPart& part, const Bytes& input, std::size_t count,
                  Change change, See see) {
  Batch batch;
  Bytes variant;
  for (std::size_t first = 0; first < count; first += batch.size()) {
    batch.clear();
    while (first + batch.size() < count && batch.bytes() < tuning::climb_batch_bytes) {
      variant = input;
      change(first + batch.size(), variant);
      batch.add(variant);
    }
    const auto pass_on = [&](std::size_t index, const Run& run, ByteView whole) {
      see(first + index, Variant{run, batch[index], whole});
    };
    co_await part.run_all(runner, batch, pass_on);
  }
}

class Climber {
 public:
  Climber(Runner& runner, InputPart& part, Ascent& ascent, Random& random)
      : runner_(runner), part_(part), ascent_(ascent) {
    std::vector<std::size_t>& positions = ascent.positions;
    while (positions.size() > tuning::most_climb_positions) {
      std::swap(positions[random.below(positions.size())], positions.back());
      positions.pop_back();
    }
    std::ranges::sort(positions);
    for (const std::size_t position : positions) include(position);
  }

  Task run() {
    enum : std::uint8_t { small_steps, sums, values, kinds };
    std::size_t gains = 0;
    std::size_t fruitless_runs = 0;
    const Cost start = runner_.spent();
    const auto goes_on = [&] {
      return ascent_.height < ascent_.top && fruitless_runs < ascent_.most_runs &&
             gains < tuning::most_climb_gains &&
             (!ascent_.most_cost || runner_.spent() - start < *ascent_.most_cost);
    };
    for (int kind = small_steps, failures = 0; failures < kinds && goes_on();) {
      const std::uint64_t before = ascent_.height;
      if (kind == small_steps && ascent_.is_distance) co_await leap();
      if (ascent_.height == ascent_.top) break;
      steps_.clear();
      if (kind == small_steps) list_small_steps();
      if (kind == sums) list_sums();
      if (kind == values) list_values();
      co_await take_best_steps();
      if (kind == values) note_terminator();
      if (ascent_.height > before) {
        const bool is_crawling =
            ascent_.is_distance &&
            ascent_.height - before < (ascent_.top - before) / tuning::most_steps_to_a_goal;
        if (is_crawling) fruitless_runs += steps_.size();
        gains++;
        failures = 0;
        unswept_ = positions_;
        continue;
      }
      fruitless_runs += steps_.size();
      if (kind == values && !unswept_.empty()) continue;
      failures++;
      kind = (kind + 1) % kinds;
    }
  }

  Task run_in_pairs() {
    list_pairs();
    for (std::size_t gains = 0; gains < tuning::most_climb_gains; gains++) {
      const std::uint64_t before = ascent_.height;
      co_await take_best_steps();
      if (ascent_.height == before || ascent_.height == ascent_.top) break;
    }
  }

 private:
  // The next byte is included too. Where the number is the length of a matching prefix, that byte
  // is the one to get right, although changing it from one wrong value to another moves nothing.
  void include(std::size_t position) {
    for (const std::size_t each : {position, position + 1}) {
      if (each < ascent_.max_length && positions_.insert(each).second) unswept_.insert(each);
    }
  }

  // Most numbers are a field times a factor, plus something. One step of a field's lowest byte
  // shows the factor, and so how far the field has to go.
  Task leap() {
    const std::uint64_t base = ascent_.height;
    steps_.clear();
    for (const std::size_t at : positions_) {
      for (const std::uint64_t amount : {std::uint64_t{1}, UINT64_MAX})
        steps_.push_back({at, amount, 1});
    }
    std::vector<Step> leaps;
    const auto take = [&](std::size_t index, Bytes& input) { steps_[index].apply(input); };
    const auto see = [&](std::size_t index, const Variant& tried) {
      const Height height = ascent_.measure(tried.run, tried.whole_input);
      if (!height || *height == base) return;
      const std::uint64_t slope = std::max(*height, base) - std::min(*height, base);
      const std::uint64_t count = (ascent_.top - base) / slope;
      const std::uint64_t direction = *height > base ? steps_[index].amount : -steps_[index].amount;
      add_leaps(leaps, steps_[index].at, count, direction);
    };
    co_await run_variants(runner_, part_, ascent_.input, steps_.size(), take, see);
    std::ranges::sort(leaps);
    leaps.erase(std::ranges::unique(leaps).begin(), leaps.end());
    steps_ = std::move(leaps);
    co_await take_best_steps();
  }

  // For each field whose lowest byte is at that offset, and which is wide enough for the count.
  void add_leaps(std::vector<Step>& leaps, std::size_t at, std::uint64_t count,
                 std::uint64_t direction) const {
    for (const std::size_t width : {1, 2, 4, 8}) {
      if (width < 8 && count >> (8 * width) != 0) continue;
      for (const std::uint64_t amount : {count * direction, (count + 1) * direction}) {
        if (at + width <= ascent_.input.size()) leaps.push_back({at, amount, width, false});
        if (width > 1 && at + 1 >= width) leaps.push_back({at + 1 - width, amount, width, true});
      }
      // A wider field differs only by a carry.
      if (count >> (4 * width) == 0 && width > 1) break;
    }
  }

  void list_small_steps() {
    for (const std::size_t at : positions_) {
      for (unsigned bit = 0; bit < 8; bit++) steps_.push_back({at, 1U << bit});
      steps_.push_back({at, 1, 1});
      steps_.push_back({at, UINT64_MAX, 1});
    }
  }

  // Reads each stretch of neighbouring positions as numbers, the widest first, and adds and
  // subtracts every power of two.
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

  // Reads the positions as numbers of each width, and pairs each number with the next.
  void list_pairs() {
    const std::vector<std::size_t>& moving = ascent_.positions;
    for (const std::size_t width : {1, 2, 4, 8}) {
      for (std::size_t index = 0; index + 2 * width <= moving.size(); index += width) {
        const std::size_t at = moving[index];
        const std::size_t distance = moving[index + width] - at;
        if (at + distance + width > ascent_.input.size()) break;
        for (std::size_t bit = 0; bit < 8 * width; bit++) {
          const std::uint64_t amount = std::uint64_t{1} << bit;
          const std::uint64_t in_byte = 1U << bit % 8;
          steps_.push_back({at + bit / 8, in_byte, 0, false, distance, in_byte});
          for (unsigned way = 0; way < (width == 1 ? 4 : 8); way++) {
            steps_.push_back({at, way % 2 == 0 ? amount : -amount, width, way >= 4, distance,
                              way / 2 % 2 == 0 ? amount : -amount});
          }
        }
      }
    }
  }

  // Every value of one byte. The bytes take turns, from the last.
  void list_values() {
    if (unswept_.empty()) return;
    const std::size_t at = unswept_.extract(std::prev(unswept_.end())).value();
    const Bytes& input = ascent_.input;
    const bool inserts =
        at < input.size() && input[at] == terminator_ && input.size() < ascent_.max_length;
    for (unsigned change = 0; change < 256; change++)
      steps_.push_back({.at = at, .amount = change, .inserts = inserts});
  }

  // If the number is lost with every other value of a byte, that byte may end the operand. The
  // operand then grows by a new byte before it.
  void note_terminator() {
    if (steps_.empty() || terminator_ || measured_ > tuning::most_values_of_a_terminator) return;
    const std::size_t at = steps_[0].at;
    if (at >= ascent_.input.size()) return;
    terminator_ = ascent_.input[at];
    unswept_.insert(at);
  }

  Task take_best_steps() {
    const Bytes start = ascent_.input;
    measured_ = 0;
    const std::uint64_t base = ascent_.height;
    std::map<std::size_t, std::pair<std::uint64_t, std::size_t>> best_by_position;
    const auto measure = [&](const Variant& tried) {
      const Height height = ascent_.measure(tried.run, tried.whole_input);
      measured_ += height ? 1 : 0;
      if (height > ascent_.height) {
        ascent_.height = *height;
        ascent_.input = to_bytes(tried.variant);
      }
      return height;
    };
    const auto take_one = [&](std::size_t index, Bytes& input) { steps_[index].apply(input); };
    const auto see_one = [&](std::size_t index, const Variant& tried) {
      const Height height = measure(tried);
      if (height <= base) return;
      auto& best = best_by_position[steps_[index].at];
      best = std::max(best, {*height, index});
    };
    co_await run_variants(runner_, part_, start, steps_.size(), take_one, see_one);

    std::vector<std::pair<std::uint64_t, std::size_t>> helpful;
    for (const auto& [position, best] : best_by_position) {
      helpful.push_back(best);
      include(position);
      // The bytes after it may have matched already, and then the first wrong one lies further on.
      if (ascent_.is_prefix) include(position + (best.first - base) - 1);
    }
    if (helpful.size() < 2) co_return;
    std::ranges::sort(helpful, std::greater{});
    const auto take_many = [&](std::size_t index, Bytes& input) {
      for (std::size_t each = 0; each < index + 2; each++)
        steps_[helpful[each].second].apply(input);
    };
    const auto see_many = [&](std::size_t, const Variant& tried) { measure(tried); };
    co_await run_variants(runner_, part_, start, helpful.size() - 1, take_many, see_many);
  }

  Runner& runner_;
  InputPart& part_;
  Ascent& ascent_;
  std::set<std::size_t> positions_;
  std::set<std::size_t> unswept_;
  std::vector<Step> steps_;
  std::size_t measured_ = 0;  // the steps of the last round whose runs had the number
  std::optional<std::uint8_t> terminator_;
};

}  // namespace

Task find_moving_bytes(Runner& runner, InputPart& part, const Bytes& input, const Moved& moved) {
  const std::size_t block =
      (input.size() + tuning::most_tested_blocks - 1) / tuning::most_tested_blocks;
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
    const auto see = [&](std::size_t index, const Variant& tried) {
      if (!moved(std::nullopt, tried.run, tried.whole_input)) return;
      for (std::size_t at = index * block;
           at < end_of(index) && positions.size() < 2 * tuning::most_tested_blocks; at++) {
        positions.push_back(at);
      }
    };
    co_await run_variants(runner, part, input, (input.size() + block - 1) / block, change, see);
  }
  const auto change = [&](std::size_t index, Bytes& variant) {
    std::uint8_t& byte = variant[positions[index / changes_of_a_byte]];
    byte = changed_byte(byte, index % changes_of_a_byte);
  };
  const auto see = [&](std::size_t index, const Variant& tried) {
    moved(positions[index / changes_of_a_byte], tried.run, tried.whole_input);
  };
  co_await run_variants(runner, part, input, changes_of_a_byte * positions.size(), change, see);
}

Task climb_in_pairs(Runner& runner, InputPart& part, Ascent& ascent, Random& random) {
  Climber climber(runner, part, ascent, random);
  co_await climber.run_in_pairs();
}

Task climb(Runner& runner, InputPart& part, Ascent& ascent, Random& random) {
  Climber climber(runner, part, ascent, random);
  co_await climber.run();
}

}  // namespace ijon
