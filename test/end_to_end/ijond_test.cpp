#include <sys/resource.h>

#include "test/end_to_end/running_daemon.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {

namespace fs = std::filesystem;

TEST_CASE("ijond refuses wrong usage with status 2 and creates nothing") {
  const TemporaryFolder folder;
  const std::vector<std::pair<Words, std::string>> cases = {
      {{}, "--help"},
      {{"--max-exec", "5", "--", "true"}, "--max-execs"},
      {{"-j", "-1", "--", "true"}, "--jobs"},
      {{"--max-len", "67108865", "--", "true"}, "64 MiB"},
      {{"--slots", "65537", "--", "true"}, "65536"},
      {{"-i", "absent", "--", "true"}, "absent"},
      {{"-x", "absent.dict", "--", "true"}, "absent.dict"},
      {{"--cwd", "nowhere", "--", "true"}, "nowhere"},
      {{"absent.toml"}, "absent.toml"},
  };
  for (const auto& [arguments, cause] : cases) {
    const Outcome outcome = run(Words{"ijond"} + arguments, {.directory = folder.path()});
    INFO(outcome.errors);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.errors, cause));
  }
  CHECK(list_folder(folder.path()).empty());
}

TEST_CASE("ijond leaves no output folder for a target that cannot be fuzzed") {
  const TemporaryFolder folder;
  const Path plain = compile_text(folder, "int main(void) { return 0; }", {.compiler = "gcc"});
  for (const Path& target : {folder / "absent", plain}) {
    const Campaign campaign = fuzz(folder / "out", {"--max-execs", "1000"}, {target});
    CHECK(campaign.outcome.status == 1);
    CHECK(contains(campaign.outcome.errors, target.filename().string()));
    CHECK_FALSE(fs::exists(folder / "out"));
  }
}

TEST_CASE("ijond writes the output folder, and counts executions exactly") {
  const TemporaryFolder folder;
  const Campaign campaign =
      fuzz(folder / "out", {"--max-execs", "20000"}, {harness(folder, "tally.c")});
  REQUIRE(campaign.outcome.status == 0);
  CHECK(campaign.number("execs_done") == 20000);
  const std::vector<Path> queue = list_folder(campaign.folder / "queue");
  CHECK(campaign.number("corpus_count") == queue.size());
  REQUIRE(queue.size() > 100);
  for (std::size_t id = 0; id < queue.size(); ++id) {
    REQUIRE(std::stoul(queue[id].filename().string().substr(3, 6)) == id);
  }
  CHECK(campaign.inputs("max").size() == 3);
  CHECK(contains(read_file(campaign.folder / "plot_data"), ", 20000, "));
  const Control control{folder / "out"};
  CHECK(control.state() == "stopped");
  CHECK(control.number("execs") == 20000);
}

TEST_CASE("ijond gives the same corpus from flags and from a config file") {
  const TemporaryFolder folder;
  const Path target = harness(folder, "tally.c", "a #1 target");
  const Path config = write_file(folder / "ijon.toml",
                                 "\xef\xbb\xbfoutput = 'my #out'\r\njobs = 1\r\nmax-execs = 5\r\n"
                                 "[target.main]\r\ncommand = ['./a #1 target']\r\nseed = 1\r\n");
  CHECK(run({"ijond", "--check", config}).status == 0);
  CHECK_FALSE(fs::exists(folder / "my #out"));
  REQUIRE(run({"ijond", config, "--max-execs", "5000"}).status == 0);
  const Campaign from_file{.folder = folder / "my #out/main"};
  const Campaign from_flags = fuzz(folder / "out", {"--max-execs", "5000"}, {target});
  CHECK(from_file.inputs("queue") == from_flags.inputs("queue"));
  CHECK(from_file.inputs("max") == from_flags.inputs("max"));
}

TEST_CASE("ijond stops with status 3 once a crash is saved") {
  const TemporaryFolder folder;
  const Campaign campaign =
      fuzz(folder / "out", {"--stop-on-crash", "--max-execs", "5000000", "--env", "GATE_ABORTS=1"},
           {harness(folder, "gate.c")});
  CHECK(campaign.outcome.status == 3);
  REQUIRE(campaign.inputs("crashes").size() == 1);
  CHECK(campaign.inputs("crashes")[0].starts_with("sesame!!"));
  CHECK(campaign.number("saved_crashes") == 1);
}

