#pragma once

// The mount namespace of a confined target.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "support/descriptor.h"

namespace ijon {

// Every path is canonical. Of two folders that hold a file, the inner one decides.
struct Folders {
  std::filesystem::path own;
  std::vector<std::filesystem::path> writable;   // a write reaches the real file
  std::vector<std::filesystem::path> read_only;  // even inside a writable folder
  // A write to either of these goes to an overlay.
  std::vector<std::filesystem::path> lasting;
  std::vector<std::filesystem::path> temporary;
};

[[nodiscard]] bool lies_within(const std::filesystem::path& path,
                               const std::filesystem::path& folder);

// In the namespace this is a file system in memory, with a numbered folder for each overlay. That
// has the folders `lower`, `upper` and `merged`.
[[nodiscard]] std::filesystem::path layers_folder(const Folders& folders);

// The namespaces last for as long as these descriptors or a process in them.
struct PrivateMounts {
  [[nodiscard]] bool has_changes() const;

  Descriptor users;  // none for root, who needs no user namespace
  Descriptor mounts;
  Descriptor layers;
  std::uint64_t free_inodes = 0;  // of `layers`, before any write
};

// None if the host refuses.
[[nodiscard]] std::optional<PrivateMounts> make_private_mounts(const Folders& folders);

}  // namespace ijon
