#include "control/subcommand.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

std::vector<Option> common_flags() {
  Option output = *find_option(all_options(), "output");
  output.help = "the campaign's output folder (default: ijon-out)";
  return {output, program_flag("json", 0, "", "list as JSON"),
          program_flag("help", 'h', "", "show the help, or after a command, its own"),
          program_flag("version", 0, "", "show the version")};
}

void accept_flags_of(const Subcommand& command, std::vector<Option>& flags) {
  const auto accept = [&flags](const Option& option) {
    if (find_option(flags, option.name) == nullptr) flags.push_back(option);
  };
  for (const Option& option : command.flags) accept(option);
  for (const Option& option : all_options()) {
    if (command.target_use != TargetUse::none && option.scope == Option::Scope::target)
      accept(option);
  }
}

bool has_no_effect(const Subcommand& command, const Option& option) {
  return command.target_use == TargetUse::run && option.scope == Option::Scope::target &&
         !shapes_one_run(option);
}

std::string usage_of(const Subcommand& command) {
  return command.name + (command.operands.empty() ? "" : " ") + command.operands;
}

std::string overview(std::span<const Subcommand> table) {
  std::string text = "Usage: ijonctl [-o OUT] COMMAND\n\n";
  for (const Subcommand& command : table) {
    text += "  " + align_left(usage_of(command), 34) + " " + command.summary + "\n";
  }
  return text + "\n" + describe_options(common_flags());
}

const Subcommand& find_command(std::span<const Subcommand> table, const std::string& name) {
  std::vector<std::string> names;
  for (const Subcommand& command : table) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw UsageError{"unknown command '" + name + "'; did you mean '" + nearest(name, names) + "'?"};
}

}  // namespace

OutputFolder Invocation::output() const { return OutputFolder{settings_from(line.values).output}; }

std::string run_subcommand(std::span<const Subcommand> table,
                           std::span<const std::string> arguments, Log& log, int* status) {
  // Flags may come before the command's name. So the line is first parsed with the flags of all
  // commands, only to find that name.
  std::vector<Option> flags = common_flags();
  for (const Subcommand& command : table) accept_flags_of(command, flags);
  const CommandLine outline = parse_command_line(arguments, flags);
  if (outline.values.contains("version")) return "ijonctl " IJON_VERSION "\n";
  const bool wants_help = outline.values.contains("help");
  if (outline.words.empty() && wants_help) return overview(table);
  if (outline.words.empty()) throw UsageError{"name a command\n" + overview(table)};

  const Subcommand& command = find_command(table, outline.words.front());
  const std::string usage = "ijonctl [-o OUT] " + usage_of(command);
  flags = common_flags();
  accept_flags_of(command, flags);
  if (wants_help) {
    std::erase_if(flags, [&](const Option& option) { return has_no_effect(command, option); });
    return "Usage: " + usage + "\n  " + command.summary + "\n\n" + describe_options(flags);
  }
  CommandLine line = parse_command_line(arguments, flags);
  line.words.erase(line.words.begin());
  const bool takes_target = command.target_use != TargetUse::none;
  if (!takes_target) {  // then "--" only shields operands that start with a dash
    line.words.insert(line.words.end(), line.target.begin(), line.target.end());
    line.target.clear();
  }
  if (line.words.size() < command.least_words || line.words.size() > command.most_words ||
      (takes_target && line.target.empty())) {
    throw UsageError{"usage: " + usage};
  }
  for (const Option& option : flags) {
    if (line.values.contains(option.name) && has_no_effect(command, option))
      log.say("--" + option.name + " is for a search, and has no effect on " + command.name);
  }
  return command.run({std::move(line), log, take_redis_password(), status});
}

}  // namespace ijon
