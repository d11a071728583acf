#include "inspect/crashes/diagnosis.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <map>
#include <sstream>

namespace ijon {
namespace {

constexpr std::size_t nowhere = std::string::npos;

bool has(std::string_view text, std::string_view part) { return text.find(part) != nowhere; }

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

struct ReportedFrame {
  std::size_t number = 0;
  Frame frame;
};

// Reads a sanitizer's "    #3 0x55d0c0de  (/path/program+0x1c0de) (BuildId: ...)".
std::optional<ReportedFrame> read_frame(const std::string& line) {
  ReportedFrame reported;
  char mark = 0;
  std::istringstream stream(line);
  const std::size_t open = line.find(" (");
  const std::size_t plus = line.rfind("+0x");
  if (!(stream >> mark >> reported.number) || mark != '#' || plus == nowhere || open > plus)
    return {};
  reported.frame.module = line.substr(open + 2, plus - open - 2);
  reported.frame.offset = std::strtoull(&line[plus + 1], nullptr, 16);
  return reported;
}

// The stack of the fault itself. A sanitizer's report may go on to the stacks that allocated and
// freed the memory, which are left out.
std::vector<Frame> first_stack(const std::vector<std::string>& lines) {
  std::vector<Frame> stack;
  for (const std::string& line : lines) {
    const std::optional<ReportedFrame> reported = read_frame(line);
    if (reported && reported->number == 0 && !stack.empty()) break;
    if (reported) stack.push_back(reported->frame);
  }
  return stack;
}

std::string sanitizer_kind(const std::vector<std::string>& lines) {
  constexpr std::string_view mark = "Sanitizer: ";
  std::string kind;
  for (const std::string& line : lines) {
    if (has(line, ": runtime error: ")) kind = "undefined-behavior";
    if (!line.starts_with("SUMMARY: ") || !has(line, mark)) continue;
    std::istringstream(line.substr(line.find(mark) + mark.size())) >> kind;
    if (has(line, " leaked in ")) kind = "memory-leak";
    if (has(line, "data race")) kind = "data-race";
  }
  return kind;
}

bool is_runtime(const std::string& module) {
  const std::string name = std::filesystem::path(module).filename();
  const std::initializer_list<const char*> prefixes = {
      "libc.so",  "libc-",   "ld-",      "libstdc++", "libc++",
      "libgcc_s", "libasan", "libubsan", "libtsan",   "libclang_rt"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

// Whether the name is that of a function that only reports errors. Many different faults end in
// such a function, so it cannot tell them apart.
bool only_reports(const Place& frame) {
  // Its words, in lower case between spaces.
  std::string name = " ";
  bool is_after_lower = false;
  for (const unsigned char letter : frame.function.substr(0, frame.function.find('('))) {
    if (is_after_lower && std::isupper(letter) != 0) name += ' ';
    name += std::isalpha(letter) != 0 ? static_cast<char>(std::tolower(letter)) : ' ';
    is_after_lower = std::islower(letter) != 0;
  }
  name += ' ';
  const std::initializer_list<const char*> words = {" abort ",  " assert",   " die ",   " fail ",
                                                    " failed ", " failure ", " fatal ", " panic "};
  return std::ranges::any_of(words, [&](const char* word) { return has(name, word); });
}

// Identifies a stack overflow by the functions that repeat, since the frame in which the stack runs
// out is a matter of chance.
std::string recursion_in(const std::vector<Place>& frames) {
  constexpr int least_repeats = 8;
  std::map<std::string, int> counts;
  for (const Place& frame : frames) counts[frame.function]++;
  std::string functions;
  for (const auto& [function, count] : counts) {
    if (count >= least_repeats) functions += "\n" + function;
  }
  return functions;
}

std::string address_text(const Frame& frame) {
  std::ostringstream text;
  text << frame.module << "+0x" << std::hex << frame.offset;
  return text.str();
}

}  // namespace

std::string signal_name(int signal) {
  const char* const name = ::sigabbrev_np(signal);
  return name == nullptr ? "signal " + std::to_string(signal) : std::string("SIG") + name;
}

std::string Diagnosis::identity() const {
  constexpr std::size_t deep = 48;
  if (kind == "stack-overflow" || (kind == "SIGSEGV" && frames.size() >= deep)) {
    if (const std::string functions = recursion_in(frames); !functions.empty())
      return kind + functions;
  }
  std::string identity = kind;
  for (const Place& frame : frames) {
    identity += "\n" + frame.function + " " + frame.text();
    if (!only_reports(frame)) return identity;
  }
  for (const std::string& line : lines_of(report)) {
    if (has(line, "Assertion ")) identity += "\n" + line;
  }
  return identity;
}

std::vector<Place> Diagnoser::own_frames(const std::vector<Frame>& stack) const {
  std::vector<Place> with_source;
  std::vector<Place> bare;
  for (const Frame& frame : stack) {
    if (is_runtime(frame.module)) continue;
    for (const Place& place : names_.at(frame.module, frame.offset)) {
      if (place.is_library()) continue;
      if (!place.file.empty() && (place.line != 0 || has(place.file, "/"))) {
        with_source.push_back(place);
      } else if (!place.function.starts_with("__") && !has(place.function, " __")) {
        bare.push_back({place.function, address_text(frame)});
      }
    }
  }
  return with_source.empty() ? bare : with_source;
}

std::string Diagnoser::frame_lines(const Frame& frame, std::size_t& number) const {
  std::string text;
  for (const Place& place : names_.at(frame.module, frame.offset)) {
    text += "    #" + std::to_string(number++) + " " + place.function +
            (place.function.empty() ? "" : " ") +
            (place.line == 0 ? "(" + address_text(frame) + ")" : place.text()) + "\n";
  }
  return text;
}

std::string Diagnoser::named_report(const std::vector<std::string>& lines) const {
  std::string report;
  std::size_t number = 0;
  for (const std::string& line : lines) {
    const std::optional<ReportedFrame> reported = read_frame(line);
    if (reported && reported->number == 0) number = 0;
    const std::string named = reported ? frame_lines(reported->frame, number) : "";
    report += named.empty() ? line + "\n" : named;
  }
  return report;
}

std::optional<Diagnosis> Diagnoser::diagnose(std::span<const ByteView> inputs) {
  Run last;
  std::string errors;
  std::vector<Frame> stack;
  replayer_.run_each(inputs, [&](std::size_t index, const Run& run) {
    if (index + 1 < inputs.size()) return;
    last = run;
    errors = replayer_.executor().take_errors();
    stack = replayer_.executor().crash_stack();
  });
  if (!is_fault(last.outcome) || is_hang(last.outcome)) return std::nullopt;
  const FaultKind& ending = fault_kind(last.outcome);
  if (ending.is_cut_short) return Diagnosis{std::string(ending.name), {}, errors};

  const std::vector<std::string> lines = lines_of(errors);
  const std::string found = sanitizer_kind(lines);
  const std::vector<Frame> reported_stack =
      found.empty() ? std::vector<Frame>{} : first_stack(lines);
  const auto ask = [this](const Frame& frame) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(frame.module, ignored))
      names_.ask(frame.module, frame.offset);
  };
  if (!reported_stack.empty()) stack = reported_stack;
  std::ranges::for_each(stack, ask);
  for (const std::string& line : lines) {
    if (const auto reported = read_frame(line)) ask(reported->frame);
  }
  names_.resolve();
  return Diagnosis{found.empty() ? signal_name(last.signal) : found, own_frames(stack),
                   named_report(lines)};
}

}  // namespace ijon
