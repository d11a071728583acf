// The numbers that steer the running of targets.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "support/limits.h"

namespace ijon::tuning {

// The lists of a batch grow up to these numbers of items, and its inputs up to this many bytes.
// Beyond them a batch would no longer fit the processor's cache, and would gain nothing.
constexpr std::uint32_t comfortable_records = 1 << 16;
constexpr std::uint32_t comfortable_edges = 1 << 18;
constexpr std::size_t comfortable_data_bytes = limits::mebibyte;
// They grow further only when a batch fills them with fewer runs than this.
constexpr std::size_t few_runs = 8;

// The memory of all the snapshots of one executor.
constexpr std::size_t most_snapshot_bytes = 512 * limits::mebibyte;

// Between two looks at the memory of a persistent process. A look reads a file in /proc.
constexpr std::chrono::milliseconds memory_check_interval{100};

// What a fork server may take to exit once its child has written over the segment.
constexpr std::chrono::milliseconds server_exit_time{20};

}  // namespace ijon::tuning
