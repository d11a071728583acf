#include "store/afl_files.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "support/limits.h"
#include "support/text.h"

namespace ijon {
namespace {

using std::to_string;

std::string inert(std::string text) {
  const auto is_active = [](unsigned char letter) {
    return std::isalnum(letter) == 0 &&
           std::string_view{" _-+.,/@="}.find(static_cast<char>(letter)) == std::string_view::npos;
  };
  std::replace_if(text.begin(), text.end(), is_active, '_');
  return text;
}

// Virtual states can make more pairs than the program has edges.
std::string coverage(const Summary& summary) {
  const double share = summary.total_edges == 0 ? 0
                                                : static_cast<double>(summary.edges) /
                                                      static_cast<double>(summary.total_edges);
  return with_decimals(100 * std::min(share, 1.0), 2) + "%";
}

std::string cycles(const Summary& summary) {
  return to_string(summary.counters.coverage_picks / std::max<std::uint64_t>(summary.queue, 1));
}

std::string stability(const Summary& summary) {
  const std::uint64_t variable = summary.behaviour.variable_edges;
  const std::uint64_t edges = std::max({summary.edges, variable, std::uint64_t{1}});
  return with_decimals(100 - 100 * static_cast<double>(variable) / static_cast<double>(edges), 2) +
         "%";
}

std::string target_mode(const Behaviour& behaviour) {
  std::vector<std::string> words;
  if (behaviour.is_persistent) words.emplace_back("persistent");
  if (behaviour.takes_input_in_memory) words.emplace_back("shmem_testcase");
  return words.empty() ? "default" : join(words, " ");
}

}  // namespace

std::string fuzzer_stats(const TargetRecord& record, const DaemonFacts& daemon,
                         const QueueCensus& queue) {
  const Summary& summary = record.summary;
  const Counters& counters = summary.counters;
  const Behaviour& behaviour = summary.behaviour;
  const double mean_speed =
      static_cast<double>(counters.executions) / std::max(record.run_seconds, 0.001);
  const std::initializer_list<std::pair<std::string_view, std::string>> fields = {
      {"start_time", to_string(daemon.start_time)},
      {"last_update", to_string(daemon.now)},
      {"run_time", with_decimals(std::floor(record.run_seconds), 0)},
      {"fuzzer_pid", to_string(daemon.process)},
      {"cycles_done", cycles(summary)},
      {"cycles_wo_finds", "0"},
      {"execs_done", to_string(counters.executions)},
      {"execs_per_sec", with_decimals(mean_speed, 2)},
      {"execs_ps_last_min", with_decimals(record.speed, 2)},
      {"corpus_count", to_string(summary.queue)},
      {"corpus_favored", to_string(summary.favoured)},
      {"corpus_found", to_string(queue.found())},
      {"corpus_imported", to_string(counters.imported)},
      {"corpus_variable", to_string(behaviour.variable_entries)},
      {"max_depth", to_string(queue.depth())},
      {"cur_item", "0"},
      {"pending_favs", "0"},
      {"pending_total", to_string(summary.pending)},
      {"stability", stability(summary)},
      {"bitmap_cvg", coverage(summary)},
      {"saved_crashes", to_string(record.crashes)},
      {"saved_hangs", to_string(record.hangs)},
      {"last_find", to_string(counters.last_find)},
      {"last_crash", to_string(counters.last_crash)},
      {"last_hang", to_string(counters.last_hang)},
      {"execs_since_crash", to_string(counters.executions -
                                      std::min(counters.executions_at_crash, counters.executions))},
      {"exec_timeout", to_string(summary.timeout_milliseconds)},
      {"slowest_exec_ms", with_decimals(behaviour.slowest_nanoseconds / 1e6, 0)},
      {"peak_rss_mb", to_string(behaviour.peak_bytes / limits::mebibyte)},
      {"cpu_affinity", "-1"},
      {"edges_found", to_string(summary.edges)},
      {"total_edges", to_string(summary.total_edges)},
      {"var_byte_count", to_string(behaviour.variable_edges)},
      {"havoc_expansion", "0"},
      {"auto_dict_entries", to_string(behaviour.learnt_tokens)},
      {"testcache_size", to_string(queue.bytes())},
      {"testcache_count", to_string(summary.queue)},
      {"testcache_evict", "0"},
      {"max_queue", to_string(summary.max_queue)},
      {"coverage_picks", to_string(counters.coverage_picks)},
      {"max_picks", to_string(counters.max_picks)},
      {"afl_banner", inert(record.name)},
      {"afl_version", "ijon"},
      {"target_mode", target_mode(behaviour)},
      {"command_line", inert("ijond -- " + join(record.command.arguments, " "))},
  };
  std::string text;
  for (const auto& [key, value] : fields) text += align_left(key, 17) + " : " + value + "\n";
  return text;
}

std::string plot_data_line(const TargetRecord& record) {
  const Summary& summary = record.summary;
  const std::vector<std::string> fields = {with_decimals(std::floor(record.run_seconds), 0),
                                           cycles(summary),
                                           "0",
                                           to_string(summary.queue),
                                           to_string(summary.pending),
                                           "0",
                                           coverage(summary),
                                           to_string(record.crashes),
                                           to_string(record.hangs),
                                           "0",
                                           with_decimals(record.speed, 2),
                                           to_string(summary.counters.executions),
                                           to_string(summary.edges)};
  return join(fields, ", ") + "\n";
}

}  // namespace ijon
