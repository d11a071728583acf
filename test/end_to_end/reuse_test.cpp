// A program's `main` does in a reused process what it does in a fork, or else it gets forks.
#include <csignal>

#include "search/snapshots/auditor.h"
#include "support/random.h"
#include "test/end_to_end/probe.h"
#include "test/end_to_end/running_daemon.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

Path build_habits(const TemporaryFolder& folder, const Words& flags = {},
                  const Environment& environment = {}) {
  return compile(folder, target_source("habits.c"),
                 {"ijon-cc", Words{"-O1", "-pthread", "-lm"} + flags, environment});
}

struct Pass {
  std::vector<std::uint64_t> digests;
  std::size_t after_another = 0;  // runs in a process that had been put back
};

Pass run_all(Probe& probe, const Batch& batch, bool may_reuse) {
  Pass pass;
  probe.limits.may_reuse = may_reuse;
  probe.limits.most_inputs = 50;
  while (pass.digests.size() < batch.size()) {
    for (const Run& run : probe.executor().run(batch, pass.digests.size(), probe.limits)) {
      pass.digests.push_back(digest_of(run));
      pass.after_another += run.shortcut == Shortcut::reuse && !run.first_in_process ? 1 : 0;
    }
  }
  return pass;
}

TEST_CASE("reuse: a run has exactly the feedback, the ending and the output of a forked one") {
  const auto [environment, flags, arguments] = GENERATE(table<Environment, Words, Words>({
      {{}, {}, {}},
      {{}, {"-static"}, {"@@"}},
      {{{"IJON_EDGES", "calls"}}, {}, {"@@"}},
      {{{"IJON_CC", "gcc"}}, {}, {}},
      {{}, {"-m32"}, {}},
  }));
  CAPTURE(flags, arguments);
  const TemporaryFolder folder;
  const Path output = folder / "output";
  ExecutorOptions options = with_variable("OUTPUT", output);
  options.command.writable = {folder.path()};
  Probe probe(Words{build_habits(folder, flags, environment)} + arguments, options);
  // The fork server loads the unwinder after the first crash, and that moves later blocks.
  REQUIRE(probe("\xfc").signal == SIGABRT);
  Random random{11};
  Batch batch;
  while (batch.size() < 600) {
    Bytes input(random.below(24));
    for (std::uint8_t& byte : input) byte = static_cast<std::uint8_t>(random.next());
    batch.add(input);
  }

  const Pass forked = run_all(probe, batch, false);
  const std::string forked_output = read_file(output);
  std::filesystem::remove(output);
  const Pass reused = run_all(probe, batch, true);
  CHECK(probe.executor().facts().reuse_obstacle.empty());
  CHECK(forked.after_another == 0);
  CHECK(reused.after_another > batch.size() / 2);
  for (std::size_t index = 0; index < batch.size(); index++) {
    CAPTURE(index);
    REQUIRE(reused.digests[index] == forked.digests[index]);
  }
  CHECK(contains(forked_output, "goodbye"));
  CHECK(read_file(output) == forked_output);
}

TEST_CASE("reuse: the process waits through forked runs, but not through one that is to be alone") {
  const TemporaryFolder folder;
  Probe probe({build_habits(folder)});
  Batch batch;
  batch.add(as_bytes("abc"));
  const std::vector<std::uint64_t> digests = run_all(probe, batch, true).digests;
  for (int round = 0; round < 3; round++) {
    const Pass forked = run_all(probe, batch, false);
    const Pass reused = run_all(probe, batch, true);
    CHECK((forked.after_another == 0 && forked.digests == digests));
    CHECK((reused.after_another == 1 && reused.digests == digests));
  }
  CHECK(probe.executor().run_alone(batch[0], probe.limits).shortcut == Shortcut::none);
  CHECK(run_all(probe, batch, true).after_another == 0);
}

TEST_CASE("reuse: a run that cannot be undone has a fork, and so have all after it") {
  const TemporaryFolder folder;
  const Path program = build_habits(folder);
  Batch batch;
  for (const char* input : {"a", "b", "!", "c", "d"}) batch.add(as_bytes(input));
  const std::vector<std::pair<std::string, std::string>> ways = {
      {"thread", "has threads"},
      {"process", "other processes"},
      {"mapping", "changes a mapping"},
      {"descriptors", "uses descriptors"},
      {"signal", "SIGSYS"},
      {"limit", "system call that cannot be undone, number 302"},
  };
  for (const auto& [way, reason] : ways) {
    INFO(way);
    Probe probe({program}, with_variable("WAY", way));
    const Pass reused = run_all(probe, batch, true);
    CHECK(reused.after_another == 1);
    CHECK(reused.digests == run_all(probe, batch, false).digests);
    CHECK(contains(probe.executor().facts().reuse_obstacle, reason));
  }
}

