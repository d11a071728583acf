#include "config/plan.h"
#include "support/error.h"
#include "support/limits.h"
#include "test/support/catch.h"
#include "test/support/files.h"

namespace ijon {
namespace {

using Words = std::vector<std::string>;

Plan plan_for(const Words& arguments, const std::optional<std::string>& schedule_maxmap = {}) {
  return make_plan(parse_command_line(arguments, all_options()), {4, 77, schedule_maxmap});
}

Plan plan_of(const test::TemporaryFolder& folder, const std::string& config, Words flags = {}) {
  flags.push_back(test::write_file(folder / "ijon.toml", config));
  return plan_for(flags);
}

// The message from the file's name on.
std::string complaint_about(const std::string& config) {
  const test::TemporaryFolder folder;
  try {
    plan_of(folder, config);
  } catch (const UsageError& error) {
    const std::string message = error.what();
    return message.substr(message.find("ijon.toml"));
  }
  return "accepted";
}

}  // namespace

TEST_CASE("a flag beats a target's key, which beats a top-level key") {
  const test::TemporaryFolder folder;
  const Plan plan = plan_of(folder, R"(
    slots = 1
    max-len = 1
    timeout = 1
    no-annotations = true
    env = { A = "top", B = "top" }
    [target.main]
    command = ["./parser", "@@"]
    max-len = 2
    timeout = 2
    no-annotations = false
    env = { B = 2 })",
                            {"-t", "9", "-t", "3", "--env", "C=x=y"});
  const SearchSettings& search = plan.targets.at(0).settings.search;
  CHECK(search.slots == 1);
  CHECK(search.max_length == 2);
  CHECK(search.timeout->count() == 3);
  CHECK(search.annotations);
  CHECK(search.command.environment ==
        std::map<std::string, std::string>{{"A", "top"}, {"B", "2"}, {"C", "x=y"}});
}

TEST_CASE("every option of a target means the same as a flag and as either key") {
  using Type = Option::Type;
  const test::TemporaryFolder folder;
  for (const Option& option : all_options()) {
    if (option.scope != Option::Scope::target) continue;
    const bool numeric = option.type == Type::whole || option.type == Type::real;
    std::string value = option.type == Type::variables ? "A=b" : "/fast";
    if (option.type == Type::word) value = "fast";
    if (option.type == Type::words) value = "leak";
    if (option.name == "socket") value = "tcp:7";
    if (option.name == "without") value = "splice";
    if (option.name == "vary") value = "io";
    if (numeric) value = "7";
    const bool toggle = option.type == Type::toggle;
    const std::string literal = numeric ? value : "'" + value + "'";
    const std::string key = option.name + " = " + (toggle ? "true" : literal) + "\n";
    std::string target = "[target.t]\ncommand = ['./t']\n";
    OptionValues expected = {{option.name, {toggle ? "true" : value}}};
    if (option.name == "scratch") {
      target += "socket = 'tcp:7'\n";
      expected["socket"] = {"tcp:7"};
    }
    const std::string flag = "--" + option.name + (toggle ? "" : "=" + value);
    CHECK(plan_of(folder, target, {flag}).targets.at(0).values == expected);
    CHECK(plan_of(folder, key + target).targets.at(0).values == expected);
    CHECK(plan_of(folder, target + key).targets.at(0).values == expected);
  }
}

TEST_CASE("paths in a config file start from its folder, however it was saved") {
  const test::TemporaryFolder folder;
  const Plan plan = plan_of(folder,
                            "\xef\xbb\xbfoutput = \"my #1 out/\" # note\r\n[target.main]\r\n"
                            "command = [\"./bin/a b\", \"./kept\"]\r\nseeds = 'in # put'");
  const Settings& settings = plan.targets.at(0).settings;
  CHECK(plan.output == folder / "my #1 out");
  CHECK(settings.seeds.at(0) == folder / "in # put");
  CHECK(settings.search.command.arguments == Words{folder / "bin/a b", "./kept"});
  CHECK(settings.search.command.directory == folder.path());
}

