#include "inspect/crashes/minimize.h"
#include "libfuzzer/artifacts.h"
#include "libfuzzer/fault_report.h"
#include "libfuzzer/modes.h"
#include "replay/replayer.h"
#include "support/error.h"
#include "support/files.h"

namespace ijon::libfuzzer {

int minimize_crash(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  if (flags.paths.size() != 1) throw UsageError{"-minimize_crash should be given one input file"};
  const std::string name = flags.paths.front();
  const Bytes input = read_file(name, limits::input_bytes);
  print("CRASH_MIN: minimizing crash input: '" + name + "' (" + std::to_string(input.size()) +
        " bytes)");

  const std::atomic<bool>& interrupt = invocation.signals.arrived();
  Judge judge = invocation.judge();
  const std::optional<Diagnosis> fault = judge.reproduce({}, input);
  if (!fault) throw Failure{"the input " + name + " did not crash"};
  const Outcome kind = fault->outcome;

  std::int64_t failures_in_a_row = 0;
  bool was_cut_short = false;
  const Bytes shortest = shrink(input, [&](ByteView attempt) {
    // As in libFuzzer, -runs limits the tries for each step and not their sum.
    was_cut_short = was_cut_short || interrupt || invocation.is_time_up() ||
                    (flags.runs > 0 && failures_in_a_row >= flags.runs);
    if (was_cut_short) return false;
    const std::optional<Diagnosis> found = judge.diagnose({}, attempt, is_hang(kind));
    const bool holds = found && found->identity() == fault->identity();
    failures_in_a_row = holds ? 0 : failures_in_a_row + 1;
    return holds;
  });

  const std::string path = artifact_path(flags, "minimized-from-", input);
  write_artifact(path, shortest);
  if (!interrupt) report_fault(invocation, kind, {.items = {{shortest}}});
  print("Test unit written to " + path);
  print("CRASH_MIN: failed to minimize beyond " + path + " (" + std::to_string(shortest.size()) +
        " bytes)" + (was_cut_short ? " within the limits" : "") + ", exiting");
  return status::success;
}

}  // namespace ijon::libfuzzer
