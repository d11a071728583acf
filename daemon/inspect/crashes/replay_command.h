// The shell command that reproduces a saved fault with the target alone.
#pragma once

#include <filesystem>
#include <string>

#include "execute/sanitizer_options.h"
#include "inspect/replay/stored_target.h"
#include "triage/diagnosis.h"

namespace ijon {

class ReplayCommands {
 public:
  // `target` must outlive this.
  explicit ReplayCommands(const StoredTarget& target);

  // Works in a fresh shell, in any folder. It sets the variables that the fault needs, runs its
  // earlier inputs first, and gives the program a copy of the input, which it may delete.
  [[nodiscard]] std::string command_for(const std::filesystem::path& input,
                                        const Diagnosis& fault) const;
  // The same, where the earlier inputs are packed in a file outside the target's folder.
  [[nodiscard]] std::string command_for(const std::filesystem::path& input, const Diagnosis& fault,
                                        const std::filesystem::path& earlier) const;

 private:
  [[nodiscard]] Environment environment_for(const std::filesystem::path& earlier,
                                            const Diagnosis& fault) const;

  const StoredTarget& target_;
  bool is_harness_ = false;
  std::vector<std::string> sanitizer_variables_;  // those that the program reads
};

}  // namespace ijon
