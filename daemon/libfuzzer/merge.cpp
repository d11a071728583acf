#include <algorithm>
#include <tuple>

#include "inspect/distill.h"
#include "inspect/replay/replayer.h"
#include "libfuzzer/artifacts.h"
#include "libfuzzer/corpus_folder.h"
#include "libfuzzer/leak_search.h"
#include "libfuzzer/modes.h"
#include "libfuzzer/playback.h"
#include "support/files.h"
#include "support/progress.h"

namespace ijon::libfuzzer {
namespace {

struct Survey {
  std::vector<FeatureList> lists;  // none for an input that fails, or that the harness rejects
  Playlist passed;
  std::vector<std::size_t> may_leak;  // the inputs that allocated more than they freed
};

// Faults are saved and reported, and the merge goes on.
Survey run_inputs(const Invocation& invocation, const std::vector<Import>& inputs) {
  // A leak is reported once, with the name of its input, and not again at the exit.
  Survey survey{.passed = {.may_leak = true}};
  std::vector<ByteView> views;
  views.reserve(inputs.size());
  for (const Import& input : inputs) views.emplace_back(*input.bytes);
  FeatureTable table{inputs.size()};
  Progress progress{invocation.log};
  Replayer replayer{invocation.settings, {.interrupt = &invocation.signals.arrived()}};
  replayer.run_each(views, [&](std::size_t index, const Run& run) {
    progress.show("running inputs", index, inputs.size());
    const Outcome outcome = run.outcome == Outcome::ok && run.has_modified_input
                                ? Outcome::modified_input
                                : run.outcome;
    if (outcome == Outcome::ok) {
      survey.passed.items.push_back({views[index]});
      if (run.surplus != 0 && replayer.executor().checks_leaks()) survey.may_leak.push_back(index);
      if (!run.rejected) table.add(index, run, replayer.executor().sites());
    } else if (is_fault(outcome)) {
      invocation.warn(inputs[index].label + " fails, and is not merged");
      save_and_report_fault(invocation, {.kind = outcome, .bytes = inputs[index].bytes});
    } else if (!invocation.signals.arrived()) {
      invocation.warn(inputs[index].label + " gave no result, and is not merged");
    }
  });
  survey.lists = table.finish();
  return survey;
}

// As in libFuzzer, such inputs are still merged, or one common leak would cost the whole corpus.
void report_leak(const Invocation& invocation, const std::vector<Import>& inputs,
                 const std::vector<std::size_t>& may_leak) {
  std::vector<ByteView> suspects;
  suspects.reserve(may_leak.size());
  for (const std::size_t index : may_leak) suspects.emplace_back(*inputs[index].bytes);
  const std::optional<std::size_t> found = find_first_leak(invocation, suspects);
  if (!found) return;
  const Import& input = inputs[may_leak[*found]];
  invocation.warn(input.label +
                  " is the first input that leaks memory; a leak keeps none out of the merge");
  save_and_report_fault(invocation, {.kind = Outcome::leak, .bytes = input.bytes});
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
  Survey survey = run_inputs(invocation, inputs);
  std::vector<FeatureList>& lists = survey.lists;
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
  report_leak(invocation, inputs, survey.may_leak);
  // As in libFuzzer, a harness that fails here is told of, and the merge still stands.
  std::ignore = play_passed_inputs(invocation, survey.passed);
  print("MERGE-OUTER: " + std::to_string(chosen.size()) + " new files with " +
        std::to_string(covered.size() - covered_before) + " new features added");
  return status::success;
}

}  // namespace ijon::libfuzzer
