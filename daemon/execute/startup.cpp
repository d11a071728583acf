#include "execute/startup.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "execute/errors.h"
#include "execute/watchdog.h"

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
  const std::string remedy = "build it with ijon-cc or ijon-c++, or include ijon.h";
  if (status == 0 || !status) {
    return name + " is not instrumented" + (status ? "" : ", or did not start within " + limit) +
           "; " + remedy + errors;
  }
  return name + " ended while starting, with " + describe_status(*status) +
         ", and gave no sign that it is instrumented; make sure that it runs by hand, and " +
         remedy + errors;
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

void check_for_trouble(const Launcher& launcher, const Segment& segment) {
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
    default: return;
  }
}

std::unique_ptr<Process> start_server(Launcher& launcher, const Segment& segment,
                                      const std::atomic<bool>* interrupt) {
  launcher.delivery().deliver({});
  std::unique_ptr<Process> process = launcher.start(segment.path(), true);
  const Clock::time_point deadline = Clock::now() + start_limit;
  for (microseconds pause{500};; pause = std::min(pause * 2, microseconds{10'000})) {
    wait_while(segment->control.answer, 0, pause);
    const std::optional<int> status = process->wait();
    check_for_trouble(launcher, segment);
    if (__atomic_load_n(&segment->control.answer, __ATOMIC_ACQUIRE) == 1) return process;
    // A shim sets its trait before any constructor runs, so if only the header has shown itself,
    // there is no shim.
    const bool has_header = __atomic_load_n(&segment->log.header_seen, __ATOMIC_ACQUIRE) != 0;
    const bool has_shim = (segment->control.traits & IJON_TRAIT_SHIM) != 0;
    if (has_header && !has_shim) return nullptr;
    if (status == SIGKILL) throw TargetLost{"the target was killed while it started"};
    if (status || Clock::now() > deadline) {
      throw TargetUnusable{silence_message(launcher, has_shim, status)};
    }
    if (interrupt != nullptr && *interrupt) throw TargetLost{"the target's start was interrupted"};
    launcher.bound_errors();
  }
}

}  // namespace ijon
