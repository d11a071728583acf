#include "config/plan.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "model/command.h"
#include "model/target_name.h"
#include "mutate/dictionary.h"
#include "protocol/choices.h"
#include "support/error.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/text.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) { return ::access(path.c_str(), F_OK) == 0; }

// The program's full path. If it is not found the name is returned, so that the error on starting
// it names what the user typed.
std::string locate(const std::string& program, const fs::path& base, const fs::path& directory) {
  if (program.find('/') != std::string::npos) {
    const fs::path from_base = absolute_from(base, program);
    const fs::path from_directory = absolute_from(directory, program);
    return !is_present(from_base) && is_present(from_directory) ? from_directory : from_base;
  }
  const char* const search_path = ::secure_getenv("PATH");
  std::istringstream folders{search_path == nullptr ? "" : search_path};
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path candidate = absolute_from(base, folder) / program;
    if (::access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) return candidate;
  }
  return program;
}

OptionValues from_environment(const HostEnvironment& environment) {
  const std::string text = environment.schedule_maxmap.value_or("");
  if (text.empty()) return {};
  const auto coverage_share = parse_number<unsigned>(text);
  if (!coverage_share || *coverage_share > 100) {
    throw UsageError{"IJON_SCHEDULE_MAXMAP takes a whole number from 0 to 100, not '" + text + "'"};
  }
  return {{"max-queue-share", {std::to_string(100 - *coverage_share)}}};
}

ConfigFile config_from(const CommandLine& line) {
  if (line.target.empty() && line.words.size() == 1) return read_config_file(line.words.front());
  if (line.target.empty()) {
    throw UsageError{
        "give one config file (ijond ijon.toml) or a program after -- (ijond -- ./target); "
        "--help lists the options"};
  }
  if (!line.words.empty()) {
    throw UsageError{"unexpected '" + line.words.front() +
                     "'; give either a config file or a program after --"};
  }
  return {{}, {{"default", line.target, fs::current_path(), {}}}};
}

// Keeps only the flags that limit the whole run. With a program on the command line, the other
// flags describe that program alone, so attached targets must not inherit them.
OptionValues limits_of_the_run(OptionValues values) {
  std::erase_if(values, [](const auto& entry) {
    const std::string& name = entry.first;
    return name != "seed" && name != "max-len" && name != "max-execs" && name != "stop-on-crash" &&
           name != "stop-on-hang";
  });
  return values;
}

// Keeps the runs of all workers together inside the cgroup, where the kernel would otherwise kill
// some process of its own choice, perhaps ijond. A quarter is left for ijond and the page cache.
std::optional<std::uint64_t> memory_limit_within(const CgroupLimits& cgroup, unsigned jobs) {
  if (!cgroup.memory_bytes) return std::nullopt;
  // With many workers, an equal share would be too little for ordinary runs under a sanitizer.
  const std::uint64_t least = std::min(512 * limits::mebibyte, *cgroup.memory_bytes / 2);
  const std::uint64_t share = std::max(*cgroup.memory_bytes / 4 * 3 / jobs, least);
  if (share >= SearchSettings{}.memory_limit) return std::nullopt;
  return std::max<std::uint64_t>(share / limits::mebibyte, 1);
}

void check_combinations(const SearchSettings& settings, const std::vector<std::string>& arguments) {
  if (settings.command.has_real_world && (settings.command.varied >> IJON_VARY_CLOCK & 1U) != 0) {
    throw UsageError{"--vary clock does not work with --real-world"};
  }
  if (!is_server(settings.command)) {
    if (!settings.command.scratch.empty()) throw UsageError{"--scratch needs --socket"};
    return;
  }
  if (settings.only_ascii) throw UsageError{"--only-ascii does not work with --socket"};
  if (std::ranges::count(arguments, "@@") > 0) {
    throw UsageError{"under --socket the input is a client's session, so @@ stands for nothing"};
  }
}

Diff read_diff(const fs::path& file) {
  try {
    Diff diff;
    diff.text = file == "-" ? std::string(std::istreambuf_iterator<char>(std::cin), {})
                            : std::string(as_text(read_file(file, limits::input_bytes)));
    if (diff.text.size() > limits::input_bytes)
      throw Failure{"it is longer than " + byte_size(limits::input_bytes)};
    diff.files = parse_diff(diff.text);
    return diff;
  } catch (const std::runtime_error& error) {
    throw UsageError{"--diff " + file.string() + ": " + error.what()};
  }
}

