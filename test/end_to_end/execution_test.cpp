// Every kind of target gets its inputs, and tells how each run ended.
#include <algorithm>
#include <csignal>
#include <utility>
#include "test/end_to_end/probe.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

Path build_library(const TemporaryFolder& folder, Build build) {
  build.flags = {"-shared", "-fPIC", "-Wl,--no-undefined"};
  build.name = "libscript.so";
  return compile(folder, target_source("script_library.c"), build);
}

// What ijond says of a target that it cannot fuzz.
std::string refusal_of(const Words& target, const Environment& environment = {}) {
  const TemporaryFolder folder;
  const Campaign campaign = fuzz(folder / "out", {"--max-execs", "1000"}, target, {environment});
  CHECK(campaign.outcome.status == 1);
  return campaign.outcome.errors;
}

TEST_CASE("execution: each form of target runs a batch through exits, crashes and hangs") {
  const std::string form =
      GENERATE("harness", "stdin", "file", "loop", "loop file", "in memory", "deferred", "header",
               "header file", "gcc", "gcc stdin", "calls", "context");
  CAPTURE(form);
  const TemporaryFolder folder;
  Probe probe(build_as(folder, "script.c", form));
  std::vector<Seen> seen = probe.all({"a max:123456", "a max:1", "", "a max:2 exit:3",
                                      "a max:3 abort", "a max:4 segv", "a max:5"});
  CHECK(seen[0].slots["MAX"]["0"] == "123456");
  CHECK(seen[2].slots.empty());
  CHECK(seen[2].edges.empty());
  CHECK(seen[1].edges.empty() == form.starts_with("header"));
  int value = 1;
  for (const std::size_t index : {1, 3, 4, 5, 6}) {
    CAPTURE(index);
    CHECK(seen[index].slots["MAX"]["0"] == std::to_string(value++));
    CHECK(seen[index].edges == seen[0].edges);
    if (index == 3) continue;
    CHECK(seen[index].ending == (index == 4 || index == 5 ? Ending::crash : Ending::ok));
  }
  const bool is_harness =
      form == "harness" || form == "gcc" || form == "calls" || form == "context";
  CHECK(seen[3].ending == (is_harness ? Ending::exit : Ending::ok));
  if (!is_harness) CHECK(seen[3].exit_status == 3);
  CHECK(seen[4].signal == SIGABRT);
  CHECK(seen[5].signal == SIGSEGV);
  const Keys in_state = probe("state:1 a").edges;
  CHECK(probe("state:1 a abort").edges == in_state);

  // How many inputs one process takes.
  std::string most;
  for (Seen& each : probe.all(Words(7, "runs"))) most = std::max(most, each.slots["MAX"]["0"]);
  const bool is_loop = form.starts_with("loop") || form == "in memory";
  const bool is_persistent = !is_loop && probe.executor().facts().is_persistent;
  CHECK(most == (is_persistent ? "7" : is_loop ? "3" : "1"));

  const RunLimits patient = std::exchange(probe.limits, {std::chrono::milliseconds{20}});
  for (const Seen& each : probe.all({"spin", "spin"})) CHECK(each.ending == Ending::hang);
  probe.limits = patient;
  CHECK(probe("a").edges == seen[0].edges);
}

TEST_CASE("execution: __AFL_INIT forks after the program's set-up") {
  const TemporaryFolder folder;
  Probe probe(build_as(folder, "script.c", "deferred"), with_variable("AT_START", "b max:1"));
  const Seen seen = probe("a");
  CHECK(seen.edges.size() == 1);
  CHECK(seen.slots.empty());
}

TEST_CASE("execution: every @@ in an argument names the input") {
  const TemporaryFolder folder;
  const Words program = build_as(folder, "script.c", "stdin");
  Probe probe({"sh", "-c", "test -f @@ && exec " + program.front() + " @@"});
  CHECK(probe("max:4").slots["MAX"]["0"] == "4");
}

TEST_CASE("execution: with IJON_CONTEXT an edge counts anew for each caller") {
  const std::string form = GENERATE("context", "calls");
  const TemporaryFolder folder;
  Probe probe(build_as(folder, "script.c", form));
  CHECK(probe("first_caller second_caller").edges.size() == (form == "context" ? 4 : 3));
}

