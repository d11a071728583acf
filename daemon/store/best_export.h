// Offers a target's best inputs to AFL++, which reads only the queue/ folders beside its own.
#pragma once

#include <filesystem>

#include "store/target_folder.h"

namespace ijon {

// OUT/ijon.max.NAME, which AFL++ takes for one more fuzzer. No target can have that name.
[[nodiscard]] std::filesystem::path export_folder(const TargetFolder& target);

// Adds to that folder's queue/ each input of max/ that it lacks. AFL++ keeps its place by counting
// files, so none may be removed. A copy whose input has left max/ is therefore emptied, and AFL++
// passes over it. Throws `Failure`, and can then be called again.
void export_best_inputs(const TargetFolder& target);

}  // namespace ijon
