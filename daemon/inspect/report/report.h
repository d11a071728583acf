#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "inspect/replay/stored_target.h"
#include "support/progress.h"

namespace ijon {

// One HTML page that needs no other file and runs no script. A target that cannot be run still
// gets what its folder holds, with the reason.
[[nodiscard]] std::string report_page(const std::filesystem::path& output,
                                      std::span<const StoredTarget> targets, Progress& progress);

}  // namespace ijon
