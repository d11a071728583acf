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

// What a report tells beyond the kind: whether memory was read or written, or the type of an
// undefined behaviour. That type is in the letters that begin the message, such as "shift
// exponent".
std::string detail_of(const Diagnosis& diagnosis) {
  constexpr std::string_view mark = ": runtime error: ";
  const std::string& report = diagnosis.report;
  if (diagnosis.kind != "undefined-behavior")
    return report.find("\nWRITE of size") == std::string::npos ? "" : "write";
  const std::size_t start = report.find(mark);
  if (start == std::string::npos) return "";
  const std::string message = report.substr(start + mark.size());
  return message.substr(0, message.find_first_not_of("abcdefghijklmnopqrstuvwxyz "));
}

// A stack overflows in any function of its recursion, or in one that is called from there.
bool share_recursion(const Diagnosis& one, const Diagnosis& other) {
  const auto repeats = [](const Diagnosis& fault, const Place& frame) {
    return std::ranges::count(fault.frames, frame.function, &Place::function) > 1;
  };
  return std::ranges::any_of(
      one.frames, [&](const Place& frame) { return repeats(one, frame) && repeats(other, frame); });
}

// That of a failed `assert`, or else empty.
std::string condition_in(const std::string& reason) {
  const std::size_t start = reason.find("Assertion `");
  const std::size_t end = reason.rfind("' failed");
  if (start == std::string::npos || end == std::string::npos) return "";
  const std::size_t first = reason.find('`', start) + 1;
  return reason.substr(first, end - first);
}

}  // namespace

BaseBuild::BaseBuild(const SearchSettings& settings,
                     std::span<const std::filesystem::path> programs)
    : changed_program_(settings.command.arguments.front()),
      program_(programs.front()),
      replayer_(with_programs(settings, programs)) {}

std::vector<Module> BaseBuild::modules_shared_with(Replayer& changed) {
  // A program may load a library only once it runs.
  changed.run_alone({});
  replayer_.run_alone({});
  std::vector<Module> shared = changed.executor().modules();
  std::erase_if(shared, [&](const Module& module) {
    return std::ranges::none_of(replayer_.executor().modules(), [&](const Module& own) {
      std::error_code ignored;
      return std::filesystem::equivalent(own.path, module.path, ignored);
    });
  });
  return shared;
}

// Whether the one assertion has taken the other's place: each program has only its own.
bool BaseBuild::is_reworded(const std::string& reason, const std::string& old_reason) const {
  const std::string condition = condition_in(reason) + '\0';
  const std::string old_condition = condition_in(old_reason) + '\0';
  const std::string now = read_section(changed_program_, ".rodata");
  const std::string before = read_section(program_, ".rodata");
  return now.find(condition) != std::string::npos && now.find(old_condition) == std::string::npos &&
         before.find(condition) == std::string::npos;
}

bool BaseBuild::ends_alike(ByteView input, const Run& run) {
  const Run& here = replayer_.run_alone(input);
  return here.outcome == run.outcome && here.signal == run.signal;
}

// Lines move with every change, so they are not compared. A change may also rename the function,
// give it other parameters, or move the code into a new one.
bool BaseBuild::is_same_fault(const Diagnosis& now, const Diagnosis& before) const {
  if (now.kind != before.kind || detail_of(now) != detail_of(before)) return false;
  if (now.summary() == before.summary() || now.outcome == Outcome::out_of_memory) return true;
  if (now.kind == "stack-overflow" && !now.frames.empty() && !before.frames.empty()) {
    return share_recursion(now, before) ||
           has_only(changed_program_, plain_name(now.frames.back().function),
                    plain_name(before.frames.back().function));
  }
  const SummaryParts own(now);
  const SummaryParts other(before);
  if (own.reason != other.reason && !is_reworded(own.reason, other.reason)) return false;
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
