#include "inspect/roadblocks/comparisons.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <set>
#include <sstream>
#include <unordered_map>

#include "inspect/roadblocks/tuning.h"
#include "replay/replayer.h"

namespace ijon {
namespace {

constexpr std::uint64_t least_wide_number = 1 << 16;
// Few hashes lie this near below 0, and most negative bounds do.
constexpr std::uint64_t most_negative_number = 1 << 24;

std::uint64_t word_of(const std::uint8_t* operand, std::size_t size) {
  std::uint64_t word = 0;
  std::memcpy(&word, operand, std::min(size, sizeof word));
  return word;
}

// An operand as a number. The comparison hooks do not say whether an integer is signed, so one that
// is small when read as signed is taken to be signed.
long double number_of(const std::uint8_t* operand, std::size_t size, std::uint8_t kind) {
  const std::uint64_t word = word_of(operand, size);
  if (kind == IJON_COMPARISON_REALS) {
    return size == sizeof(float) ? std::bit_cast<float>(static_cast<std::uint32_t>(word))
                                 : std::bit_cast<double>(word);
  }
  const std::uint64_t negated =
      (size == sizeof(std::uint32_t) ? UINT32_MAX : UINT64_MAX) - word + 1;
  const bool is_negative = word >= least_wide_number && negated <= most_negative_number;
  return is_negative ? -static_cast<long double>(negated) : static_cast<long double>(word);
}

std::string quoted(ByteView bytes, char quote) {
  std::ostringstream text;
  text << quote << std::hex << std::setfill('0');
  for (const std::uint8_t byte : bytes) {
    if (static_cast<char>(byte) == quote || byte == '\\') text << '\\';
    if (byte >= ' ' && byte <= '~') {
      text << static_cast<char>(byte);
    } else {
      text << "\\x" << std::setw(2) << unsigned{byte};
    }
  }
  return text.str() + quote;
}

std::string operand_text(const std::uint8_t* operand, std::size_t size, std::uint8_t kind) {
  if (size == 0) return {};
  if (kind >= IJON_COMPARISON_MEMORY) {
    const bool is_ended = kind != IJON_COMPARISON_MEMORY && operand[size - 1] == 0;
    return quoted({operand, is_ended ? size - 1 : size}, '"');
  }
  if (size == 1 && *operand >= ' ' && *operand <= '~') return quoted({operand, 1}, '\'');
  std::ostringstream text;
  const long double number = number_of(operand, size, kind);
  if (kind == IJON_COMPARISON_REALS || number < least_wide_number) {
    text << std::setprecision(15) << number;
  } else {
    text << "0x" << std::hex << word_of(operand, size);
  }
  return text.str();
}

}  // namespace

bool is_wide_number(std::int64_t number) {
  constexpr auto least = static_cast<std::int64_t>(least_wide_number);
  return number >= least || number <= -least;
}

std::vector<InputFile> representative_inputs(const Coverage& coverage) {
  constexpr std::size_t newest = 3000;
  std::set<std::uint32_t> chosen(coverage.witness.begin(), coverage.witness.end());
  chosen.erase(Coverage::no_input);
  const std::size_t count = coverage.inputs.size();
  for (std::size_t input = count - std::min(count, newest); input < count; input++) {
    chosen.insert(input);
  }
  std::vector<InputFile> inputs;
  inputs.reserve(chosen.size());
  for (const std::uint32_t input : chosen) inputs.push_back(coverage.inputs[input]);
  return inputs;
}

void SeenComparison::add(const ijon_comparison& record, std::size_t input) {
  if (record.kind > IJON_COMPARISON_SEARCH || record.a_size > IJON_OPERAND_BYTES ||
      record.b_size > IJON_OPERAND_BYTES) {
    return;
  }
  kind = static_cast<ijon_comparison_kind>(record.kind);
  if (std::exchange(last_input, input) != input || hits == 0) inputs++;
  if (hits++ == 0) first = record;
  greatest = {std::max(greatest[0], word_of(record.a, record.a_size)),
              std::max(greatest[1], word_of(record.b, record.b_size))};
  has_moved |= as_text({record.a, record.a_size}) != as_text({first.a, first.a_size}) ||
               (kind != IJON_COMPARISON_CASE &&
                as_text({record.b, record.b_size}) != as_text({first.b, first.b_size}));
  if (kind == IJON_COMPARISON_CONSTANT) constant = word_of(record.b, record.b_size);
  if (kind == IJON_COMPARISON_CASE) cases.insert(word_of(record.b, record.b_size));
  if (kind == IJON_COMPARISON_CASE || record.a_size == 1)
    values.insert(word_of(record.a, record.a_size));
  long double difference = 0;
  if (is_of_bytes()) {
    const std::string_view a = as_text({record.a, record.a_size});
    const std::string_view b = as_text({record.b, record.b_size});
    const auto same = std::ranges::mismatch(a, b).in1 - a.begin();
    if (a != b) difference = static_cast<long double>(IJON_OPERAND_BYTES + 1 - same);
  } else {
    difference =
        number_of(record.a, record.a_size, kind) - number_of(record.b, record.b_size, kind);
    was_less |= difference < 0;
    was_greater |= difference > 0;
  }
  was_equal |= difference == 0;
  if (difference != 0 && (nearest.b_size == 0 || std::abs(difference) < distance)) {
    nearest = record;
    distance = static_cast<double>(std::abs(difference));
  }
}

bool SeenComparison::is_still() const {
  return !has_moved && inputs >= tuning::least_telling_inputs;
}

bool SeenComparison::is_wide() const {
  return kind <= IJON_COMPARISON_CASE &&
         std::max(std::abs(number_of(nearest.a, nearest.a_size, kind)),
                  std::abs(number_of(nearest.b, nearest.b_size, kind))) >= least_wide_number;
}

std::string SeenComparison::left() const { return operand_text(nearest.a, nearest.a_size, kind); }

std::string SeenComparison::right() const { return operand_text(nearest.b, nearest.b_size, kind); }

std::uint64_t SeenComparison::narrowed(std::uint64_t number) const {
  return first.a_size >= sizeof number ? number
                                       : number & ((std::uint64_t{1} << 8 * first.a_size) - 1);
}

SeenComparison SeenComparison::against(std::optional<std::int64_t> bound) const {
  if (!bound || !constant || *constant == narrowed(*bound)) return *this;
  SeenComparison one;
  ijon_comparison record = nearest.b_size == 0 ? first : nearest;
  std::memcpy(record.b, &*bound, sizeof *bound);
  one.add(record);
  std::memcpy(record.a, &*constant, sizeof *constant);
  if (was_equal) one.add(record);
  return one;
}

std::pair<std::string, std::string> SeenComparison::nearest_to_case(std::int64_t value) const {
  SeenComparison one;
  ijon_comparison record = first;
  record.kind = IJON_COMPARISON_INTEGERS;
  std::memcpy(record.b, &value, sizeof value);
  for (const std::uint64_t each : values) {
    std::memcpy(record.a, &each, sizeof each);
    one.add(record);
  }
  return {one.left(), one.right()};
}

Comparisons observe_comparisons(const StoredTarget& target, const Coverage& coverage,
                                Progress& progress) {
  SearchSettings settings = target.settings;
  settings.annotations = false;
  Replayer replayer(settings, {.comparisons = true});
  const std::vector<InputFile> inputs = representative_inputs(coverage);
  std::unordered_map<std::uint64_t, SeenComparison> by_address;
  replayer.run_each(views_of(inputs), [&](std::size_t input, const Run& run) {
    progress.show("watching comparisons", input, inputs.size());
    for (const ijon_comparison& record : run.comparisons)
      by_address[record.place].add(record, input);
  });
  // Of a switch, what matters is a case that never matched.
  for (auto& [address, seen] : by_address) {
    if (seen.kind == IJON_COMPARISON_CASE)
      seen.was_equal = std::ranges::includes(seen.values, seen.cases);
  }

  Comparisons comparisons;
  for (const Module& module : replayer.executor().modules()) {
    const auto known = std::ranges::find(coverage.modules, module.id, &Module::id);
    if (known == coverage.modules.end()) continue;
    for (const auto& [address, comparison] : by_address) {
      if (address <= module.base || address > module.code_end) continue;
      comparisons[{known - coverage.modules.begin(), address - module.base - 1}] = comparison;
    }
  }
  return comparisons;
}

}  // namespace ijon
