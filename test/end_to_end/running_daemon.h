// An ijond in the background, and ijonctl for its output folder.
#pragma once

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "test/support/compile.h"
#include "test/support/paths.h"
#include "test/support/process.h"

namespace ijon::test {

inline Path harness(const TemporaryFolder& folder, const std::string& source,
                    const std::string& name = "target", const Words& flags = {}) {
  return compile(folder, target_source(source),
                 {.flags = Words{"-O1", "-fsanitize=fuzzer"} + flags, .name = name});
}

inline bool holds_input(const Path& folder, const std::string& content) {
  const std::vector<Path> files = list_folder(folder);
  return std::any_of(files.begin(), files.end(),
                     [&](const Path& file) { return read_file(file) == content; });
}

// FILE:LINE of the first line that has the text.
inline std::string line_of(const Path& source, std::string_view text) {
  const std::string all = read_file(source);
  const std::string before = all.substr(0, all.find(text));
  return source.filename().string() + ":" + std::to_string(std::ranges::count(before, '\n') + 1);
}

// From /proc, since a process can be the child of any of the threads.
inline std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const Path& task : list_folder("/proc/" + std::to_string(parent) + "/task")) {
    std::ifstream list{task / "children"};
    for (pid_t child = 0; list >> child;) children.push_back(child);
  }
  return children;
}

// Works whether or not a daemon runs.
class Control {
 public:
  explicit Control(Path output) : output_(std::move(output)) {}

  [[nodiscard]] const Path& output() const { return output_; }

  [[nodiscard]] Outcome attempt(const Words& words) const {
    return run(Words{"ijonctl", "-o", output_} + words);
  }

  void order(const Words& words) const { run_checked(Words{"ijonctl", "-o", output_} + words); }

  // An empty object if the target, or the whole folder, is not there yet.
  [[nodiscard]] nlohmann::json status(const std::string& name = "default") const {
    const Outcome outcome = attempt({"status", "--json"});
    if (outcome.status != 0) return nlohmann::json::object();
    const nlohmann::json listing = nlohmann::json::parse(outcome.output);
    for (const nlohmann::json& target : listing.at("targets")) {
      if (target.at("name") == name) return target;
    }
    return nlohmann::json::object();
  }

  [[nodiscard]] std::string state(const std::string& name = "default") const {
    return status(name).value("state", "absent");
  }

  [[nodiscard]] std::uint64_t number(const char* key, const std::string& name = "default") const {
    return status(name).value(key, std::uint64_t{0});
  }

  // Waits until the target has run `count` more inputs.
  [[nodiscard]] bool advances(const std::string& name = "default", std::uint64_t count = 1) const {
    const std::uint64_t before = number("execs", name);
    return eventually([&] { return number("execs", name) >= before + count; });
  }

  [[nodiscard]] nlohmann::json annotations(const std::string& name = "default") const {
    const Outcome outcome = run_checked({"ijonctl", "-o", output_, "annotations", name, "--json"});
    return nlohmann::json::parse(outcome.output).at("annotations");
  }

  // The one that `annotate` made of that text, or an empty object.
  [[nodiscard]] nlohmann::json annotation_with(const std::string& text) const {
    for (const nlohmann::json& annotation : annotations()) {
      if (annotation.value("annotation", "") == text + ";") return annotation;
    }
    return nlohmann::json::object();
  }

 private:
  Path output_;
};

class RunningDaemon : public Control, public BackgroundProcess {
 public:
  // One worker, unless the arguments say otherwise. The time limit only ends what a test abandons.
  RunningDaemon(const Path& output, const Words& arguments, const Surroundings& surroundings = {})
      : Control(output),
        BackgroundProcess(
            Words{"ijond", "-o", output, "-j", "1", "--seed", "1", "--max-time", "600"} + arguments,
            surroundings) {}

  using Control::output;
};

}  // namespace ijon::test
