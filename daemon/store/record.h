// All that is known of a target besides its inputs: the content of state.json.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/checkpoint.h"
#include "model/command.h"
#include "model/option_values.h"
#include "model/summary.h"
#include "store/fleet_cursor.h"

namespace ijon {

enum class TargetState : std::uint8_t { running, paused, failed, stopped };

struct TargetRecord {
  std::string name;
  TargetState state = TargetState::stopped;
  std::string trouble;  // why it failed, or cannot be saved
  Command command;      // with the program's absolute path
  OptionValues options;
  // Set for a target that came by `ijonctl attach`, which the next daemon starts again. It holds
  // the options of that command.
  std::optional<OptionValues> attached;
  std::uint64_t seed = 0;
  double run_seconds = 0;  // over all starts, without pauses
  double speed = 0;        // executions a second, of late
  std::uint64_t crashes = 0;
  std::uint64_t hangs = 0;
  Summary summary;
  std::vector<Mute> mutes;
  std::string fleet_server;  // its URL, with no password
  // Every input before this place has been run, and those that were new are saved.
  std::optional<FleetCursor> fleet_cursor;
};

[[nodiscard]] std::string_view name_of(TargetState state);
[[nodiscard]] std::string_view name_of(Verdict verdict);
[[nodiscard]] std::string_view name_of(Stall stall);

// The best value over all the slots of a site; null if it has none.
[[nodiscard]] const SlotSummary* best_slot(const SiteSummary& site);

// As JSON. Decoding throws `Failure`, and nothing else, whatever the text holds.
[[nodiscard]] std::string encode_record(const TargetRecord& record);
[[nodiscard]] TargetRecord decode_record(std::string_view text);
[[nodiscard]] std::string encode_records(const std::vector<TargetRecord>& records);
[[nodiscard]] std::vector<TargetRecord> decode_records(std::string_view text);

// One line of history.jsonl.
struct HistorySample {
  struct Site {
    std::string file;
    std::uint32_t line = 0;
    std::string kind;
    std::string value;  // the best over its slots, or else its count of distinct values
  };

  double run_seconds = 0;
  double speed = 0;
  std::uint64_t executions = 0;
  std::uint64_t edges = 0;
  std::uint64_t queue = 0;
  std::uint64_t crashes = 0;
  std::vector<Site> sites;
};

[[nodiscard]] HistorySample sample_of(const TargetRecord& record);
[[nodiscard]] std::string encode_sample(const HistorySample& sample);

// Lines that cannot be read are skipped.
[[nodiscard]] std::vector<HistorySample> decode_history(std::string_view text);

}  // namespace ijon