TEST_CASE("reuse: dropping a privilege that the program does not have is no obstacle") {
  const TemporaryFolder folder;
  Probe probe({compile_text(folder,
                            "#include <unistd.h>\nint main(void) { return setregid(getgid(), "
                            "getgid()) + setuid(getuid()); }")});
  Batch batch;
  for (const char* input : {"a", "b", "c"}) batch.add(as_bytes(input));
  CHECK(run_all(probe, batch, true).after_another == 2);
  CHECK(probe.executor().facts().reuse_obstacle.empty());
}

struct Reusing {
  Campaign start(const Path& program, const std::string& way, const Words& options = {}) {
    output = folder / std::to_string(campaigns++);
    return fuzz(output, options + Words{"--max-execs", "2000", "--allow-write", folder.path()},
                {program}, {{{"WAY", way}, {"NOTE", folder / "note"}}});
  }

  [[nodiscard]] nlohmann::json reuse() const { return Control(output).status().at("reuse"); }

  void check_off(const Campaign& campaign, const std::string& reason) const {
    INFO(campaign.outcome.errors);
    CHECK(reuse().at("in_use") == false);
    CHECK(contains(reuse().at("off_because").get<std::string>(), reason));
    CHECK(contains(campaign.outcome.errors, "each input has a fork: "));
    CHECK(campaign.inputs("crashes").empty());
  }

  TemporaryFolder folder;
  Path output;
  int campaigns = 0;
};

TEST_CASE_METHOD(Reusing, "reuse: it is the default, repeats with a seed, and can be turned off") {
  const Path program = build_habits(folder);
  const Campaign campaign = start(program, "", {"--max-len", "8"});
  CHECK(reuse().at("runs") > 500);
  CHECK(reuse().at("off_because").get<std::string>().empty());
  CHECK(start(program, "", {"--max-len", "8"}).inputs("queue") == campaign.inputs("queue"));
  REQUIRE(!campaign.inputs("crashes").empty());
  for (const std::string& input : campaign.inputs("crashes")) {
    CHECK(run({program}, {{}, input}).signal != 0);
  }

  start(program, "plain");
  CHECK(reuse().at("in_use") == true);
  check_off(start(program, "plain", {"--always-fork"}), "--always-fork");
  CHECK(reuse().at("runs") == 0);
}

TEST_CASE_METHOD(Reusing, "reuse: the status says why a program has gone back to forks") {
  const Path program = build_habits(folder);
  check_off(start(program, "thread"), "has threads");
  check_off(start(program, "busy"), "a fork is quicker");
  check_off(start(program, "large"), "too much memory");
  check_off(start(program, "differs"), "behaves differently");
  check_off(start(program, "crashes"), "crashed in a reused process");
  check_off(start(build_habits(folder, {"-fsanitize=thread"}), "plain"), "sanitizer");
}

TEST_CASE_METHOD(Reusing,
                 "reuse: under ASan a run sees its own faults, and none of an earlier run") {
  const Path program = compile_text(folder, R"(
    #include <stdio.h>
    #include <stdlib.h>
    char* volatile kept;
    int main(void) {
      const int first = getchar();
      if (kept) abort();
      char* volatile block = malloc(first == 'B' ? 1 << 20 : 8);
      kept = malloc(16);
      block[first == 'O' ? 8 : 0] = 1;
      free(block);
      /* Several, since the dead stack may still point to the last. */
      for (int left = first == 'L' ? 8 : 0; left > 0; left--) block = malloc(8);
      block = NULL;
      exit(0);
    })",
                                    {.flags = {"-g", "-fsanitize=address,undefined"}});
  const Campaign campaign = start(program, "");
  const std::string obstacle = reuse().at("off_because");
  if (contains(obstacle, "too much memory")) {
    NOT_RUN("this kernel cannot list the pages of a vast mapping");
    return;
  }
  CHECK(obstacle.empty());
  CHECK(reuse().at("runs") > 500);
  std::multiset<char> firsts;
  for (const std::string& input : campaign.inputs("crashes")) firsts.insert(input.at(0));
  CHECK(firsts == std::multiset<char>{'L', 'O'});
}

TEST_CASE_METHOD(Reusing, "reuse: a run that passes the memory limit for a moment is saved") {
  const Path program = compile_text(folder, R"(
    #include <stdio.h>
    #include <stdlib.h>
    int main(void) {
      if (getchar() != 'M') return 0;
      volatile char* block = malloc(24 << 20);
      for (int at = 0; at < 24 << 20; at += 4096) block[at] = 1;
      free((char*)block);
    })");
  const Campaign campaign = start(program, "", {"--memory-limit", "16", "--stop-on-crash"});
  CHECK(campaign.outcome.status == crash_saved);
  CHECK(reuse().at("runs") > 0);
  CHECK(campaign.inputs("crashes").at(0).starts_with("M"));
}

}  // namespace
}  // namespace ijon::test
