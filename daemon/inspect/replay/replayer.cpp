#include "inspect/replay/replayer.h"

#include "support/files.h"

namespace ijon {
namespace {

constexpr std::size_t inputs_in_batch = 256;
constexpr std::size_t most_table_bytes = 4096 * limits::mebibyte;

}  // namespace

ExecutorOptions executor_options(const SearchSettings& settings, const ReplayOptions& options,
                                 const ScratchFolder& scratch) {
  ExecutorOptions result{.command = settings.command,
                         .input_file = scratch / "input",
                         .memory_limit = settings.memory_limit,
                         .annotations = settings.annotations,
                         .comparisons = options.comparisons,
                         .diagnose = options.diagnose,
                         .faults = settings.faults};
  result.probe_tables = options.probe_tables;
  write_file(scratch / "tables", {});
  if (options.tables) result.command.environment["IJON_TABLES"] = scratch / "tables";
  return result;
}

Replayer::Replayer(const SearchSettings& settings, const ReplayOptions& options)
    : limits_{.interrupt = options.interrupt},
      executor_(executor_options(settings, options, scratch_), options.interrupt) {
  limits_.timeout = settings.timeout.value_or(limits_.timeout);
}

const Run& Replayer::run_alone(ByteView input) { return executor_.run_alone(input, limits_); }

void Replayer::run_each(std::span<const ByteView> inputs, const Visitor& visit) {
  RunLimits limits = limits_;
  limits.fresh = true;
  limits.batch_time = std::chrono::milliseconds{200};
  Batch batch;
  for (std::size_t start = 0; start < inputs.size(); start += batch.size()) {
    batch.clear();
    for (const ByteView input : inputs.subspan(start)) {
      if (batch.size() == inputs_in_batch || batch.bytes() > limits::input_bytes) break;
      batch.add(input);
    }
    for (std::size_t done = 0; done < batch.size(); limits.fresh = false) {
      if (limits.interrupted()) return;
      for (const Run& run : executor_.run(batch, done, limits)) visit(start + done++, run);
    }
  }
}

Bytes Replayer::tables() const { return read_file(scratch_ / "tables", most_table_bytes); }

}  // namespace ijon
