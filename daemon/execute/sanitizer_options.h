// The options that a target's sanitizers get. The user's own stay in force, whether they are in a
// variable or compiled in, apart from the few without which a fault would go unseen.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "model/fault_policy.h"

namespace ijon {

using Environment = std::map<std::string, std::string>;

// In the order of the bits of ijon_faults.sanitizers.
inline constexpr std::array sanitizer_variables = {"ASAN_OPTIONS", "HWASAN_OPTIONS",
                                                   "LSAN_OPTIONS", "MSAN_OPTIONS",
                                                   "TSAN_OPTIONS", "UBSAN_OPTIONS"};

// What the program says of itself once it has started.
struct CompiledInOptions {
  std::string text;
  bool has_suppressions = false;
};

enum class RunPurpose : std::uint8_t {
  fuzzing,    // as fast as may be
  diagnosis,  // with a report that Diagnoser can read, and with leak checks
  by_hand,    // with a report for a person
};

// Adds our options to the variables in `environment`.
void add_sanitizer_options(Environment& environment, RunPurpose purpose, const FaultPolicy& policy,
                           const CompiledInOptions& compiled_in = {});

// The sanitizers' variables that this process has, such as ASAN_OPTIONS.
Environment inherited_sanitizer_options();

}  // namespace ijon
