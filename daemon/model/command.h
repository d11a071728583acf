// How to start a target, and what kind of target it is.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ijon {

struct Command {
  // The program, then its arguments. `@@` in an argument stands for the input's file; without it
  // the input is on stdin. A program with no slash is looked up on PATH, and a relative one starts
  // from `directory`.
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;  // on top of our own
  std::filesystem::path directory;                 // empty: our own

  // Where a server listens, and the folder of which it gets a copy. Both are empty for other
  // targets.
  std::string socket;
  std::filesystem::path scratch;

  // The folders in which it may change the real files, and the one in which it never may.
  std::vector<std::filesystem::path> writable;
  std::filesystem::path output;

  bool has_real_world = false;  // its random bytes and clocks are the host's
  std::uint8_t varied = 0;      // a bit for each ijon_variation that the search may choose

  // libFuzzer's limits hold for the one process in which it runs every input. So a harness is not
  // replaced as it grows, and a run that passes a limit is a fault even if it never does so again.
  bool has_strict_limits = false;

  // If it is a program of typed tests, it is not to be fuzzed as one target.
  bool is_split_into_tests = false;
};

// An input is then one client's session.
[[nodiscard]] inline bool is_server(const Command& command) { return !command.socket.empty(); }

}  // namespace ijon
