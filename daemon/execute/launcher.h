#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "execute/process.h"
#include "model/command.h"
#include "support/bytes.h"
#include "support/descriptor.h"

namespace ijon {

// The program that a command names, as an absolute path. Throws TargetUnusable if it cannot be run.
std::filesystem::path find_program(const Command& command);

// Changes whenever the file does.
std::uint64_t file_stamp(const std::filesystem::path& file);

// Turns a command into processes: their environment, their input and their stderr.
class Launcher {
 public:
  // `input_file` stands in for `@@`, and is removed at the end. With `diagnose`, sanitizers write
  // full reports.
  Launcher(const Command& command, const std::filesystem::path& input_file, bool diagnose);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  // Throws TargetChanged if the program is not the file that it was at construction.
  std::unique_ptr<Process> start(const std::string& segment_path, bool keep_errors);

  // For the next process that starts. A fork server delivers its own inputs.
  void deliver(ByteView input);
  [[nodiscard]] bool uses_stdin() const { return input_file_.empty(); }
  // Whether the input is on stdin and the last process read none of it.
  [[nodiscard]] bool left_stdin_unread() const;

  // The end of what processes wrote to stderr since the last call.
  std::string take_errors();
  // Drops the older part of a flood.
  void bound_errors();

  [[nodiscard]] const std::filesystem::path& program() const { return launch_.program; }
  [[nodiscard]] std::uint64_t stamp() const { return stamp_; }

 private:
  Launch launch_;
  std::uint64_t stamp_ = 0;
  std::filesystem::path input_file_;  // empty when the input is on stdin
  Descriptor stdin_;
  Descriptor errors_;
};

}  // namespace ijon
