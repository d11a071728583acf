// The status of a fleet: the latest report of each daemon about its targets.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "fleet/session.h"
#include "store/record.h"

namespace ijon {

// Text that comes from the server may hold any bytes.
struct DaemonReport {
  struct Target {
    std::string name;
    std::string group;
    std::string state;
    std::uint64_t execs = 0;
    std::uint64_t execs_per_s = 0;
    std::uint64_t edges = 0;
    std::uint64_t queue = 0;
    std::uint64_t crashes = 0;
    std::uint64_t imported = 0;
  };

  std::string host;
  std::string output;
  bool stopped = false;
  std::vector<Target> targets;
  // These two are judged by the server's clock alone.
  std::uint64_t silent_seconds = 0;
  bool quiet = false;  // it has gone silent, and has not said that it stops
};

struct FleetStatus {
  std::vector<DaemonReport> daemons;  // by host and output folder
  std::size_t unreadable = 0;
};

// Identifies a daemon in the fleet. It is the same at each start on this machine with this folder.
[[nodiscard]] std::uint64_t daemon_id(const std::filesystem::path& output);

// Both throw `Failure`.
void report_status(RedisSession& session, const std::filesystem::path& output,
                   const std::vector<TargetRecord>& records, bool stopped);
[[nodiscard]] FleetStatus fetch_fleet_status(RedisSession& session);

[[nodiscard]] std::string fleet_status_json(const FleetStatus& fleet);
[[nodiscard]] std::string fleet_status_listing(const FleetStatus& fleet);

}  // namespace ijon
