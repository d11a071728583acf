// The commands of ijonctl are rows of a table. To add one, write its row and list it in
// ijonctl.cpp.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "config/command_line.h"
#include "store/output_folder.h"
#include "support/log.h"

namespace ijon {

struct Invocation {
  CommandLine line;            // its words are those after the command's name
  Log& log;                    // stderr
  std::string redis_password;  // from the environment, which no longer has it
  int* status = nullptr;       // the exit status, for a command that ends well and still fails

  [[nodiscard]] bool json() const { return line.values.contains("json"); }

  // The folder that -o names. Throws `Failure` if it is none of ours.
  [[nodiscard]] OutputFolder output() const;
};

// Unless it is `none`, the command needs "-- ./target" and accepts the options of a target. One
// that only runs the target warns of those options that are for a search.
enum class TargetUse : std::uint8_t { none, run, fuzz };

struct Subcommand {
  std::string name;
  std::string operands;  // for the help: "NAME FILE..."
  std::string summary;
  // Returns what goes to stdout. Throws `Failure` or `UsageError`.
  std::string (*run)(const Invocation& invocation) = nullptr;
  std::size_t least_words = 0;
  std::size_t most_words = 0;
  TargetUse target_use = TargetUse::none;
  std::vector<Option> flags;  // its own, from `program_flag`; all take -o, --json and --help
};

// Finds the command, checks its operands and runs it. Returns what goes to stdout.
[[nodiscard]] std::string run_subcommand(std::span<const Subcommand> table,
                                         std::span<const std::string> arguments, Log& log,
                                         int* status = nullptr);

}  // namespace ijon
