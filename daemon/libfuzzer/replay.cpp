// Runs inputs without fuzzing, in two passes. The first is under ijond, which enforces the limits
// and tells the kinds of fault apart. The second is a playback, which shows the harness's output
// and lets it exit normally, so that a build for source coverage writes its profile.
#include <algorithm>
#include <unordered_set>

#include "inspect/crashes/reproducer.h"
#include "libfuzzer/artifacts.h"
#include "libfuzzer/fault_report.h"
#include "libfuzzer/leak_search.h"
#include "libfuzzer/modes.h"
#include "libfuzzer/progress_lines.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ijon::libfuzzer {
namespace {

// The first pass.
class Check {
 public:
  Check(const Invocation& invocation, ProgressLines& lines)
      : invocation_(invocation),
        lines_(lines),
        limits_{.timeout = *invocation.settings.timeout,
                .interrupt = &invocation.signals.arrived()},
        replayer_(invocation.settings, {.interrupt = limits_.interrupt}) {}

  // Returns the kind of the first fault, and then cuts the playlist off after the input that has
  // it.
  std::optional<Outcome> find_fault(Playlist& playlist) {
    for (std::size_t index = 0; index < playlist.items.size(); index++) {
      for (std::uint32_t left = playlist.repeats; left > 0 && !limits_.interrupted(); left--) {
        const Outcome outcome = run(playlist, index);
        if (!is_fault(outcome) || invocation_.settings.faults.ignores(outcome)) continue;
        playlist.items.resize(index + 1);
        return outcome;
      }
    }
    lines_.measure_memory();
    const std::optional<std::size_t> leaking = find_leak(playlist);
    if (!leaking) return std::nullopt;
    playlist.items.resize(*leaking + 1);
    return Outcome::leak;
  }

 private:
  Outcome run(const Playlist& playlist, std::size_t index) {
    Batch batch;
    batch.add(playlist.items[index].input);
    const Run& run = replayer_.executor().run(batch, 0, limits_).front();
    count(run);
    if (run.surplus != 0 && (may_leak_.empty() || may_leak_.back() != index)) {
      may_leak_.push_back(index);
    }
    return run.outcome == Outcome::ok && run.has_modified_input ? Outcome::modified_input
                                                                : run.outcome;
  }

  void count(const Run& run) {
    const std::span<const Site> sites = replayer_.executor().sites();
    for (const std::uint32_t item : run.edges) edges_.insert(edge_number(item));
    for (const ijon_record& record : run.records) {
      if (record.site < sites.size() && sites[record.site].has_edges()) edges_.insert(record.key);
    }
    ProgressLines::Figures& figures = lines_.figures();
    figures.executions++;
    figures.edges = edges_.size();
    figures.slowest_input = std::max<Seconds>(
        figures.slowest_input, std::chrono::duration<float, std::nano>{run.nanoseconds});
  }

  // The index of the first input after which memory has leaked.
  std::optional<std::size_t> find_leak(const Playlist& playlist) {
    if (!replayer_.executor().checks_leaks()) return std::nullopt;
    std::vector<ByteView> suspects;
    suspects.reserve(may_leak_.size());
    for (const std::size_t index : may_leak_) suspects.push_back(playlist.items[index].input);
    const std::optional<std::size_t> found = find_first_leak(invocation_, suspects);
    if (!found) return std::nullopt;
    return may_leak_[*found];
  }

  const Invocation& invocation_;
  ProgressLines& lines_;
  RunLimits limits_;
  Replayer replayer_;
  std::unordered_set<std::uint64_t> edges_;
  std::vector<std::size_t> may_leak_;  // the inputs that allocated more than they freed
};

// The fault of the playlist's last input. It has the others as earlier inputs if it needs them.
FaultFind as_find(const Invocation& invocation, Outcome kind, const Playlist& playlist) {
  FaultFind find{.kind = kind, .bytes = share(to_bytes(playlist.items.back().input))};
  if (is_hang(kind) || playlist.items.size() == 1) return find;
  Reproducer reproducer{invocation.settings, invocation.warning(), &invocation.signals.arrived()};
  find.alone = reproducer.diagnose({}, *find.bytes).has_value();
  for (std::size_t index = 0; !find.alone && index + 1 < playlist.items.size(); index++) {
    find.earlier.push_back(to_bytes(playlist.items[index].input));
  }
  return find;
}

}  // namespace

int replay_corpus(const Invocation& invocation, const std::vector<Import>& seeds) {
  ProgressLines lines{invocation};
  Playlist playlist{.items = {Playlist::Item{}}};
  for (const Import& seed : seeds) {
    playlist.items.push_back({*seed.bytes});
    lines.figures().corpus_bytes += seed.bytes->size();
  }
  lines.figures().corpus_inputs = seeds.size();
  const std::optional<Outcome> fault = Check{invocation, lines}.find_fault(playlist);
  const int exit_status =
      fault ? save_and_report_fault(invocation, as_find(invocation, *fault, playlist))
            : play_passed_inputs(invocation, playlist);
  if (!fault && !invocation.signals.is_interruption()) {
    lines.print_event("INITED");
    lines.print_done();
  }
  lines.print_final_stats();
  return exit_status;
}

int replay_files(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  const std::size_t max_length = invocation.settings.max_length;
  std::vector<Import> inputs;
  for (const std::filesystem::path& path : flags.paths) {
    if (std::filesystem::is_directory(path)) {
      std::vector<Import> found = invocation.read_inputs({&path, 1});
      std::ranges::sort(found, {}, &Import::label);
      inputs.insert(inputs.end(), found.begin(), found.end());
    } else {
      const auto read = flags.max_len != 0 ? read_file_start : read_file;
      inputs.push_back({share(read(path, max_length)), Origin::seed, path});
    }
  }
  Playlist playlist{
      .repeats = static_cast<std::uint32_t>(std::clamp<std::int64_t>(flags.runs, 1, UINT32_MAX))};
  for (const Import& input : inputs) {
    playlist.items.push_back({*input.bytes, printable(input.label)});
  }
  print(invocation.started.front() + ": Running " + std::to_string(inputs.size()) + " inputs " +
        std::to_string(playlist.repeats) + " time(s) each.");
  ProgressLines lines{invocation};
  const std::optional<Outcome> fault = Check{invocation, lines}.find_fault(playlist);
  const int exit_status =
      fault ? report_fault(invocation, *fault, playlist) : play_passed_inputs(invocation, playlist);
  if (!fault)
    print("*** NOTE: fuzzing was not performed, since a file was given and not only folders");
  lines.print_final_stats();
  return exit_status;
}

}  // namespace ijon::libfuzzer
