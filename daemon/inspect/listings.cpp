#include "inspect/listings.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "inspect/changes/listing.h"
#include "support/json.h"

namespace ijon {
namespace {

constexpr std::size_t page_width = 80;
constexpr std::size_t frames_shown = 8;
constexpr std::size_t harness_roadblocks_shown = 5;

// Breaks the text at spaces outside brackets. The first line starts with the label.
std::string paragraph(const std::string& label, const std::string& text) {
  std::string result;
  std::string line = label;
  std::istringstream words(printable(text));
  for (std::string word; words >> word;) {
    for (std::string next;
         std::ranges::count(word, '(') > std::ranges::count(word, ')') && words >> next;) {
      word += " " + next;
    }
    if (line.size() > label.size() && columns(line) + columns(word) >= page_width) {
      result += line + "\n";
      line.assign(label.size(), ' ');
    }
    line += " " + word;
  }
  return result + line + "\n";
}

std::string roadblock_text(const Roadblock& roadblock, std::size_t rank) {
  std::string text = std::to_string(rank) + ". " + printable(near_place(roadblock.place)) + " in " +
                     keep_start(printable(roadblock.place.function), 60);
  if (roadblock.hidden_edges > 0) text += " hides " + counted(roadblock.whole_edges(), "edge");
  text += "\n";
  std::uint32_t number = roadblock.first_line;
  for (const std::string& line : roadblock.source) {
    text += (number == roadblock.place.line ? "  >" : "   ") +
            align_right(std::to_string(number), 6) + " | " + printable_lines(line) + "\n";
    number++;
  }
  if (!roadblock.missing.empty()) text += paragraph("   way:    ", missing_text(roadblock));
  if (!roadblock.right.empty())
    text += "   nearest: " + roadblock.left + " against " + roadblock.right + "\n";
  text += "   input:   " + shell_quote(near_path(roadblock.input)) + "\n" +
          paragraph("   try:    ", roadblock.suggestion.advice);
  return roadblock.trial ? text + paragraph("   tried:  ", roadblock.trial->text) : text;
}

std::string uncalled_text(std::span<const UncalledPlace> functions, std::size_t limit) {
  std::string text =
      "Public functions that the harness never calls, by the lines that they hide:\n";
  for (const UncalledPlace& each : functions.first(std::min(limit, functions.size()))) {
    text += align_right(std::to_string(each.hidden_lines), 7) + "  " +
            keep_start(printable(each.place.function), 60) + "  " +
            printable(near_place(each.place)) + "\n";
  }
  return limit < functions.size()
             ? text + "         and " + std::to_string(functions.size() - limit) + " more\n"
             : text;
}

Json trial_json(const TrialOutcome& trial) {
  const auto number = [](const std::optional<double>& value) {
    return value ? Json(*value) : Json();
  };
  return {{"result", name_of(trial.result)},
          {"execs", trial.executions},
          {"distance_before", number(trial.distance_before)},
          {"distance", number(trial.distance)},
          {"control_distance", number(trial.control_distance)},
          {"annotation", trial.annotation},
          {"place", trial.place},
          {"text", trial.text}};
}

std::string diagnosis_text(const Diagnosis& diagnosis, const std::string& command) {
  std::string text;
  for (const std::string& choice : diagnosis.choices)
    text += "   after " + printable(choice) + "\n";
  for (const Place& frame :
       std::span(diagnosis.frames).first(std::min(diagnosis.frames.size(), frames_shown))) {
    text += "   in " + printable(frame.function + " " + near_place(frame)) + "\n";
  }
  for (const std::string& line : diagnosis.example) text += "       " + printable(line) + "\n";
  text += "   run: " + command + "\n";
  // The sanitizer's map of shadow memory is left out. It is long, and --json still gives it.
  std::istringstream report(
      diagnosis.report.substr(0, diagnosis.report.find("Shadow bytes around")));
  for (std::string line; std::getline(report, line);)
    text += "   | " + printable_lines(line) + "\n";
  return text;
}

std::string crash_text(const Crash& crash, std::size_t rank) {
  const Diagnosis& diagnosis = crash.diagnosis;
  std::string text = std::to_string(rank) + ". " + printable(diagnosis.kind) + ", " +
                     counted(crash.inputs.size(), "input");
  if (!crash.reproducible) text += "; it does not happen again in this build";
  if (crash.earlier_inputs > 0)
    text += "; it needs " + counted(crash.earlier_inputs, "earlier input");
  return text + "\n" + diagnosis_text(diagnosis, crash.command);
}

Json frames_json(const Diagnosis& diagnosis) {
  Json frames = Json::array();
  for (const Place& frame : diagnosis.frames) {
    frames.push_back(frame.function + " " + (frame.line == 0 ? frame.file : frame.text()));
  }
  return frames;
}

}  // namespace

std::string roadblocks_text(const Roadblocks& roadblocks, std::size_t limit) {
  std::vector<std::string> parts;
  std::vector<std::string> others;
  std::size_t rank = 0;
  for (const RoadblockGroup& group : groups_of(roadblocks.list)) {
    // The later groups are shown only if the limit leaves room for all.
    const std::size_t room = group.is_for_input                ? limit
                             : limit >= roadblocks.list.size() ? limit
                             : group.is_for_harness ? std::min(limit, harness_roadblocks_shown)
                                                    : 0;
    const std::size_t shown = std::min(room, group.members.size());
    if (shown > 0 && !group.is_for_input) parts.push_back(group.title + ":\n");
    for (std::size_t index = 0; index < shown; index++) {
      parts.push_back(roadblock_text(group.members[index], rank + index + 1));
    }
    rank += group.members.size();
    if (shown < group.members.size())
      others.push_back(std::to_string(group.members.size() - shown) + " " + group.label);
  }
  if (!others.empty())
    parts.push_back(paragraph("more:", join(others, ", ") + "; --limit shows them"));
  if (roadblocks.list.empty()) parts.emplace_back("no roadblocks found\n");
  if (!patch_for(std::span(roadblocks.list).first(std::min(limit, roadblocks.list.size())))
           .empty()) {
    parts.emplace_back("--patch gives these annotations as a patch\n");
  }
  if (!roadblocks.uncalled.empty()) parts.push_back(uncalled_text(roadblocks.uncalled, limit));
  if (!roadblocks.note.empty()) parts.push_back(paragraph("note:", roadblocks.note));
  return join(parts, "\n");
}

std::string roadblocks_json(const Roadblocks& roadblocks, std::size_t limit) {
  Json list = Json::array();
  for (const Roadblock& roadblock : roadblocks.list) {
    if (list.size() == limit) break;
    Json& item = list.emplace_back();
    item["file"] = roadblock.place.file;
    item["line"] = roadblock.place.line;
    item["function"] = roadblock.place.function;
    item["hidden_edges"] = roadblock.whole_edges();
    item["reachable_edges"] = roadblock.reachable_edges;
    item["input"] = roadblock.input.string();
    item["operands"] =
        roadblock.right.empty() ? Json::array() : Json::array({roadblock.left, roadblock.right});
    item["suggestion"] = roadblock.suggestion.advice;
    item["annotation"] = roadblock.suggestion.annotation;
    item["patch"] = roadblock.suggestion.patch;
    item["cause"] = name_of(roadblock.cause);
    item["dead_check"] = roadblock.is_dead_check;
    item["missing"] = roadblock.missing;
    item["trial"] = roadblock.trial ? trial_json(*roadblock.trial) : Json();
    item["first_line"] = roadblock.first_line;
    item["source"] = roadblock.source;
  }
  Json uncalled = Json::array();
  for (const auto& [place, hidden_lines] : roadblocks.uncalled) {
    uncalled.push_back({{"function", place.function},
                        {"file", place.file},
                        {"line", place.line},
                        {"hidden_lines", hidden_lines}});
  }
  return json_listing({{"roadblocks", std::move(list)},
                       {"uncalled", std::move(uncalled)},
                       {"note", roadblocks.note}});
}

std::string crashes_text(std::span<const Crash> crashes, const Hangs& hangs) {
  std::vector<std::string> parts;
  for (const Crash& crash : crashes) parts.push_back(crash_text(crash, parts.size() + 1));
  if (parts.empty()) parts.emplace_back("no crashes\n");
  if (hangs.count > 0) {
    parts.push_back("also " + counted(hangs.count, "hang") + ", in " +
                    shell_quote(near_path(hangs.folder)) + "\n");
  }
  return join(parts, "\n");
}

std::string crashes_json(std::span<const Crash> crashes, const Hangs& hangs) {
  Json list = Json::array();
  for (const Crash& crash : crashes) {
    Json& item = list.emplace_back();
    item["input"] = crash.inputs.front().string();
    item["inputs"] = std::vector<std::string>(crash.inputs.begin(), crash.inputs.end());
    item["kind"] = crash.diagnosis.kind;
    item["frames"] = frames_json(crash.diagnosis);
    item["choices"] = crash.diagnosis.choices;
    item["count"] = crash.inputs.size();
    item["reproducible"] = crash.reproducible;
    item["earlier_inputs"] = crash.earlier_inputs;
    item["command"] = crash.command;
    item["report"] = crash.diagnosis.report;
    item["example"] = crash.diagnosis.example;
  }
  return json_listing({{"crashes", std::move(list)}, {"hangs", hangs.count}});
}

std::string regression_text(const Regression& regression) {
  std::string text;
  std::set<std::string> shown;
  for (const FailingInput& failing : regression.failing) {
    text += shell_quote(near_path(failing.input)) + ": " + printable(failing.diagnosis.summary()) +
            "\n";
    if (shown.insert(failing.diagnosis.identity()).second) {
      text += diagnosis_text(failing.diagnosis, failing.command);
    }
  }
  return text + "ran " + counted(regression.inputs, "input") + "; " +
         (shown.empty() ? "none" : std::to_string(regression.failing.size())) + " failed\n";
}

std::string regression_json(const Regression& regression) {
  Json list = Json::array();
  for (const FailingInput& failing : regression.failing) {
    Json& item = list.emplace_back();
    item["input"] = failing.input.string();
    item["kind"] = failing.diagnosis.kind;
    item["frames"] = frames_json(failing.diagnosis);
    item["command"] = failing.command;
    item["report"] = failing.diagnosis.report;
    item["example"] = failing.diagnosis.example;
  }
  return json_listing({{"failing", std::move(list)}, {"inputs", regression.inputs}});
}

std::string minimized_json(const Minimized& minimized, std::size_t old_size,
                           const std::string& file) {
  return json_listing({{"output", file},
                       {"size", minimized.input.size()},
                       {"original_size", old_size},
                       {"kind", minimized.diagnosis.kind},
                       {"frames", frames_json(minimized.diagnosis)}});
}

std::string distilled_json(const Distilled& distilled, const std::string& folder) {
  return json_listing({{"output", folder},
                       {"inputs", distilled.inputs.size()},
                       {"original_inputs", distilled.corpus_size},
                       {"features", distilled.features}});
}

}  // namespace ijon
