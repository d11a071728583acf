#include "execute/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include "execute/confinement/confinement.h"
#include "execute/tuning.h"
#include "support/error.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Descriptor open_handle(pid_t id) {
  return Descriptor{static_cast<int>(::syscall(SYS_pidfd_open, id, 0))};
}

void redirect(int from, int to) {
  if (from < 0) from = ::open("/dev/null", O_RDWR);
  if (from == to) {
    ::fcntl(to, F_SETFD, 0);
  } else {
    ::dup2(from, to);
  }
}

void fill_in_own_id(char** environment) {
  for (; *environment != nullptr; environment++) {
    const std::size_t start = std::string_view{*environment}.find(own_id_mark);
    if (start == std::string_view::npos) continue;
    char* const mark = *environment + start;
    char* const end = mark + own_id_mark.size();
    std::fill(std::to_chars(mark, end, ::getpid()).ptr, end, '/');
  }
}

// Runs between vfork and exec, so it makes system calls only.
[[noreturn]] void become_target(const Launch& launch, const std::array<Descriptor, 2>& lifeline,
                                char** arguments, char** environment) {
  ::setsid();
  // When either end of a pipe closes, the kernel signals the other end's owner. We hold both ends,
  // so this ends the group with no help from us, and never hits a reused process id.
  for (const Descriptor& end : lifeline) {
    ::fcntl(end.get(), F_SETOWN, -::getpid());
    ::fcntl(end.get(), F_SETSIG, SIGKILL);
    ::fcntl(end.get(), F_SETFL, O_ASYNC);
  }
  // Maximised pointers then compare across restarts. Some containers forbid it, which is harmless.
  ::personality(ADDR_NO_RANDOMIZE);
  // A limit of 0 would not stop a dump into a pipe; the kernel takes 1 to mean that.
  const rlimit no_core{1, 1};
  ::setrlimit(RLIMIT_CORE, &no_core);
  const bool is_ready = launch.confinement == nullptr || launch.confinement->enter();
  const int refusal = errno;
  fill_in_own_id(environment);
  redirect(launch.input, STDIN_FILENO);
  redirect(launch.errors, STDERR_FILENO);
  redirect(launch.output, STDOUT_FILENO);
  if (launch.passed >= 0) redirect(launch.passed, passed_descriptor);
  ::close_range(STDERR_FILENO + 1, passed_descriptor - 1, 0);
  ::close_range(launch.passed >= 0 ? passed_descriptor + 1 : passed_descriptor, ~0U, 0);
  for (int number = 1; number <= SIGSYS; number++) static_cast<void>(::signal(number, SIG_DFL));
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  errno = refusal;
  if (is_ready && (launch.directory.empty() || ::chdir(launch.directory.c_str()) == 0)) {
    ::execve(launch.program.c_str(), arguments, environment);
  }
  const char* reason = ::strerrordesc_np(errno);
  static_cast<void>(!::write(STDERR_FILENO, reason, std::strlen(reason)));
  ::_exit(127);
}

void kill_descendants(pid_t parent) {
  for (const pid_t id : children_of(parent)) {
    const ReportedChild child(id, parent);
    if (child.vitals()) kill_descendants(id);
    child.kill();
  }
}

// Leaves the child to be reaped.
std::optional<int> status_of(pid_t child) {
  siginfo_t end{};
  if (::waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != child) {
    return std::nullopt;
  }
  return end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0) : end.si_status;
}

void await_end(pid_t child, std::chrono::milliseconds time) {
  if (const Descriptor handle = open_handle(child)) {
    pollfd watched{handle.get(), POLLIN, 0};
    ::poll(&watched, 1, static_cast<int>(time.count()));
    return;
  }
  const auto deadline = std::chrono::steady_clock::now() + time;
  while (!status_of(child) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(tuning::exit_check_interval);
  }
}

}  // namespace

fs::path process_folder(pid_t id) { return "/proc/" + std::to_string(id); }

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> ids;
  std::error_code error;
  for (fs::directory_iterator thread(process_folder(parent) / "task", error);
       thread != fs::directory_iterator(); thread.increment(error)) {
    std::ifstream children(thread->path() / "children");
    for (pid_t id = 0; children >> id;) ids.push_back(id);
  }
  return ids;
}

Process::Process(const Launch& launch) {
  // Whoever started us may have ignored this signal. The kernel would then reap our children, and
  // we would never learn that one has ended.
  static_cast<void>(::signal(SIGCHLD, SIG_DFL));
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("cannot start the target");
  lifeline_ = {Descriptor{ends[0]}, Descriptor{ends[1]}};
  std::vector<char*> arguments = pointers_to(launch.arguments);
  // A copy, since the child writes to it.
  const std::vector<std::string> variables =
      launch.environment;  // NOLINT(performance-unnecessary-copy-initialization)
  std::vector<char*> environment = pointers_to(variables);
  // posix_spawn cannot tie the lifeline before the target runs, and fork costs too much.
  const pid_t id = ::vfork();  // NOLINT(bugprone-unsafe-functions)
  if (id == 0) become_target(launch, lifeline_, arguments.data(), environment.data());
  if (id < 0) throw system_failure("cannot start the target");
  id_ = id;
}

Process::~Process() {
  if (!status_) {
    // Some may have left the group. Those still in it must start no more meanwhile.
    ::kill(-id_, SIGSTOP);
    kill_descendants(id_);
  }
  kill();
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

// The process is reaped only by the destructor, so its id is still ours.
void Process::kill() const { ::kill(-id_, SIGKILL); }

std::optional<int> Process::wait(std::chrono::milliseconds time) {
  if (status_) return status_;
  if (time.count() > 0) await_end(id_, time);
  status_ = status_of(id_);
  return status_;
}

std::string describe_status(int wait_status) {
  if (WIFEXITED(wait_status)) return "exit status " + std::to_string(WEXITSTATUS(wait_status));
  const char* name = ::sigabbrev_np(WTERMSIG(wait_status));
  return "signal " +
         (name != nullptr ? "SIG" + std::string(name) : std::to_string(WTERMSIG(wait_status)));
}

// The handle is opened first, so what is checked is what is killed.
ReportedChild::ReportedChild(pid_t id, pid_t parent, pid_t session)
    : id_(id), handle_(open_handle(id)) {
  if (id <= 0) return;
  std::ifstream status(process_folder(id) / "status");
  bool is_child = false;
  Vitals vitals;
  for (std::string line; std::getline(status, line);) {
    const long number = std::strtol(line.c_str() + line.find(':') + 1, nullptr, 10);
    const std::size_t bytes = static_cast<std::size_t>(number) * 1024;
    if (line.starts_with("PPid:")) is_child = number == parent;
    if (line.starts_with("RssAnon:")) vitals.resident_bytes = bytes;
    if (line.starts_with("VmHWM:")) vitals.peak_bytes = bytes;
    if (line.starts_with("CoreDumping:")) vitals.is_dumping_core = number != 0;
  }
  if (is_child) {
    vitals_ = vitals;
  } else if (session > 0 && ::getsid(id) == session) {
    // The kernel tells any process's session, even where it hides the process in /proc.
    vitals_ = status.is_open() ? vitals : Vitals{.is_hidden = true};
  }
}

void ReportedChild::kill(int signal) const {
  if (!vitals_) return;
  if (handle_ && (::syscall(SYS_pidfd_send_signal, handle_.get(), signal, nullptr, 0) == 0 ||
                  errno == ESRCH)) {
    return;
  }
  ::kill(id_, signal);
}

}  // namespace ijon
