#include "replay/base_build.h"

#include <algorithm>

#include "support/elf_section.h"

namespace ijon {
namespace {

SearchSettings with_programs(SearchSettings settings,
                             std::span<const std::filesystem::path> programs) {
  settings.command.arguments.front() = programs.front();
  settings.sanitized.assign(programs.begin() + 1, programs.end());
  return settings;
}

// A summary is the kind, the function if one is known, and the reason if one is known.
struct SummaryParts {
  explicit SummaryParts(const Diagnosis& diagnosis)
      : reason(diagnosis.summary().substr(diagnosis.kind.size())) {
    for (const Place& frame : diagnosis.frames) {
      if (frame.function.size() > function.size() && reason.starts_with(" in " + frame.function))
        function = frame.function;
    }
    if (!function.empty()) reason.erase(0, (" in " + function).size());
  }

  std::string reason;
  std::string function;
};

// Without its scope, its parameters and any arguments of a template.
std::string plain_name(std::string function) {
  constexpr std::string_view nameless = "(anonymous namespace)";
  for (std::size_t at = 0; (at = function.find(nameless)) != std::string::npos;)
    function.erase(at, nameless.size());
  std::string name;
  int depth = 0;
  for (const char letter : function) {
    if (letter == '(' && depth == 0) break;
    depth += letter == '<' ? 1 : 0;
    if (depth == 0) name = letter == ':' || letter == ' ' ? "" : name + letter;
    depth -= letter == '>' ? 1 : 0;
  }
  return name;
}

// Whether the debug information has the one name and not the other. It may lack both, as when they
// lie in a shared library.
bool has_only(const std::filesystem::path& program, const std::string& name,
              const std::string& other) {
  const std::string names = '\0' + read_section(program, ".debug_str");
  const auto has = [&](const std::string& each) {
    return names.find('\0' + each + '\0') != std::string::npos ||
           names.find('\0' + each + '<') != std::string::npos;
  };
  return has(name) && !has(other);
}

// UBSan gives all its errors one kind. Their type is in the letters that begin its message, such as
// "shift exponent".
std::string type_of_undefined_behaviour(const Diagnosis& diagnosis) {
  constexpr std::string_view mark = ": runtime error: ";
  const std::size_t start = diagnosis.report.find(mark);
  if (diagnosis.kind != "undefined-behavior" || start == std::string::npos) return "";
  const std::string message = diagnosis.report.substr(start + mark.size());
  return message.substr(0, message.find_first_not_of("abcdefghijklmnopqrstuvwxyz "));
}

}  // namespace

BaseBuild::BaseBuild(const SearchSettings& settings,
                     std::span<const std::filesystem::path> programs)
    : changed_program_(settings.command.arguments.front()),
      program_(programs.front()),
      replayer_(with_programs(settings, programs)) {}

bool BaseBuild::ends_alike(ByteView input, const Run& run) {
  const Run& here = replayer_.run_alone(input);
  return here.outcome == run.outcome && here.signal == run.signal;
}

// Lines move with every change, so they are not compared. A change may also rename the function,
// give it other parameters, or move the code into a new one.
bool BaseBuild::is_same_fault(const Diagnosis& now, const Diagnosis& before) const {
  if (now.kind != before.kind ||
      type_of_undefined_behaviour(now) != type_of_undefined_behaviour(before))
    return false;
  if (now.summary() == before.summary() || now.outcome == Outcome::out_of_memory ||
      now.kind == "stack-overflow")
    return true;
  const SummaryParts own(now);
  const SummaryParts other(before);
  if (own.reason != other.reason) return false;
  const std::string name = plain_name(own.function);
  const std::string old_name = plain_name(other.function);
  if (name == old_name || name.empty() || old_name.empty()) return true;
  const bool is_called_from_there =
      std::ranges::count(now.frames, other.function, &Place::function) > 0;
  return has_only(changed_program_, name, old_name) ||
         (is_called_from_there && has_only(program_, old_name, name));
}

bool BaseBuild::fails_alike(std::span<const Bytes> earlier, ByteView input,
                            const Diagnosis& diagnosis, std::chrono::milliseconds timeout) {
  Judge& judge = replayer_.judge();
  judge.set_timeout(timeout);
  const std::optional<Diagnosis> before = is_hang(diagnosis.outcome)
                                              ? judge.diagnose(earlier, input, true)
                                              : judge.reproduce(earlier, input);
  if (!before) return false;
  // Of a fault that was not diagnosed, only the ending is known.
  if (diagnosis.frames.empty() && diagnosis.report.empty())
    return before->outcome == diagnosis.outcome && before->signal == diagnosis.signal;
  // Each old leak stands for one only, so a second leak in the same function is the change's.
  std::vector<Diagnosis> old_faults = before->each_fault();
  for (const Diagnosis& fault : diagnosis.each_fault()) {
    const auto match = std::ranges::find_if(
        old_faults, [&](const Diagnosis& old) { return is_same_fault(fault, old); });
    if (match == old_faults.end()) return false;
    old_faults.erase(match);
  }
  return true;
}

}  // namespace ijon
