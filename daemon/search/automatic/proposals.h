// From what a survey saw to the annotations that a person might write there.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/placed_annotation.h"
#include "search/automatic/survey.h"

namespace ijon {

struct Proposal {
  enum class Form : std::uint8_t {
    value,           // IJON_SET(state)
    tuple,           // IJON_SET(x, y)
    history,         // IJON_SET(recent(command, 3))
    extreme,         // IJON_MAX(depth)
    extreme_by_key,  // IJON_MAX(y / 16, x)
    distance,        // IJON_CMP(tag, digest)
  };
  static constexpr std::size_t forms = 6;

  PlacedAnnotation annotation;
  Form form = Form::value;
  double merit = 0;  // a guess at its chances, of about 1 for the likeliest
  std::vector<SharedBytes> examples;
};

// The best first. Of those that would see the same values, only one is given.
[[nodiscard]] std::vector<Proposal> propose(std::span<const SurveyedPlace> places);

}  // namespace ijon