TEST_CASE("execution: a library that is loaded late gives full feedback") {
  const std::string form = GENERATE("harness", "stdin", "gcc stdin", "header");
  CAPTURE(form);
  const TemporaryFolder folder;
  const Build build = form == "header"      ? Build{.compiler = "gcc"}
                      : form == "gcc stdin" ? Build{.environment = {{"IJON_CC", "gcc"}}}
                                            : Build{};
  const std::string call = "library:" + build_library(folder, build).string();
  Probe probe(build_as(folder, "script.c", form));
  std::vector<Seen> seen = probe.all({"close " + call + ":7 abort", call + ":7", call + ":200"});
  CHECK(seen[0].slots["MAX"]["0"] == "7");
  CHECK(seen[2].slots["MAX"]["0"] == "200");
  CHECK(seen[0].cells == seen[1].cells);
  if (form != "header") {
    CHECK(seen[1].edges != seen[2].edges);
    CHECK(probe(call + ":7 abort").edges == probe(call + ":7").edges);
  }
  // The program's state holds in the library.
  CHECK(probe("state:1 " + call + ":7").cells != seen[1].cells);
}

TEST_CASE("execution: a program without the header is fuzzed through its linked library") {
  const TemporaryFolder folder;
  const Path library = build_library(folder, {.compiler = "clang"});
  const Path program = compile_text(folder,
                                    "#include <stdio.h>\nvoid in_library(long);\n"
                                    "int main(void) { in_library(getchar()); }\n",
                                    {.compiler = "gcc", .flags = {library}});
  const Campaign campaign = fuzz(folder / "out", {"--max-execs", "300"}, {program});
  REQUIRE(campaign.inputs("max").size() == 1);
  CHECK(static_cast<std::uint8_t>(campaign.inputs("max")[0].at(0)) > 'a');
}

TEST_CASE("execution: threads that start during initialisation are there in every run") {
  const std::string form = GENERATE("harness", "stdin", "loop", "deferred", "gcc");
  CAPTURE(form);
  const TemporaryFolder folder;
  Probe probe(build_as(folder, "script.c", form), with_variable("AT_START", "start_thread"));
  std::vector<Seen> seen =
      probe.all({"await_thread a max:1", "await_thread a abort", "await_thread b max:2"});
  CHECK(seen[0].ending == Ending::ok);
  CHECK(seen[0].edges.size() == 1);
  CHECK(seen[1].edges == seen[0].edges);
  CHECK(seen[2].edges != seen[0].edges);
  CHECK(seen[2].slots["MAX"]["0"] == "2");
}

TEST_CASE("execution: a sanitizer's finding is a crash") {
  const std::string form = GENERATE("harness", "gcc");
  CAPTURE(form);
  const TemporaryFolder folder;
  // The user's own settings must not hide it.
  Probe probe(build_as(folder, "script.c", form, {"-fsanitize=address,undefined"}),
              with_variable("UBSAN_OPTIONS", "halt_on_error=0:abort_on_error=0"));
  const std::vector<Seen> seen =
      probe.all({"a peek:0", "a peek:1", "a overflow:2147483646", "a overflow:2147483647"});
  CHECK(seen[0].ending == Ending::ok);
  CHECK(seen[1].ending == Ending::crash);
  CHECK(seen[2].ending == Ending::ok);
  CHECK(seen[3].ending == Ending::crash);
  CHECK(seen[1].edges == seen[0].edges);
}

TEST_CASE("execution: ijond saves an input that hangs, and not one that crashes, in hangs") {
  const TemporaryFolder folder;
  for (const std::string seed : {"a", "b spin", "abort"}) write_file(folder / "seeds" / seed, seed);
  const Campaign campaign =
      fuzz(folder / "out", {"-i", folder / "seeds", "-t", "50", "--max-execs", "20"},
           build_as(folder, "script.c", "harness"));
  CHECK(campaign.inputs("hangs") == Words{"b spin"});
  CHECK(campaign.inputs("crashes") == Words{"abort"});
}

TEST_CASE("execution: a target that cannot be fuzzed is refused with cause and remedy") {
  const TemporaryFolder folder;
  CHECK(contains(refusal_of({"true"}), "is not instrumented; build it with ijon-cc"));

  const Environment failing{{"AT_START", "complain exit:7"}};
  for (const char* form : {"harness", "stdin", "header"}) {
    const std::string message = refusal_of(build_as(folder, "script.c", form), failing);
    CAPTURE(form, message);
    CHECK(contains(message, "exit status 7"));
    CHECK(contains(message, "no licence file"));
  }

  std::string header = read_file(source_root() / "include/ijon.h");
  const std::string version = "#define IJON_LAYOUT_VERSION ";
  write_file(folder / "other/ijon.h", header.insert(header.find(version) + version.size(), "99"));
  const Words other{"-include", folder / "other/ijon.h"};
  for (const char* form : {"harness", "header"}) {
    const std::string message = refusal_of(build_as(folder, "script.c", form, other));
    CAPTURE(form, message);
    CHECK(contains(message, "another version of ijon.h (layout 99"));
    CHECK(contains(message, "rebuild it"));
  }
}

}  // namespace
}  // namespace ijon::test
