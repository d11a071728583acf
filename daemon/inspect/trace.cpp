#include "inspect/trace.h"

#include <algorithm>
#include <map>
#include <set>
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
  if (!is_fault(trace.outcome)) return "killed, or it wrote over its own feedback";
  const std::string_view cause = fault_kind(trace.outcome).cause;
  return cause.empty() ? describe_status(trace.signal) : std::string(cause);
}

}  // namespace

Trace trace_of(const Run& run, std::span<const Site> sites) {
  std::vector<BestByKey> by_site(sites.size());
  std::set<std::uint64_t> edge_keys;
  for (const ijon_record record : run.records) {
    if (record.site >= sites.size()) continue;
    std::uint64_t& best = by_site[record.site][record.key];
    best = std::max(best, record.value);
    if (sites[record.site].has_edges()) edge_keys.insert(record.key);
  }
  Trace trace{run.outcome, run.signal, run.exit_status, run.edges.size() + edge_keys.size()};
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
                       {"annotations", std::move(annotations)}});
}

}  // namespace ijon
