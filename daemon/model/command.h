#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ijon {

// How to start a target.
struct Command {
  // The program, then its arguments. `@@` in an argument stands for the input's file; without it
  // the input is on stdin. A program with no slash is looked up on PATH, and a relative one
  // starts from `directory`.
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;  // on top of our own
  std::filesystem::path directory;                 // empty: our own
};

}  // namespace ijon
