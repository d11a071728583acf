// What a container, or a systemd unit, allows this process to use.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace ijon {

// Each is unset where there is no limit, or none can be read.
struct CgroupLimits {
  std::optional<unsigned> cpus;  // the quota of CPU time, rounded up to whole CPUs
  std::optional<std::uint64_t> memory_bytes;
};

// The tightest limits of our own cgroups and all their visible ancestors, of version 1 or 2.
// `root` is the folder that holds proc/ and sys/.
[[nodiscard]] CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace ijon
