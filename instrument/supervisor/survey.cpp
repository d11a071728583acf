#include "supervisor/survey.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>

#include "supervisor/proc.h"
#include "support/error.h"

namespace ijon::supervisor {
namespace {

using Repairs = std::vector<ijon_repair>;
constexpr int hexadecimal = 16;

void add_descriptor(pid_t thread, int number, const std::vector<ino_t>& spared, Repairs& repairs) {
  struct stat facts{};
  if (::stat(proc_path(thread, "fd/" + std::to_string(number)).c_str(), &facts) != 0) return;
  const std::string target = target_of(thread, number);
  const std::string description = description_of(thread, number);
  const auto flags = static_cast<std::uint32_t>(flags_of(thread, number));
  if (S_ISSOCK(facts.st_mode) || S_ISFIFO(facts.st_mode)) {
    const bool is_spared = S_ISSOCK(facts.st_mode) && std::ranges::count(spared, facts.st_ino) > 0;
    if (!is_spared && (flags & O_ACCMODE) != O_WRONLY)
      repairs.push_back({IJON_REPAIR_QUEUE, number});
  } else if (target == "anon_inode:[eventpoll]") {
    repairs.push_back({.kind = IJON_REPAIR_EPOLL, .number = number, .flags = flags});
    for (const std::string_view member : records_in(description, "tfd:")) {
      repairs.push_back(
          {.kind = IJON_REPAIR_EPOLL_MEMBER,
           .number = number,
           .other = static_cast<int>(number_after(member, "tfd:")),
           .flags = static_cast<std::uint32_t>(number_after(member, "events:", hexadecimal)),
           .value = number_after(member, "data:", hexadecimal)});
    }
  } else if (target == "anon_inode:[eventfd]") {
    repairs.push_back({.kind = IJON_REPAIR_EVENTFD,
                       .number = number,
                       .value = number_after(description, "count:", hexadecimal)});
  } else if (target == "anon_inode:[timerfd]") {
    repairs.push_back({IJON_REPAIR_TIMERFD, number});
  } else if (S_ISREG(facts.st_mode) && (flags & O_APPEND) == 0) {
    repairs.push_back(
        {.kind = IJON_REPAIR_OFFSET, .number = number, .value = number_after(description, "pos:")});
  }
}

// Each reads as "ID: 1", "signal: 14/00007f00", "notify: signal/tid.99", "ClockID: 0".
Repairs timers_of(pid_t thread) {
  Repairs timers;
  const std::string text = "\n" + read_text(proc_path(thread, "timers"));
  for (const std::string_view timer : records_in(text, "\nID:")) {
    const auto other = static_cast<pid_t>(number_after(timer, "/tid."));
    const bool is_silent = timer.find("notify: none") != std::string_view::npos;
    timers.push_back({.kind = IJON_REPAIR_POSIX_TIMER,
                      .number = static_cast<int>(number_after(timer, "ID:")),
                      .other = other,
                      .flags = static_cast<std::uint32_t>(other != 0  ? SIGEV_THREAD_ID
                                                          : is_silent ? SIGEV_NONE
                                                                      : SIGEV_SIGNAL),
                      .clock = static_cast<int>(number_after(timer, "ClockID:")),
                      .signal = static_cast<int>(number_after(timer, "signal:")),
                      .value = number_after(timer, "/", hexadecimal)});
  }
  std::ranges::sort(timers, {}, &ijon_repair::number);
  return timers;
}

}  // namespace

std::vector<HeldSocket> sockets_held_by(pid_t thread) {
  std::vector<HeldSocket> sockets;
  for (const int number : numbers_in(proc_path(thread, "fd"))) {
    const ino_t inode = socket_inode(thread, number);
    if (inode == 0) continue;
    sockets.push_back({number, flags_of(thread, number), inode});
  }
  return sockets;
}

void list_repairs(pid_t thread, const std::vector<ino_t>& spared, ijon_server& shared) {
  Repairs repairs = timers_of(thread);
  for (const int number : numbers_in(proc_path(thread, "fd")))
    add_descriptor(thread, number, spared, repairs);
  if (repairs.size() > IJON_MOST_REPAIRS) {
    throw Failure{"has more than " + std::to_string(IJON_MOST_REPAIRS) +
                  " open files; give it fewer"};
  }
  std::ranges::copy(repairs, shared.repairs);
  shared.repair_count = repairs.size();
}

}  // namespace ijon::supervisor
