#include "service/mutes.h"

#include <algorithm>

#include "program/locating.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

bool is_same_place(const Mute& one, const Mute& other) {
  return one.line == other.line && is_same_file(one.file, other.file);
}

using Outline = std::vector<std::pair<std::uint32_t, std::string>>;  // lines and kinds

Outline outline_of(const std::string& file, const std::vector<SiteSummary>& sites) {
  Outline outline;
  for (const SiteSummary& site : sites) {
    if (site.file == file) outline.emplace_back(site.line, site.kind);
  }
  std::sort(outline.begin(), outline.end());
  return outline;
}

}  // namespace

void set_muted(std::vector<Mute>& mutes, const std::vector<SiteSummary>& sites,
               const std::string& place, bool muted) {
  const PlacedAnnotation given = parse_file_and_line(place);
  const Mute wanted{given.file, given.line};
  bool found = std::erase_if(mutes, [&](const Mute& mute) {
                 return !muted && is_same_place(mute, wanted);
               }) > 0;
  std::vector<std::string> places;
  for (const SiteSummary& site : sites) {
    const Mute mute{site.file, site.line};
    places.push_back(site.file + ":" + std::to_string(site.line));
    if (!is_same_place(mute, wanted)) continue;
    found = true;
    if (muted && std::find(mutes.begin(), mutes.end(), mute) == mutes.end()) mutes.push_back(mute);
  }
  if (found) return;
  throw Failure{"no annotation has run at " + place +
                (places.empty() ? "" : "; did you mean " + nearest(place, places) + "?")};
}

void follow_moved_sites(std::vector<Mute>& mutes, const std::vector<SiteSummary>& before,
                        const std::vector<SiteSummary>& after) {
  const auto same_kind = [](const auto& one, const auto& other) {
    return one.second == other.second;
  };
  for (Mute& mute : mutes) {
    const Outline was = outline_of(mute.file, before);
    const Outline is = outline_of(mute.file, after);
    if (!std::equal(was.begin(), was.end(), is.begin(), is.end(), same_kind)) continue;
    const auto site =
        std::find_if(was.begin(), was.end(), [&](const auto& it) { return it.first == mute.line; });
    if (site != was.end()) mute.line = std::next(is.begin(), site - was.begin())->first;
  }
}

}  // namespace ijon
