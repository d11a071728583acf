#pragma once

#include <span>
#include <string>

#include "support/log.h"

namespace ijon::libfuzzer {

// Does what a harness's libFuzzer flags ask for, and returns libFuzzer's exit status for it.
// `handed_over` follows --libfuzzer: see instrument/libfuzzer.h. Call it before the process has a
// second thread: it blocks signals.
int serve(std::span<const std::string> handed_over, Log& log);

}  // namespace ijon::libfuzzer