TEST_CASE("a fault in a config file is named with its line") {
  const std::string target = "[target.t]\ncommand = ['./t']\n";
  CHECK(complaint_about("\njbos = 2") == "ijon.toml:2: unknown key 'jbos'; did you mean 'jobs'?");
  CHECK(complaint_about(target + "max_len = 2") ==
        "ijon.toml:3: unknown key 'max_len'; did you mean 'max-len'?");
  CHECK(complaint_about("jobs = '2'") ==
        "ijon.toml:1: jobs takes a whole number, without quotes, not a string");
  CHECK(complaint_about("jobs = -1") ==
        "ijon.toml:1: jobs takes a whole number from 1 to 1024, not '-1'");
  CHECK(complaint_about(target + "jobs = 2").starts_with("ijon.toml:3: jobs is for the whole"));
  CHECK(complaint_about(target + "weight = nan").starts_with("ijon.toml:3: weight takes"));
  CHECK(complaint_about(target + target).starts_with("ijon.toml:3: not valid TOML"));
  CHECK(
      complaint_about("[target.t]\ncommand = './t @@'").starts_with("ijon.toml:2: command takes"));
  CHECK(complaint_about("[target.t]\ncommand = []").starts_with("ijon.toml:2: command takes"));
  CHECK(complaint_about("[t]\ncommand = ['./t']") ==
        "ijon.toml:1: a target's heading is [target.t]");
  CHECK(complaint_about("\n# caf\xe9").starts_with("ijon.toml:2: not UTF-8"));
  CHECK(complaint_about("jobs = “2”\r\n").ends_with("\n  jobs = “2”"));
  CHECK(complaint_about("[target.t]").starts_with("ijon.toml:1: target t needs command"));
  CHECK(complaint_about("[target.'a/b']").starts_with("ijon.toml:1: 'a/b' is not a plain"));
}

TEST_CASE("a config file past a limit is refused by name") {
  CHECK(complaint_about(std::string(limits::config_bytes + 1, '#')) ==
        "ijon.toml is past the limit of 1 MiB");
  std::string deep_key = "a";
  while (deep_key.size() < 800000) deep_key += ".a";
  const std::string too_deep = ": past the limit of 2000 dots in the keys of one setting";
  CHECK(complaint_about(deep_key + " = 1") == "ijon.toml:1" + too_deep);
  CHECK(complaint_about("[" + deep_key + "]") == "ijon.toml:1" + too_deep);
  CHECK(complaint_about("a = {b = '''\n#'''', " + deep_key + " = 1}") == "ijon.toml:2" + too_deep);
  std::string nested = "a = [\n";
  for (int level = 0; level < 120; level++) nested += "{" + deep_key.substr(0, 3981) + " = [\n";
  CHECK(complaint_about(nested) == "ijon.toml:3" + too_deep);
  CHECK(complaint_about("group = \"\\\"" + deep_key.substr(0, 9000) + "\" # it's\n# " + deep_key) ==
        "accepted");
  std::string targets;
  for (std::size_t count = 0; count < limits::targets; ++count) {
    targets += "target.t" + std::to_string(count) + ".command = ['./t']\n";
  }
  CHECK(complaint_about(targets) == "accepted");
  CHECK(test::contains(complaint_about(targets + "target.u.command = ['./t']"), "limit of 256"));
}

TEST_CASE("a run is deterministic only with a seed, one worker and a budget") {
  const auto search = [](Words flags) {
    flags.insert(flags.end(), {"--", "./t"});
    return plan_for(flags).targets.at(0).settings.search;
  };
  CHECK(search({"--seed", "18446744073709551615", "-j1", "--max-execs", "9"}).deterministic);
  CHECK_FALSE(search({"--seed", "1", "--max-execs", "9"}).deterministic);
  CHECK_FALSE(search({"--seed", "1", "-j1"}).deterministic);
  CHECK_FALSE(search({"-j1", "--max-execs", "9"}).deterministic);
  CHECK(search({}).seed == 77);
}

TEST_CASE("IJON_SCHEDULE_MAXMAP is the coverage queue's share, and the flag wins") {
  const auto share = [](const Words& arguments, const char* variable) {
    return plan_for(arguments, variable).targets.at(0).settings.search.max_queue_share;
  };
  CHECK(share({"--", "./t"}, "30") == 70U);
  CHECK(share({"--max-queue-share", "5", "--", "./t"}, "30") == 5U);
  CHECK_THROWS_AS(share({"--", "./t"}, "101"), UsageError);
}

TEST_CASE("an attached target inherits a config's keys, but only the limits of a lone target") {
  const test::TemporaryFolder folder;
  const TargetEntry entry{"late", {"./t"}, "/there", {}};
  CHECK(plan_attached(plan_of(folder, "group = 'all'"), entry).settings.group == "all");
  const Plan lone = plan_for({"--no-annotations", "--max-len", "9", "--", "./t"});
  const SearchSettings search = plan_attached(lone, entry).settings.search;
  CHECK(search.annotations);
  CHECK(search.max_length == 9);
  CHECK(search.command.arguments == Words{"/there/t"});
}

}  // namespace ijon
