#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "search/knowledge.h"
#include "search/state/campaign.h"
#include "search/state/fault_log.h"
#include "search/state/import_queue.h"
#include "search/state/snapshot_status.h"

namespace ijon {

// All that the workers of one campaign share. Reach it through Campaign::lock.
struct SharedState {
  SharedState(const SearchSettings& settings, const SavedCampaign& stored);

  // Says it only the first time that `topic` comes up.
  void warn_once(const std::string& topic, std::string message) {
    if (topics.insert(topic).second) knowledge.warn(std::move(message));
  }

  Knowledge knowledge;
  ImportQueue inbox;
  FaultLog faults;
  SnapshotStatus snapshots;

  std::optional<std::uint64_t> program_stamp;
  std::uint64_t total_edges = 0;
  std::uint64_t executions = 0;  // of this start
  std::uint64_t promised = 0;    // executions that workers are in the middle of
  bool has_offered_first_input = false;
  bool has_new_crash = false;
  bool has_unannounced_fault = false;
  std::set<std::string> topics;
};

}  // namespace ijon
