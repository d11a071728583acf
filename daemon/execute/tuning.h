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

// Between two looks at whether a process has ended, where the system denies pidfd_open.
constexpr std::chrono::microseconds exit_check_interval{200};

// What a program may take to show that it is instrumented, when one start has already timed out.
constexpr std::chrono::seconds second_start_limit{2};

// What a wrapper may take to tidy up after its program, as by removing its copy of the input.
constexpr std::chrono::milliseconds wrapper_tidy_time{250};
// Between two looks at a wrapper that has not yet started the program.
constexpr std::chrono::milliseconds wrapper_check_interval{1};

}  // namespace ijon::tuning
