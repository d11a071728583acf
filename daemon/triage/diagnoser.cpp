#include "triage/diagnoser.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <utility>

#include "protocol/choices.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/sanitizer_report.h"
#include "triage/varied_calls.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool is_runtime(const std::string& module) {
  const std::string name = fs::path(module).filename();
  const std::initializer_list<const char*> prefixes = {
      "libc.so", "libc-",   "ld-",      "libstdc++", "libc++",     "libgcc_s",
      "libasan", "liblsan", "libubsan", "libtsan",   "libclang_rt"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

// For a frame with no source: whether its name is one of a runtime, or of the shim.
bool is_runtime_function(const std::string& function) {
  return function.starts_with("__") || function.find(" __") != std::string::npos ||
         function.starts_with("ijon_") || function == "_start";
}

std::string address_text(const Frame& frame) {
  std::ostringstream text;
  text << frame.module << "+0x" << std::hex << frame.offset;
  return text.str();
}

std::string first_place(const std::vector<Place>& frames) {
  return frames.empty() ? "" : frames.front().text();
}

// The line without its indentation; empty if the file is gone, or is newer than the program.
std::string source_line(const Place& place, const fs::path& program) {
  std::error_code ignored;
  if (place.line == 0 || !fs::is_regular_file(place.file, ignored) ||
      fs::last_write_time(place.file, ignored) > fs::last_write_time(program, ignored)) {
    return "";
  }
  std::ifstream file(place.file);
  std::string line;
  for (std::uint32_t number = 0; number < place.line; number++) std::getline(file, line);
  std::istringstream words(file ? line : "");
  return join(std::vector<std::string>(std::istream_iterator<std::string>(words), {}), " ");
}

bool mentions(const std::string& text, std::initializer_list<const char*> parts) {
  return std::ranges::any_of(parts, [&](const char* part) { return text.find(part) != text.npos; });
}

// The source from the line that names the function to the brace that ends it. Empty unless that is
// a few lines with no `if` or `switch`.
std::string small_body_of(const Place& place) {
  constexpr std::size_t most_lines = 10;
  std::error_code ignored;
  if (!fs::is_regular_file(place.file, ignored)) return "";
  std::string name = place.function.substr(0, place.function.find_first_of("(<"));
  name.erase(0, name.find_last_of(": ") + 1);
  std::ifstream file(place.file);
  std::string text;
  std::uint32_t number = 1;
  std::size_t start = std::string::npos;
  for (std::string line; number < place.line + most_lines && std::getline(file, line); number++) {
    if (number + most_lines <= place.line) continue;
    if (number <= place.line && line.find(name + "(") != std::string::npos) start = text.size();
    text += line + "\n";
  }
  std::size_t end = text.find('{', start);
  for (int depth = 1; depth > 0 && end != std::string::npos;
       depth += end != std::string::npos && text[end] == '{' ? 1 : -1) {
    end = text.find_first_of("{}", end + 1);
  }
  if (end == std::string::npos) return "";
  const std::string body = text.substr(start, end - start);
  const bool is_small = std::cmp_less(std::ranges::count(body, '\n'), most_lines);
  return is_small && !mentions(body, {"if (", "if(", "switch"}) ? body : "";
}

// A function with no parameters is not told why it is called, so it stands for one fault.
bool always_ends(const std::string& small_body) {
  return mentions(small_body, {"abort(", "exit(", "_trap("}) &&
         !mentions(small_body, {"(void)", "() {", "(){", "()\n"}) &&
         !mentions(small_body, {"?", "&&", "||", "while", "for (", "for(", "return"});
}

void add_source(Diagnosis& diagnosis, const std::vector<Module>& modules) {
  if (modules.empty()) return;
  const fs::path newest = std::ranges::max(modules, {}, [](const Module& module) {
                            std::error_code ignored;
                            return fs::last_write_time(module.path, ignored);
                          }).path;
  for (const Diagnosis& fault : diagnosis.each_fault()) {
    for (const Place& place :
         std::span(fault.frames).first(std::min(fault.frames.size(), most_identifying_frames))) {
      const std::string line = source_line(place, newest);
      if (!line.empty()) diagnosis.source[place.text()] = line;
    }
  }
}

}  // namespace

Diagnoser::Diagnoser(Executor& executor, Warn warn, const std::atomic<bool>* interrupt)
    : executor_(&executor), warn_(std::move(warn)), names_(interrupt) {}

void Diagnoser::warn_once(const std::string& text) {
  if (warnings_.insert(text).second) warn_(text);
}

void Diagnoser::name(const std::vector<Stack>& stacks, const std::vector<std::string>& lines) {
  const auto ask = [this](const Frame& frame) {
    std::error_code ignored;
    if (fs::is_regular_file(frame.module, ignored)) names_.ask(frame.module, frame.offset);
  };
  for (const Stack& stack : stacks) {
    for (const Frame& frame : stack) {
      if (!is_runtime(frame.module)) ask(frame);
    }
  }
  for (const std::string& line : lines) {
    if (const auto reported = read_frame(line)) ask(reported->frame);
    if (const auto call = read_varied_call(line)) {
      for (const std::uint64_t offset : call->offsets) ask({call->module, offset});
    }
  }
  try {
    names_.resolve();
  } catch (const Failure& failure) {
    warn_once(failure.what() + std::string("; faults are told apart by their addresses"));
  }
}

