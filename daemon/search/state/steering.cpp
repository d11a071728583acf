#include "search/state/steering.h"

#include "program/locating.h"
#include "search/state/shared_state.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

std::string place_of(const PlacedAnnotation& annotation) {
  return annotation.file + ":" + std::to_string(annotation.line);
}

}  // namespace

std::string annotate(Campaign& campaign, const std::string& place, const std::string& text) {
  PlacedAnnotation wanted = parse_file_and_line(place);
  wanted.text = text.substr(0, text.find_last_not_of("; \t\n") + 1);
  if (!campaign.settings().annotations) throw Failure{"this target runs with --no-annotations"};
  const PlacedAnnotation found = locate(*read_probe_table(campaign), wanted, {}).annotation;
  const Campaign::Access state = campaign.lock();
  const std::string where =
      place_of(found) + (found.line == wanted.line ? "" : ", the nearest probe with its variables");
  for (const auto& [site, placement] : state->placements().placed) {
    const PlacedAnnotation& other = placement.annotation;
    if (!other.is_automatic && other.text == found.text && place_of(other) == place_of(found)) {
      return found.text + " is already at " + where;
    }
  }
  state->place(wanted);
  return found.text + " is now at " + where;
}

std::string unannotate(Campaign& campaign, const std::string& place) {
  const PlacedAnnotation wanted = parse_file_and_line(place);
  std::vector<std::string> removed;
  std::vector<std::string> others;
  const auto matches = [&](const PlacedAnnotation& annotation) {
    const bool is_there =
        (annotation.line == wanted.line || annotation.asked_line == wanted.line) &&
        is_same_file(annotation.file, wanted.file);
    if (is_there) removed.push_back(annotation.text);
    if (!is_there && !annotation.is_automatic) others.push_back(place_of(annotation));
    return is_there;
  };
  campaign.lock()->remove_placements_if(matches);
  if (!removed.empty()) return "removed " + join(removed, " and ");
  throw Failure{"nothing was put at " + place + " by `ijonctl annotate`" +
                (others.empty() ? "; `ijonctl mute` switches off an annotation in the source"
                                : "; did you mean " + nearest(place, others) + "?")};
}

}  // namespace ijon
