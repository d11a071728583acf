// What one variable at one probe did over a number of runs.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "execute/layout.h"
#include "support/bytes.h"

namespace ijon {

class Profile {
 public:
  // The different values of one run, in the order in which they first came.
  struct Course {
    std::vector<std::uint64_t> values;
    std::uint64_t hits = 0;

    [[nodiscard]] std::uint64_t fingerprint() const;
  };

  // The input of a run.
  struct Input {
    explicit Input(ByteView whole);
    // Whether the number stands in it, or is the length of one of its words.
    [[nodiscard]] bool shows(std::uint64_t number) const;

    ByteView bytes;
    std::bitset<UINT8_MAX + 1> word_lengths;
  };

  explicit Profile(ijon_type type) : type_(type) {}

  void add(const Course& course, const Input& input);

  // Up to a limit.
  [[nodiscard]] std::size_t distinct() const { return values_.size(); }
  [[nodiscard]] long double least() const { return least_; }
  [[nodiscard]] long double most() const { return most_; }
  [[nodiscard]] long double range() const { return most_ - least_; }
  // The same for two variables that had the same values in every run.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

  // Parts of the runs: those in which it changed, rose above its first value, or fell below it.
  [[nodiscard]] double changing() const { return part(changing_runs_, runs_); }
  [[nodiscard]] double rising() const { return part(rising_runs_, runs_); }
  [[nodiscard]] double falling() const { return part(falling_runs_, runs_); }
  // The part of its hits at which it had a value that it had had before in that run.
  [[nodiscard]] double returning() const { return 1 - part(seen_, hits_); }

  [[nodiscard]] bool is_like_a_hash() const;
  [[nodiscard]] bool is_like_an_address() const;
  [[nodiscard]] bool is_copy_of_input() const;
  [[nodiscard]] bool is_length_of_input() const;
  // It moves in equal steps, as an index does.
  [[nodiscard]] bool is_progression() const;
  // Within a run, each new value is next to an earlier one, as for a count or a size.
  [[nodiscard]] bool is_count() const;
  [[nodiscard]] std::uint64_t hits() const { return hits_; }

 private:
  static double part(std::uint64_t some, std::uint64_t all) {
    return all == 0 ? 0 : static_cast<double>(some) / static_cast<double>(all);
  }
  void note_value(std::uint64_t word, const Input& input);
  void note_course(const Course& course, std::size_t input_size);

  ijon_type type_;
  std::vector<std::uint64_t> values_;  // sorted
  long double least_ = 0;
  long double most_ = 0;
  std::uint64_t fingerprint_ = 0;
  std::uint64_t previous_ = 0;
  std::uint64_t hits_ = 0;
  std::uint32_t runs_ = 0;
  std::uint32_t seen_ = 0;  // values, counted once in each run
  std::uint32_t changing_runs_ = 0;
  std::uint32_t rising_runs_ = 0;
  std::uint32_t falling_runs_ = 0;
  std::uint32_t long_runs_ = 0;  // with three values or more
  std::uint32_t progressions_ = 0;
  std::uint32_t moves_ = 0;  // to a value that is new in its run
  std::uint32_t single_steps_ = 0;
  std::uint32_t jumps_ = 0;
  std::uint32_t jump_bits_ = 0;
  std::uint32_t sought_ = 0;  // in the input
  std::uint32_t found_ = 0;
  std::uint32_t lengths_ = 0;  // runs in which it began or ended near the input's length
};

}  // namespace ijon
