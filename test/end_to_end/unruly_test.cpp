// A target that misbehaves costs its own run at most. The inputs are words of targets/unruly.c.
#include <sys/resource.h>

#include <algorithm>
#include <optional>
#include <utility>
#include "test/end_to_end/probe.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

struct Unruly {
  explicit Unruly(const std::string& form, ExecutorOptions options = {})
      : probe(build_as(folder, "unruly.c", form), std::move(options)) {}

  bool is_well() {
    Seen seen = probe("hello");
    return seen.ending == Ending::ok && seen.slots["MAX"]["0"] == "5";
  }
  std::uint64_t report(const std::string& word) {
    return std::stoull(probe(word).slots.at("MIN").at("0"));
  }

  TemporaryFolder folder;
  Probe probe;
};

// A zombie waits only for a parent that is not ours to hurry.
bool has_ended(std::uint64_t id) {
  try {
    const std::string status = read_file("/proc/" + std::to_string(id) + "/status");
    return status.empty() || contains(status, "(zombie)");
  } catch (const std::exception&) {
    return true;
  }
}

TEST_CASE("unruly: a target that overwrites its segment") {
  const std::string form = GENERATE("harness", "stdin", "header");
  Unruly target(form);
  for (const char* word :
       {"smash head", "zero head", "smash control", "zero control", "smash sites", "smash table",
        "smash serial", "smash used", "smash mask", "smash switches"}) {
    CAPTURE(form, word);
    // The header alone maps only the log.
    if (form == "header" && contains(word, "control")) continue;
    REQUIRE(target.is_well());
    CHECK(target.probe(word).ending != Ending::crash);
    CHECK(target.is_well());
  }
  CAPTURE(form);
  CHECK(target.probe("smash and crash").signal == SIGABRT);
  CHECK(target.is_well());
}

TEST_CASE("unruly: a campaign goes on past seeds that overwrite the segment") {
  const TemporaryFolder folder;
  for (const std::string seed : {"hello", "smash head", "smash sites", "smash used", "zero head"}) {
    write_file(folder / "seeds" / seed, seed);
  }
  const Campaign campaign =
      fuzz(folder / "out", {"-i", folder / "seeds", "--max-execs", "1000", "--max-len", "11"},
           build_as(folder, "unruly.c", "harness"));
  CHECK(campaign.outcome.status == 0);
  CHECK(!campaign.inputs("crashes").empty());
  CHECK(campaign.number("execs_done") == 1000);
  // The search may reach the other goals too, and their order depends on the source's path.
  CHECK(std::ranges::any_of(campaign.inputs("max"),
                            [](const auto& input) { return input.size() == 11; }));
}

TEST_CASE("unruly: a target that floods its output or closes its descriptors") {
  const std::string form = GENERATE("harness", "stdin", "header");
  CAPTURE(form);
  Unruly target(form);
  for (const char* word : {"flood", "flood copy"}) CHECK(target.probe(word).ending == Ending::ok);
  CHECK(eventually([&] { return target.report("weigh copy") < mebibyte; }, 10));
  CHECK(target.probe("close").slots["MAX"]["0"] == "5");
  CHECK(target.is_well());
}

TEST_CASE("unruly: a target that leaves children") {
  const std::string form = GENERATE("harness", "stdin");
  CAPTURE(form);
  std::optional<Unruly> target(form);
  const std::uint64_t first = target->report("child");
  // A harness may keep a few while it lives.
  if (form == "harness") target->probe.all(Words(20, "child"));
  CHECK(has_ended(first));
  CHECK(target->is_well());
  const std::uint64_t last = target->report("child");
  target.reset();
  CHECK(eventually([&] { return has_ended(last); }, 10));
}

TEST_CASE("unruly: a target that ignores signals, or stops itself") {
  const std::string form = GENERATE("harness", "stdin", "header");
  CAPTURE(form);
  Unruly target(form);
  const RunLimits patient = std::exchange(target.probe.limits, {std::chrono::milliseconds{20}});
  for (const char* word : {"deaf", "stop"}) CHECK(target.probe(word).ending == Ending::hang);
  target.probe.limits = patient;
  CHECK(target.is_well());
}

TEST_CASE("unruly: a target that asks for too much memory") {
  const std::string form = GENERATE("harness", "stdin", "header");
  CAPTURE(form);
  Unruly target(form, {.memory_limit = 16 * mebibyte});
  CHECK(target.probe("hog").ending == Ending::out_of_memory);
  CHECK(target.probe("ask").ending == Ending::ok);
  CHECK(target.is_well());
}

TEST_CASE("unruly: a harness that leaks is replaced, and no input is blamed") {
  Unruly target("harness", {.memory_limit = 32 * mebibyte});
  // Past three quarters of the limit, and short of all of it.
  for (const Seen& seen : target.probe.all(Words(26, "leak"))) CHECK(seen.ending == Ending::ok);
  Batch batch;
  batch.add(as_bytes("hello"));
  CHECK(eventually(
      [&] {
        return target.probe.executor().run(batch, 0, target.probe.limits)[0].first_in_process;
      },
      10));
}

TEST_CASE("unruly: a crash dumps no core, whatever our own limit") {
  rlimit before{};
  REQUIRE(::getrlimit(RLIMIT_CORE, &before) == 0);
  const rlimit generous{before.rlim_max, before.rlim_max};
  REQUIRE(::setrlimit(RLIMIT_CORE, &generous) == 0);
  Unruly target("stdin");
  ::setrlimit(RLIMIT_CORE, &before);
  CHECK(target.report("core limit") <= 1);
}

TEST_CASE("unruly: a crash that needs earlier inputs is kept with them") {
  const TemporaryFolder folder;
  for (const std::string seed : {"arm", "fire"}) write_file(folder / "seeds" / seed, seed);
  const Campaign campaign = fuzz(folder / "out", {"-i", folder / "seeds", "--max-execs", "10"},
                                 build_as(folder, "unruly.c", "harness"));
  REQUIRE(campaign.inputs("crashes") == Words{"fire"});
  CHECK(contains(list_folder(campaign.folder / "crashes")[0].string(), "needs-earlier:1"));
  CHECK(campaign.inputs("earlier") == Words{std::string("\3\0\0\0arm", 7)});
}

TEST_CASE("unruly: a full /dev/shm is named, at the start and later") {
  const auto with_room = [](const std::string& size) {
    return Words{"unshare",
                 "--user",
                 "--map-root-user",
                 "--mount",
                 "sh",
                 "-c",
                 "mount -t tmpfs -o size=" + size + " tmpfs /dev/shm && exec \"$@\"",
                 "sh"};
  };
  if (run(with_room("64k") + Words{"true"}).status != 0) {
    NOT_RUN("this system permits no private mount");
    return;
  }
  const TemporaryFolder folder;
  const Words target = build_as(folder, "script.c", "harness");
  write_file(folder / "seeds/many", "many:200000");
  for (const char* size : {"64k", "2m"}) {
    const Outcome outcome = run(with_room(size) +
                                Words{"ijond", "-o", folder / size, "-i", folder / "seeds", "-j",
                                      "1", "--max-execs", "10", "--"} +
                                target);
    CAPTURE(size, outcome.errors);
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.errors, "/dev/shm has no room"));
    CHECK(list_folder(folder / size / "default/crashes").empty());
  }
}

}  // namespace
}  // namespace ijon::test
