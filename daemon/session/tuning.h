// The numbers that steer `ijonctl send`.
#pragma once

#include <chrono>
#include <cstddef>

#include "support/limits.h"

namespace ijon::tuning {

// For a server that was started just before the command.
constexpr std::chrono::seconds wait_for_server{2};
// For the first byte of a reply. A message that gets none costs this much.
constexpr std::chrono::milliseconds wait_for_reply{200};
// For each further part of it.
constexpr std::chrono::milliseconds wait_within_reply{20};
// A server may reply without end, or never read.
constexpr std::chrono::seconds most_reply_time{2};
constexpr std::size_t most_kept_reply_bytes = 16 * limits::mebibyte;

}  // namespace ijon::tuning
