#include "execute/startup.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "execute/confinement/confinement.h"
#include "execute/errors.h"
#include "execute/tuning.h"
#include "execute/watchdog.h"
#include "protocol/session.h"
#include "support/text.h"

namespace ijon {
namespace {

using std::chrono::microseconds;

std::string silence_message(Launcher& launcher, bool has_shim, std::optional<int> status) {
  const std::string name = launcher.program().string();
  const std::string errors = quote_errors(launcher.take_errors());
  const std::string limit = std::to_string(start_limit.count()) + " s";
  if (has_shim) {
    return status ? name + " ended while starting, with " + describe_status(*status) +
                        "; run it by hand to see why" + errors
                  : name + " was still starting after " + limit +
                        "; make it initialise sooner, or reach __AFL_INIT if it has one" + errors;
  }
  const std::string remedy =
      "build it with ijon-cc or ijon-c++, or include ijon.h; a wrapper must start it for any "
      "input, "
      "and keep IJON_SEGMENT and descriptor " +
      std::to_string(passed_descriptor);
  if (status == 0 || !status) {
    return name + " is not instrumented" + (status ? "" : ", or did not start within " + limit) +
           "; " + remedy + errors;
  }
  return name + " ended while starting, with " + describe_status(*status) +
         ", and gave no sign that it is instrumented; make sure that it runs by hand, and " +
         remedy + errors;
}

bool has_header(const Segment& segment) { return read_once(segment->log.header_seen) != 0; }

bool has_shim(const Segment& segment) {
  return (read_once(segment->control.traits) & IJON_TRAIT_SHIM) != 0;
}

struct Start {
  std::unique_ptr<Process> process;
  std::optional<int> status;  // if it has ended
};

// Returns once it is clear what the program is, or that it will not tell. `sign_limit` is for the
// first sign of the shim.
Start try_start(Launcher& launcher, const Segment& segment, const std::atomic<bool>* interrupt,
                std::chrono::seconds sign_limit) {
  // With a byte to read, it shows whether a wrapper reads the input.
  launcher.delivery().deliver(as_bytes("\n"));
  Start start{start_process(launcher, segment, true)};
  const Clock::time_point began = Clock::now();
  for (microseconds pause{500};; pause = std::min(pause * 2, microseconds{10'000})) {
    wait_while(segment->control.answer, 0, pause);
    start.status = start.process->wait();
    check_for_trouble(launcher, segment);
    if (read_once(segment->control.answer) == 1) return start;
    // A shim sets its trait before any constructor runs, so if only the header has shown itself,
    // there is no shim.
    if (has_header(segment) && !has_shim(segment)) return start;
    if (start.status == SIGKILL) throw TargetLost{"the target was killed while it started"};
    if (start.status || Clock::now() > began + (has_shim(segment) ? start_limit : sign_limit)) {
      return start;
    }
    if (interrupt != nullptr && *interrupt) throw TargetLost{"the target's start was interrupted"};
    launcher.bound_errors();
  }
}

}  // namespace

bool wait_while(const std::uint32_t& word, std::uint32_t value, microseconds time) {
  const timespec limit{time.count() / 1'000'000, time.count() % 1'000'000 * 1000};
  return ::syscall(SYS_futex, &word, FUTEX_WAIT, value, &limit, nullptr, 0) == 0 ||
         errno != ETIMEDOUT;
}

std::string quote_errors(const std::string& errors) {
  constexpr std::size_t most = 2000;
  const std::size_t end = errors.find_last_not_of('\n') + 1;
  if (end == 0) return "";
  const std::size_t start = end - std::min(end, most);
  return ". It wrote:\n" + errors.substr(start, end - start);
}

void check_for_trouble(Launcher& launcher, const Segment& segment) {
  if (segment->log.magic != IJON_MAGIC ||
      (segment->log.other_version == 0 && segment->control.trouble == IJON_TROUBLE_NONE)) {
    return;
  }
  const std::string name = launcher.program().string();
  const int error = segment->control.trouble_errno;
  switch (segment->control.trouble) {
    case IJON_TROUBLE_NONE:
      throw TargetUnusable{name + " was built against another version of ijon.h (layout " +
                           std::to_string(segment->log.other_version) + "; this ijond reads " +
                           std::to_string(IJON_LAYOUT_VERSION) +
                           "); rebuild it with the header and wrappers of this release"};
    case IJON_TROUBLE_EDGES:
      throw TargetUnusable{name + " is past the limit of 16 million edges; instrument less of it"};
    case IJON_TROUBLE_MODULES:
      throw TargetUnusable{name + " is past the limit of " + std::to_string(IJON_MOST_MODULES) +
                           " instrumented libraries; link some of them statically"};
    case IJON_TROUBLE_MEMORY:
      throw Failure{"/dev/shm has no room for the target's counters; free or enlarge it"};
    case IJON_TROUBLE_FORK: throw TargetLost{system_failure(name + " cannot fork", error).what()};
    case IJON_TROUBLE_INPUT: throw system_failure("cannot write the input of " + name, error);
    case IJON_TROUBLE_SERVER: {
      const std::string_view reason(segment->stack, ::strnlen(segment->stack, IJON_STACK_BYTES));
      throw TargetUnusable{name + " " + printable(reason) + quote_errors(launcher.take_errors())};
    }
    default: return;
  }
}

std::unique_ptr<Process> start_process(Launcher& launcher, const Segment& segment, bool keep_errors,
                                       const Environment& changes) {
  const std::string passed = "/fd/" + std::to_string(passed_descriptor);
  if (!launcher.passes_descriptor() && !launcher.confinement().hides_daemon()) {
    return launcher.start(segment.path(), keep_errors, changes);
  }
  if (!launcher.passes_descriptor()) {
    // The first process's descriptor serves its children too, even if it closes theirs.
    launcher.pass_descriptor(segment.descriptor());
    auto process =
        launcher.start("/proc/" + std::string{own_id_mark} + passed, keep_errors, changes);
    launcher.pass_descriptor(-1);
    return process;
  }
  launcher.pass_descriptor(segment.descriptor());
  return launcher.start("/proc/self" + passed, keep_errors, changes);
}

std::unique_ptr<Process> start_server(Launcher& launcher, const Segment& segment,
                                      const std::atomic<bool>* interrupt) {
  Start start = try_start(launcher, segment, interrupt, start_limit);
  // Our own descriptor in /proc serves even a program that closes all of its own. But it is out of
  // reach for another user, and from another namespace, so the second try hands it down.
  if (!has_shim(segment) && !has_header(segment) && !launcher.passes_descriptor()) {
    start.process.reset();
    launcher.take_errors();
    launcher.pass_descriptor(segment.descriptor());
    start = try_start(launcher, segment, interrupt,
                      start.status ? start_limit : tuning::second_start_limit);
  }
  if (read_once(segment->control.answer) == 1) return std::move(start.process);
  if (has_header(segment) && !has_shim(segment)) return nullptr;
  throw TargetUnusable{silence_message(launcher, has_shim(segment), start.status)};
}

}  // namespace ijon
