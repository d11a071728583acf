// The numbers that decide when snapshots are used, and where they are taken; and when a process is
// reused.
#pragma once

#include <cstddef>
#include <cstdint>

#include "model/cost.h"

namespace ijon::tuning {

// ---- Whether they pay ----

// No shorter input gets a snapshot, in bytes.
constexpr std::size_t least_snapshot_input = 16;
// Snapshots start on probation, which lasts this many audits. Snapshots stay in use if one at an
// input's very end would save this part of a whole run.
constexpr std::uint32_t audits_in_a_probation = 6;
constexpr double least_part_to_save = 0.33;
// The part of the time that audits take. Probations that fail come to take the same part, since the
// rest after each is this many times longer than the last.
constexpr double audit_share = 0.02;
constexpr double rest_growth = 4;
// During a probation, the runs between two audits.
constexpr double runs_between_probation_audits = 2;
// The weight that earlier audits keep at each new one, and that earlier runs keep in the gain that
// is shown.
constexpr double audit_memory = 0.875;
constexpr double gain_memory = 0.999;
// The saving for each byte is worked out as if at least one byte in so many had been skipped.
// Otherwise noise in a run that skipped almost nothing would look like a huge saving.
constexpr double least_skipped_divisor = 8;
// Counted work does not show the time that a program takes to read and handle a byte, so a seeded
// campaign assumes this much.
constexpr Cost unseen_byte_cost = Cost::microseconds(4);

// ---- Where they are taken ----

// Cuts lie on a grid whose step is at least the bytes that are left to run, divided by this.
constexpr std::size_t grid_divisor = 4;
// A mutant is near if it changes only this many bytes at its parent's end. The longer the parent
// misses, the further back its mistake lies, so that grows by a byte for every so many misses.
constexpr std::size_t near_bytes = 64;
constexpr std::size_t misses_per_near_byte = 4;
// A far mutant runs anyway after this many were refused in a row, so that a batch always fills.
constexpr unsigned most_refusals = 64;
// Near and far mutants each have a sum of what they have cost. A find multiplies its kind's by
// this.
constexpr double cost_kept_by_a_find = 0.75;
// For each unit of time that near mutants take, far ones earn the near sum / (handicap * far sum),
// within the least and the most. When neither kind finds anything, that comes to a fifth of the
// time.
constexpr double far_handicap = 16;
constexpr double least_far_weight = 0.1;
constexpr double most_far_weight = 9;
// Far mutants can save up time for this many runs, each taken to cost at least so much.
constexpr double most_far_credit_runs = 16;
constexpr Cost least_far_credit_run = Cost::milliseconds(1);

// A crash is put down to a shortcut only if, this many times in a row, it comes back by that
// shortcut and stays away in a whole run. A crash that comes by chance passes that test once in
// 4,096 times at most.
constexpr int rounds_to_blame_a_shortcut = 6;

// ---- Reusing a process ----

// A new reused process copies its pages and installs a filter, which takes about this many forks.
constexpr int forks_per_reused_process = 4;
// Reuse rests when it has lost this many forks. No more than that are credited either, so that a
// change in the program's habits is soon noticed.
constexpr int most_reuse_credit = 64;
// A rest lasts so many forked runs, and doubles while the tries in between fail. At the longest,
// those tries take under 2% of the time.
constexpr std::uint32_t least_reuse_rest = 64;
constexpr std::uint32_t most_reuse_rest = 4096;

}  // namespace ijon::tuning
