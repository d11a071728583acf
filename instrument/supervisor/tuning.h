// The numbers that steer the supervisor.
#pragma once

#include <chrono>
#include <cstdint>

namespace ijon::supervisor::tuning {

using namespace std::chrono_literals;

// Setting a short timer costs more than most messages do. So the supervisor only yields its core
// before this many looks at a server that is busy and silent.
constexpr int yields = 4;
// Between two later looks. The first is about what a simple message takes, and each is twice the
// last.
constexpr auto first_pause = 25us;
constexpr auto longest_pause = 1ms;
// For a report that is sure to come. A timer beyond the kernel's next tick is cheap to set.
constexpr auto report_pause = 20ms;

// A server has this long to get ready. It is less than ijond's own limit, so that the message comes
// from the supervisor, which knows more.
constexpr auto start_limit = 9s;
constexpr auto start_pause = 2ms;
// One that is idle has this long to open the right socket, or to be seen waiting on it.
constexpr auto idle_start_limit = 2s;
// One that has the socket, and sleeps, is taken to poll it after this long.
constexpr auto sleeping_start_limit = 100ms;

// A server with the real clock may remember the time from before it was frozen, and then drop the
// client as idle. So the base is renewed at this age, which is below any usual idle timeout.
constexpr std::chrono::milliseconds base_life = 1s;
constexpr auto renewal_limit = 500ms;

// The base removes the calls of hooks that a reused process has found idle. So the first such
// process is replaced after so many runs, and each later one after twice as many, up to the most.
constexpr std::size_t first_reused_runs = 16;
constexpr std::size_t most_reused_runs = 4096;

// How often in a row the sleeping threads are woken while they leave a message unread.
constexpr int most_wakings = 8;

// A step of time is at least the time that has passed, divided by the first, up to the second.
constexpr int steps_in_time_passed = 4;
constexpr std::chrono::milliseconds longest_least_step = 1s;
// The timers that may go off while the client waits for a reply.
constexpr int most_timers_before_a_reply = 16;

// Clients take their ports from here on, below those that the kernel hands out. So a run sees the
// same ports each time.
constexpr std::uint16_t first_client_port = 30000;

}  // namespace ijon::supervisor::tuning
