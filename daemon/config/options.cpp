#include "config/options.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "model/command.h"
#include "mutate/strategies.h"
#include "protocol/choices.h"
#include "session/endpoint.h"
#include "support/error.h"
#include "support/limits.h"
#include "support/text.h"

namespace ijon {
namespace {

using Type = Option::Type;
using Text = const std::string&;

constexpr std::uint64_t unbounded = std::numeric_limits<std::uint64_t>::max();

std::uint64_t whole(Text text, std::uint64_t least, std::uint64_t most, Text remark = "") {
  const auto number = parse_number<std::uint64_t>(text);
  if (number && *number >= least && *number <= most) return *number;
  throw UsageError{"a whole number from " + std::to_string(least) + " to " + std::to_string(most) +
                   remark};
}

double positive(Text text, double most) {
  const auto number = parse_number<double>(text);
  if (number && *number >= 0.001 && *number <= most) return *number;
  throw UsageError{"a number from 0.001 to " + with_decimals(most, 0)};
}

PowerSchedule schedule_named(Text text) {
  const std::vector<std::string> names(power_schedule_names.begin(), power_schedule_names.end());
  const auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) throw UsageError{"one of " + join(names, ", ")};
  return static_cast<PowerSchedule>(found - names.begin());
}

void ignore_fault(Settings& settings, Text text) {
  std::vector<std::string> names;
  for (const FaultKind& kind : fault_kinds) {
    if (!kind.is_ignorable) continue;
    names.emplace_back(kind.name);
    if (kind.name != text) continue;
    settings.search.faults.ignored.insert(outcome_of(kind));
    return;
  }
  throw UsageError{"one of " + join(names, ", ")};
}

void vary(Settings& settings, Text text) {
  constexpr std::array<std::string_view, IJON_VARIATION_COUNT> names = {"allocations", "io",
                                                                        "clock"};
  const auto index = std::ranges::find(names, text) - names.begin();
  if (index == IJON_VARIATION_COUNT) throw UsageError{"one of allocations, io, clock"};
  settings.search.command.varied |= 1U << index;
}

void set_variable(Settings& settings, Text text) {
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  if (equals == std::string::npos || name.empty() || printable(name) != name) {
    throw UsageError{"NAME=VALUE"};
  }
  if (name == "IJON_STRICT_LIMITS") {
    settings.search.command.has_strict_limits = true;
  } else {
    settings.search.command.environment[name] = text.substr(equals + 1);
  }
}

std::vector<Option> define_options() {
  return {
      {"output", 'o', Type::path, "DIR",
       "where results go; an existing folder is resumed (default: ijon-out)",
       [](Settings& to, Text value) { to.output = value; }, Option::Scope::daemon},
      {"jobs", 'j', Type::whole, "N", "workers over all targets (default: the usable CPUs)",
       [](Settings& to, Text value) { to.jobs = static_cast<unsigned>(whole(value, 1, 1024)); },
       Option::Scope::daemon},
      {"redis", 0, Type::word, "URL", "share each group's finds with daemons on other machines",
       [](Settings& to, Text value) { to.redis = parse_redis_url(value); }, Option::Scope::daemon,
       true},
      {"diff", 0, Type::path, "FILE",
       "steer toward the lines that this unified diff changes; - is stdin",
       [](Settings& to, Text value) { to.diff = value; }, Option::Scope::daemon},
      {"sarif", 0, Type::path, "FILE",
       "at the end, write the faults and the unreached changes as SARIF",
       [](Settings& to, Text value) { to.sarif = value; }, Option::Scope::daemon},
      {"summary", 0, Type::path, "FILE", "at the end, write the same as a short page of Markdown",
       [](Settings& to, Text value) { to.summary = value; }, Option::Scope::daemon},
      {"seeds", 'i', Type::paths, "DIR", "first inputs (default: the single input \"a\")",
       [](Settings& to, Text value) { to.seeds.emplace_back(value); }},
      {"dictionary", 'x', Type::paths, "FILE",
       "tokens in AFL or libFuzzer syntax, or a folder of tokens",
       [](Settings& to, Text value) { to.dictionaries.emplace_back(value); }},
      {"timeout", 't', Type::whole, "MS",
       "time for one input (default: adapts in a campaign, else 1000)",
       [](Settings& to, Text value) {
         to.search.timeout = std::chrono::milliseconds{whole(value, 1, 86'400'000)};
       }},
      {"memory-limit", 0, Type::whole, "MIB",
       "resident memory of one run; 0 for no limit (default: 2048)",
       [](Settings& to, Text value) {
         to.search.memory_limit = whole(value, 0, 16 * limits::mebibyte) * limits::mebibyte;
       }},
      {"malloc-limit", 0, Type::whole, "MIB",
       "size of one allocation, under a sanitizer; 0 for no limit (default: the memory limit)",
       [](Settings& to, Text value) {
         to.search.faults.malloc_limit = whole(value, 0, 16 * limits::mebibyte) * limits::mebibyte;
       }},
      {"max-len", 0, Type::whole, "N", "bytes of the longest input (default: 1048576)",
       [](Settings& to, Text value) {
         to.search.max_length = whole(value, 1, limits::input_bytes,
                                      " (the limit is " + byte_size(limits::input_bytes) + ")");
         to.search.is_max_length_given = true;
       }},
      {"only-ascii", 0, Type::toggle, "", "make only inputs of printable ASCII and white space",
       [](Settings& to, Text value) { to.search.only_ascii = value == "true"; }},
      {"max-time", 0, Type::real, "S", "stop after this many seconds of this start",
       [](Settings& to, Text value) { to.max_time = Seconds{positive(value, 1e9)}; }},
      {"max-execs", 0, Type::whole, "N", "stop a target after this many executions of this start",
       [](Settings& to, Text value) { to.search.max_executions = whole(value, 1, unbounded); }},
      {"stop-on-crash", 0, Type::toggle, "", "stop with status 3 at a crash that is not accepted",
       [](Settings& to, Text value) { to.search.stop_on_crash = value == "true"; }},
      {"stop-on-hang", 0, Type::toggle, "", "stop with status 3 at a hang that is not accepted",
       [](Settings& to, Text value) { to.search.stop_on_hang = value == "true"; }},
      {"base", 0, Type::paths, "PROGRAM",
       "the target before the change; a fault that it shares is not new",
       [](Settings& to, Text value) { to.base.emplace_back(value); }},
      {"ignore-fault", 0, Type::words, "KIND",
       "leak, exit, out-of-memory, modified-input or deadlock is no finding", ignore_fault},
      {"sanitized", 0, Type::paths, "PROGRAM",
       "a build with a sanitizer, which checks chosen inputs",
       [](Settings& to, Text value) { to.search.sanitized.emplace_back(value); }},
      {"seed", 0, Type::whole, "N",
       "of the random choices; with -j 1 and --max-execs, a run repeats exactly",
       [](Settings& to, Text value) { to.search.seed = whole(value, 0, unbounded); }},
      {"slots", 0, Type::whole, "N", "best values kept over all slot sites (default: 512)",
       [](Settings& to, Text value) { to.search.slots = whole(value, 1, limits::slots); }},
      {"max-queue-share", 0, Type::whole, "PERCENT",
       "the max queue's share of picks (default: adapts)",
       [](Settings& to, Text value) {
         to.search.max_queue_share = static_cast<unsigned>(whole(value, 0, 100));
       }},
      {"schedule", 0, Type::word, "NAME",
       "frontier (default), explore, exploit, fast, coe, lin or quad",
       [](Settings& to, Text value) { to.search.schedule = schedule_named(value); }},
      {"no-annotations", 0, Type::toggle, "",
       "ignore all annotations, automatic ones too, as a control",
       [](Settings& to, Text value) { to.search.annotations = value != "true"; }},
      {"no-auto", 0, Type::toggle, "", "try no automatic annotations, and aim at no limits",
       [](Settings& to, Text value) { to.search.automatic_annotations = value != "true"; }},
      {"without", 0, Type::words, "NAME",
       "switch off one strategy of the search, to measure its worth",
       [](Settings& to, Text value) {
         to.search.without.push_back(value);
         check_without(to.search.without);
       }},
      {"no-snapshots", 0, Type::toggle, "", "always run an input from its first byte",
       [](Settings& to, Text value) { to.search.snapshots = value != "true"; }},
      {"always-fork", 0, Type::toggle, "", "give each input of a program a new process",
       [](Settings& to, Text value) { to.search.reuse = value != "true"; }},
      {"explore-crashes", 0, Type::toggle, "", "start from crashing seeds; keep only what crashes",
       [](Settings& to, Text value) { to.search.explore_crashes = value == "true"; }},
      {"group", 0, Type::word, "NAME", "targets of one group try each other's finds",
       [](Settings& to, Text value) { to.group = value; }},
      {"sync", 0, Type::paths, "DIR", "take in the inputs of another fuzzer's folder",
       [](Settings& to, Text value) { to.sync.emplace_back(value); }},
      {"weight", 0, Type::real, "N", "the target's claim on the workers (default: 1)",
       [](Settings& to, Text value) { to.weight = positive(value, 1000); }},
      {"env", 0, Type::variables, "NAME=VALUE", "set a variable for the target", set_variable},
      {"cwd", 0, Type::path, "DIR", "the folder in which the target runs",
       [](Settings& to, Text value) { to.search.command.directory = value; }},
      {"allow-write", 0, Type::paths, "DIR",
       "the target may change the real files below this folder",
       [](Settings& to, Text value) { to.search.command.writable.emplace_back(value); }},
      {"vary", 0, Type::words, "WHAT",
       "the search may make allocations or io fail, or move the clock", vary},
      {"real-world", 0, Type::toggle, "", "give the target the host's random bytes and clocks",
       [](Settings& to, Text value) { to.search.command.has_real_world = value == "true"; }},
      {"socket", 0, Type::word, "WHERE", "the server's socket: tcp:PORT, udp:PORT or unix:PATH",
       [](Settings& to, Text value) { to.search.command.socket = Endpoint{value}.text(); }},
      {"scratch", 0, Type::path, "DIR", "a server runs in a copy of it, reset for each run",
       [](Settings& to, Text value) { to.search.command.scratch = value; }},
  };
}

void apply(const Option& option, Settings& settings, Text value, Text spelling) {
  try {
    if (option.apply != nullptr) option.apply(settings, value);
  } catch (const UsageError& wanted) {
    const std::string given = option.is_secret ? "" : ", not '" + value + "'";
    throw UsageError{spelling + " takes " + wanted.what() + given};
  }
}

}  // namespace

