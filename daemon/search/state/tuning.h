// The numbers that steer a campaign's shared state.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/limits.h"

namespace ijon::tuning {

// A worker takes this many waiting inputs at once, or this many bytes of them. The rest are left
// for other workers.
constexpr std::size_t most_imports_at_once = 256;
constexpr std::size_t most_import_bytes = limits::mebibyte;

// Snapshots go off when whole runs have failed to repeat this many of their finds, plus one for
// every so many that were repeated. A program may not behave the same in every run.
constexpr std::uint64_t most_failed_verifications = 3;
constexpr std::uint64_t verifications_per_failure = 8;

}  // namespace ijon::tuning