// A program that has the header alone lists no modules, and then any but the runtime is its own.
bool Diagnoser::is_own_module(const std::string& module) const {
  const std::vector<Module>& instrumented = executor_->modules();
  std::error_code ignored;
  return instrumented.empty() ? !is_runtime(module)
                              : std::ranges::any_of(instrumented, [&](const Module& each) {
                                  return fs::equivalent(each.path, module, ignored);
                                });
}

std::vector<Place> Diagnoser::own_frames(const Stack& stack) const {
  std::vector<Place> with_source;
  std::vector<Place> bare;
  for (const Frame& frame : stack) {
    if (!is_own_module(frame.module)) continue;
    const std::span<const Place> places = names_.at(frame.module, frame.offset);
    if (places.empty()) bare.push_back({"", address_text(frame)});
    for (const Place& place : places) {
      if (place.is_library()) continue;
      if (!place.file.empty() && (place.line != 0 || place.file.find('/') != std::string::npos)) {
        with_source.push_back(place);
        if (with_source.size() >= most_identifying_frames) continue;
        const std::string body = small_body_of(place);
        with_source.back().is_inlined_reader = &place != &places.back() && !body.empty();
        with_source.back().always_ends = always_ends(body);
      } else if (!is_runtime_function(place.function)) {
        bare.push_back({place.function, address_text(frame)});
      }
    }
  }
  return with_source.empty() ? bare : with_source;
}

// The first sample, from the innermost function that every sample is in. That is the one with the
// loop, and those before it were only called from there.
std::vector<Place> Diagnoser::frames_of_hang(const std::vector<Stack>& samples) const {
  std::vector<Place> frames;
  for (const Stack& sample : samples) {
    const std::vector<Place> other = own_frames(sample);
    if (frames.empty()) frames = other;
    const auto common =
        std::ranges::find_first_of(frames, other, {}, &Place::function, &Place::function);
    if (common != frames.end()) frames.erase(frames.begin(), common);
  }
  return frames;
}

std::string Diagnoser::named_report(const std::vector<std::string>& lines) const {
  std::string report;
  std::size_t number = 0;
  for (std::string line : lines) {
    if (const auto call = read_varied_call(line)) line = IJON_CHOICE_PREFIX + call->words(names_);
    const std::optional<ReportedFrame> reported = read_frame(line);
    std::span<const Place> places;
    if (reported) places = names_.at(reported->frame.module, reported->frame.offset);
    if (reported && reported->number == 0) number = 0;
    if (places.empty()) report += line + "\n";
    for (const Place& place : places) {
      report += "    #" + std::to_string(number++) + " " + place.function +
                (place.function.empty() ? "" : " ") +
                (place.line == 0 ? "(" + address_text(reported->frame) + ")" : place.text()) + "\n";
    }
  }
  return report;
}

std::optional<Diagnosis> Diagnoser::diagnose(const Run& run) {
  const RunDetails details = executor_->take_details();
  const std::vector<std::string> lines = lines_of(details.errors);
  SanitizerReport report = read_sanitizer_report(lines);
  if (report.has_failed_leak_check && report.kind.empty()) throw LeaksUnchecked{};
  // With `exitcode=0`, a program reports its leaks and still ends well.
  const bool is_leak =
      report.kind == leak_kind && (run.outcome == Outcome::ok || run.outcome == Outcome::crash);
  if (!is_leak && !is_fault(run.outcome)) return std::nullopt;

  Diagnosis diagnosis = diagnosis_of_ending(is_leak ? Outcome::leak : run.outcome, run.signal);
  const bool is_reported = !report.kind.empty() && (diagnosis.outcome == Outcome::crash ||
                                                    diagnosis.outcome == Outcome::leak);
  if (is_reported) diagnosis.kind = report.kind;
  const bool has_own_stacks = is_reported && !report.stacks.empty();
  const std::vector<Stack> stacks = has_own_stacks ? report.stacks : details.stacks;
  name(stacks, lines);
  diagnosis.report = named_report(lines);
  diagnosis.example = details.example;
  add_choices(diagnosis, lines, names_);
  if (is_hang(run.outcome)) {
    diagnosis.frames = frames_of_hang(stacks);
  } else if (!stacks.empty()) {
    diagnosis.frames = own_frames(stacks.front());
  }
  for (std::size_t index = 1; has_own_stacks && index < stacks.size(); index++) {
    std::vector<Place> other = own_frames(stacks[index]);
    if (diagnosis.outcome == Outcome::leak) {
      diagnosis.other_leaks.push_back(std::move(other));
    } else if (!other.empty() && first_place(other) < first_place(diagnosis.frames)) {
      // Either side of a data race may come first, so the same one is always chosen.
      diagnosis.frames = std::move(other);
    }
  }
  add_source(diagnosis, executor_->modules());
  diagnosis.is_harness = executor_->facts().is_harness;
  diagnosis.sanitizers = executor_->facts().sanitizers;
  return diagnosis;
}

}  // namespace ijon
