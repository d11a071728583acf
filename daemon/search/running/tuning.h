// The numbers that steer how the search runs its batches.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "model/cost.h"
#include "support/limits.h"

namespace ijon::tuning {

// A batch that has run this long ends with its present input, so that a worker can leave soon even
// if the batch turns out slow.
constexpr std::chrono::milliseconds most_batch_time{10};

// What each kind of counted work costs in a seeded campaign. Each is about its nanoseconds on a
// desktop processor, so that the other costs mean the same in both kinds of campaign. The first
// five are whole numbers, since they are summed for every execution.
constexpr std::uint64_t counted_run = 100;
constexpr std::uint64_t counted_hit = 2;
constexpr std::uint64_t counted_record = 4;
constexpr std::uint64_t counted_byte = 2;
constexpr std::uint64_t counted_comparison = 20;
constexpr Cost counted_process = Cost::microseconds(200);
constexpr Cost counted_reuse = Cost::microseconds(10);
constexpr Cost counted_timeout = Cost::milliseconds(1000);

// What a run on a twin counts as, for the pace of its checks for leaks.
constexpr Cost counted_twin_run = Cost::microseconds(50);

// One run in so many goes to the twins whatever its path, for the faults that depend on a value
// alone.
constexpr std::uint64_t runs_between_twin_samples = 64;

// The sets of edges that a worker remembers as checked by the twins. Each takes four bytes.
constexpr std::size_t remembered_paths = 1 << 21;

// The inputs that a persistent process has run are kept, in case a crash needs them. At these
// limits the process is replaced, so that the list is always whole.
constexpr std::size_t most_history_bytes = 4 * limits::mebibyte;
constexpr std::size_t most_history_inputs = 400'000;
// A new process of a sanitizer is slow until its quarantine has filled, so it gets this many times
// as much.
constexpr std::size_t sanitized_history_factor = 8;
// But it is replaced only once it has served this many times as long as it took to start. A slow
// starter lives on, and only its latest inputs are kept.
constexpr double least_life_over_start = 30;

// After a history has failed to bring a hang back, no other is tried for this many times as long as
// that took.
constexpr int hang_history_rest = 10;
// The same after a run that timed out has proved to be only slow, for others on a path like it.
// Each such input also runs a third time, to be evaluated.
constexpr int slow_run_rest = 20;
// A run does not wait for that if it had this many times as long as the slowest of them took.
constexpr float ample_time_factor = 2;
// This many runs can wait. As a campaign ends, they get this much more time.
constexpr std::size_t most_waiting_timeouts = 256;
constexpr std::chrono::seconds time_for_waiting_timeouts{2};

// A run is checked for leaks if it leaves a number of blocks that none did before. Above this
// number, only its order of magnitude counts.
constexpr std::uint32_t most_exact_surplus = 64;
// Of the other runs that leave blocks, the 64th, 128th, 256th and so on are checked, and then one
// in every so many. Each is run after this many of the inputs that came before it.
constexpr std::uint64_t first_leak_sample = 64;
constexpr std::uint64_t leak_sample_gap = 65536;
constexpr std::size_t leak_context_inputs = 256;
// One check takes some 10 ms however many inputs it covers. So inputs wait after the last check
// for this part of the time so far, within the least and the most, unless there are this many.
constexpr double leak_gap_growth = 0.25;
constexpr Cost least_leak_gap = Cost::milliseconds(100);
constexpr Cost most_leak_gap = Cost::milliseconds(1000);
constexpr std::size_t most_picked_for_leaks = 1024;

}  // namespace ijon::tuning
