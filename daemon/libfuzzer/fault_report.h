// Tells of a fault on stderr, in the words of libFuzzer and of the sanitizers.
#pragma once

#include "libfuzzer/invocation.h"
#include "libfuzzer/playback.h"
#include "model/outcome.h"

namespace ijon::libfuzzer {

// Prints the report, and returns libFuzzer's exit status for the fault. `playlist` leads to the
// fault, and ends with the input that has it. If the harness cannot be run again, the report is
// only shorter.
int report_fault(const Invocation& invocation, Outcome kind, const Playlist& playlist);

}  // namespace ijon::libfuzzer
