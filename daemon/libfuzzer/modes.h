// The things that libFuzzer's command line can ask for. Each returns the exit status, ends early
// on a stopping signal, and throws `Failure` or `UsageError` if it cannot do its work.
#pragma once

#include <vector>

#include "libfuzzer/invocation.h"

namespace ijon::libfuzzer {

// Searches from these seeds until a limit is reached or a fault is found.
int fuzz(const Invocation& invocation, const std::vector<Import>& seeds);

// Runs the empty input and each seed once, as -runs=0 asks. A fault is saved.
int replay_corpus(const Invocation& invocation, const std::vector<Import>& seeds);

// Runs the files that the command line names. A fault is reported, but not saved again.
int replay_files(const Invocation& invocation);

// -merge and -set_cover_merge.
int merge(const Invocation& invocation);

int minimize_crash(const Invocation& invocation);

// -jobs: starts the same command line that many times.
int run_jobs(const Invocation& invocation);

}  // namespace ijon::libfuzzer
