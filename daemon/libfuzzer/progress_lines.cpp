#include "libfuzzer/progress_lines.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "support/text.h"

namespace ijon::libfuzzer {
namespace {

namespace fs = std::filesystem;
using std::to_string;

constexpr std::size_t event_columns = 6;

// The highest peak of resident memory, in KiB, among the descendants of a process.
std::uint64_t peak_below(const fs::path& process) {
  constexpr std::string_view key = "VmHWM:";
  std::uint64_t peak = 0;
  std::error_code gone;
  for (fs::directory_iterator thread{process / "task", gone}; thread != fs::directory_iterator{};
       thread.increment(gone)) {
    std::ifstream children{thread->path() / "children"};
    for (std::string id; children >> id;) {
      peak = std::max(peak, peak_below("/proc/" + id));
      std::ifstream status{"/proc/" + id + "/status"};
      for (std::string line; std::getline(status, line);) {
        if (!line.starts_with(key)) continue;
        peak = std::max<std::uint64_t>(peak, std::strtoull(&line[key.size()], nullptr, 10));
      }
    }
  }
  return peak;
}

std::string whole_seconds(Seconds time) { return to_string(static_cast<long>(time.count())); }

}  // namespace

void ProgressLines::measure_memory() {
  peak_mebibytes_ = std::max(peak_mebibytes_, peak_below("/proc/self") * 1024 / limits::mebibyte);
}

void ProgressLines::print_start(std::uint64_t total_edges, std::span<const Import> seeds) const {
  if (invocation_.flags.verbosity <= 0) return;
  // The edges of the program and of its libraries are numbered together, so they count as one
  // module.
  print("INFO: Loaded 1 modules   (" + to_string(total_edges) +
        " inline 8-bit counters): " + to_string(total_edges));
  const std::size_t tokens = invocation_.settings.dictionary.size();
  if (tokens > 0) print("Dictionary: " + to_string(tokens) + " entries");
  if (!seeds.empty()) {
    std::size_t bytes = 0;
    for (const Import& seed : seeds) bytes += seed.bytes->size();
    print("INFO: seed corpus: files: " + to_string(seeds.size()) +
          " min: " + to_string(seeds.front().bytes->size()) +
          "b max: " + to_string(seeds.back().bytes->size()) + "b total: " + to_string(bytes) +
          "b rss: " + to_string(peak_mebibytes_) + "Mb");
  }
  print_event("INITED");
}

void ProgressLines::print_event(std::string_view event) const {
  if (invocation_.flags.verbosity <= 0) return;
  print("#" + to_string(figures_.executions) + "\t" + align_left(event, event_columns) +
        " cov: " + to_string(figures_.edges) + " ft: " + to_string(figures_.features) +
        " corp: " + to_string(figures_.corpus_inputs) + "/" + to_string(figures_.corpus_bytes) +
        "b exec/s: " + to_string(speed()) + " rss: " + to_string(peak_mebibytes_) + "Mb");
}

void ProgressLines::print_done() const {
  if (invocation_.flags.verbosity <= 0) return;
  print_event("DONE");
  print("Done " + to_string(figures_.executions) + " runs in " + whole_seconds(age()) +
        " second(s)");
}

void ProgressLines::print_final_stats() const {
  if (invocation_.flags.print_final_stats == 0) return;
  print("stat::number_of_executed_units: " + to_string(figures_.executions));
  print("stat::average_exec_per_sec:     " + to_string(speed()));
  print("stat::new_units_added:          " + to_string(figures_.added_inputs));
  print("stat::slowest_unit_time_sec:    " + whole_seconds(figures_.slowest_input));
  print("stat::peak_rss_mb:              " + to_string(peak_mebibytes_));
}

std::uint64_t ProgressLines::speed() const {
  return static_cast<std::uint64_t>(static_cast<double>(figures_.executions) / age().count());
}

}  // namespace ijon::libfuzzer
