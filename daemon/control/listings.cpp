#include "control/listings.h"

#include <cmath>

#include "store/slot_json.h"
#include "support/json.h"

namespace ijon {
namespace {

Json annotation_json(const SiteSummary& site) {
  Json annotation = site_json(site);
  annotation["finds"] = site.finds;
  annotation["last_find"] = site.last_find;
  annotation["descendant_edges"] = site.descendant_edges;
  annotation["time_share"] = site.time_share;
  annotation["verdict"] = name_of(site.verdict);
  annotation["stall"] = name_of(site.stall);
  annotation["entries"] = site.entries;
  annotation["faults"] = site.faults;
  if (!site.annotation.empty()) annotation["annotation"] = site.annotation;
  return annotation;
}

}  // namespace

std::string status_json(const std::vector<TargetRecord>& records) {
  Json targets = Json::array();
  for (const TargetRecord& record : records) {
    const Summary& summary = record.summary;
    Json& target = targets.emplace_back();
    target["name"] = record.name;
    target["state"] = name_of(record.state);
    target["execs"] = summary.counters.executions;
    target["execs_per_s"] = std::round(record.speed * 100) / 100;
    target["edges"] = summary.edges;
    target["total_edges"] = summary.total_edges;
    target["queue"] = summary.queue;
    target["max_queue"] = summary.max_queue;
    target["crashes"] = record.crashes;
    target["hangs"] = record.hangs;
    target["imported"] = summary.counters.imported;
    target["sites"] = summary.sites.size();
    target["last_find"] = summary.counters.last_find;
    target["run_seconds"] = record.run_seconds;
    target["replay_left"] = summary.replay_left;
    target["snapshots"] = {
        {"in_use", summary.snapshot_gain > 0},
        {"gain", std::round(summary.snapshot_gain * 100) / 100},
        {"runs", summary.counters.resumed_runs},
        {"seconds_saved", std::round(summary.counters.seconds_saved * 100) / 100},
        {"off_because", summary.snapshot_obstacle}};
    target["reuse"] = {{"in_use", summary.is_reusing},
                       {"runs", summary.counters.reused_runs},
                       {"off_because", summary.reuse_obstacle}};
    target["sanitized_runs"] = summary.counters.sanitized_runs;
    target["strategies"] = Json::object();
    for (const StrategySummary& strategy : summary.strategies) {
      target["strategies"][strategy.name] = {
          {"runs", strategy.runs},
          {"finds", strategy.finds},
          {"time_share", std::round(strategy.time_share * 1e4) / 1e4}};
    }
    Json& steps = target["steps"] = Json::array();
    for (const StepCount& step : summary.counters.steps)
      steps.push_back({{"name", step.name}, {"ran", step.ran}, {"refused", step.refused}});
    target["trouble"] = record.trouble;
  }
  return json_listing({{"targets", std::move(targets)}});
}

std::string annotations_json(const TargetRecord& record) {
  Json annotations = Json::array();
  for (const SiteSummary& site : record.summary.sites) annotations.push_back(annotation_json(site));
  Json automatic = Json::array();
  for (const SiteSummary& site : record.summary.automatic) {
    automatic.emplace_back(annotation_json(site))["kept"] = !site.is_on_trial;
  }
  return json_listing(
      {{"annotations", std::move(annotations)}, {"automatic", std::move(automatic)}});
}

std::string message_json(const std::string& message) {
  return json_listing({{"message", message}});
}

}  // namespace ijon
