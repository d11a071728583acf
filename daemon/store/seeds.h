#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "model/checkpoint.h"
#include "model/flag_names.h"

namespace ijon {

// The files at or below `path`, in sorted order and cut to `max_length`. Hidden folders are left
// out. Whatever is cut or cannot be read is named to `warn` and counted in `unreadable`; nothing is
// thrown. If `path` itself is a zip or tar archive, its members are the seeds. An archive in a
// folder is one seed, since the target may well be a reader of archives. The daemon's own files in
// `own_output` are skipped, even if that folder lies below `path`.
[[nodiscard]] std::vector<Import> read_seeds(const std::filesystem::path& path,
                                             std::size_t max_length,
                                             const std::function<void(const std::string&)>& warn,
                                             const std::filesystem::path& own_output = {},
                                             const FlagNames& flag_names = {},
                                             std::size_t* unreadable = nullptr);

}  // namespace ijon
