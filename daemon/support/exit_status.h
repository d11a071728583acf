#pragma once

namespace ijon::exit_status {

constexpr int success = 0;
constexpr int failed = 1;
constexpr int wrong_usage = 2;
constexpr int crash_saved = 3;  // under --stop-on-crash or --stop-on-hang, and from regress

}  // namespace ijon::exit_status
