// What a program that includes ijon/test.h tells about its tests.
#pragma once

#include <optional>
#include "execute/executor.h"
#include "model/command.h"
#include "model/summary.h"

namespace ijon::typed {

// Those that the program's command line chooses.
struct Listing {
  std::vector<std::string> tests;
  std::vector<std::string> example_paths;
};

// Is thrown when a target turns out to be a program of tests, each of which is to be a target.
struct HasTests {
  Listing listing;
};

// The one test that the command is to run. Unset for any other target, and for a program of tests
// that is not yet split into them.
[[nodiscard]] std::optional<std::string> test_of(const Command& command);

// Without the shim, a program lists its tests only once it runs. This gives such a one a run.
void ask_for_listing(Executor& executor);

// Empty for any other program.
[[nodiscard]] Listing listing_of(Executor& executor);

// Whether every input goes to one test. Only then can it be an example, or have a transcript.
[[nodiscard]] bool runs_one_test(Executor& executor);

// Adds how often each step has run and been refused since the last call.
void take_step_counts(Executor& executor, std::vector<StepCount>& counts);

}  // namespace ijon::typed
