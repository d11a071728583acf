#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "execute/delivery/delivery.h"
#include "execute/process.h"
#include "execute/sanitizer_options.h"
#include "model/command.h"
#include "support/descriptor.h"

namespace ijon {

// The program that a command names, as an absolute path. Throws TargetUnusable if it cannot be run.
std::filesystem::path find_program(const Command& command);

// Changes whenever the file does.
std::uint64_t file_stamp(const std::filesystem::path& file);

// Turns a command into processes: their environment, their input and their stderr.
class Launcher {
 public:
  // `input_file` names a new folder for the delivery and the target. With `diagnose`, sanitizers
  // write full reports.
  Launcher(const Command& command, const std::filesystem::path& input_file, bool diagnose,
           FaultPolicy policy = {});
  ~Launcher();

  // Keeps our sanitizer options out of the way of the program's own. Returns whether that changes
  // how the next process starts.
  bool respect(const CompiledInOptions& compiled_in);

  // The stdout of the processes that start from now on goes where their stderr does.
  void keep_output() { launch_.output = errors_.get(); }

  // Throws TargetChanged if the program is not the file that it was at construction.
  // `changes` are to the environment of this process alone.
  std::unique_ptr<Process> start(const std::string& segment_path, bool keep_errors,
                                 const Environment& changes = {});

  // For the processes that start from now on. See Launch::passed.
  void pass_descriptor(int descriptor) { launch_.passed = descriptor; }
  [[nodiscard]] bool passes_descriptor() const { return launch_.passed >= 0; }

  [[nodiscard]] const Confinement& confinement() const { return *confinement_; }
  [[nodiscard]] Delivery& delivery() const { return *delivery_; }
  [[nodiscard]] bool diagnoses() const { return diagnoses_; }

  // The end of what processes wrote to stderr since the last call.
  std::string take_errors();
  // Drops the older part of a flood.
  void bound_errors();

  [[nodiscard]] const std::filesystem::path& program() const { return launch_.program; }
  [[nodiscard]] std::uint64_t stamp() const { return stamp_; }

 private:
  Launch launch_;
  std::uint64_t stamp_ = 0;
  std::unique_ptr<Confinement> confinement_;
  std::unique_ptr<Delivery> delivery_;
  std::vector<std::filesystem::path>
      delivered_;  // what the delivery keeps in the target's own folder
  bool diagnoses_;
  FaultPolicy policy_;
  Environment environment_;  // without our sanitizer options
  Descriptor errors_;
};

}  // namespace ijon
