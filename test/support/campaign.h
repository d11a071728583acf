// Runs ijond on one target, and reads what it left.
#pragma once

#include <cstdint>

#include "test/support/files.h"
#include "test/support/process.h"

namespace ijon::test {

using Stats = std::map<std::string, std::string>;

// The keys and values of a fuzzer_stats file.
Stats read_stats(const Path& file);

struct Campaign {
  Outcome outcome;
  Path folder;  // OUTPUT/default
  Stats stats;  // empty if ijond wrote none

  // A number of fuzzer_stats, such as "execs_done". Throws if the key is missing.
  [[nodiscard]] std::uint64_t number(const std::string& key) const;

  // The contents of the files in "queue", "max", "crashes" or "hangs", in the order of their names.
  [[nodiscard]] std::vector<std::string> inputs(const Path& kind) const;
};

// Runs `ijond -o OUTPUT OPTIONS -- TARGET` to its end, with `-j 1` and `--seed 1` unless the
// options say otherwise. The options must set a limit.
Campaign fuzz_with_auto(const Path& output, const Words& options, const Words& target,
                        const Surroundings& surroundings = {});

// The same with --no-auto, so that what is solved, or stays unsolved, is due to what is tested.
inline Campaign fuzz(const Path& output, const Words& options, const Words& target,
                     const Surroundings& surroundings = {}) {
  return fuzz_with_auto(output, options + Words{"--no-auto"}, target, surroundings);
}

}  // namespace ijon::test
