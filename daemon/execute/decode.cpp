#include "execute/decode.h"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <sstream>
#include <utility>

namespace ijon {
namespace {

// Takes the items from `start` to `end`, and moves `start` there.
template <class Item>
bool take(std::span<const Item> list, std::uint32_t& start, std::uint32_t end,
          std::span<const Item>& taken) {
  if (end < start || end > list.size()) return false;
  taken = list.subspan(start, end - start);
  start = end;
  return true;
}

// SIGKILL is how a container enforces its memory limit. The watchdog puts its own kills right.
void read_status(int status, Run& run) {
  if (WIFSIGNALED(status)) {
    run.signal = WTERMSIG(status);
    run.outcome = run.signal == SIGKILL ? Outcome::out_of_memory : Outcome::crash;
  } else {
    run.exit_status = WEXITSTATUS(status);
  }
}

void read_faults(const ijon_result& result, Run& run) {
  run.has_modified_input = (result.flags & IJON_RESULT_MODIFIED) != 0;
  if ((result.flags & IJON_RESULT_SURPLUS) != 0) run.surplus = std::exchange(run.fault, 0);
  const Outcome outcome = outcome_of_cause(result.flags >> IJON_RESULT_CAUSE_SHIFT);
  if (outcome != Outcome::ok) run.outcome = outcome;
}

std::string text_in(std::span<const char> room) {
  return {room.begin(), std::ranges::find(room, 0)};
}

}  // namespace

Outcome outcome_of_cause(std::uint32_t cause) {
  switch (cause) {
    case IJON_CAUSE_EXIT: return Outcome::exit;
    case IJON_CAUSE_MEMORY: return Outcome::out_of_memory;
    case IJON_CAUSE_LEAK: return Outcome::leak;
    case IJON_CAUSE_DEADLOCK: return Outcome::deadlock;
    case IJON_CAUSE_MODIFIED_INPUT: return Outcome::modified_input;
    default: return Outcome::ok;
  }
}

std::vector<Stack> decode_stacks(std::span<const char> text) {
  std::istringstream lines(text_in(text));
  std::vector<Stack> stacks(1);
  for (Frame frame;
       lines >> std::hex >> frame.offset && std::getline(lines.ignore(), frame.module);) {
    if (frame.module.empty()) {
      stacks.emplace_back();
    } else {
      stacks.back().push_back(frame);
    }
  }
  std::erase_if(stacks, [](const Stack& stack) { return stack.empty(); });
  return stacks;
}

bool decode_results(std::span<const ijon_result> results, const ResultLists& lists,
                    double nanoseconds, std::vector<Run>& runs) {
  runs.resize(results.size());
  std::uint32_t edge = 0;
  std::uint32_t record = 0;
  std::uint32_t comparison = 0;
  double all_ticks = 0;
  for (std::size_t index = 0; index < results.size(); index++) {
    const ijon_result result = results[index];
    Run& run = runs[index] = {};
    if (!take(lists.edges, edge, result.edge_end, run.edges) ||
        !take(lists.records, record, result.record_end, run.records) ||
        !take(lists.comparisons, comparison, result.comparison_end, run.comparisons)) {
      runs.clear();
      return false;
    }
    if (result.status != 0) read_status(static_cast<int>(result.status), run);
    run.rejected = (result.flags & IJON_RESULT_REJECTED) != 0;
    run.first_in_process = (result.flags & IJON_RESULT_FIRST) != 0;
    if ((result.flags & IJON_RESULT_REUSED) != 0) run.shortcut = Shortcut::reuse;
    run.fault = result.fault;
    if (result.flags >= IJON_RESULT_SURPLUS) read_faults(result, run);
    // A clock that stepped back between two cores reads as the shortest time.
    run.nanoseconds =
        static_cast<float>(std::max<std::int64_t>(static_cast<std::int64_t>(result.ticks), 1));
    all_ticks += run.nanoseconds;
  }
  const auto scale = static_cast<float>(nanoseconds / std::max(all_ticks, 1.0));
  for (Run& run : runs) run.nanoseconds *= scale;
  return true;
}

bool decode_sites(std::span<const ijon_site> table, std::span<const char> names,
                  std::vector<Site>& sites) {
  if (sites.empty()) sites.emplace_back();
  if (table.size() < sites.size()) return false;
  for (std::size_t index = 1; index < table.size(); index++) {
    const ijon_site site = table[index];
    if (index < sites.size()) {
      if (site.id != sites[index].id) return false;
      continue;
    }
    if (site.file >= names.size() || site.kind == IJON_KIND_EDGE || site.kind >= IJON_KIND_COUNT) {
      return false;
    }
    std::string file = text_in(names.subspan(site.file));
    const std::uint64_t tag = ijon_tag(site.line, site.kind, site.types);
    if (site.id != ijon_hash_bytes(tag, file.c_str(), file.size() + 1)) return false;
    sites.push_back(
        {site.id, std::move(file), site.line, static_cast<ijon_kind>(site.kind), site.types});
  }
  return true;
}

std::uint64_t count_edges(std::span<const Module> modules) {
  std::uint64_t edges = 0;
  for (const Module& module : modules)
    edges += module.kind == IJON_MODULE_HINTS ? 0 : module.edge_count;
  return edges;
}

bool decode_modules(std::span<const ijon_module> table, std::vector<Module>& modules) {
  if (table.size() < modules.size()) return false;
  std::uint64_t next_edge = 0;
  for (std::size_t index = 0; index < table.size(); index++) {
    const ijon_module& module = table[index];
    const std::uint32_t kind = module.kind;
    const std::uint32_t first_edge = module.first_edge;
    const std::uint32_t edge_count = module.edge_count;
    const std::uint32_t loss = module.loss;
    if (kind > IJON_MODULE_HINTS || loss > IJON_LOSS_CUT_OFF || first_edge < next_edge)
      return false;
    next_edge = std::uint64_t{first_edge} + edge_count;
    if (next_edge > IJON_MOST_EDGES) return false;
    if (index == modules.size()) {
      modules.push_back({module.id, module.base, module.code_end,
                         static_cast<ijon_module_kind>(kind), first_edge, edge_count,
                         text_in(module.path), static_cast<ijon_loss>(loss)});
    }
    const Module& known = modules[index];
    if (module.id != known.id || first_edge != known.first_edge || edge_count != known.edge_count) {
      return false;
    }
  }
  return true;
}

std::vector<std::string> decode_example(const ijon_tests& tests) {
  std::vector<std::string> lines;
  if (tests.is_present == 0) return lines;
  const ijon_transcript& transcript = tests.transcript;
  std::string_view text(transcript.text, std::min<std::size_t>(read_once(transcript.text_size),
                                                               IJON_TRANSCRIPT_BYTES));
  for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1))
    lines.emplace_back(text.substr(0, end));
  return lines;
}

}  // namespace ijon
