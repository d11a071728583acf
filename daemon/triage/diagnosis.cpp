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
// A frame with no name may be one of a sanitizer's runtime, so several are needed to tell faults
// apart in a program that has no symbols.
constexpr std::size_t most_identifying_frames = 4;

using Words = std::initializer_list<const char*>;

bool has_any(std::string_view text, Words parts) {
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

// Whether many different faults of this kind would end in the function, judging by its name.
bool only_passes_on(const std::string& function, const std::string& kind) {
  const std::string words = words_of(function);
  return function.empty() ||
         has_any(words, {" abort ", " assert", " die ", " fail ", " failed ", " failure ",
                         " fatal ", " panic "}) ||
         (has_any(kind, {"memory", "alloc"}) &&
          has_any(words, {"alloc ", "allocate ", "dup ", " new "})) ||
         (has_any(kind, {"double-free", "bad-free"}) && has_any(words, {"free "}));
}

std::span<const Place> identifying_frames(const Diagnosis& diagnosis) {
  const std::size_t most = std::min(diagnosis.frames.size(), most_identifying_frames);
  std::size_t count = 0;
  while (count < most && only_passes_on(diagnosis.frames[count++].function, diagnosis.kind))
    continue;
  return std::span(diagnosis.frames).first(count);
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

// The condition of a failed `assert`. The compiler may have merged the calls of two into one.
std::string assertion_in(const Diagnosis& diagnosis) {
  const std::size_t start = diagnosis.report.rfind(": Assertion ");
  if (start == std::string::npos || diagnosis.kind != "SIGABRT") return "";
  return diagnosis.report.substr(start, diagnosis.report.find('\n', start) - start);
}

}  // namespace

std::string Diagnosis::identity() const {
  // A hang is anywhere in its loop, so only its function counts.
  if (is_hang(outcome) || !recursion_in(*this).empty()) return summary();
  std::string identity = kind;
  for (const Place& frame : identifying_frames(*this)) {
    identity += "\n" + frame.function + " " + frame.text();
  }
  return identity + assertion_in(*this);
}

bool Diagnosis::is_vague() const {
  if (frames.empty()) return assertion_in(*this).empty();
  // Line 0 is what the compiler gives to code that it has merged from several lines.
  const Place& frame = identifying_frames(*this).back();
  return frame.line == 0 && !frame.is_address() && assertion_in(*this).empty();
}

std::string Diagnosis::summary() const {
  if (const std::string functions = recursion_in(*this); !functions.empty()) {
    return kind + " in" + functions;
  }
  const std::string function = frames.empty() ? "" : identifying_frames(*this).back().function;
  return kind + (function.empty() ? "" : " in " + function) + assertion_in(*this);
}

std::vector<Diagnosis> Diagnosis::each_fault() const {
  std::vector<Diagnosis> faults{{kind, frames, report, {}, outcome, signal}};
  for (const std::vector<Place>& stack : other_leaks) {
    Diagnosis leak{kind, stack, report, {}, outcome, signal};
    if (std::ranges::count(faults, leak.identity(), &Diagnosis::identity) == 0) {
      faults.push_back(std::move(leak));
    }
  }
  return faults;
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
