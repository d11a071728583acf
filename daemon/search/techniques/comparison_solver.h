// Turns comparisons whose operands are computed from the input, so that no replacement can.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "mutate/operands/comparison.h"
#include "search/techniques/climb.h"
#include "search/techniques/worker.h"

namespace ijon {

// A comparison of one run: the nth that was recorded at its place.
struct Sighting {
  Comparison comparison;
  std::size_t occurrence = 0;

  [[nodiscard]] static Sighting of(std::span<const Comparison> comparisons, std::size_t index);
  [[nodiscard]] std::optional<Comparison> in(const Run& run) const;
};

// A comparison that is to be made equal.
struct Problem {
  Sighting goal;
  // An earlier comparison that holds, and may depend on the same bytes.
  std::optional<Sighting> guard;
  bool deserves_effort = false;  // the costly ways are worth their time
  bool is_solved = false;
};

// Works with the worker's CmpLog process. What gets nearer is evaluated as a child of the turn's
// entry.
class ComparisonSolver {
 public:
  ComparisonSolver(Worker& worker, InputPart& part, const Turn& turn)
      : worker_(worker), cmplog_(*worker.cmplog), part_(part), turn_(turn) {}

  // `input` is a variant of the part, and made `comparisons`, among which the problems are.
  Task solve(const Bytes& input, const std::vector<Comparison>& comparisons,
             std::vector<Problem>& problems);

 private:
  // Which bytes of the input move a comparison's operands.
  struct Influence {
    Sighting sighting;
    std::vector<std::size_t> positions;
    std::vector<std::uint32_t> moved;  // by position: a bit for each byte of the operands

    bool note(std::optional<std::size_t> position, const Run& run);
  };
  using Measure = std::uint64_t (Comparison::*)() const;

  Task find_influences(const Bytes& input, std::vector<Influence>& influences);
  Task approach(const Bytes& input, const Influence& influence, bool& is_solved);
  Task climb_with_guard(const Bytes& input, Problem& problem, const Influence& guard);
  Task feed_and_approach(const Bytes& input, Problem& problem,
                         const std::vector<Comparison>& comparisons);
  Task try_for_next_byte(Ascent& ascent, const Sighting& goal, std::vector<std::size_t>& distinct);
  Task decode(Ascent& ascent, const Influence& influence);
  Task feed(Bytes& input, Sighting& goal, const std::vector<Comparison>& comparisons);
  Task submit(const Ascent& ascent);
  Ascent ascent_of(const Bytes& input, const Influence& influence, Measure measure);

  Worker& worker_;
  Runner& cmplog_;
  InputPart& part_;
  const Turn& turn_;
  Batch batch_;
};

}  // namespace ijon