const std::vector<Option>& all_options() {
  static const std::vector<Option> options = define_options();
  return options;
}

bool shapes_one_run(const Option& option) {
  constexpr auto names = std::to_array<std::string_view>(
      {"timeout", "memory-limit", "malloc-limit", "ignore-fault", "no-annotations", "sanitized",
       "env", "cwd", "allow-write", "real-world", "socket", "scratch"});
  return std::ranges::count(names, option.name) != 0;
}

Option program_flag(std::string name, char letter, std::string placeholder, std::string help) {
  const Type type = placeholder.empty() ? Type::toggle : Type::word;
  return {std::move(name),       letter, type, std::move(placeholder), std::move(help), nullptr,
          Option::Scope::program};
}

const Option* find_option(std::span<const Option> options, const std::string& name) {
  const auto found = std::find_if(options.begin(), options.end(),
                                  [&](const Option& option) { return option.name == name; });
  return found == options.end() ? nullptr : &*found;
}

void add_value(OptionValues& values, const Option& option, std::string value,
               const std::filesystem::path& base, const std::string& spelling) {
  if (value.find('\0') != std::string::npos) throw UsageError{spelling + " holds a NUL character"};
  if (option.type == Type::path || option.type == Type::paths) {
    if (value.empty()) throw UsageError{spelling + " takes a path, not an empty string"};
    if (option.name != "diff" || value != "-") value = absolute_from(base, value);
  }
  Settings trial;
  apply(option, trial, value, spelling);
  std::vector<std::string>& list = values[option.name];
  if (option.type != Type::paths && option.type != Type::words && option.type != Type::variables)
    list.clear();
  list.push_back(std::move(value));
}

OptionValues overlay(OptionValues under, const OptionValues& over) {
  for (const auto& [name, values] : over) {
    const Option* const option = find_option(all_options(), name);
    std::vector<std::string>& list = under[name];
    if (option == nullptr || option->type != Type::variables) list.clear();
    list.insert(list.end(), values.begin(), values.end());
  }
  return under;
}

Settings settings_from(const OptionValues& values) {
  Settings settings;
  for (const auto& [name, list] : values) {
    const Option* const option = find_option(all_options(), name);
    if (option == nullptr) continue;
    for (const std::string& value : list) apply(*option, settings, value, name);
  }
  return settings;
}

std::filesystem::path absolute_from(const std::filesystem::path& base, const std::string& path) {
  const char* const home = ::secure_getenv("HOME");
  const bool from_home = home != nullptr && path.starts_with("~/");
  std::filesystem::path result;
  // Not `lexically_normal`: after a symbolic link, ".." is not the folder that the text suggests.
  for (const auto& part : base / (from_home ? home + path.substr(1) : path)) {
    if (!part.empty() && part != ".") result /= part;
  }
  return result;
}

}  // namespace ijon
