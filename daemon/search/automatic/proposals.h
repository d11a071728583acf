// From what a survey saw to the annotations that a person might write there.
#pragma once

#include <span>
#include <vector>

#include "model/placed_annotation.h"
#include "search/automatic/survey.h"

namespace ijon {

struct Proposal {
  enum class Form : std::uint8_t {
    value,            // IJON_SET(state)
    tuple,            // IJON_SET(x, y)
    history,          // IJON_SET(IJON_RECENT(command, 3))
    extreme,          // IJON_MAX(depth)
    extreme_by_key,   // IJON_MAX(y / 16, x)
    distance,         // to a roadblock's condition, as IJON_CMP(tag, digest)
    distance_by_key,  // the same for each value of what it depends on
    dependences,      // IJON_SET(is_open, IJON_COARSE(items.size(), 3)), of a roadblock
  };
  static constexpr std::size_t forms = 8;

  PlacedAnnotation annotation;
  Form form = Form::value;
  double merit = 0;  // a guess at its chances, of about 1 for the likeliest
  std::vector<SharedBytes> examples;
  const Probe* roadblock = nullptr;  // that it is meant to turn, if any
};

// The best first. Of those that would see the same values, only one is given.
[[nodiscard]] std::vector<Proposal> propose(std::span<const SurveyedPlace> places);

}  // namespace ijon
