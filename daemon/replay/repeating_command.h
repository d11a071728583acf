// The shell command that repeats a saved fault with the target alone.
#pragma once

#include <filesystem>
#include <string>

#include "model/search_settings.h"
#include "triage/diagnosis.h"

namespace ijon {

// It works in a fresh shell, in any folder. It sets the variables that the fault needs, and gives
// the program a copy of the input, which it may delete. If the file `earlier` exists, the inputs
// that are packed in it run first.
[[nodiscard]] std::string repeating_command(const SearchSettings& settings,
                                            const std::filesystem::path& input,
                                            const Diagnosis& fault,
                                            const std::filesystem::path& earlier);

}  // namespace ijon
