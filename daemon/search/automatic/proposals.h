// From what a survey saw to the annotations that a person might write there.
#pragma once

#include <functional>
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

  [[nodiscard]] bool is_for_roadblock() const { return form >= Form::distance; }

  PlacedAnnotation annotation;
  Form form = Form::value;
  double merit = 0;  // a guess at its chances, of about 1 for the likeliest
  std::vector<SharedBytes> examples;
  const Probe* probe = nullptr;  // in the survey's table
};

// The best first. Of those that would see the same values, only one is given.
[[nodiscard]] std::vector<Proposal> propose(std::span<const SurveyedPlace> places);
// The same for only those that aim at the roadblocks among the places of which `is_wanted` is true.
[[nodiscard]] std::vector<Proposal> propose_for(std::span<const SurveyedPlace> places,
                                                const std::function<bool(const Probe&)>& is_wanted);

}  // namespace ijon
