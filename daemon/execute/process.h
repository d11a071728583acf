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
#include <string_view>
#include <vector>

#include "support/descriptor.h"

namespace ijon {

class Confinement;

struct Launch {
  std::filesystem::path program;
  std::vector<std::string> arguments;    // from the program's name on
  std::vector<std::string> environment;  // all of it, as NAME=value
  std::filesystem::path directory;       // empty: our own
  int input = -1;                        // descriptors; negative for /dev/null
  int errors = -1;
  int output = -1;
  int passed = -1;  // a further one, which the program gets as `passed_descriptor`
  const Confinement* confinement = nullptr;
};

// High enough that neither a shell nor the program's own files are likely to take its place.
constexpr int passed_descriptor = 198;

// In the path of a variable, this becomes the id of the new process, followed by slashes.
constexpr std::string_view own_id_mark = "<own id>";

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
  bool is_hidden = false;  // /proc does not show the process, so the rest is not known
};

// Its folder in /proc.
std::filesystem::path process_folder(pid_t id);
// None if /proc does not show them.
std::vector<pid_t> children_of(pid_t parent);

// A process that is known only by a number that the target wrote.
class ReportedChild {
 public:
  // `parent` and `session` are -1 where they are not known.
  ReportedChild(pid_t id, pid_t parent, pid_t session = -1);

  // Unless that process is alive, and a child of `parent` or a member of `session`, it has no
  // vitals and is never killed.
  [[nodiscard]] const std::optional<Vitals>& vitals() const { return vitals_; }
  void kill(int signal = SIGKILL) const;

 private:
  pid_t id_;
  Descriptor handle_;  // none where the system denies pidfd_open
  std::optional<Vitals> vitals_;
};

}  // namespace ijon
