// A branch that a corpus reaches, with a way that it has never taken.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "inspect/roadblocks/patch.h"
#include "program/branches/causes.h"
#include "support/text.h"
#include "triage/symbolizer.h"

namespace ijon {

struct Suggestion {
  // The annotation, as "IJON_MAX(depth)".
  [[nodiscard]] std::string call() const { return macro + "(" + join(arguments, ", ") + ")"; }

  std::string advice;  // in sentences
  std::string macro;   // empty if no annotation is known to be safe
  std::vector<std::string> arguments;
  std::string annotation;  // a statement that can stand on a line before the branch's, or empty
  std::optional<SourceEdit> edit;
  std::string patch;  // that makes the edit
};

// What came of fuzzing for a while with an annotation, and as long without it.
struct TrialOutcome {
  enum class Result : std::uint8_t { turned, control_turned, nearer, nothing, impossible };

  Result result = Result::impossible;
  std::uint64_t executions = 0;
  // Between the operands, where hooks see them.
  std::optional<double> distance_before;
  std::optional<double> distance;
  std::optional<double> control_distance;
  std::string text;        // all this, for people
  std::string annotation;  // the line to paste
  std::string place;       // of its probe, as FILE:LINE
};

struct Roadblock {
  [[nodiscard]] std::uint64_t whole_edges() const {
    return std::max<std::uint64_t>(std::llround(hidden_edges), reachable_edges > 0 ? 1 : 0);
  }

  Place place;
  Cause cause = Cause::input;
  bool is_dead_check = false;         // an assertion, a guard against overflow or the like
  std::vector<std::string> missing;   // the conditions that never held, or the cases never taken
  double hidden_edges = 0;            // each shared out among the roadblocks that lead to it
  std::uint64_t reachable_edges = 0;  // the same edges, each in full
  std::filesystem::path input;        // one that gets there
  std::string left;                   // the operands that came nearest; empty if unknown
  std::string right;
  Suggestion suggestion;
  std::optional<TrialOutcome> trial;
  std::uint32_t first_line = 0;  // of `source`
  std::vector<std::string> source;

  // With a branch table: those of its cause, and first the one that the suggestion is for. They
  // hold only while the roadblocks are being found.
  std::vector<ClosedWay> ways;
  BlockId gate = no_block;  // behind another roadblock, where the value that it needs is made
};

}  // namespace ijon
