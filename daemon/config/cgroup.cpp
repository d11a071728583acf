#include "config/cgroup.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "support/text.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words split(std::istream&& stream, char separator) {
  Words parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

Words lines_of(const fs::path& file) { return split(std::ifstream{file}, '\n'); }

bool is_listed(const std::string& list, const std::string& name) {
  return ("," + list + ",").find("," + name + ",") != std::string::npos;
}

// mountinfo writes a space, a tab, a line feed or a backslash in a path as three octal digits.
std::string unescaped(std::string path) {
  for (std::size_t at = 0; (at = path.find('\\', at)) != std::string::npos; at++) {
    const long byte = std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8);
    path.replace(at, 4, 1, static_cast<char>(byte));
  }
  return path;
}

// Our cgroup in the hierarchy of a version 1 controller or, for an empty name, in that of version
// 2. Each line of the file reads "ID:CONTROLLERS:PATH".
fs::path own_cgroup(const fs::path& root, const std::string& controller) {
  for (const std::string& line : lines_of(root / "proc/self/cgroup")) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    if (second != std::string::npos && is_listed(line.substr(first, second - first), controller)) {
      return line.substr(second + 1);
    }
  }
  return {};
}

// The folders of that cgroup and its ancestors. A mount may show only a part of the hierarchy: in a
// container, /sys/fs/cgroup is often the cgroup /docker/ID itself.
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  const fs::path cgroup = own_cgroup(root, controller);
  std::vector<fs::path> folders;
  for (const std::string& line : lines_of(root / "proc/self/mountinfo")) {
    // "ID PARENT DEVICE ROOT MOUNT_POINT OPTIONS [TAG...] - TYPE SOURCE CONTROLLERS"
    const Words fields = split(std::istringstream{line}, ' ');
    const auto dash = std::ranges::find(fields, "-");
    if (dash - fields.begin() < 6 || fields.end() - dash < 4) continue;
    const bool is_wanted = controller.empty()
                               ? dash[1] == "cgroup2"
                               : dash[1] == "cgroup" && is_listed(dash[3], controller);
    const fs::path below = cgroup.lexically_relative(unescaped(fields[3]));
    if (!is_wanted || below.empty() || *below.begin() == "..") continue;
    folders.push_back(root / fs::path{unescaped(fields[4])}.relative_path());
    for (const fs::path& part : below) folders.push_back(folders.back() / part);
  }
  return folders;
}

// The word at `index` in a file, if it is a number. "max" and "-1" both stand for no limit.
std::optional<std::uint64_t> number_in(const fs::path& file, int index = 0) {
  std::ifstream stream{file};
  std::string word;
  for (; index >= 0; index--) {
    if (!(stream >> word)) return std::nullopt;
  }
  return parse_number<std::uint64_t>(word);
}

void lower_cpus(CgroupLimits& limits, std::optional<std::uint64_t> quota,
                std::optional<std::uint64_t> period) {
  if (!quota || !period || *quota == 0 || *period == 0) return;
  const std::uint64_t cpus = (*quota - 1) / *period + 1;
  limits.cpus =
      static_cast<unsigned>(std::min<std::uint64_t>(cpus, limits.cpus.value_or(UINT32_MAX)));
}

void lower_memory(CgroupLimits& limits, std::optional<std::uint64_t> bytes) {
  // Version 1 writes "no limit" as a number just under 2^63.
  constexpr std::uint64_t unlimited = std::uint64_t{1} << 62;
  if (bytes && *bytes < limits.memory_bytes.value_or(unlimited)) limits.memory_bytes = bytes;
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& root) {
  CgroupLimits limits;
  for (const fs::path& folder : cgroup_folders(root, "")) {
    lower_cpus(limits, number_in(folder / "cpu.max"), number_in(folder / "cpu.max", 1));
    lower_memory(limits, number_in(folder / "memory.max"));
    // Above this one the kernel slows a process down so much that its run would seem to hang.
    lower_memory(limits, number_in(folder / "memory.high"));
  }
  for (const fs::path& folder : cgroup_folders(root, "cpu")) {
    lower_cpus(limits, number_in(folder / "cpu.cfs_quota_us"),
               number_in(folder / "cpu.cfs_period_us"));
  }
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    lower_memory(limits, number_in(folder / "memory.limit_in_bytes"));
    // This figure includes the ancestors that the mount does not show.
    constexpr std::string_view key = "hierarchical_memory_limit ";
    for (const std::string& line : lines_of(folder / "memory.stat")) {
      if (line.starts_with(key)) {
        lower_memory(limits, parse_number<std::uint64_t>(line.substr(key.size())));
      }
    }
  }
  return limits;
}

}  // namespace ijon
