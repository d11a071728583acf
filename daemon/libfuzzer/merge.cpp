#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "inspect/distill.h"
#include "libfuzzer/artifacts.h"
#include "libfuzzer/corpus_folder.h"
#include "libfuzzer/merge_control.h"
#include "libfuzzer/modes.h"
#include "libfuzzer/playback.h"
#include "replay/replayer.h"
#include "support/files.h"
#include "support/progress.h"

namespace ijon::libfuzzer {
namespace {

// Inputs are judged in groups, and a group enters the control file as a whole. Groups grow until
// one takes this long.
constexpr Seconds group_time{0.25};

// Runs the inputs that the control file lacks. Faults are saved and reported, and the merge goes
// on.
class MergeRuns {
 public:
  MergeRuns(const Invocation& invocation, const std::vector<Import>& inputs)
      : invocation_(invocation),
        inputs_(inputs),
        control_(invocation.flags.merge_control_file,
                 invocation.settings.command.arguments.front()),
        table_(inputs.size()) {
    std::vector<std::size_t> pending;
    for (std::size_t index = 0; index < inputs.size(); index++) {
      const Reach* const known = control_.find(*inputs[index].bytes);
      known == nullptr ? pending.push_back(index) : take(index, *known);
    }
    Progress progress{invocation.log};
    std::size_t size = 1;
    for (std::size_t done = 0; done < pending.size() && !replayer_.is_interrupted();) {
      progress.show("running inputs", done, pending.size());
      const Instant start = right_now();
      const auto group = std::span(pending).subspan(done, std::min(size, pending.size() - done));
      judge(group);
      done += group.size();
      if (right_now() - start < group_time) size *= 2;
    }
  }

  // None for an input that fails, or that the harness rejects.
  std::vector<FeatureList> features() { return table_.finish(); }

  // The edges that only the inputs from `first` on have.
  [[nodiscard]] std::size_t edges_from(std::size_t first) const {
    return std::ranges::count_if(first_with_edge_,
                                 [&](const auto& edge) { return edge.second >= first; });
  }

  [[nodiscard]] const Playlist& passed() const { return passed_; }

 private:
  void take(std::size_t index, const Reach& reach) {
    table_.add(index, reach);
    for (const std::uint64_t edge : reach.edges) {
      std::size_t& first = first_with_edge_.try_emplace(edge, index).first->second;
      first = std::min(first, index);
    }
  }

  void judge(std::span<const std::size_t> group) {
    std::vector<ByteView> views;
    for (const std::size_t index : group) views.emplace_back(*inputs_[index].bytes);
    std::vector<Reach> reaches(group.size());
    const auto pass = [&](std::size_t member, const Run& run) {
      passed_.items.push_back({views[member]});
      if (!run.rejected) reaches[member] = reach_of(run, replayer_);
    };
    const auto fail = [&](std::size_t member, const Fault& fault) {
      // As in libFuzzer, an input that leaks is still merged, or one common leak would cost the
      // whole corpus.
      const bool leaks = fault.find.kind == Outcome::leak;
      has_leak_ |= leaks;
      invocation_.warn(
          inputs_[group[member]].label +
          (leaks ? " is the first input that leaks memory; a leak keeps none out of the merge"
                 : " fails, and is not merged"));
      save_and_report_fault(invocation_, fault);
    };
    replayer_.judge_each(
        views, {.passed = pass, .failed = fail, .wants_leaks = [&] { return !has_leak_; }});
    if (replayer_.is_interrupted()) return;
    for (std::size_t member = 0; member < group.size(); member++) {
      control_.add(views[member], reaches[member]);
      take(group[member], reaches[member]);
    }
  }

  const Invocation& invocation_;
  const std::vector<Import>& inputs_;
  MergeControl control_;
  Replayer replayer_ = invocation_.replayer();
  FeatureTable table_;
  std::unordered_map<std::uint64_t, std::size_t> first_with_edge_;
  // A leak is reported once, with the name of its input, and not again at the exit.
  Playlist passed_{.may_leak = true};
  bool has_leak_ = false;
};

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
  MergeRuns runs{invocation, inputs};
  std::vector<FeatureList> lists = runs.features();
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
  // As in libFuzzer, a harness that fails here is told of, and the merge still stands.
  std::ignore = play_passed_inputs(invocation, runs.passed());
  print("MERGE-OUTER: " + std::to_string(chosen.size()) + " new files with " +
        std::to_string(covered.size() - covered_before) + " new features added; " +
        std::to_string(runs.edges_from(present)) + " new coverage edges");
  return status::success;
}

}  // namespace ijon::libfuzzer
