// `ijonctl variables`: what can be annotated at a line with no rebuild, and the values that the
// corpus gives it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "inspect/replay/stored_target.h"
#include "support/progress.h"

namespace ijon {

struct VariableListing {
  struct Row {
    std::string name;
    std::string type;
    std::uint64_t distinct = 0;  // counted up to a limit
    std::string least;           // both in decimal; empty if no input gave it a value
    std::string most;
  };

  std::string file;  // the place of the probes
  std::uint32_t line = 0;
  std::string function;
  std::string note;                        // says so if that is not the line that was asked for
  std::vector<std::uint32_t> other_lines;  // of the function that have probes
  std::vector<Row> rows;
};

// `place` is FILE:LINE. Throws Failure or UsageError.
[[nodiscard]] VariableListing list_variables(const StoredTarget& target, const std::string& place,
                                             Progress& progress);

[[nodiscard]] std::string variables_text(const VariableListing& listing);
[[nodiscard]] std::string variables_json(const VariableListing& listing);

}  // namespace ijon
