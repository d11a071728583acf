#include "replay/repeating_command.h"

#include <algorithm>

#include "execute/delivery/input_mark.h"
#include "execute/sanitizer_options.h"
#include "model/choices.h"
#include "model/command.h"
#include "support/text.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view input_mark = "@@";
constexpr std::string_view copy = "\"$scratch\"/input";

// Quotes the word, with the copy's path in place of each `@@`.
std::string with_copy(std::string_view word) {
  std::string text;
  for (std::size_t mark; (mark = word.find(input_mark)) != std::string_view::npos;
       word.remove_prefix(mark + input_mark.size())) {
    text += (mark == 0 ? "" : shell_quote(word.substr(0, mark))) + std::string(copy);
  }
  return text + (word.empty() && !text.empty() ? "" : shell_quote(word));
}

std::string mebibytes(std::size_t bytes) { return std::to_string(bytes / limits::mebibyte); }

// A server that ran by hand would not be contained, and a finding may tell it to connect anywhere.
std::string command_for_session(const SearchSettings& settings, const Command& command,
                                const fs::path& input, const Diagnosis& fault) {
  std::vector<std::string> words{"ijonctl", "messages", fs::absolute(input)};
  // Under the default limits, the session might fail in another way or not at all.
  if (settings.timeout) {
    words.insert(words.end(), {"--timeout", std::to_string(settings.timeout->count())});
  }
  if (fault.kind == fault_kind(Outcome::out_of_memory).name) {
    words.insert(words.end(), {"--memory-limit", mebibytes(settings.memory_limit), "--malloc-limit",
                               mebibytes(settings.faults.allocation_limit(settings.memory_limit))});
  }
  if (!command.directory.empty()) words.insert(words.end(), {"--cwd", command.directory});
  words.insert(words.end(), {"--socket", command.socket});
  if (command.has_real_world) words.emplace_back("--real-world");
  for (const fs::path& folder : command.writable)
    words.insert(words.end(), {"--allow-write", folder});
  if (!command.scratch.empty()) words.insert(words.end(), {"--scratch", command.scratch});
  for (const auto& [name, value] : command.environment)
    words.insert(words.end(), {"--env", name + "=" + value});
  return shell_command(words) + " -- " + shell_command(command.arguments);
}

Environment environment_for(const SearchSettings& settings, const fs::path& earlier,
                            const Diagnosis& fault) {
  Environment environment = settings.command.environment;
  Environment with_options = environment;
  add_sanitizer_options(with_options, RunPurpose::by_hand, settings.faults);
  for (std::size_t bit = 0; bit < sanitizer_variables.size(); bit++) {
    const char* const name = sanitizer_variables.at(bit);
    if (environment.contains(name) || (fault.sanitizers >> bit & 1U) != 0)
      environment[name] = with_options[name];
  }
  environment["IJON_STRICT"] = "1";
  if (!settings.command.has_real_world) environment.try_emplace("IJON_WORLD", "1");
  if (fault.kind == fault_kind(Outcome::out_of_memory).name) {
    environment["IJON_MEMORY_LIMIT"] = mebibytes(settings.memory_limit);
    environment["IJON_MALLOC_LIMIT"] =
        mebibytes(settings.faults.allocation_limit(settings.memory_limit));
  }
  // A harness that has left no stack has called _exit.
  if (fault.kind == fault_kind(Outcome::exit).name && fault.frames.empty())
    environment["IJON_WATCH_EXIT"] = "1";
  if (fs::exists(earlier)) environment["IJON_EARLIER"] = fs::absolute(earlier);
  return environment;
}

}  // namespace

std::string repeating_command(const SearchSettings& settings, const fs::path& input,
                              const Diagnosis& fault, const fs::path& earlier) {
  Command command = settings.command;
  if (!fault.twin.empty()) command.arguments.front() = fault.twin;
  if (is_server(command)) return command_for_session(settings, command, input, fault);
  const std::string file = shell_quote(fs::absolute(input).string());
  Environment environment = environment_for(settings, earlier, fault);
  if (fs::exists(choices_file(input)))
    environment["IJON_CHOICES"] = fs::absolute(choices_file(input));
  const bool is_named = has_input_mark(command.arguments);
  const std::string named_copy = std::string(copy) + input_extension(command.arguments);
  std::string run = "env";
  for (const auto& [name, value] : environment) run += " " + shell_quote(name + "=" + value);
  if (is_named && environment.contains("IJON_EARLIER")) run += " IJON_INPUT=" + named_copy;
  for (const std::string& word : command.arguments) run += " " + with_copy(word);

  std::vector<std::string> steps;
  if (!command.directory.empty()) steps.push_back("cd " + shell_quote(command.directory.string()));
  // A harness never sees the file, only the bytes that the shim has read from it.
  if (fault.is_harness && !is_named) {
    steps.push_back(run + " " + file);
  } else {
    steps.insert(steps.end(), {"scratch=$(mktemp -d)", "trap 'rm -rf \"$scratch\"' EXIT",
                               "cp " + file + " " + named_copy,
                               is_named ? run : run + " < " + std::string(copy)});
  }
  return "(" + join(steps, " && ") + ")";
}

}  // namespace ijon
