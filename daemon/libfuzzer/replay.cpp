// Runs inputs without fuzzing, in two passes. The first is under ijond, which enforces the limits
// and tells the kinds of fault apart. The second is a playback, which shows the harness's output
// and lets it exit normally, so that a build for source coverage writes its profile.
#include <algorithm>
#include <unordered_set>

#include "inspect/distill.h"
#include "libfuzzer/artifacts.h"
#include "libfuzzer/fault_report.h"
#include "libfuzzer/modes.h"
#include "libfuzzer/progress_lines.h"
#include "replay/replayer.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ijon::libfuzzer {
namespace {

// -runs can ask for billions, and the judge needs a list of those that share a process.
constexpr std::size_t runs_in_a_process = 1 << 20;

// The first pass. Returns the first fault, and then cuts the playlist off after the input that has
// it.
std::optional<Fault> find_fault(Replayer& replayer, Playlist& playlist, ProgressLines& lines) {
  std::unordered_set<std::uint64_t> edges;
  std::unordered_set<std::uint64_t> features;
  ProgressLines::Figures& figures = lines.figures();
  const auto count = [&](std::size_t, const Run& run) {
    const Reach reach = reach_of(run, replayer);
    edges.insert(reach.edges.begin(), reach.edges.end());
    features.insert(reach.features.begin(), reach.features.end());
    figures.executions++;
    figures.slowest_input = std::max<Seconds>(
        figures.slowest_input, std::chrono::duration<float, std::nano>{run.nanoseconds});
  };

  std::optional<Fault> first;
  const std::size_t runs = playlist.items.size() * playlist.repeats;
  for (std::size_t start = 0; start < runs && !first; start += runs_in_a_process) {
    std::vector<ByteView> inputs;
    for (std::size_t index = start; index < std::min(runs, start + runs_in_a_process); index++) {
      inputs.push_back(playlist.items[index / playlist.repeats].input);
    }
    const auto stop_at = [&](std::size_t index, Fault fault) {
      first = std::move(fault);
      playlist.items.resize((start + index) / playlist.repeats + 1);
    };
    replayer.judge_each(inputs, {count, stop_at, [&] { return !first; }});
    if (replayer.is_interrupted()) break;
  }
  figures.edges = edges.size();
  figures.features = features.size();
  lines.measure_memory();
  return first;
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
  Replayer replayer = invocation.replayer();
  const std::optional<Fault> fault = find_fault(replayer, playlist, lines);
  const int exit_status =
      fault ? save_and_report_fault(invocation, *fault) : play_passed_inputs(invocation, playlist);
  if (!fault && !invocation.signals.is_interruption()) {
    lines.print_start(count_edges(replayer.executor().modules()), seeds);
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
  Replayer replayer = invocation.replayer();
  const std::optional<Fault> fault = find_fault(replayer, playlist, lines);
  const int exit_status = fault ? report_fault(invocation, fault->find.kind, playlist)
                                : play_passed_inputs(invocation, playlist);
  if (!fault)
    print("*** NOTE: fuzzing was not performed, since a file was given and not only folders");
  lines.print_final_stats();
  return exit_status;
}

}  // namespace ijon::libfuzzer
