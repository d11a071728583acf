#pragma once

#include <memory>
#include <vector>

#include "mutate/replacements.h"
#include "search/workshop.h"
#include "support/key_map.h"
#include "support/task.h"

namespace ijon {

// Works on the comparisons that an entry makes, with no annotation's help. A second process of the
// same binary records their operands. An operand that stands in the input is replaced; one that is
// computed from it is climbed towards the other, byte by byte and by distance.
class Solver {
 public:
  explicit Solver(Workshop& workshop) : workshop_(workshop) {}

  Task solve(Turn turn);

  // Null until the first `solve`.
  Runner* tracer() { return tracer_.get(); }

 private:
  // What is known of one thing that the program asks for.
  struct Question {
    std::uint32_t replacements = 0;  // entries in which that was tried
    std::uint32_t sightings = 0;     // entries in which it could have been climbed
    bool is_answered = false;
  };

  // One comparison of a run: the nth that was recorded at its place.
  struct Obstacle {
    Comparison comparison;
    std::size_t occurrence = 0;
    std::vector<std::size_t> positions;
  };

  Task colour();
  Task trace(ByteView input);
  Task replace_operands(ByteView input);
  void choose_obstacles();
  Task find_positions(const Bytes& input);
  Task descend(const Bytes& input, const Obstacle& obstacle);
  Task run_and_judge();

  Workshop& workshop_;
  std::unique_ptr<Runner> tracer_;
  KeyMap<Question> questions_;

  // Of the entry in hand.
  Provenance provenance_;
  Bytes coloured_;
  std::vector<Comparison> comparisons_;
  KeyMap<bool> tried_;
  KeyMap<bool> found_places_;
  std::vector<Obstacle> obstacles_;
  Batch batch_;
};

}  // namespace ijon
