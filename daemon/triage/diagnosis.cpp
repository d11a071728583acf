#include "triage/diagnosis.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <map>

namespace ijon {
namespace {

// A segmentation fault with this many frames is taken for a stack overflow, and a function that has
// so many of them is part of its recursion.
constexpr std::size_t frames_of_an_overflow = 48;
constexpr int frames_of_a_recursion = 8;

constexpr const char* check_mark = ": IJON_CHECK(";

using Phrases = std::initializer_list<const char*>;

bool has_any(std::string_view text, Phrases parts) {
  return std::ranges::any_of(parts, [&](const char* part) { return text.find(part) != text.npos; });
}

// The words of a function's name, in lower case between spaces.
std::string words_of(const std::string& function) {
  std::string words = " ";
  bool is_after_lower = false;
  for (const unsigned char letter : function.substr(0, function.find('('))) {
    if (is_after_lower && std::isupper(letter) != 0) words += ' ';
    words += std::isalpha(letter) != 0 ? static_cast<char>(std::tolower(letter)) : ' ';
    is_after_lower = std::islower(letter) != 0;
  }
  return words + ' ';
}

// `check` is, but `check_header` is not.
bool is_general_check(const std::string& words) {
  const Phrases verbs = {" bug ",    " check ",   " ensure ",      " error ", " exit ",
                         " expect ", " require ", " unreachable ", " verify "};
  return std::ranges::any_of(verbs, [&](const char* verb) { return words.ends_with(verb); });
}

// Whether many different faults of this kind would end in the frame's function, judging by its name
// or its source.
bool only_passes_on(const Place& frame, const std::string& kind) {
  const std::string& function = frame.function;
  const std::string words = words_of(function);
  return function.empty() ||
         has_any(words, {" abort ", " assert", " die ", " fail ", " failed ", " failure ",
                         " fatal ", " panic "}) ||
         (has_any(kind, {"SIGABRT", "SIGILL", "SIGTRAP", "exit"}) &&
          (frame.always_ends || is_general_check(words))) ||
         (has_any(kind, {"memory", "alloc"}) &&
          has_any(words, {"alloc ", "allocate ", "dup ", " new "})) ||
         (has_any(kind, {"double-free", "bad-free"}) && has_any(words, {"free "}));
}

// A small reader that passes the end of a buffer does so at any of its bytes, and by its caller's
// mistake. So the fault is the caller's.
std::span<const Place> identifying_frames(const Diagnosis& diagnosis) {
  std::span<const Place> frames = diagnosis.frames;
  const bool is_overread = has_any(diagnosis.kind, {"buffer-", "container-"}) &&
                           has_any(diagnosis.report, {"READ of size"});
  while (is_overread && frames.size() > 1 && frames.front().is_inlined_reader)
    frames = frames.subspan(1);
  const std::size_t most = std::min(frames.size(), most_identifying_frames);
  std::size_t count = 0;
  while (count < most && only_passes_on(frames[count++], diagnosis.kind)) continue;
  return frames.first(count);
}

// The functions that repeat, if the fault is a stack overflow. The frame in which the stack runs
// out is a matter of chance.
std::string recursion_in(const Diagnosis& diagnosis) {
  if (diagnosis.kind != "stack-overflow" &&
      (diagnosis.kind != "SIGSEGV" || diagnosis.frames.size() < frames_of_an_overflow)) {
    return "";
  }
  std::map<std::string, int> counts;
  for (const Place& frame : diagnosis.frames) counts[frame.function]++;
  std::string functions;
  for (const auto& [function, count] : counts) {
    if (count >= frames_of_a_recursion) functions += " " + function;
  }
  return functions;
}

// The condition of a failed check or `assert`, or the type of an uncaught exception. The compiler
// may have merged two assertions into one call, and one handler may throw on exceptions of any
// type.
std::string reason_in(const Diagnosis& diagnosis) {
  if (diagnosis.kind != "SIGABRT") return "";
  const std::string& report = diagnosis.report;
  for (const char* mark : {check_mark, ": Assertion ", " after throwing an instance of "}) {
    const std::size_t start = report.rfind(mark);
    if (start != std::string::npos) return report.substr(start, report.find('\n', start) - start);
  }
  return "";
}

// Splits a lasting identity into the summary and the source line.
std::pair<std::string_view, std::string_view> summary_and_line(std::string_view identity) {
  const std::size_t tab = std::min(identity.find('\t'), identity.size());
  return {identity.substr(0, tab), identity.substr(std::min(tab + 1, identity.size()))};
}

}  // namespace

std::string Diagnosis::identity() const {
  // A hang is anywhere in its loop, so only its function counts.
  if (is_hang(outcome) || !recursion_in(*this).empty()) return summary();
  std::string identity = kind;
  for (const Place& frame : identifying_frames(*this)) {
    const bool calls_reader = &frame != frames.data() && (&frame - 1)->is_inlined_reader;
    identity += "\n" + frame.function + " " + frame.text() + ":" +
                std::to_string(calls_reader ? 0 : frame.column);
  }
  return identity + reason_in(*this);
}

bool Diagnosis::is_vague() const {
  if (frames.empty()) return reason_in(*this).empty();
  // Line 0 is what the compiler gives to code that it has merged from several lines.
  const Place& frame = identifying_frames(*this).back();
  return frame.line == 0 && !frame.is_address() && reason_in(*this).empty();
}

std::string Diagnosis::summary() const {
  if (const std::string functions = recursion_in(*this); !functions.empty()) {
    return kind + " in" + functions;
  }
  // A check is mostly in a lambda, whose name tells nothing and changes from build to build.
  if (reason_in(*this).starts_with(check_mark)) return kind + reason_in(*this);
  const std::string function = frames.empty() ? "" : identifying_frames(*this).back().function;
  return kind + (function.empty() ? "" : " in " + function) + reason_in(*this);
}

std::string Diagnosis::lasting_identity() const {
  if (frames.empty() || is_hang(outcome) || !recursion_in(*this).empty()) return summary();
  const auto line = source.find(identifying_frames(*this).back().text());
  return line == source.end() ? summary() : summary() + "\t" + line->second;
}

bool Diagnosis::matches(std::string_view earlier) const {
  const std::string identity = lasting_identity();
  const auto [own_summary, own_line] = summary_and_line(identity);
  const auto [other_summary, other_line] = summary_and_line(earlier);
  if (other_summary == kind || (own_summary == kind && other_summary.starts_with(kind + " ")))
    return true;
  return own_summary == other_summary &&
         (own_line.empty() || other_line.empty() || own_line == other_line);
}

std::vector<Diagnosis> Diagnosis::each_fault() const {
  std::vector<Diagnosis> faults{*this};
  faults.front().other_leaks.clear();
  for (const std::vector<Place>& stack : other_leaks) {
    Diagnosis leak = faults.front();
    leak.frames = stack;
    if (std::ranges::count(faults, leak.identity(), &Diagnosis::identity) == 0) {
      faults.push_back(std::move(leak));
    }
  }
  return faults;
}

std::set<std::string> Diagnosis::identities() const {
  std::set<std::string> all;
  for (const Diagnosis& fault : each_fault()) all.insert(fault.identity());
  return all;
}

std::string signal_name(int signal) {
  const char* const name = ::sigabbrev_np(signal);
  return name == nullptr ? "signal " + std::to_string(signal) : std::string("SIG") + name;
}

Diagnosis diagnosis_of_ending(Outcome outcome, int signal) {
  const std::string_view name = outcome == Outcome::leak ? leak_kind : fault_kind(outcome).name;
  const bool has_signal = outcome == Outcome::crash;
  return {.kind = has_signal ? signal_name(signal) : std::string(name),
          .outcome = outcome,
          .signal = has_signal ? signal : 0};
}

}  // namespace ijon
