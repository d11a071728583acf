#include <fcntl.h>
#include <malloc.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "config/libfuzzer/companions.h"
#include "config/plan.h"
#include "fleet/connection.h"
#include "libfuzzer/serve.h"
#include "service/daemon.h"
#include "support/error.h"
#include "support/exit_status.h"
#include "support/log.h"
#include "support/text.h"
#include "workers/cpu_claim.h"

namespace ijon {
namespace {

constexpr std::string_view usage =
    "Usage: ijond ijon.toml [options]            the targets in a config file\n"
    "       ijond [options] -- ./target [args]   one target, named \"default\"\n"
    "\n"
    "@@ among the arguments stands for the input's file; without it, the input is on\n"
    "stdin. An option's long name is also its key in the config file. A program of\n"
    "typed tests becomes a target for each test.\n"
    "\n";

constexpr std::string_view closing_words =
    "\nExit status: 0 finished or stopped, 1 a target failed or an input was not judged,\n"
    "2 wrong usage or config,\n"
    "3 a fault that is not accepted, under --stop-on-crash or --stop-on-hang.\n";

// Left to itself, glibc raises both thresholds to the size of the largest block that was freed. A
// table that has grown or been rebuilt would then leave its old memory in the heap.
void give_back_large_blocks() {
  ::mallopt(M_MMAP_THRESHOLD, 2 * limits::mebibyte);
  ::mallopt(M_TRIM_THRESHOLD, 4 * limits::mebibyte);
}

// Opens /dev/null in place of a closed stdin, stdout or stderr. Otherwise the next file that we
// open would get that number, and messages would be written into it.
void fill_standard_descriptors() {
  for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
    if (::fcntl(number, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

HostEnvironment read_host_environment() {
  HostEnvironment environment;
  environment.usable_cpus = std::max(1U, static_cast<unsigned>(usable_cpus().size()));
  environment.cgroup = read_cgroup_limits();
  std::uint32_t seed = 0;
  if (::getrandom(&seed, sizeof seed, 0) < 0) throw system_failure("cannot draw a seed");
  environment.drawn_seed = seed;
  if (const char* share = ::secure_getenv("IJON_SCHEDULE_MAXMAP")) {
    environment.schedule_maxmap = share;
  }
  environment.redis_password = take_redis_password();
  return environment;
}

void require_program(const std::string& target, const std::string& program) {
  const std::string start = target + ": cannot run " + program;
  // The plan has given a full path to every program that is on PATH.
  if (!program.starts_with('/')) {
    throw UsageError{start + ": it is not on PATH; for a file in this folder, write ./" + program};
  }
  if (::access(program.c_str(), X_OK) != 0) throw UsageError{system_failure(start).what()};
  if (std::filesystem::is_directory(program)) throw UsageError{start + ": it is a folder"};
}

// What --check prints. It runs nothing, so of a program it can only tell that it is there.
std::string checked_description(const Plan& plan) {
  std::string text = "output = " + shell_quote(plan.output.string()) + "\n" +
                     "jobs = " + std::to_string(plan.jobs) + "\n";
  if (plan.redis) text += "redis = " + shell_quote(plan.redis->public_url()) + "\n";
  for (const TargetPlan& target : plan.targets) {
    const std::vector<std::string>& command = target.settings.search.command.arguments;
    require_program(target.name, command.front());
    text += target.name + ": " + shell_command(command) + "\n";
    for (const auto& [name, values] : target.values) {
      text += "  " + name + " = " + shell_command(values) + "\n";
    }
  }
  return text;
}

int run(const std::vector<std::string>& arguments, Log& log) {
  if (!arguments.empty() && arguments.front() == IJON_LIBFUZZER_SWITCH) {
    return libfuzzer::serve(std::span{arguments}.subspan(1), log);
  }
  std::vector<Option> options = all_options();
  options.push_back(program_flag("check", 0, "", "check the config and show it; run nothing"));
  options.push_back(program_flag("version", 0, "", "show the version"));
  options.push_back(program_flag("help", 'h', "", "show this help"));
  const CommandLine line = parse_command_line(arguments, options);
  if (line.values.contains("help")) {
    std::cout << usage << describe_options(options) << closing_words;
    return exit_status::success;
  }
  if (line.values.contains("version")) {
    std::cout << "ijond " IJON_VERSION "\n";
    return exit_status::success;
  }
  Plan plan = make_plan(line, read_host_environment());
  if (plan.redis) RedisConnection::require_support();
  if (plan.memory_limit) {
    log.say("--memory-limit defaults to " + std::to_string(*plan.memory_limit) +
            " MiB, to fit this cgroup's memory");
  }
  for (TargetPlan& target : plan.targets) {
    try {
      libfuzzer::apply_companions(
          target, [&](const std::string& text) { log.say(target.name + ": " + text); });
      load_named_files(target.settings, [&](const std::string& text) { log.say(text); });
    } catch (const UsageError& error) {
      throw UsageError{target.name + ": " + error.what()};
    }
  }
  if (!line.values.contains("check")) return run_daemon(plan, log);
  std::cout << checked_description(plan);
  if (plan.targets.empty()) log.say("the config names no target");
  return exit_status::success;
}

}  // namespace
}  // namespace ijon

int main(int argc, char** argv) {
  ijon::give_back_large_blocks();
  ijon::fill_standard_descriptors();
  ijon::Log log{"ijond", STDERR_FILENO};
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    ijon::hide_redis_password({argv + 1, argv + argc});
    return ijon::run(arguments, log);
  } catch (const ijon::UsageError& error) {
    log.say(ijon::without_credentials(error.what()));
    return ijon::exit_status::wrong_usage;
  } catch (const std::exception& error) {
    log.say(error.what());
    return ijon::exit_status::failed;
  }
}
