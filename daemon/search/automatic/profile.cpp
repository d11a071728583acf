#include "search/automatic/profile.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "mutate/records/records.h"
#include "mutate/stretches.h"
#include "program/watch.h"
#include "search/automatic/tuning.h"

namespace ijon {
namespace {

// In either byte order, with as many bytes as it needs.
bool occurs_in(ByteView input, std::uint64_t word) {
  std::array<std::uint8_t, sizeof word> bytes{};
  std::size_t size = 0;
  for (; word != 0; word >>= 8U) bytes.at(size++) = static_cast<std::uint8_t>(word);
  const std::span<std::uint8_t> number(bytes.data(), size);
  input = input.first(std::min(input.size(), tuning::searched_input_bytes));
  if (!std::ranges::search(input, number).empty()) return true;
  std::ranges::reverse(number);
  return size > 1 && !std::ranges::search(input, number).empty();
}

}  // namespace

Profile::Input::Input(ByteView whole) : bytes(whole) {
  const auto measure = [&](auto is_in_word) {
    for (auto start = whole.begin();
         (start = std::find_if(start, whole.end(), is_in_word)) != whole.end();) {
      const auto end = std::find_if_not(start, whole.end(), is_in_word);
      word_lengths.set(std::min<std::size_t>(end - std::exchange(start, end), UINT8_MAX));
    }
  };
  measure(std::not_fn(is_white_space));
  measure(is_word_byte);
}

bool Profile::Input::shows(std::uint64_t number) const {
  return (number < UINT8_MAX && word_lengths[number]) || occurs_in(bytes, number);
}

std::uint64_t Profile::Course::fingerprint() const {
  std::uint64_t sum = 0;
  for (const std::uint64_t value : values) sum += ijon_simple_hash(~value);
  return sum;
}

void Profile::note_value(std::uint64_t word, const Input& input) {
  const long double number = number_of(word, type_);
  if (!std::isfinite(number)) return;
  least_ = seen_ == 0 ? number : std::min(least_, number);
  most_ = seen_ == 0 ? number : std::max(most_, number);
  const bool is_jump = seen_++ > 0 && word != previous_;
  if (is_jump) {
    jumps_++;
    jump_bits_ += std::popcount(std::min(word - previous_, previous_ - word));
  }
  previous_ = word;
  if (is_jump && word != 0) {
    sought_++;
    const bool is_signed_byte = number < 0 && number >= INT8_MIN;
    found_ += input.shows(is_signed_byte ? word & UINT8_MAX : word) ? 1 : 0;
  }
  const auto place = std::ranges::lower_bound(values_, word);
  if ((place == values_.end() || *place != word) && values_.size() < tuning::most_distinct_values) {
    values_.insert(place, word);
  }
}

void Profile::note_course(const Course& course, std::size_t input_size) {
  const std::vector<std::uint64_t>& values = course.values;
  const auto number = [&](std::uint64_t word) { return number_of(word, type_); };
  const auto [least, most] = std::ranges::minmax(values, {}, number);
  rising_runs_ += most != values.front() ? 1 : 0;
  falling_runs_ += least != values.front() ? 1 : 0;
  // Only a run's first hits are watched, so an index that is still going may well reach the end.
  const bool is_cut_short = course.hits >= tuning::watched_hits && values.size() == course.hits;
  lengths_ +=
      std::abs(number(most) - input_size) <= 1 || (is_cut_short && most == values.size()) ? 1 : 0;
  std::uint64_t low = values.front();
  std::uint64_t high = low;
  for (const std::uint64_t word : std::span(values).subspan(1)) {
    moves_++;
    single_steps_ += word == high + 1 || word == low - 1 ? 1 : 0;
    if (number(word) > number(high)) high = word;
    if (number(word) < number(low)) low = word;
  }
  if (values.size() < 3) return;
  long_runs_++;
  const auto has_other_step = [&](std::uint64_t one, std::uint64_t next) {
    return next - one != values[1] - values[0];
  };
  const bool is_even = std::ranges::adjacent_find(values, has_other_step) == values.end();
  progressions_ += is_even && values.size() == course.hits ? 1 : 0;
}

void Profile::add(const Course& course, const Input& input) {
  runs_++;
  hits_ += course.hits;
  changing_runs_ += course.values.size() > 1 ? 1 : 0;
  fingerprint_ = ijon_simple_hash(fingerprint_ + course.fingerprint());
  for (const std::uint64_t word : course.values) note_value(word, input);
  note_course(course, input.bytes.size());
}

bool Profile::is_like_a_hash() const {
  return type_ != IJON_TYPE_REAL && distinct() > 4 &&
         part(jump_bits_, jumps_) >= tuning::hash_jump_bits;
}

bool Profile::is_like_an_address() const {
  return type_ != IJON_TYPE_REAL && most_ >= 0x5500'0000'0000 && most_ < 0x8000'0000'0000;
}

bool Profile::is_count() const { return part(single_steps_, moves_) >= tuning::nearly_all; }

// The small numbers of a count occur in most inputs by chance.
bool Profile::is_copy_of_input() const {
  return part(found_, sought_) >= tuning::nearly_all && !is_count();
}

bool Profile::is_length_of_input() const { return part(lengths_, runs_) >= tuning::nearly_all; }

bool Profile::is_progression() const {
  return part(progressions_, long_runs_) >= tuning::nearly_all;
}

}  // namespace ijon
