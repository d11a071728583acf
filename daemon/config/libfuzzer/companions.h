// The files that OSS-Fuzz keeps beside a program NAME: NAME_seed_corpus.zip, NAME.dict and
// NAME.options.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/libfuzzer/flags.h"
#include "config/plan.h"

namespace ijon::libfuzzer {

struct Companions {
  std::vector<std::filesystem::path> files;  // those of the three that exist
  std::optional<std::filesystem::path> seeds;
  // From the section [libfuzzer]. Unless that names a dictionary, NAME.dict is the dictionary.
  Flags flags;
  // As NAME=VALUE, from [env] and the sanitizers' sections. What our own environment says wins.
  std::vector<std::string> variables;
};

// Throws `UsageError` if NAME.options cannot be understood.
[[nodiscard]] Companions read_companions(const std::filesystem::path& program, const Warn& warn);

// Gives a target of ijond the options that its companions imply, where the user has set none, and
// names those to `say`. Throws `UsageError`.
void apply_companions(TargetPlan& target, const Warn& say);

}  // namespace ijon::libfuzzer
