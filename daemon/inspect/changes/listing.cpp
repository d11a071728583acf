#include "inspect/changes/listing.h"

#include <algorithm>

#include "support/json.h"
#include "support/text.h"

namespace ijon {
namespace {

Json barrier_json(const Barrier& barrier) {
  return {{"file", barrier.place.file},
          {"line", barrier.place.line},
          {"function", barrier.place.function},
          {"reason", barrier.reason},
          {"cause", barrier.cause ? Json(name_of(*barrier.cause)) : Json()},
          {"suggestion", barrier.advice}};
}

}  // namespace

std::string near_path(const std::filesystem::path& path) {
  const std::string relative = path.lexically_relative(std::filesystem::current_path());
  return relative.empty() || relative.starts_with("..") ? path.string() : relative;
}

std::string near_place(const Place& place) {
  const std::string line = place.line == 0 ? "" : ":" + std::to_string(place.line);
  return place.file.empty() ? "?" : near_path(place.file) + line;
}

std::string Stretch::text() const {
  return (first.is_deletion ? "the deletion at " : "") + near_place(first.place) +
         (last_line == first.place.line ? "" : "-" + std::to_string(last_line));
}

std::vector<Stretch> stretches_of(const Changes& changes, Reached reached) {
  std::vector<Stretch> stretches;
  const ChangedLine* previous = nullptr;
  for (const ChangedLine& line : changes.lines) {
    const bool goes_on =
        previous != nullptr && previous->reached == reached && previous->barrier == line.barrier &&
        previous->place.file == line.place.file &&
        previous->place.function == line.place.function &&
        line.place.line - previous->place.line <= 2 && !previous->is_deletion && !line.is_deletion;
    previous = &line;
    if (line.reached != reached) continue;
    if (!goes_on) stretches.push_back({line});
    stretches.back().last_line = line.place.line;
  }
  return stretches;
}

std::string changes_headline(const Changes& changes) {
  if (changes.lines.empty()) return "the diff changes no line of its code";
  const auto count = [&](Reached reached) {
    return std::ranges::count(changes.lines, reached, &ChangedLine::reached);
  };
  const auto unknown = count(Reached::unknown);
  return std::to_string(count(Reached::yes)) + " of " +
         counted(changes.lines.size(), "changed line") + " ran" +
         (unknown == 0 ? "" : ", and " + std::to_string(unknown) + " more may have");
}

std::string changes_text(const Changes& changes, std::size_t limit) {
  std::string text = changes_headline(changes) + "\n";
  for (const auto& [reached, label] : {std::pair{Reached::yes, "ran:       "},
                                       {Reached::unknown, "unknown:   "},
                                       {Reached::no, "never ran: "}}) {
    const std::vector<Stretch> stretches = stretches_of(changes, reached);
    for (const Stretch& stretch : std::span(stretches).first(std::min(limit, stretches.size()))) {
      text += label + printable(stretch.text()) + "\n";
      if (!stretch.first.barrier) continue;
      const Barrier& barrier = changes.barriers[*stretch.first.barrier];
      text += "  behind " + printable(near_place(barrier.place) + ", " + barrier.reason) + "\n";
      if (!barrier.advice.empty()) text += "  " + printable(barrier.advice) + "\n";
    }
    if (limit < stretches.size())
      text += label + std::to_string(stretches.size() - limit) +
              " more, which `ijonctl changes` lists\n";
  }
  return text;
}

std::string changes_json(const Changes& changes) {
  Json listing = {{"lines", Json::array()}, {"deletions", Json::array()}};
  for (const ChangedLine& line : changes.lines) {
    listing[line.is_deletion ? "deletions" : "lines"].push_back(
        {{"file", line.place.file},
         {"line", line.place.line},
         {"reached", line.reached == Reached::yes},
         {"unknown", line.reached == Reached::unknown},
         {"roadblock", line.barrier ? barrier_json(changes.barriers[*line.barrier]) : Json()}});
  }
  return json_listing(listing);
}

}  // namespace ijon
