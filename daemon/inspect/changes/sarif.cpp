// A job's results in SARIF 2.1.0.
#include <cctype>

#include "inspect/changes/job.h"
#include "inspect/changes/listing.h"
#include "support/hash.h"
#include "support/json.h"
#include "support/text.h"

namespace ijon {
namespace {

constexpr std::size_t most_frames = 16;

// In a message, braces make a placeholder and [text](target) makes a link.
Json message(std::string_view text) {
  std::string plain;
  for (const char letter : printable(text)) {
    if (letter == '{' || letter == '}') plain += letter;
    if (letter == '(' && plain.ends_with(']')) plain += ' ';
    plain += letter;
  }
  return {{"text", plain}};
}

std::string percent_encoded(std::string_view path) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  constexpr std::string_view safe = "/-._~";
  std::string text;
  for (const unsigned char byte : path) {
    if ((byte < 128 && std::isalnum(byte) != 0) ||
        safe.find(static_cast<char>(byte)) != std::string_view::npos) {
      text += static_cast<char>(byte);
    } else {
      text += {'%', digits[byte / 16], digits[byte % 16]};
    }
  }
  return text;
}

// A forge shows a result beside its line only if the path starts at the repository's top.
Json artifact(const std::filesystem::path& file) {
  const std::string path = near_path(file.lexically_normal());
  if (path.starts_with('/')) return {{"uri", "file://" + percent_encoded(path)}};
  return {{"uri", percent_encoded(path)}, {"uriBaseId", "SRCROOT"}};
}

Json location(const Place& place, std::uint32_t last_line = 0) {
  Json region = {{"startLine", place.line}};
  if (last_line > place.line) region["endLine"] = last_line;
  return {{"physicalLocation",
           {{"artifactLocation", artifact(place.file)}, {"region", std::move(region)}}}};
}

Json fault_result(const std::string& target, const JobFault& fault) {
  const std::string identity = target + "\n" + fault.diagnosis.lasting_identity();
  Json result = {
      {"ruleId", fault.is_new ? "new-fault" : "old-fault"},
      {"level", fault.is_new ? "error" : "warning"},
      {"message",
       message(target + ": " + fault.diagnosis.summary() + ". To repeat it: " + fault.command)},
      {"partialFingerprints", {{"ijonFault/v1", std::to_string(content_hash(as_bytes(identity)))}}},
      {"attachments", Json::array({{{"artifactLocation", artifact(fault.input)}}})}};
  if (fault.place() == nullptr) return result;
  result["locations"] = Json::array({location(*fault.place())});
  Json frames = Json::array();
  for (const Place& frame : fault.diagnosis.frames) {
    if (frame.line == 0 || frames.size() == most_frames) continue;
    Json place = location(frame);
    place["message"] = message(frame.function);
    frames.push_back({{"location", std::move(place)}});
  }
  result["stacks"] = Json::array({{{"frames", std::move(frames)}}});
  return result;
}

using ResultLine = std::pair<std::string, std::uint32_t>;

// A line that any target reached gets no note, and neither does one that has a note already.
void add_notes(const JobResult& job, std::set<ResultLine>& settled, Json& results) {
  Changes open{.barriers = job.changes->barriers};
  for (const ChangedLine& line : job.changes->lines) {
    open.lines.push_back(line);
    if (!settled.emplace(line.place.file, line.place.line).second)
      open.lines.back().reached = Reached::yes;
  }
  for (const Stretch& stretch : stretches_of(open, Reached::unknown)) {
    results.push_back(
        {{"ruleId", "unreached-change"},
         {"level", "note"},
         {"message",
          message(job.name +
                  ": it is unknown whether this ran, since a call before it may not return.")},
         {"locations", Json::array({location(stretch.first.place, stretch.last_line)})}});
  }
  for (const Stretch& stretch : stretches_of(open, Reached::no)) {
    const Barrier& barrier = open.barriers[*stretch.first.barrier];
    const std::string text = job.name + ": this never ran. It is behind " +
                             near_place(barrier.place) + ", " + barrier.reason + ".";
    Json& note = results.emplace_back(
        Json{{"ruleId", "unreached-change"},
             {"level", "note"},
             {"message", message(barrier.advice.empty() ? text : text + " " + barrier.advice)},
             {"locations", Json::array({location(stretch.first.place, stretch.last_line)})}});
    if (barrier.place.line != 0) note["relatedLocations"] = Json::array({location(barrier.place)});
  }
}

Json rules() {
  const auto rule = [](const char* id, const char* text) {
    return Json{{"id", id}, {"shortDescription", message(text)}};
  };
  return Json::array({rule("new-fault", "An input causes a new fault"),
                      rule("old-fault", "An input causes a fault that was there before"),
                      rule("unreached-change", "No input is known to reach this changed code")});
}

}  // namespace

std::string job_sarif(std::span<const JobResult> results) {
  Json found = Json::array();
  Json troubles = Json::array();
  std::set<ResultLine> settled;
  for (const JobResult& job : results) {
    for (const JobFault& fault : job.faults) found.push_back(fault_result(job.name, fault));
    for (const std::string& trouble : job.troubles)
      troubles.push_back({{"level", "warning"}, {"message", message(job.name + ": " + trouble)}});
    if (!job.changes) continue;
    for (const ChangedLine& line : job.changes->lines) {
      if (line.reached == Reached::yes) settled.emplace(line.place.file, line.place.line);
    }
  }
  for (const JobResult& job : results) {
    if (job.changes) add_notes(job, settled, found);
  }
  Json run;
  run["tool"]["driver"] = {{"name", "ijon"}, {"version", IJON_VERSION}, {"rules", rules()}};
  run["originalUriBaseIds"]["SRCROOT"]["uri"] =
      "file://" + percent_encoded((std::filesystem::current_path() / "").string());
  run["invocations"] = Json::array(
      {{{"executionSuccessful", troubles.empty()}, {"toolExecutionNotifications", troubles}}});
  run["results"] = std::move(found);
  return json_listing({{"version", "2.1.0"}, {"runs", Json::array({std::move(run)})}});
}

}  // namespace ijon
