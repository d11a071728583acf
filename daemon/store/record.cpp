#include "store/record.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "store/slot_json.h"
#include "support/json.h"

namespace ijon {
namespace {

// Stands for a member that is text in memory and a number in JSON.
template <class Text>
struct AsNumber {
  Text& text;
};

}  // namespace

template <class Text>
struct JsonCodec<AsNumber<Text>> {
  static Json encode(const AsNumber<Text>& value) { return slot_value_json(value.text); }
  static void decode(const Json& json, AsNumber<Text>& value) {
    value.text = json.is_number() ? json.dump() : json.get<std::string>();
  }
};

template <>
struct JsonLayout<TargetState> {
  static constexpr std::array<std::string_view, 4> names = {"running", "paused", "failed",
                                                            "stopped"};
};

template <>
struct JsonLayout<Verdict> {
  static constexpr std::array<std::string_view, 7> names = {
      "helping", "stalled", "constant", "flooding", "reached", "muted", "new"};
};

template <>
struct JsonLayout<Stall> {
  static constexpr std::array<std::string_view, 4> names = {"", "never-helped", "stopped",
                                                            "far-from-goal"};
};

template <>
struct JsonLayout<Command> {
  static void members(auto& command, auto visit) {
    visit("arguments", command.arguments);
    visit("environment", command.environment);
    visit("directory", command.directory);
  }
};

template <>
struct JsonLayout<Mute> {
  static void members(auto& mute, auto visit) {
    visit("file", mute.file);
    visit("line", mute.line);
  }
};

template <>
struct JsonLayout<PlacedAnnotation> {
  static void members(auto& annotation, auto visit) {
    visit("file", annotation.file);
    visit("line", annotation.line);
    visit("text", annotation.text);
    visit("is_automatic", annotation.is_automatic);
    visit("asked_line", annotation.asked_line);
    visit("column", annotation.column);
    visit("function", annotation.function);
    visit("function_line", annotation.function_line);
    visit("id", annotation.id);
  }
};

template <>
struct JsonLayout<SlotSummary> {
  static void members(auto& slot, auto visit) {
    AsNumber<std::remove_reference_t<decltype((slot.value))>> value{slot.value};
    visit("slot", slot.slot);
    visit("value", value);
  }
};

template <>
struct JsonLayout<SiteSummary> {
  static void members(auto& site, auto visit) {
    visit("file", site.file);
    visit("line", site.line);
    visit("kind", site.kind);
    visit("distinct", site.distinct);
    visit("slots", site.slots);
    visit("verdict", site.verdict);
    visit("stall", site.stall);
    visit("entries", site.entries);
    visit("faults", site.faults);
    visit("annotation", site.annotation);
    visit("is_on_trial", site.is_on_trial);
    visit("finds", site.finds);
    visit("last_find", site.last_find);
    visit("descendant_edges", site.descendant_edges);
    visit("time_share", site.time_share);
  }
};

template <>
struct JsonLayout<StepCount> {
  static void members(auto& step, auto visit) {
    visit("name", step.name);
    visit("ran", step.ran);
    visit("refused", step.refused);
  }
};

template <>
struct JsonLayout<Counters> {
  static void members(auto& counters, auto visit) {
    visit("executions", counters.executions);
    visit("coverage_picks", counters.coverage_picks);
    visit("max_picks", counters.max_picks);
    visit("imported", counters.imported);
    visit("crashing_runs", counters.crashing_runs);
    visit("resumed_runs", counters.resumed_runs);
    visit("seconds_saved", counters.seconds_saved);
    visit("reused_runs", counters.reused_runs);
    visit("sanitized_runs", counters.sanitized_runs);
    visit("last_find", counters.last_find);
    visit("last_crash", counters.last_crash);
    visit("last_hang", counters.last_hang);
    visit("executions_at_crash", counters.executions_at_crash);
    visit("steps", counters.steps);
  }
};

template <>
struct JsonLayout<StrategySummary> {
  static void members(auto& strategy, auto visit) {
    visit("name", strategy.name);
    visit("runs", strategy.runs);
    visit("finds", strategy.finds);
    visit("time_share", strategy.time_share);
  }
};

template <>
struct JsonLayout<Summary> {
  static void members(auto& summary, auto visit) {
    visit("counters", summary.counters);
    visit("edges", summary.edges);
    visit("total_edges", summary.total_edges);
    visit("queue", summary.queue);
    visit("favoured", summary.favoured);
    visit("pending", summary.pending);
    visit("max_queue", summary.max_queue);
    visit("timeout_milliseconds", summary.timeout_milliseconds);
    visit("replay_left", summary.replay_left);
    visit("replay_total", summary.replay_total);
    visit("snapshot_gain", summary.snapshot_gain);
    visit("snapshot_obstacle", summary.snapshot_obstacle);
    visit("is_reusing", summary.is_reusing);
    visit("reuse_obstacle", summary.reuse_obstacle);
    visit("sites", summary.sites);
    visit("automatic", summary.automatic);
    visit("placed", summary.placed);
    visit("strategies", summary.strategies);
  }
};

template <>
struct JsonLayout<FleetCursor> {
  static void members(auto& cursor, auto visit) {
    visit("stream", cursor.stream);
    visit("build", cursor.build);
    visit("entry", cursor.entry);
  }
};

template <>
struct JsonLayout<TargetRecord> {
  static void members(auto& record, auto visit) {
    visit("name", record.name);
    visit("state", record.state);
    visit("trouble", record.trouble);
    visit("command", record.command);
    visit("options", record.options);
    visit("attached", record.attached);
    visit("seed", record.seed);
    visit("run_seconds", record.run_seconds);
    visit("speed", record.speed);
    visit("crashes", record.crashes);
    visit("hangs", record.hangs);
    visit("summary", record.summary);
    visit("mutes", record.mutes);
    visit("fleet_server", record.fleet_server);
    visit("fleet_cursor", record.fleet_cursor);
  }
};

template <>
struct JsonLayout<HistorySample::Site> {
  static void members(auto& site, auto visit) {
    AsNumber<std::remove_reference_t<decltype((site.value))>> value{site.value};
    visit("file", site.file);
    visit("line", site.line);
    visit("kind", site.kind);
    visit("value", value);
  }
};

template <>
struct JsonLayout<HistorySample> {
  static void members(auto& sample, auto visit) {
    visit("run_seconds", sample.run_seconds);
    visit("speed", sample.speed);
    visit("executions", sample.executions);
    visit("edges", sample.edges);
    visit("queue", sample.queue);
    visit("crashes", sample.crashes);
    visit("sites", sample.sites);
  }
};

std::string_view name_of(TargetState state) {
  return JsonLayout<TargetState>::names.at(static_cast<std::size_t>(state));
}

std::string_view name_of(Stall stall) {
  return JsonLayout<Stall>::names.at(static_cast<std::size_t>(stall));
}

std::string_view name_of(Verdict verdict) {
  return JsonLayout<Verdict>::names.at(static_cast<std::size_t>(verdict));
}

const SlotSummary* best_slot(const SiteSummary& site) {
  const bool least_is_best = site.kind.find("MIN") != std::string::npos || site.kind == "DIST";
  const SlotSummary* best = nullptr;
  long double best_merit = 0;  // holds every 64-bit integer exactly
  for (const SlotSummary& slot : site.slots) {
    const long double merit = std::strtold(slot.value.c_str(), nullptr) * (least_is_best ? -1 : 1);
    if (best == nullptr || merit > best_merit) {
      best = &slot;
      best_merit = merit;
    }
  }
  return best;
}

std::string encode_record(const TargetRecord& record) { return to_json_line(record); }

TargetRecord decode_record(std::string_view text) { return from_json_text<TargetRecord>(text); }

std::string encode_records(const std::vector<TargetRecord>& records) {
  return to_json_line(records);
}

std::vector<TargetRecord> decode_records(std::string_view text) {
  return from_json_text<std::vector<TargetRecord>>(text);
}

HistorySample sample_of(const TargetRecord& record) {
  constexpr std::size_t most_sites = 64;
  const Summary& summary = record.summary;
  HistorySample sample{record.run_seconds,
                       record.speed,
                       summary.counters.executions,
                       summary.edges,
                       summary.queue,
                       record.crashes,
                       {}};
  for (const SiteSummary& site : summary.sites) {
    if (sample.sites.size() == most_sites) break;
    const SlotSummary* const best = best_slot(site);
    sample.sites.push_back({site.file, site.line, site.kind,
                            best != nullptr ? best->value : std::to_string(site.distinct)});
  }
  return sample;
}

std::string encode_sample(const HistorySample& sample) { return to_json_line(sample); }

std::vector<HistorySample> decode_history(std::string_view text) {
  std::vector<HistorySample> samples;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    try {
      samples.push_back(from_json_text<HistorySample>(text.substr(0, end)));
    } catch (const Failure&) {
      continue;  // a power cut can leave half a line, and a curve does without one point
    }
  }
  return samples;
}

}  // namespace ijon
