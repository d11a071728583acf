#include "supervisor/waits.h"

#include <linux/futex.h>
#include <sys/select.h>
#include <sys/xattr.h>

#include <algorithm>
#include <bitset>

#include "supervisor/proc.h"
#include "supervisor/timekeeper.h"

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

// A local socket can lead nowhere else, since the server may connect only to its own.
bool Waits::is_inner_descriptor(pid_t thread, int number) const {
  const std::string target = target_of(thread, number);
  if (!target.starts_with("socket:")) {
    return target.starts_with("pipe:") || target == "anon_inode:[eventfd]" ||
           target == "anon_inode:[timerfd]" || target == "anon_inode:[signalfd]";
  }
  std::array<char, 32> protocol{};
  ::getxattr(proc_path(thread, "fd/" + std::to_string(number)).c_str(), "system.sockprotoname",
             protocol.data(), protocol.size() - 1);
  return std::string_view(protocol.data()).starts_with("UNIX") &&
         socket_inode(thread, number) != socket_;
}

bool Waits::is_inner(const BlockedCall& call, pid_t process) {
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](auto name) { return call.name.starts_with(name); });
  };
  if (is_sleep(call) || is_endless_futex_wait(call) || is_any({"wait", "pause", "rt_sigsuspend"}))
    return true;
  const std::int32_t site = ijon_call_site(call.stack, call.instruction);
  if (serving_sites_.contains(site)) return false;
  std::vector<int> awaited = descriptors_awaited(call);
  if (is_any({"write"})) awaited.push_back(call.integer(0));
  std::erase(awaited, -1);
  if (std::ranges::count(awaited, socket_,
                         [&](int one) { return socket_inode(call.thread, one); }) > 0)
    serving_sites_.insert(site);
  if (!std::ranges::all_of(awaited, [&](int one) { return is_inner_descriptor(call.thread, one); }))
    return false;
  if (is_any({"read", "write", "recv", "accept"})) return true;
  // These may have a timeout, which only the shim can tell of.
  return is_any({"futex", "rt_sigtimedwait", "poll", "ppoll", "epoll_", "pselect"}) &&
         monitor_.shared().has_own_clocks != 0 && takes_orders(process);
}

Standstill Waits::find_standstill() {
  struct Wait {
    pid_t process;
    pid_t owner;  // of the mutex, or 0
  };
  std::map<pid_t, Wait> waits;
  std::optional<StuckThread> waiting;
  bool can_wake = false;
  for (const Process& process : monitor_.processes().all()) {
    for (const pid_t thread : process.live_threads()) {
      if (process.is_helper && can_wake) break;
      const BlockedCall call = monitor_.blocked_call(thread);
      can_wake = can_wake || !is_inner(call, process.id);
      if (process.is_helper) continue;
      waits[thread] = {process.id,
                       is_endless_futex_wait(call) ? monitor_.real_id(owner_awaited(call)) : 0};
      // The newest is the likeliest to be the one that served the client.
      if (!call.name.starts_with("wait") || !waiting) waiting = {process.id, thread};
    }
  }
  for (const auto& [thread, wait] : waits) {
    pid_t owner = wait.owner;
    for (std::size_t steps = 0; steps < waits.size() && owner != 0; steps++) {
      const auto next = waits.find(owner);
      if (owner == thread || (steps == 0 && next == waits.end()))
        return {.deadlocked = StuckThread{wait.process, thread}};
      owner = next == waits.end() ? 0 : next->second.owner;
    }
  }
  return {.waiting = can_wake ? std::nullopt : waiting};
}

}  // namespace ijon::supervisor