// A job must not learn only at its end that it has nowhere to write.
fs::path writable(const std::string& flag, const fs::path& file, const fs::path& output) {
  if (file.empty()) return file;
  if (fs::is_directory(file))
    throw UsageError{flag + ": " + file.string() + " is a folder; name a file"};
  if (file.parent_path() != output &&
      ::access((is_present(file) ? file : file.parent_path()).c_str(), W_OK) != 0) {
    throw UsageError{system_failure(flag + ": cannot write " + file.string()).what()};
  }
  return file;
}

TargetPlan plan_target(const Plan& plan, const TargetEntry& entry, OptionValues values) {
  std::erase_if(values, [](const auto& value) {
    const Option* const option = find_option(all_options(), value.first);
    return option == nullptr || option->scope != Option::Scope::target;
  });
  // It is stored like a flag, so that the commands that replay inputs use the same limit.
  if (plan.memory_limit) values.insert({"memory-limit", {std::to_string(*plan.memory_limit)}});
  Settings settings = settings_for(entry.arguments, entry.base, values);
  settings.search.command.output = plan.output;
  const bool seeded = values.contains("seed");
  if (!seeded) settings.search.seed = plan.drawn_seed;
  settings.search.deterministic = seeded && plan.jobs == 1 && settings.search.max_executions;
  return {entry.name, std::move(values), std::nullopt, std::move(settings)};
}

}  // namespace

Plan make_plan(const CommandLine& line, const HostEnvironment& environment) {
  const ConfigFile config = config_from(line);
  const OptionValues under = overlay(from_environment(environment), config.shared);
  const OptionValues shared = overlay(under, line.values);
  const Settings settings = settings_from(shared);

  Plan plan;
  plan.output = absolute_from(fs::current_path(), settings.output);
  plan.jobs = settings.jobs.value_or(
      std::min(environment.usable_cpus, environment.cgroup.cpus.value_or(UINT32_MAX)));
  if (!shared.contains("memory-limit")) {
    plan.memory_limit = memory_limit_within(environment.cgroup, plan.jobs);
  }
  plan.redis = settings.redis;
  if (plan.redis && plan.redis->password.empty()) plan.redis->password = environment.redis_password;
  if (!settings.diff.empty()) plan.diff = read_diff(settings.diff);
  plan.sarif = writable("--sarif", settings.sarif, plan.output);
  plan.summary = writable("--summary", settings.summary, plan.output);
  plan.drawn_seed = environment.drawn_seed;
  plan.max_time = settings.max_time;
  plan.inherited = line.target.empty() ? shared : overlay(under, limits_of_the_run(shared));
  for (const TargetEntry& entry : config.targets) {
    plan.targets.push_back(
        plan_target(plan, entry, overlay(overlay(under, entry.values), line.values)));
    if (plan.max_time)
      plan.max_time = std::max(plan.max_time, plan.targets.back().settings.max_time);
  }
  return plan;
}

TargetPlan plan_attached(const Plan& plan, const TargetEntry& entry) {
  if (!is_target_name(entry.name)) throw UsageError{target_name_rule(entry.name)};
  TargetPlan target = plan_target(plan, entry, overlay(plan.inherited, entry.values));
  target.attached = entry.values;
  return target;
}

Settings settings_for(std::vector<std::string> arguments, const fs::path& base,
                      const OptionValues& values) {
  if (arguments.empty() || arguments.front().empty()) {
    throw UsageError{"name the target's program after --"};
  }
  Settings settings = settings_from(values);
  Command& command = settings.search.command;
  check_combinations(settings.search, arguments);
  if (command.directory.empty()) command.directory = base;
  arguments.front() = locate(arguments.front(), base, command.directory);
  command.arguments = std::move(arguments);
  return settings;
}

void load_named_files(Settings& settings, const std::function<void(const std::string&)>& warn) {
  for (const fs::path& path : settings.dictionaries) {
    for (Bytes& token : load_dictionary(path, warn)) {
      settings.search.dictionary.push_back(std::move(token));
    }
  }
  const auto require = [](const char* option, const fs::path& path, int access) {
    if (::access(path.c_str(), access) == 0) return;
    throw UsageError{system_failure(option + (": cannot open " + path.string())).what()};
  };
  for (const fs::path& path : settings.seeds) require("seeds", path, R_OK);
  for (const fs::path& path : settings.search.sanitized) require("sanitized", path, X_OK);
  for (const fs::path& path : settings.search.command.writable)
    require("allow-write", path / "", X_OK);
  for (const fs::path& path : settings.base) require("base", path, X_OK);
  if (!settings.base.empty() && settings.base.size() != settings.search.builds()) {
    throw UsageError{
        "give one --base for the target, and then one for each --sanitized build, in order"};
  }
  require("cwd", settings.search.command.directory / "", X_OK);
  if (!settings.search.command.scratch.empty()) {
    require("scratch", settings.search.command.scratch / "", R_OK | X_OK);
  }
}

}  // namespace ijon