TEST_CASE("ijond goes on past seeds that crash, hang, are empty, long or in subfolders") {
  const TemporaryFolder folder;
  write_file(folder / "seeds/crashing", "crash");
  write_file(folder / "seeds/hanging", "hang");
  write_file(folder / "seeds/nothing", "");
  write_file(folder / "seeds/long", std::string(100, 'L'));
  write_file(folder / "seeds/deep/er/seed", "from below");
  const Campaign campaign =
      fuzz(folder / "out",
           {"-i", folder / "seeds", "--max-len", "16", "-t", "200", "--max-execs", "500"},
           {harness(folder, "tally.c")});
  INFO(campaign.outcome.errors);
  CHECK(campaign.outcome.status == 0);
  CHECK(holds_input(campaign.folder / "crashes", "crash"));
  CHECK(holds_input(campaign.folder / "hangs", "hang"));
  CHECK(holds_input(campaign.folder / "queue", std::string(16, 'L')));
  CHECK(holds_input(campaign.folder / "queue", "from below"));
  for (const char* seed : {"seeds/crashing", "seeds/hanging", "seeds/nothing", "seeds/long"}) {
    CHECK(contains(campaign.outcome.errors, seed));
  }
}

TEST_CASE("ijond stops cleanly on a signal") {
  const TemporaryFolder folder;
  const Path target = harness(folder, "tally.c");
  for (const int signal : {SIGINT, SIGTERM}) {
    RunningDaemon daemon{folder / std::to_string(signal), {"--", target}};
    REQUIRE(daemon.advances());
    CHECK(daemon.stop(signal).status == 0);
    const Stats stats = read_stats(daemon.output() / "default/fuzzer_stats");
    CHECK(std::stoull(stats.at("execs_done")) == daemon.number("execs"));
    CHECK(daemon.number("queue") == list_folder(daemon.output() / "default/queue").size());
  }
}

TEST_CASE("ijond does not wait for a target that hangs while it starts") {
  const TemporaryFolder folder;
  const Words hanging = {"sh", "-c", "echo > \"$0\"; exec sleep 100", folder / "started"};
  for (const bool by_signal : {true, false}) {
    RunningDaemon daemon{folder / "out", Words{"--allow-write", folder.path(), "--"} + hanging};
    REQUIRE(eventually([&] { return std::filesystem::remove(folder / "started"); }));
    if (!by_signal) daemon.order({"stop"});
    // Had it waited, the target would have failed.
    CHECK((by_signal ? daemon.stop(SIGINT) : daemon.wait()).status == 0);
  }
  const Path config = write_file(folder / "ijon.toml",
                                 "[target.slow]\ncommand = ['sleep', '100']\nmax-time = 0.1\n");
  for (const Words& words : {Words{config}, Words{"--max-time", "0.1", "--"} + hanging}) {
    const Outcome outcome = run(Words{"ijond", "-o", folder / "out"} + words);
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.errors, "still starting when --max-time ran out"));
  }
  CHECK_FALSE(std::filesystem::exists(folder / "out"));
}

TEST_CASE("ijond --check refuses a program that a run would not find") {
  const TemporaryFolder folder;
  std::filesystem::create_symlink("/bin/sh", folder / "program");
  const auto check = [&](const std::string& program) {
    return run({"ijond", "--check", "--", program}, {.directory = folder.path()}).status;
  };
  CHECK(check("./program") == 0);
  CHECK(check("sh") == 0);
  CHECK(check("program") == 2);
  CHECK(check("./") == 2);
}

