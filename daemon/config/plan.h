// From flags, keys and the environment to what the daemon will run.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/cgroup.h"
#include "config/command_line.h"
#include "config/config_file.h"
#include "config/options.h"
#include "support/diff.h"

namespace ijon {

struct TargetPlan {
  std::string name;
  OptionValues values;                   // all that apply to it
  std::optional<OptionValues> attached;  // if it came by `ijonctl attach`: the options given there
  Settings settings;  // with the program's absolute path, and the folder in which it runs
};

struct Diff {
  std::string text;
  std::vector<ChangedFile> files;
};

struct Plan {
  std::filesystem::path output;
  unsigned jobs = 1;
  std::optional<RedisAddress> redis;
  std::uint64_t drawn_seed = 0;     // for the targets that are given none
  std::optional<Seconds> max_time;  // of the whole daemon
  OptionValues inherited;           // what an attached target starts from
  // In MiB, for the targets that are given none. Set if the usual default would not fit the cgroup.
  std::optional<std::uint64_t> memory_limit;
  std::optional<Diff> diff;
  std::filesystem::path sarif;  // these two are empty unless they are wanted
  std::filesystem::path summary;
  std::vector<TargetPlan> targets;
};

// What a plan depends on besides the command line.
struct HostEnvironment {
  unsigned usable_cpus = 1;
  std::uint64_t drawn_seed = 0;
  std::optional<std::string> schedule_maxmap;  // the variable IJON_SCHEDULE_MAXMAP
  std::string redis_password;                  // for a URL that has none
  CgroupLimits cgroup;
};

// A flag beats a target's key, which beats a top-level key. Throws `UsageError`.
[[nodiscard]] Plan make_plan(const CommandLine& line, const HostEnvironment& environment);

// The plan of a target that joins a running daemon. Throws `UsageError`.
[[nodiscard]] TargetPlan plan_attached(const Plan& plan, const TargetEntry& entry);

// The settings of one command under `values`, as in `TargetPlan`. See `TargetEntry` for `base`.
[[nodiscard]] Settings settings_for(std::vector<std::string> arguments,
                                    const std::filesystem::path& base, const OptionValues& values);

// Loads the dictionaries, and checks that the seeds, the base and the working folder exist.
// Throws `UsageError`.
void load_named_files(Settings& settings, const std::function<void(const std::string&)>& warn);

}  // namespace ijon
