// ijon-supervisor PROGRAM NAME ARGUMENT...: runs a server for ijond, as protocol/session.h says.

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>

#include "supervisor/fork_server.h"
#include "supervisor/proc.h"
#include "supervisor/runs.h"
#include "support/exit_status.h"

namespace ijon::supervisor {
namespace {

// No exception may pass through the fork server, which is C.
template <class Work>
auto or_give_up(ijon_segment& segment, const Work& work) {
  try {
    return work();
  } catch (const NotInstrumented&) {
    // ijond then tries its other way to pass the segment on, and says what to do.
    segment.control.traits = 0;
    segment.control.server = 0;
    ::_exit(EXIT_SUCCESS);
  } catch (const std::exception& failure) {
    std::snprintf(segment.stack, sizeof segment.stack, "%s", failure.what());
    segment.control.trouble = IJON_TROUBLE_SERVER;
    ::_exit(EXIT_FAILURE);
  }
}

// From a user namespace, the server could not open the segment among ijond's descriptors.
Descriptor pass_on_segment() {
  const std::string_view path = ::secure_getenv("IJON_SEGMENT");
  if (path.starts_with("/proc/self/")) return {};
  Descriptor file{::open(::secure_getenv("IJON_SEGMENT"), O_RDWR | O_CLOEXEC)};
  ::setenv("IJON_SEGMENT", proc_path(::getpid(), "fd/" + std::to_string(file.get())).c_str(), 1);
  return file;
}

// The server inherits this.
void prepare_for_start() {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  // Under this policy a thread that wakes another runs on until it blocks. That saves switches, and
  // makes the order in which the server's threads run more nearly the same each time.
  const sched_param none{};
  ::sched_setscheduler(0, SCHED_BATCH, &none);
}

void prepare_for_watching() {
  // A server may signal its whole process group.
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  ::prctl(PR_SET_TIMERSLACK, 1);
  // We keep files open for each of the server's threads.
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

struct Served {
  ijon_segment& segment;
  Runs runs;
};

pid_t start_run(void* self) {
  Served& served = *static_cast<Served*>(self);
  const pid_t copy = or_give_up(served.segment, [&] { return served.runs.start(); });
  // ijond starts the server anew.
  if (copy == 0) ::_exit(EXIT_FAILURE);
  return copy;
}

std::uint32_t play_run(void* self) {
  Served& served = *static_cast<Served*>(self);
  return or_give_up(served.segment, [&] { return served.runs.play(); });
}

bool keeps(void* self, pid_t child) { return static_cast<Served*>(self)->runs.keeps(child); }

void supervise(ijon_segment& segment, const char* socket, char** command) {
  const Descriptor segment_file = pass_on_segment();
  const Scratch scratch;
  Monitor monitor(segment);
  Network network(Endpoint{socket}, monitor.calls());
  Templates templates(monitor);
  prepare_for_start();
  const pid_t program = monitor.calls().start(command);
  prepare_for_watching();
  Served served{segment,
                {monitor, network, templates, scratch, await_server(monitor, network, program)}};
  const ijon_session_calls calls{&served, start_run, play_run, keeps};
  ijon_serve_sessions(&calls);
}

}  // namespace
}  // namespace ijon::supervisor

int main(int argument_count, char** arguments) {
  const char* const socket = ::secure_getenv("IJON_SOCKET");
  ijon_segment* const segment =
      argument_count > 2 && socket != nullptr ? ijon_attach_supervisor() : nullptr;
  if (segment == nullptr) {
    std::fputs("ijon-supervisor is started by ijond --socket, and not by hand\n", stderr);
    return ijon::exit_status::wrong_usage;
  }
  ijon::supervisor::or_give_up(
      *segment, [&] { ijon::supervisor::supervise(*segment, socket, arguments + 1); });
}
