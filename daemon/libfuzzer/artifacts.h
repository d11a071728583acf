// The files in which libFuzzer leaves the inputs that fail.
#pragma once

#include <string>

#include "libfuzzer/invocation.h"
#include "model/checkpoint.h"

namespace ijon::libfuzzer {

// Writes the input to a crash-, leak-, oom- or timeout- file, and then does as `report_fault`.
// If the file cannot be written, the input is printed instead.
int save_and_report_fault(const Invocation& invocation, const Fault& judged);

// What -exact_artifact_path says, or else -artifact_prefix, `start` and the input's SHA-1.
[[nodiscard]] std::string artifact_path(const Flags& flags, const std::string& start,
                                        ByteView input);

// As `write_file`, but a path such as /dev/null or /dev/stdout is written to and not replaced.
void write_artifact(const std::string& path, ByteView input);

}  // namespace ijon::libfuzzer
