#include "libfuzzer/fault_report.h"

#include <sys/wait.h>

#include <csignal>

#include "replay/replayer.h"
#include "support/error.h"

namespace ijon::libfuzzer {
namespace {

// An input that is known to hang need not run for the whole timeout again to show where it is.
constexpr std::chrono::seconds time_to_reach_a_hang{1};

std::optional<Diagnosis> diagnose(const Invocation& invocation, Outcome kind,
                                  const Playlist& playlist) {
  std::vector<Bytes> earlier;
  earlier.reserve(playlist.items.size());
  for (const Playlist::Item& item : playlist.items) earlier.push_back(to_bytes(item.input));
  earlier.pop_back();
  SearchSettings settings = invocation.settings;
  if (is_hang(kind)) settings.timeout = time_to_reach_a_hang;
  try {
    return Judge{settings, invocation.warning(), &invocation.signals.arrived()}.diagnose(
        earlier, playlist.items.back().input, is_hang(kind));
  } catch (const std::exception& trouble) {
    invocation.warn(std::string{"the fault has no stack trace: "} + trouble.what());
    return std::nullopt;
  }
}

// For the faults of which no sanitizer tells.
void print_error(const std::string& what, const std::string& detail,
                 const std::optional<Diagnosis>& diagnosis) {
  print(process_mark() + "ERROR: libFuzzer: " + what + detail);
  for (std::size_t index = 0; diagnosis && index < diagnosis->frames.size(); index++) {
    const Place& frame = diagnosis->frames[index];
    print("    #" + std::to_string(index) + " in " + frame.function + " " + frame.text());
  }
  print("SUMMARY: libFuzzer: " + what);
}

// libFuzzer always comes with a sanitizer's runtime, which catches these signals and exits with 1.
bool is_caught_by_sanitizers(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE;
}

// A crash ends by itself, so the harness can run it as by hand and give its own report and status.
int report_crash(const Invocation& invocation, const Playlist& playlist) {
  const int error_status = static_cast<int>(invocation.flags.error_exitcode);
  std::optional<int> ending;
  try {
    ending = play(invocation, playlist);
  } catch (const Failure& failure) {
    invocation.warn(std::string{"the crash cannot be run again: "} + failure.what());
  }
  if (ending && WIFEXITED(*ending) && *ending != 0) return WEXITSTATUS(*ending);
  const std::optional<Diagnosis> diagnosis = diagnose(invocation, Outcome::crash, playlist);
  if (ending && WIFSIGNALED(*ending)) {
    print_error("deadly signal", " (" + signal_name(WTERMSIG(*ending)) + ")", diagnosis);
    return is_caught_by_sanitizers(WTERMSIG(*ending)) ? status::failed : error_status;
  }
  // By hand the harness survives, as it does after a report that UBSan may recover from.
  if (diagnosis) print(diagnosis->report);
  print_error("crash", diagnosis ? "" : ", which did not come back when it was run again",
              diagnosis);
  return error_status;
}

}  // namespace

int report_fault(const Invocation& invocation, Outcome kind, const Playlist& playlist) {
  if (kind == Outcome::crash) return report_crash(invocation, playlist);
  const Flags& flags = invocation.flags;
  if (const std::string& name = playlist.items.back().name; !name.empty()) {
    print("Running: " + name);
  }
  const std::optional<Diagnosis> diagnosis = diagnose(invocation, kind, playlist);
  if (diagnosis && !diagnosis->report.empty()) print(diagnosis->report);
  switch (kind) {
    case Outcome::hang:
      print_error("timeout", " after " + std::to_string(flags.timeout) + " seconds", diagnosis);
      return static_cast<int>(flags.timeout_exitcode);
    case Outcome::out_of_memory:
      print_error("out-of-memory", " (see -rss_limit_mb and -malloc_limit_mb)", diagnosis);
      return status::out_of_memory;
    case Outcome::leak: print("INFO: to ignore leaks, give -detect_leaks=0"); break;
    case Outcome::exit: print_error("fuzz target exited", "", diagnosis); break;
    case Outcome::modified_input:
      print_error("fuzz target overwrites its const input", "", std::nullopt);
      break;
    default: print_error(std::string{fault_kind(kind).name}, "", diagnosis);
  }
  return static_cast<int>(flags.error_exitcode);
}

}  // namespace ijon::libfuzzer
