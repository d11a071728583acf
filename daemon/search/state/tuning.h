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

// A shortcut goes off when whole runs have failed to repeat this many of its finds, plus one for
// every so many that were repeated. A program may not behave the same in every run.
constexpr std::uint64_t most_failed_verifications = 3;
constexpr std::uint64_t verifications_per_failure = 8;

// A site that has achieved nothing is too new to judge until its entries have had this many
// mutants.
constexpr std::uint64_t mutants_before_a_verdict = 1000;
// Finds that count as steady progress, while they keep coming.
constexpr std::uint64_t finds_for_steady_progress = 8;
// An IJON_DIST that is still this far from 0 by then will not get there by steps.
constexpr double hopeless_distance = 1 << 24;

// An automatic annotation takes no new values once it has this many entries, or bytes in them. The
// bytes are summed once in so many entries.
constexpr std::size_t most_automatic_entries = 16'384;
constexpr std::size_t most_automatic_bytes = 32 * limits::mebibyte;
constexpr std::size_t entries_between_sums = 128;
// Each trial uses up a site's number. This leaves enough for those of ijon.h.
constexpr std::size_t most_sites_with_placements = 60'000;

}  // namespace ijon::tuning
