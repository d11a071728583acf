#include "inspect/coverage/coverage.h"

#include <algorithm>
#include "inspect/crashes/triage.h"
#include "replay/replayer.h"
#include "support/limits.h"

namespace ijon {

namespace {

// The runs that are kept whole hold about this many edges in all.
constexpr std::size_t most_kept_edges = 1 << 24;

}  // namespace

BlockCoverage Coverage::with_start() const {
  BlockCoverage all{.modules = modules, .graph = graph};
  witnesses_with_start.hand_over(all);
  all.failed = failed;
  all.stack_lines = stack_lines;
  all.runs = runs;
  return all;
}

Coverage measure_coverage(const StoredTarget& target, Progress& progress) {
  Coverage coverage = measure_coverage(
      target, target.inputs({Subfolder::queue, Subfolder::max, Subfolder::crashes}), progress);
  Triage triage(target, [](const std::string&) {});
  for (const std::uint32_t input : coverage.failed) {
    if (input >= coverage.inputs.size() ||
        coverage.inputs[input].path.parent_path() != target.folder.path(Subfolder::crashes))
      continue;
    const CrashReport report = triage.examine(coverage.inputs[input]);
    if (!report.reproducible) continue;
    for (const Place& frame : report.diagnosis.frames) {
      coverage.stack_lines.push_back(
          {std::filesystem::path(frame.file).lexically_normal(), frame.line, input});
    }
  }
  return coverage;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it overlooks the move
Coverage measure_coverage(const StoredTarget& target, std::vector<InputFile> inputs,
                          Progress& progress) {
  Coverage coverage;
  coverage.inputs = std::move(inputs);
  SearchSettings settings = target.settings;
  settings.annotations = false;
  Replayer replayer(settings, {.tables = true});
  EdgeWitnesses witnesses;
  std::vector<std::uint32_t> failed;
  std::size_t kept_edges = 0;
  coverage.nanoseconds.resize(coverage.inputs.size());
  replayer.run_each(views_of(coverage.inputs), [&](std::size_t input, const Run& run) {
    progress.show("replaying inputs", input, coverage.inputs.size());
    witnesses.add(input, coverage.inputs[input].bytes->size(), run);
    if (run.outcome != Outcome::ok) return failed.push_back(input);
    coverage.nanoseconds[input] = run.nanoseconds;
    if ((kept_edges += run.edges.size()) > most_kept_edges) return;
    RunEdges& kept = coverage.runs.emplace_back(RunEdges{static_cast<std::uint32_t>(input)});
    for (const std::uint32_t item : run.edges) kept.edges.push_back(edge_number(item));
    for (const ijon_record& record : run.records) {
      if (record.site == 0 && record.value < IJON_MOST_EDGES) kept.edges.push_back(record.value);
    }
    std::ranges::sort(kept.edges);
  });
  coverage.modules = replayer.executor().modules();
  coverage.graph = read_graph(replayer.tables(), coverage.modules);
  witnesses.hand_over(coverage);
  coverage.failed.insert(failed.begin(), failed.end());
  if (!coverage.runs.empty()) {
    const std::uint32_t input = coverage.runs.front().input;
    Replayer starter(settings, {.counts_start = true});
    const Run& run = starter.run_alone(*coverage.inputs[input].bytes);
    if (run.outcome == Outcome::ok) witnesses.add(input, limits::input_bytes, run);
  }
  coverage.witnesses_with_start = std::move(witnesses);
  return coverage;
}

}  // namespace ijon