TEST_CASE("ijond goes on when one of several targets fails, and fails when all do") {
  const TemporaryFolder folder;
  const Path config = write_file(folder / "ijon.toml",
                                 "[target.bad]\ncommand = ['./absent']\n"
                                 "[target.good]\ncommand = ['./target']\n");
  CHECK(run({"ijond", config, "-o", folder / "out"}).status == 1);
  harness(folder, "tally.c");
  RunningDaemon daemon{folder / "out", {config}};
  CHECK(daemon.advances("good"));
  CHECK(daemon.state("bad") == "failed");
  fs::copy_file(folder / "target", folder / "absent");
  daemon.order({"resume", "bad"});
  CHECK(daemon.advances("bad"));
  CHECK(daemon.stop().status == 0);
}

TEST_CASE("ijond shares its workers among more targets than it has") {
  const TemporaryFolder folder;
  harness(folder, "gate.c");
  std::string config = "max-execs = 30000\n";
  for (const char name : std::string{"abcde"}) {
    config += std::string{"[target."} + name + "]\ncommand = ['./target']\n";
  }
  RunningDaemon daemon{folder / "out", {"-j", "2", write_file(folder / "ijon.toml", config)}};
  REQUIRE(daemon.wait().status == 0);
  for (const char name : std::string{"abcde"}) CHECK(daemon.number("execs", {name}) == 30000);
}

TEST_CASE("ijond restarts a fork server that is killed, and blames no input") {
  const TemporaryFolder folder;
  RunningDaemon daemon{folder / "out", {"--", harness(folder, "tally.c")}};
  REQUIRE(daemon.advances());
  for (int round = 0; round < 2; ++round) {
    const std::vector<pid_t> killed = children_of(daemon.id());
    REQUIRE_FALSE(killed.empty());
    for (const pid_t child : killed) ::kill(child, SIGKILL);
    REQUIRE(eventually([&] {
      const std::vector<pid_t> now = children_of(daemon.id());
      return std::find_first_of(now.begin(), now.end(), killed.begin(), killed.end()) == now.end();
    }));
    daemon.order({"resume", "default"});  // saves, so that what follows is new
    REQUIRE(daemon.advances());
  }
  CHECK(daemon.stop().status == 0);
  CHECK(daemon.number("crashes") == 0);
  CHECK(daemon.number("hangs") == 0);
}

TEST_CASE("ijond keeps its finds while no file can be written") {
  const TemporaryFolder folder;
  RunningDaemon daemon{folder / "out", {"--", harness(folder, "tally.c")}};
  REQUIRE(daemon.advances());
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit two_bytes{2, usual.rlim_max};
  REQUIRE(::prlimit(daemon.id(), RLIMIT_FSIZE, &two_bytes, nullptr) == 0);
  daemon.order({"add", "default", write_file(folder / "input", "saved late")});
  REQUIRE(
      eventually([&] { return contains(daemon.status().value("trouble", ""), "cannot write"); }));
  CHECK_FALSE(holds_input(folder / "out/default/queue", "saved late"));

  // Now the target cannot start either, for longer than its ten tries take.
  for (const pid_t child : children_of(daemon.id())) ::kill(child, SIGKILL);
  CHECK_FALSE(eventually([&] { return daemon.state() != "running"; }, 8));

  REQUIRE(::prlimit(daemon.id(), RLIMIT_FSIZE, &usual, nullptr) == 0);
  CHECK(eventually([&] { return holds_input(folder / "out/default/queue", "saved late"); }));
  CHECK(daemon.stop().status == 0);
  CHECK(daemon.number("queue") == list_folder(folder / "out/default/queue").size());
}

TEST_CASE("ijond shows a panel on a terminal, in colour unless NO_COLOR is set") {
  const TemporaryFolder folder;
  harness(folder, "tally.c");
  const auto on_terminal = [&](const std::string& no_colour) {
    return run_checked({"script", "-qec", "ijond -j 1 --max-execs 5000 -- ./target", "/dev/null"},
                       {.environment = {{"NO_COLOR", no_colour}, {"TERM", "xterm"}},
                        .directory = folder.path()})
        .output;
  };
  CHECK(contains(on_terminal(""), "\x1b[0m"));
  const std::string plain = on_terminal("1");
  CHECK(contains(plain, "└ tally.c:"));
  CHECK_FALSE(contains(plain, "\x1b[0m"));
}

}  // namespace ijon::test
