#include "search/records/terminators.h"

#include <map>
#include <set>

#include "mutate/operands/comparison.h"
#include "mutate/stretches.h"
#include "search/records/hit_counts.h"
#include "search/records/tuning.h"

namespace ijon {
namespace {

constexpr std::size_t byte_values = UINT8_MAX + 1;

// What one byte does that nearly no other does.
struct Effect {
  std::size_t size = 0;  // the counts that it raises
  std::uint64_t identity = 0;
};

std::array<Effect, byte_values> effects_of(const std::vector<HitCounts>& counts) {
  std::map<std::uint64_t, std::array<std::uint32_t, byte_values>> by_key;
  for (std::size_t byte = 0; byte < byte_values; byte++) {
    for (const auto& [key, count] : counts[byte].items()) by_key[key][byte] = count;
  }
  std::array<Effect, byte_values> effects;
  for (const auto& [key, by_byte] : by_key) {
    std::array<std::uint32_t, byte_values> sorted = by_byte;
    std::ranges::nth_element(sorted, sorted.begin() + tuning::most_like_terminators,
                             std::greater{});
    for (std::size_t byte = 0; byte < byte_values; byte++) {
      if (by_byte[byte] <= sorted[tuning::most_like_terminators]) continue;
      effects[byte].size++;
      effects[byte].identity += ijon_simple_hash(key);
    }
  }
  return effects;
}

bool treats_most_bytes_alike(const std::vector<HitCounts>& counts) {
  const auto is_like_a_letter = [&](const HitCounts& each) {
    return each.items() == counts['q'].items();
  };
  return static_cast<std::size_t>(std::ranges::count_if(counts, is_like_a_letter)) >=
         tuning::least_ordinary_bytes;
}

std::optional<std::uint8_t> choose_terminator(const std::vector<HitCounts>& counts) {
  const std::array<Effect, byte_values> effects = effects_of(counts);
  std::set<std::uint64_t> controls;
  std::set<std::uint64_t> rivals;
  const auto* const best = std::ranges::max_element(effects, {}, &Effect::size);
  for (std::size_t byte = 0; byte < byte_values; byte++) {
    const auto [size, identity] = effects[byte];
    if (size > 0 && byte < ' ') controls.insert(identity);
    if (2 * size >= best->size) rivals.insert(identity);
  }
  // The codes of a binary format's operations each have an effect of their own.
  if (best->size == 0 || controls.size() > tuning::most_special_controls) return std::nullopt;
  if (2 * effects['\n'].size >= best->size) return '\n';
  const auto byte = static_cast<std::uint8_t>(best - effects.begin());
  return rivals.size() == 1 && !is_word_byte(byte) && treats_most_bytes_alike(counts)
             ? std::optional(byte)
             : std::nullopt;
}

}  // namespace

Task find_terminator(Runner& cmplog, ByteView start, RecordFormat& format) {
  Batch inputs;
  for (std::size_t byte = 0; byte < byte_values; byte++) {
    Bytes input = to_bytes(start);
    for (const std::string_view word : {"qzj", "xq", "jqzx", "zq"}) {
      input.insert(input.end(), word.begin(), word.end());
      input.push_back(byte);
    }
    inputs.add(input);
  }
  std::vector<HitCounts> counts;
  co_await count_hits(cmplog, inputs, counts);
  format.terminator = choose_terminator(counts);
  format.reads_words = format.terminator == '\n' && counts[' '].items() == counts['\n'].items();
}

Task find_separator(Runner& cmplog, ByteView start, RecordFormat& format) {
  constexpr std::string_view marks = " \t,:=|;/.#&+-";
  // With the zero that ends it as an operand.
  constexpr std::string_view word{"qzjx", sizeof "qzjx"};
  Batch inputs;
  for (const char mark : marks) {
    const std::string line = std::string(word.substr(0, word.size() - 1)) + mark + "xqzj" +
                             static_cast<char>(format.terminator.value_or('\n'));
    inputs.add(as_bytes(std::string(as_text(start)) + line));
  }
  const auto has_word = [&](const ijon_comparison& record) {
    const Comparison comparison(record);
    return as_text(comparison.a()) == word || as_text(comparison.b()) == word;
  };
  bool is_found = false;
  const auto see = [&](std::size_t index, const Run& run) {
    if (is_found || marks[index] == format.terminator ||
        std::ranges::none_of(run.comparisons, has_word))
      return;
    format.separator = marks[index];
    is_found = true;
  };
  co_await cmplog.run_all(inputs, see);
}

}  // namespace ijon
