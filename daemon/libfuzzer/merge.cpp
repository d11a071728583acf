#include <algorithm>

#include "inspect/distill.h"
#include "inspect/replay/replayer.h"
#include "libfuzzer/artifacts.h"
#include "libfuzzer/corpus_folder.h"
#include "libfuzzer/modes.h"
#include "support/files.h"
#include "support/progress.h"

namespace ijon::libfuzzer {
namespace {

// The features of each input. One that fails, or that the harness rejects, has none. Faults are
// saved and reported, and the merge goes on.
std::vector<FeatureList> list_features(const Invocation& invocation,
                                       const std::vector<Import>& inputs) {
  std::vector<ByteView> views;
  views.reserve(inputs.size());
  for (const Import& input : inputs) views.emplace_back(*input.bytes);
  FeatureTable table{inputs.size()};
  Progress progress{invocation.log};
  Replayer replayer{invocation.settings, {.interrupt = &invocation.signals.arrived()}};
  replayer.run_each(views, [&](std::size_t index, const Run& run) {
    progress.show("running inputs", index, inputs.size());
    if (run.outcome == Outcome::ok && !run.rejected) {
      table.add(index, run, replayer.executor().sites());
    } else if (is_fault(run.outcome)) {
      invocation.warn(inputs[index].label + " fails, and is not merged");
      save_and_report_fault(invocation, {.kind = run.outcome, .bytes = inputs[index].bytes});
    } else if (!run.rejected && !invocation.signals.arrived()) {
      invocation.warn(inputs[index].label + " gave no result, and is not merged");
    }
  });
  return table.finish();
}

}  // namespace

int merge(const Invocation& invocation) {
  const std::span<const std::filesystem::path> paths = invocation.flags.paths;
  if (paths.size() < 2) {
    print("INFO: Merge requires two or more corpus dirs");
    return status::success;
  }
  std::vector<Import> inputs = invocation.read_inputs(paths.first(1));
  const std::size_t present = inputs.size();
  for (Import& input : invocation.read_inputs(paths.subspan(1))) inputs.push_back(std::move(input));
  print("MERGE-OUTER: " + std::to_string(inputs.size()) + " files, " + std::to_string(present) +
        " in the initial corpus");
  std::vector<FeatureList> lists = list_features(invocation, inputs);
  if (invocation.signals.arrived()) {
    invocation.warn("the merge was stopped, and has added nothing");
    return status::success;
  }

  // Only what the first folder lacks counts.
  std::set<std::uint32_t> covered;
  for (std::size_t index = 0; index < present; index++) {
    covered.insert(lists[index].begin(), lists[index].end());
  }
  const std::size_t covered_before = covered.size();
  for (FeatureList& list : lists) {
    std::erase_if(list, [&](std::uint32_t feature) { return covered.contains(feature); });
  }
  // The inputs are in order of length, so short ones are preferred.
  std::vector<std::size_t> chosen;
  for (std::size_t index = present; index < inputs.size(); index++) {
    const std::size_t before = covered.size();
    covered.insert(lists[index].begin(), lists[index].end());
    if (covered.size() > before) chosen.push_back(index);
  }
  if (invocation.flags.set_cover_merge != 0) chosen = cover(lists);

  for (const std::size_t index : chosen) {
    write_file(paths.front() / sha1_name(*inputs[index].bytes), *inputs[index].bytes);
  }
  print("MERGE-OUTER: " + std::to_string(chosen.size()) + " new files with " +
        std::to_string(covered.size() - covered_before) + " new features added");
  return status::success;
}

}  // namespace ijon::libfuzzer
