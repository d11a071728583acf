#include "triage/sanitizer_report.h"

#include <sstream>

#include "triage/diagnosis.h"

namespace ijon {
namespace {

constexpr std::size_t absent = std::string::npos;

bool has(std::string_view text, std::string_view part) { return text.find(part) != absent; }

// The first report decides. A child process may write one, and its parent another.
std::string kind_in(const std::vector<std::string>& lines) {
  constexpr std::string_view mark = "Sanitizer: ";
  std::string kind;
  bool is_after_runtime_error = false;
  for (const std::string& line : lines) {
    // gcc's UBSan writes no summary. A program may print these words too, but no stack after them.
    is_after_runtime_error |= has(line, ": runtime error: ");
    if (is_after_runtime_error && read_frame(line)) kind = "undefined-behavior";
    if (!line.starts_with("SUMMARY: ") || !has(line, mark)) continue;
    if (has(line, " leaked in ")) return std::string(leak_kind);
    if (has(line, "data race")) return "data-race";
    std::istringstream(line.substr(line.find(mark) + mark.size())) >> kind;
    break;
  }
  return kind;
}

std::vector<Stack> stacks_in(const std::vector<std::string>& lines, bool direct_leaks_only) {
  std::vector<Stack> stacks;
  bool is_wanted = true;
  for (const std::string& line : lines) {
    if (has(line, "irect leak of ")) is_wanted = !direct_leaks_only || has(line, "Direct leak");
    const std::optional<ReportedFrame> reported = read_frame(line);
    if (!reported || !is_wanted) continue;
    if (reported->number == 0 || stacks.empty()) stacks.emplace_back();
    stacks.back().push_back(reported->frame);
  }
  return stacks;
}

}  // namespace

std::optional<ReportedFrame> read_frame(const std::string& line) {
  ReportedFrame reported;
  char mark = 0;
  std::istringstream stream(line);
  const std::size_t open = line.find(" (");
  const std::size_t plus = line.rfind("+0x");
  if (!(stream >> mark >> reported.number) || mark != '#' || plus == absent || open > plus) {
    return {};
  }
  reported.frame.module = line.substr(open + 2, plus - open - 2);
  reported.frame.offset = std::strtoull(&line[plus + 1], nullptr, 16);
  return reported;
}

SanitizerReport read_sanitizer_report(const std::vector<std::string>& lines) {
  SanitizerReport report{.kind = kind_in(lines)};
  for (const std::string& line : lines) {
    report.has_failed_leak_check |= has(line, "LeakSanitizer has encountered a fatal error");
  }
  if (report.kind.empty()) return report;
  report.stacks = stacks_in(lines, true);
  // Blocks that only point at each other are all indirect leaks.
  if (report.stacks.empty()) report.stacks = stacks_in(lines, false);
  const std::size_t most = report.kind == leak_kind ? SIZE_MAX : report.kind == "data-race" ? 2 : 1;
  report.stacks.resize(std::min(report.stacks.size(), most));
  return report;
}

}  // namespace ijon
