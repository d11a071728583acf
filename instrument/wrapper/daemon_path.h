// Lets a harness find ijond, which it needs for libFuzzer's flags, even if that is not on PATH.
#pragma once

#include "wrapper/request.h"
#include "wrapper/words.h"

namespace ijon::wrapper {

// The flags that add the folder of this installation's ijond to a harness's run path. Empty for any
// other request.
Words path_to_daemon(const Request& request);

}  // namespace ijon::wrapper
