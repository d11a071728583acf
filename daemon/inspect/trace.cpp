#include "inspect/trace.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <tuple>

#include "execute/process.h"
#include "store/slot_json.h"
#include "support/text.h"

namespace ijon {
namespace {

// Threads may leave one key in several records. Of a slot's, the greatest value counts.
using BestByKey = std::map<std::uint64_t, std::uint64_t>;

SiteSummary summary_of(const Site& site, const BestByKey& records) {
  SiteSummary summary{.file = site.file, .line = site.line, .kind = std::string(site.kind_name())};
  if (!site.is_goal()) {
    summary.distinct = records.size();
    return summary;
  }
  for (const auto& [slot, value] : records) {
    summary.slots.push_back({site.slot_text(slot), site.value_text(value)});
  }
  return summary;
}

std::string result_of(const Trace& trace) {
  if (trace.outcome == Outcome::ok) return "ok";
  return is_hang(trace.outcome) ? "hang" : "crash";
}

std::string cause_of(const Trace& trace) {
  if (trace.outcome == Outcome::ok) return "exit status " + std::to_string(trace.exit_status);
  const std::string_view cause = fault_kind(trace.outcome).cause;
  return cause.empty() ? describe_status(trace.signal) : std::string(cause);
}

}  // namespace

Trace trace_of(const Run& run, Replayer& replayer) {
  const std::vector<Site>& sites = replayer.executor().sites();
  const Observation& observation = replayer.observe(run);
  std::vector<BestByKey> by_site(sites.size());
  for (const Feature& feature : observation.features) {
    if (!feature.is_hint) by_site[feature.site][feature.key] = 0;
  }
  for (const Score& score : observation.scores) {
    std::uint64_t& best = by_site[score.site][score.slot];
    best = std::max(best, score.value);
  }
  Trace trace{run.outcome, run.signal, run.exit_status};
  for (std::size_t index = 0; index < sites.size(); index++) {
    if (sites[index].has_edges()) trace.edges += by_site[index].size();
  }
  for (std::size_t index = 1; index < sites.size(); index++) {
    trace.sites.push_back(summary_of(sites[index], by_site[index]));
  }
  std::ranges::stable_sort(trace.sites, {}, [](const SiteSummary& site) {
    return std::tie(site.file, site.line, site.kind);
  });
  return trace;
}

std::string trace_text(const Trace& trace) {
  std::string text =
      result_of(trace) + " (" + cause_of(trace) + "), " + counted(trace.edges, "edge") + "\n";
  if (trace.sites.empty()) text += "no annotation ran\n";
  for (const SiteSummary& site : trace.sites) {
    text += printable(site.file) + ":" + std::to_string(site.line) + "  " + site.kind;
    if (site.distinct > 0) text += "  " + std::to_string(site.distinct) + " distinct";
    text += "\n";
    for (const SlotSummary& slot : site.slots) {
      text += "  slot " + slot.slot + " = " + slot.value + "\n";
    }
  }
  std::istringstream output(printable_lines(trace.output));
  for (std::string line; std::getline(output, line);) text += "| " + line + "\n";
  return text;
}

std::string trace_json(const Trace& trace) {
  Json annotations = Json::array();
  for (const SiteSummary& site : trace.sites) {
    annotations.push_back(site_json(site));
  }
  return json_listing({{"result", result_of(trace)},
                       {"cause", cause_of(trace)},
                       {"edges", trace.edges},
                       {"output", trace.output},
                       {"annotations", std::move(annotations)}});
}

}  // namespace ijon
