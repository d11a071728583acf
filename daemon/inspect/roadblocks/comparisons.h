// What each comparison in a target has been given, over many runs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "inspect/coverage/coverage.h"

namespace ijon {

struct SeenComparison {
  // Takes in one more record of the same place. Those of one input come together.
  void add(const ijon_comparison& record, std::size_t input = 0);

  [[nodiscard]] bool is_of_bytes() const { return kind >= IJON_COMPARISON_MEMORY; }
  // Its operands never moved, over enough inputs for that to mean something.
  [[nodiscard]] bool is_still() const;
  // Integers too great to be counts, lengths or characters: a hash, a checksum, a magic number.
  [[nodiscard]] bool is_wide() const;

  // The two that came nearest without being equal, as C would spell them; empty if none did.
  [[nodiscard]] std::string left() const;
  [[nodiscard]] std::string right() const;
  // With the source's constant in `nearest` and `distance`, where the optimiser has made `x > 4` of
  // `x >= 5`.
  [[nodiscard]] SeenComparison against(std::optional<std::int64_t> bound) const;
  // As `left` and `right`, for one case of a switch.
  [[nodiscard]] std::pair<std::string, std::string> nearest_to_case(std::int64_t value) const;
  // The number as an operand of this comparison's width would hold it.
  [[nodiscard]] std::uint64_t narrowed(std::uint64_t number) const;

  ijon_comparison_kind kind = IJON_COMPARISON_INTEGERS;
  bool was_equal = false;
  bool was_less = false;
  bool was_greater = false;
  ijon_comparison nearest{};  // sizes of 0 until the operands differ
  double distance = 0;        // of `nearest`
  std::uint64_t hits = 0;
  std::uint64_t inputs = 0;
  std::size_t last_input = 0;
  std::array<std::uint64_t, 2> greatest{};  // of each operand, without a sign
  ijon_comparison first{};
  bool has_moved = false;                 // an operand has had another value than in `first`
  std::optional<std::uint64_t> constant;  // on the right
  std::set<std::uint64_t> cases;          // of a switch
  std::set<std::uint64_t> values;         // that were switched on, or that a byte on the left had
};

[[nodiscard]] bool is_wide_number(std::int64_t number);

// Enough of the inputs to pass through every block that ran, and the newest, which tend to come
// nearest to passing a comparison.
[[nodiscard]] std::vector<InputFile> representative_inputs(const Coverage& coverage);

// By module, and the offset of the last byte of the hook's call.
using Comparisons = std::map<std::pair<std::uint32_t, std::uint64_t>, SeenComparison>;

// Replays those.
[[nodiscard]] Comparisons observe_comparisons(const StoredTarget& target, const Coverage& coverage,
                                              Progress& progress);

}  // namespace ijon
