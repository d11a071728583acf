// Starting and ending a target's processes.
#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "support/descriptor.h"

namespace ijon {

struct Launch {
  std::filesystem::path program;
  std::vector<std::string> arguments;    // from the program's name on
  std::vector<std::string> environment;  // all of it, as NAME=value
  std::filesystem::path directory;       // empty: our own
  int input = -1;                        // descriptors; negative for /dev/null
  int errors = -1;
  int output = -1;
};

// A program in a session of its own, with no address randomisation and no core dumps. Its whole
// process group is killed when we die in any way, and its other descendants too when this is
// destroyed.
class Process {
 public:
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t id() const { return id_; }

  // Its wait status, if it ends within that time.
  std::optional<int> wait(std::chrono::milliseconds time = {});
  void kill() const;

 private:
  std::array<Descriptor, 2> lifeline_;
  pid_t id_ = -1;
  std::optional<int> status_;
};

// "exit status 1", or "signal SIGSEGV".
std::string describe_status(int wait_status);

struct Vitals {
  std::size_t resident_bytes = 0;  // of its heap and stacks
  std::size_t peak_bytes = 0;      // the most that was ever resident, however it was mapped
  bool is_dumping_core = false;
};

// A process that is known only by a number that the target wrote.
class ReportedChild {
 public:
  ReportedChild(pid_t id, pid_t parent);

  // Unless that process is alive and a child of `parent`, it has no vitals and is never killed.
  [[nodiscard]] const std::optional<Vitals>& vitals() const { return vitals_; }
  void kill(int signal = SIGKILL) const;

 private:
  Descriptor handle_;
  std::optional<Vitals> vitals_;
};

}  // namespace ijon
