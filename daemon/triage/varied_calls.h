// Reads the lines of stderr in which the shim puts a run's choices into words. protocol/choices.h
// has their form.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "triage/diagnosis.h"
#include "triage/symbolizer.h"

namespace ijon {

struct VariedCall {
  // Such as "the second malloc at tree.c:88 failed", once `names` has resolved the frames.
  [[nodiscard]] std::string words(const Symbolizer& names) const;

  std::string before;  // the words before its place, or all of them if it has none
  std::string after;
  std::string module;
  std::vector<std::uint64_t> offsets;  // of its frames, the innermost first
  std::size_t example_lines = 0;       // that a typed test had written by then
};

// Unset for any other line.
[[nodiscard]] std::optional<VariedCall> read_varied_call(const std::string& line);

// Fills in the diagnosis's choices, and shows them as comments among the lines of its example.
void add_choices(Diagnosis& diagnosis, const std::vector<std::string>& lines,
                 const Symbolizer& names);

}  // namespace ijon
