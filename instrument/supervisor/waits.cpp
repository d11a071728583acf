#include "supervisor/waits.h"

#include <linux/futex.h>
#include <sys/select.h>

#include <algorithm>
#include <bitset>

#include "supervisor/proc.h"

namespace ijon::supervisor {
namespace {

std::vector<int> descriptors_awaited(const Call& call) {
  const auto is = [&](std::string_view part) {
    return call.name.find(part) != std::string_view::npos;
  };
  std::vector<int> numbers;
  if (is("epoll_")) {
    const std::string description = description_of(call.thread, call.integer(0));
    for (const std::string_view member : records_in(description, "tfd:")) {
      numbers.push_back(static_cast<int>(number_after(member, "tfd:")));
    }
  } else if (is("poll")) {
    std::vector<pollfd> watched(call.integer(1));
    read_memory(call.thread, call.arguments[0], watched.data(), watched.size() * sizeof(pollfd));
    for (const pollfd& one : watched) numbers.push_back(one.fd);
  } else if (is("select")) {
    std::vector<std::uint8_t> bits((call.integer(0) + CHAR_BIT - 1) / CHAR_BIT);
    read_memory(call.thread, call.arguments[1], bits.data(), bits.size());
    for (int number = 0; number < call.integer(0); number++) {
      if ((bits[number / CHAR_BIT] >> number % CHAR_BIT & 1) != 0) numbers.push_back(number);
    }
  } else if (is("accept") || is("recv") || is("read")) {
    numbers.push_back(call.integer(0));
  }
  return numbers;
}

bool is_endless_futex_wait(const Call& call) {
  const int operation = call.integer(1) & FUTEX_CMD_MASK;
  return call.name.starts_with("futex") && call.arguments[3] == 0 &&
         (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
}

bool is_wait_for_child(const Call& call) { return call.name == "wait4" || call.name == "waitid"; }

// Only the server's own threads, processes and timers can end such a wait.
bool is_inner_wait(const Call& call) {
  if (call.name == "pause" || call.name == "rt_sigsuspend") return true;
  if (call.name != "read" && call.name != "readv" && call.name != "write" && call.name != "writev")
    return false;
  const std::string target = target_of(call.thread, call.integer(0));
  return target.starts_with("pipe:") || target == "anon_inode:[eventfd]";
}

// The id that glibc has noted in the mutex that the call waits for, or 0 if that is no mutex. Its
// inner locks are waited for in the same way, but no counts follow them.
pid_t owner_awaited(const Call& call) {
  constexpr std::uint32_t contended = 2;
  constexpr std::uint32_t most_id = 1 << 22;
  constexpr std::uint32_t most_count = 1 << 10;
  struct {
    std::uint32_t lock, depth, owner;
    std::array<std::uint32_t, 2> users_and_kind;  // their order depends on the machine
  } mutex{};
  if (call.integer(1) != FUTEX_WAIT_PRIVATE || call.arguments[2] != contended ||
      !read_memory(call.thread, call.arguments[0], &mutex, sizeof mutex)) {
    return 0;
  }
  const std::uint32_t counts = mutex.users_and_kind[0] | mutex.users_and_kind[1];
  const bool is_mutex =
      mutex.owner <= most_id && mutex.depth < most_count && counts > 0 && counts < most_count;
  return is_mutex ? static_cast<pid_t>(mutex.owner) : 0;
}

}  // namespace

bool waits_on(Monitor& monitor, const Process& process, ino_t socket) {
  return std::ranges::any_of(process.live_threads(), [&](pid_t thread) {
    return std::ranges::any_of(descriptors_awaited(monitor.blocked_call(thread)),
                               [&](int number) { return socket_inode(thread, number) == socket; });
  });
}

bool only_sleeps(Monitor& monitor) {
  bool sleeps = false;
  for (const Process& process : monitor.processes().all()) {
    if (process.is_helper) continue;
    for (const pid_t thread : process.live_threads()) {
      const BlockedCall call = monitor.blocked_call(thread);
      sleeps |= is_sleep(call);
      if (!is_sleep(call) && !is_endless_futex_wait(call) && !is_wait_for_child(call) &&
          !is_inner_wait(call))
        return false;
    }
  }
  return sleeps;
}

std::optional<StuckThread> find_deadlock(Monitor& monitor, bool must_serve) {
  struct Wait {
    pid_t process;
    pid_t owner;  // of the mutex, or 0
  };
  std::map<pid_t, Wait> waits;
  std::optional<StuckThread> last_waiter;
  bool can_wake = !must_serve;
  const bool has_helpers = !monitor.processes().live_helpers().empty();
  for (const Process& process : monitor.processes().all()) {
    if (process.is_helper) continue;
    for (const pid_t thread : process.live_threads()) {
      const BlockedCall call = monitor.blocked_call(thread);
      const bool is_endless = is_endless_futex_wait(call);
      waits[thread] = {process.id, is_endless ? monitor.real_id(owner_awaited(call)) : 0};
      // A futex that processes share may be a helper's to release, unless it is that of
      // `pthread_join`.
      const bool is_private = is_endless && (call.integer(1) & FUTEX_PRIVATE_FLAG) != 0;
      const bool is_join =
          is_endless &&
          std::ranges::count(process.threads, monitor.real_id(call.integer(2)), &Thread::id) > 0;
      const bool is_inner = !can_wake && !has_helpers && is_inner_wait(call);
      can_wake |= !is_private && !is_join && !is_inner && !is_wait_for_child(call);
      if (is_private || is_inner) last_waiter = {process.id, thread};
    }
  }
  for (const auto& [thread, wait] : waits) {
    pid_t owner = wait.owner;
    for (std::size_t steps = 0; steps < waits.size() && owner != 0; steps++) {
      const auto next = waits.find(owner);
      if (owner == thread || (steps == 0 && next == waits.end()))
        return StuckThread{wait.process, thread};
      owner = next == waits.end() ? 0 : next->second.owner;
    }
  }
  return can_wake ? std::nullopt : last_waiter;
}

}  // namespace ijon::supervisor
