#include "supervisor/processes.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <utility>

#include "supervisor/proc.h"
#include "support/error.h"

namespace ijon::supervisor {
namespace {

Descriptor open_file(const std::string& path) {
  return Descriptor{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
}

Descriptor open_of_thread(pid_t process, pid_t thread, const std::string& name) {
  return open_file(proc_path(process, "task/" + std::to_string(thread) + "/" + name));
}

// With a zero after it.
using Text = std::array<char, 4096>;
char* reread(const Descriptor& file, Text& text) {
  text[std::max<ssize_t>(::pread(file.get(), text.data(), text.size() - 1, 0), 0)] = '\0';
  return text.data();
}

bool add_thread(Process& process, pid_t id) {
  if (std::ranges::count(process.threads, id, &Thread::id) > 0) return false;
  Descriptor stat = open_of_thread(process.id, id, "stat");
  if (!stat) return false;
  process.threads.push_back({.id = id, .stat = std::move(stat)});
  return true;
}

// Returns false if the thread is gone.
bool read_state(Process& process, Thread& thread) {
  constexpr int fields_to_thread_count = 17;
  Text text;
  // The thread's name, in brackets, may hold anything.
  const char* field = std::strrchr(reread(thread.stat, text), ')');
  if (field == nullptr) return false;
  field += 2;
  thread.state = *field;
  process.parent = static_cast<pid_t>(std::strtol(field + 1, nullptr, 10));
  for (int spaces = 0; *field != '\0' && spaces < fields_to_thread_count; field++)
    spaces += *field == ' ' ? 1 : 0;
  process.reported_threads = std::strtoul(field, nullptr, 10);
  return true;
}

}  // namespace

std::vector<pid_t> Process::live_threads() const {
  std::vector<pid_t> ids;
  for (const Thread& thread : threads) {
    if (thread.state != 'Z') ids.push_back(thread.id);
  }
  return ids;
}

Processes::Processes()
    : own_children_(open_of_thread(::getpid(), ::getpid(), "children")),
      last_id_file_(open_file("/proc/sys/kernel/ns_last_pid")) {
  if (!own_children_) throw Failure{"cannot be watched, since /proc does not show its processes"};
}

void Processes::add(pid_t process, bool is_helper) {
  if (const auto known = std::ranges::find(excluded_, process, &Process::id);
      known != excluded_.end()) {
    processes_.splice(processes_.end(), excluded_, known);
    return;
  }
  if (!add_thread(processes_.emplace_back(Process{.id = process, .is_helper = is_helper}),
                  process)) {
    processes_.pop_back();
  }
}

void Processes::exclude(pid_t process) {
  if (const auto known = std::ranges::find(processes_, process, &Process::id);
      known != processes_.end()) {
    excluded_.splice(excluded_.end(), processes_, known);
  } else {
    excluded_.push_back({.id = process});
  }
}

void Processes::release(pid_t process) {
  excluded_.remove_if([&](const Process& known) { return known.id == process; });
}

void Processes::make_helpers_of_all_but(pid_t server) {
  for (Process& process : processes_) process.is_helper = process.id != server;
}

void Processes::forget_all_but_helpers() {
  processes_.remove_if([](const Process& process) { return !process.is_helper; });
}

const Process* Processes::find(pid_t process) const {
  const auto found = std::ranges::find(processes_, process, &Process::id);
  return found == processes_.end() ? nullptr : &*found;
}

std::vector<pid_t> Processes::live_helpers() const {
  std::vector<pid_t> ids;
  for (const Process& process : processes_) {
    if (process.is_helper && !process.live_threads().empty()) ids.push_back(process.id);
  }
  return ids;
}

std::size_t Processes::count_all_but_helpers() const {
  return std::ranges::count(processes_, false, &Process::is_helper);
}

// The threads are looked at in turn, so one might wake another that has been looked at, and then
// block in time. But it would have used the processor to do that.
bool Processes::are_idle() {
  // A child may have come and gone since its parent was looked at. So a new id calls for another
  // look, but not for ever, since the rest of the host takes ids too.
  constexpr int most_looks = 6;
  for (int looks = 1;; looks++) {
    const bool is_alone = processes_.size() == 1 && processes_.front().threads.size() == 1;
    const std::int64_t time = is_alone ? 0 : processor_time();
    if (!is_each_thread_blocked()) return false;
    if (add_newcomers() || (last_id_ != id_at_last_search_ && looks < most_looks)) continue;
    return is_alone || processor_time() == time;
  }
}

// The newest is the most likely to be running.
bool Processes::is_each_thread_blocked() {
  for (auto process = processes_.end(); process != processes_.begin();) {
    std::vector<Thread>& threads = (--process)->threads;
    for (auto thread = threads.end(); thread != threads.begin();) {
      if (!read_state(*process, *--thread)) {
        thread = threads.erase(thread);
      } else if (std::strchr("STtZ", thread->state) == nullptr) {
        return false;
      }
    }
    if (threads.empty()) process = processes_.erase(process);
  }
  return true;
}

bool Processes::add_newcomers() {
  Text text;
  const long last_id = std::strtol(reread(last_id_file_, text), nullptr, 10);
  if (last_id != 0 && last_id == last_id_) return false;
  bool has_added = false;
  for (Process& process : processes_) {
    if (process.threads.size() != process.reported_threads) {
      for (const pid_t id : numbers_in(proc_path(process.id, "task")))
        has_added |= add_thread(process, id);
    }
    for (Thread& thread : process.threads) {
      if (thread.id == last_id) continue;  // nothing is newer
      if (!thread.children) thread.children = open_of_thread(process.id, thread.id, "children");
      has_added |= add_children(thread.children, process.is_helper);
    }
  }
  has_added |= add_children(own_children_, false);
  // A fork takes its id before its child shows. So an id counts as known only if every thread has
  // been seen blocked since it was first read.
  if (std::exchange(id_at_last_search_, last_id) == last_id && !has_added) last_id_ = last_id;
  return has_added;
}

bool Processes::add_children(const Descriptor& list, bool are_helpers) {
  const std::size_t before = processes_.size();
  Text text;
  char* rest = reread(list, text);
  for (pid_t child = 0; (child = static_cast<pid_t>(std::strtol(rest, &rest, 10))) > 0;) {
    if (std::ranges::count(excluded_, child, &Process::id) == 0 && find(child) == nullptr)
      add(child, are_helpers);
  }
  return processes_.size() > before;
}

std::int64_t Processes::processor_time() const {
  // The kernel's name for the precise clock of a process, as clock_getcpuclockid makes it.
  constexpr unsigned kind_bits = 3;
  constexpr unsigned precise = 2;
  std::int64_t sum = 0;
  for (const Process& process : processes_) {
    timespec time{};
    ::clock_gettime(
        static_cast<clockid_t>(~static_cast<unsigned>(process.id) << kind_bits | precise), &time);
    sum += time.tv_sec * 1'000'000'000 + time.tv_nsec;
  }
  return sum;
}

// When either end of a pipe closes, the kernel signals the other end's owner.
Lifeline::Lifeline() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("cannot be watched");
  ends_ = {Descriptor{ends[0]}, Descriptor{ends[1]}};
  for (const int end : ends) {
    ::fcntl(end, F_SETSIG, SIGKILL);
    ::fcntl(end, F_SETFL, O_ASYNC);
  }
}

void Lifeline::tie(pid_t group) const {
  for (const Descriptor& end : ends_) ::fcntl(end.get(), F_SETOWN, -group);
}

bool has_ended(pid_t child) {
  siginfo_t ending{};
  return ::waitid(P_PID, child, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         ending.si_pid == child;
}

int kill_and_reap(pid_t child) {
  int status = 0;
  ::kill(child, SIGKILL);
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

}  // namespace ijon::supervisor
