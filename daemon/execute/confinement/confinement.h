#pragma once

// Keeps a target's writes away from the user's files.
//
// With a mount namespace, everything is read-only. The working folder, the home folder and the
// temporary ones are overlays, whose changes stay in memory. Without one, Landlock refuses those
// writes. Either way the target has a real folder of its own, which holds its input file.
// shim/delivery/private_files.h undoes a run's writes. This guards against accidents, and is no
// barrier to a program that sets out to escape.

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "execute/confinement/mounts.h"
#include "model/command.h"
#include "support/descriptor.h"

namespace ijon {

class Confinement {
 public:
  // Makes the target's own folder, at `own_folder` plus ".d", and removes it at the end. Throws
  // Failure.
  Confinement(const Command& command, const std::filesystem::path& own_folder);
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement();

  [[nodiscard]] const std::filesystem::path& own_folder() const { return folders_.own; }

  // What the target's environment needs.
  [[nodiscard]] std::map<std::string, std::string> variables() const;

  // What this host leaves open, for the user. Empty if nothing is.
  [[nodiscard]] const std::string& warning() const { return warning_; }

  // Whether a confined process is refused our descriptors in /proc.
  [[nodiscard]] bool hides_daemon() const { return ruleset_ || (mounts_ && mounts_->users); }

  // Before a process starts: undoes what the earlier ones have written, apart from `kept`.
  void clean(const std::vector<std::filesystem::path>& kept);

  // Confines the calling process. It makes system calls only, so it may follow vfork.
  [[nodiscard]] bool enter() const;

 private:
  void fall_back_to_landlock();

  Folders folders_;
  std::optional<PrivateMounts> mounts_;
  Descriptor ruleset_;
  std::string warning_;
};

}  // namespace ijon
