// The target as it was before a change, which tells whether a fault is the change's.
#pragma once

#include <filesystem>
#include <optional>

#include "replay/replayer.h"

namespace ijon {

// Each call throws what Replayer throws.
class BaseBuild {
 public:
  // `settings` are those of the changed build. There is a program for each of their `builds`.
  BaseBuild(const SearchSettings& settings, std::span<const std::filesystem::path> programs);

  // Those of the changed build's modules that the base loads too, as the very same files.
  [[nodiscard]] std::vector<Module> modules_shared_with(Replayer& changed);

  // A quick test, which tells nothing of where it fails.
  [[nodiscard]] bool ends_alike(ByteView input, const Run& run);
  // Whether the input has each of the diagnosis's faults here too.
  [[nodiscard]] bool fails_alike(std::span<const Bytes> earlier, ByteView input,
                                 const Diagnosis& diagnosis, std::chrono::milliseconds timeout);

 private:
  [[nodiscard]] bool is_same_fault(const Diagnosis& now, const Diagnosis& before) const;

  [[nodiscard]] bool is_reworded(const std::string& reason, const std::string& old_reason) const;

  std::filesystem::path changed_program_;
  std::filesystem::path program_;
  Replayer replayer_;
};

}  // namespace ijon
