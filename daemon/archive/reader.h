// Reads the files of a zip or tar archive into memory. Nothing is ever unpacked to disk, so the
// names in an archive are only labels.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "support/bytes.h"
#include "support/limits.h"

namespace ijon {

// Whether the name ends in .zip, .tar, .tgz or .tar.gz, .bz2, .xz or .zst, in either case.
[[nodiscard]] bool has_archive_name(const std::filesystem::path& path);

struct ArchiveLimits {
  std::size_t member_bytes = limits::input_bytes;  // a longer member is cut
  // Reading stops, with a warning, at either of these.
  std::size_t members = 1'000'000;
  std::size_t total_bytes = 1024 * limits::mebibyte;
};

struct ArchiveMember {
  std::string name;
  Bytes bytes;
  bool is_cut = false;
};

// The regular files, in the archive's order. Damage is named to `warn`, and all that can be read
// in spite of it is returned. Throws `Failure` if the file is no archive at all, or if this build
// has no libarchive.
[[nodiscard]] std::vector<ArchiveMember> read_archive(
    const std::filesystem::path& path, const ArchiveLimits& limits,
    const std::function<void(const std::string&)>& warn);

}  // namespace ijon
