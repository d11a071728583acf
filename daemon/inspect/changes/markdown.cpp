// The summary for a job's page. All text that is not ours stands in code, where nothing is markup.
#include <algorithm>

#include "inspect/changes/job.h"
#include "inspect/changes/listing.h"
#include "inspect/changes/tuning.h"
#include "support/text.h"

namespace ijon {
namespace {

constexpr std::size_t widest_code = 400;

std::string code(std::string_view text) {
  const std::string line = keep_start(printable(text), widest_code);
  std::string fence = "`";
  while (line.find(fence) != std::string::npos) fence += '`';
  const char* gap = fence.size() > 1 || line.empty() ? " " : "";
  return fence + gap + line + gap + fence;
}

// A list with a heading, or nothing.
std::string section(const std::string& title, std::span<const std::string> items) {
  if (items.empty()) return {};
  std::string text = "\n**" + title + "**\n\n";
  const std::size_t shown = std::min(items.size(), tuning::most_listed_stretches);
  for (const std::string& item : items.first(shown)) text += "- " + item + "\n";
  return shown == items.size() ? text
                               : text + "- and " + std::to_string(items.size() - shown) + " more\n";
}

std::vector<std::string> fault_items(const JobResult& result, bool is_new) {
  std::vector<std::string> items;
  for (const JobFault& fault : result.faults) {
    if (fault.is_new != is_new) continue;
    items.push_back(code(fault.diagnosis.summary()) +
                    (fault.place() == nullptr ? "" : " at " + code(near_place(*fault.place()))) +
                    ", with " + code(near_path(fault.input)));
  }
  return items;
}

std::vector<std::string> line_items(const Changes& changes, Reached reached) {
  std::vector<std::string> items;
  for (const Stretch& stretch : stretches_of(changes, reached)) {
    items.push_back(code(stretch.text()));
    if (!stretch.first.barrier) continue;
    const Barrier& barrier = changes.barriers[*stretch.first.barrier];
    items.back() += ", behind " + code(near_place(barrier.place)) + ": " + code(barrier.reason);
  }
  return items;
}

std::string target_markdown(const JobResult& result) {
  const std::vector<std::string> new_faults = fault_items(result, true);
  const std::string verdict = !new_faults.empty()       ? counted(new_faults.size(), "new fault")
                              : result.troubles.empty() ? "no new fault"
                                                        : "not complete";
  std::string text = "### ijon, " + code(result.name) + ": " + verdict +
                     (result.changes ? "; " + changes_headline(*result.changes) : "") + "\n";
  std::vector<std::string> troubles;
  troubles.reserve(result.troubles.size());
  for (const std::string& trouble : result.troubles) troubles.push_back(code(trouble));
  text += section("What went wrong", troubles) + section("New faults", new_faults);
  if (result.changes) {
    text +=
        section("Changed lines that never ran", line_items(*result.changes, Reached::no)) +
        section("Changed lines that may have run", line_items(*result.changes, Reached::unknown));
  }
  return text + section("Old faults", fault_items(result, false));
}

}  // namespace

std::string job_markdown(std::span<const JobResult> results) {
  std::string text;
  for (const JobResult& result : results)
    text += (text.empty() ? "" : "\n") + target_markdown(result);
  return text;
}

}  // namespace ijon
