// Whether what `ijonctl roadblocks` and `ijonctl annotations` say is true.
#include <nlohmann/json.hpp>
#include <set>

#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

using Json = nlohmann::json;

std::string control(const TemporaryFolder& folder, const Words& arguments) {
  return run_checked(Words{"ijonctl", "-o", folder / "out"} + arguments,
                     {.directory = folder.path()})
      .output;
}

Json roadblocks(const TemporaryFolder& folder, const std::string& trial_executions = "0") {
  return Json::parse(
      control(folder, {"roadblocks", "default", "--json", "--trial-execs", trial_executions}));
}

// The one whose line has the comment, or null.
Json named(const Json& listing, const std::string& comment) {
  for (const Json& each : listing["roadblocks"]) {
    const std::string line =
        each["source"].at(each["line"].get<int>() - each["first_line"].get<int>());
    if (contains(line, "/* " + comment + " */")) return each;
  }
  return {};
}

bool advises(const Json& roadblock, const std::string& text) {
  return contains(roadblock.at("suggestion").get<std::string>(), text);
}

void check_ways(const Json& found) {
  CHECK(named(found, "copies").is_null());
  CHECK(named(found, "loop").is_null());
  CHECK(named(found, "cases").at("missing").get<std::set<std::string>>() ==
        std::set<std::string>{"case HALT", "case SWAP"});
  CHECK(named(found, "bound").at("missing") == Json{"machine->depth > 24"});
  CHECK(found["roadblocks"].at(0) == named(found, "pointer"));
}

void check_causes(const Json& found) {
  for (const char* name : {"bound", "unbraced", "call", "guarded", "cases", "pointer"}) {
    INFO(name);
    CHECK(named(found, name).at("cause") == "input");
    CHECK(named(found, name).at("dead_check") == false);
  }
  for (const char* name : {"option", "argument", "callback"}) {
    INFO(name);
    CHECK(named(found, name).at("cause") == "harness");
  }
  CHECK(advises(named(found, "option"), "set_strict()"));
  CHECK(advises(named(found, "argument"), "columns of set_width()"));
  CHECK(named(found, "allocation").at("cause") == "environment");
  CHECK(named(found, "allocation").at("suggestion") ==
        "It needs an allocation to fail. Fuzz with --vary allocations.");
  for (const char* name : {"overflow", "assertion"}) {
    INFO(name);
    CHECK(named(found, name).at("dead_check") == true);
    CHECK(named(found, name).at("patch").get<std::string>().empty());
  }
  CHECK(found["roadblocks"].back()["dead_check"] == true);
}

void check_annotations(const Json& found) {
  CHECK(named(found, "bound").at("annotation") == "IJON_MAX(machine->depth);");
  CHECK(named(found, "call").at("patch").get<std::string>().empty());
  CHECK(advises(named(found, "call"), "mix()"));
  CHECK(named(found, "unbraced").at("annotation").get<std::string>().empty());
  CHECK(contains(named(found, "unbraced").at("patch").get<std::string>(),
                 "{ IJON_CMP(machine->sum, 0x1badc0de);"));
  CHECK(advises(named(found, "guarded"), "if (machine->name != 0) IJON_CMP("));
}

TEST_CASE("advice: each kind of branch gets its way, its cause and a safe patch") {
  const std::string compiler = GENERATE("clang-14", "clang-19");
  INFO(compiler);
  const TemporaryFolder folder;
  const Path source = write_file(folder / "advice.c", read_file(target_source("advice.c")));
  Build build{.flags = {"-O2", "-fsanitize=fuzzer", "-Wall", "-Werror"},
              .environment = {{"IJON_CC", compiler}}};
  const Path program = compile(folder, source, build);
  fuzz(folder / "out", {"--max-execs", "3000", "--no-auto"}, {program});
  const Json found = roadblocks(folder);
  INFO(found.dump(1));
  check_ways(found);
  check_causes(found);
  check_annotations(found);

  const Words inputs = [&] {
    const std::vector<Path> files = list_folder(folder / "out/default/queue");
    return Words(files.begin(), files.end());
  }();
  const std::string before = run_checked(Words{program} + inputs).output;
  run_checked({"patch", "-p1"}, {.input = control(folder, {"roadblocks", "default", "--patch"}),
                                 .directory = folder.path()});
  CHECK(named(roadblocks(folder), "bound").at("patch").get<std::string>().empty());
  compile(folder, source, build);
  CHECK(run_checked(Words{program} + inputs).output == before);
  CHECK_FALSE(contains(roadblocks(folder).dump(), "+#include <ijon.h>"));
  CHECK(contains(roadblocks(folder).dump(), "IJON_MAX(machine->depth) stands before it already"));
}

// After a short campaign on a file of test/targets/, which is copied so that it can be patched.
Json advice_on(const TemporaryFolder& folder, const std::string& name, const Build& build) {
  const Path source = write_file(folder / name, read_file(target_source(name)));
  fuzz(folder / "out", {"--max-execs", "3000", "--no-auto"}, {compile(folder, source, build)});
  return roadblocks(folder);
}

void apply_patch(const TemporaryFolder& folder) {
  const std::string patch = control(folder, {"roadblocks", "default", "--patch", "--limit", "99"});
  run_checked({"patch", "-p1"}, {.input = patch, .directory = folder.path()});
}

Build optimised(const std::string& version) {
  return {.flags = {"-O2", "-fsanitize=fuzzer", "-Wall", "-Werror"},
          .environment = {{"IJON_CC", "clang-" + version}, {"IJON_CXX", "clang++-" + version}}};
}

TEST_CASE("advice: annotations keep the source's types, and their include is under no #if") {
  const TemporaryFolder folder;
  const Build build = optimised(GENERATE("14", "19"));
  const Json found = advice_on(folder, "advice_numbers.c", build);
  INFO(found.dump(1));
  CHECK(advises(named(found, "unsigned quotient"), "(((unsigned int)number) / 3, "));
  CHECK(advises(named(found, "signed remainder"), "(((int)count) % "));
  CHECK(advises(named(found, "signed shift"), "(((int)count) >> 4, "));
  CHECK(advises(named(found, "wide difference"), "(((long long)byte) - ((long long)count))"));
  CHECK(advises(named(found, "wide shift"), "((unsigned long long)1) << (byte & 63)"));
  CHECK(advises(named(found, "signed order"), "IJON_MIN((int)count)"));
  CHECK(advises(named(found, "named count"), "IJON_DIST(marks, MOST_MARKS)"));
  CHECK(advises(named(found, "label"), "one value of many"));
  CHECK(advises(named(found, "one input"), "IJON_CMP("));
  CHECK(named(found, "merged").at("missing") == Json{"sum == 0x7654321"});

  apply_patch(folder);
  CHECK(contains(read_file(folder / "advice_numbers.c"), "#endif\n#include <ijon.h>\n"));
  compile(folder, folder / "advice_numbers.c", build);
}

TEST_CASE("advice: a fixed buffer and a callback that is never set are the harness's") {
  const TemporaryFolder folder;
  const Json found = advice_on(folder, "advice_harness.c", optimised(GENERATE("14", "19")));
  INFO(found.dump(1));
  for (const char* name :
       {"nested", "nameless", "union", "array", "pointed", "room", "room left"}) {
    INFO(name);
    CHECK(named(found, name).at("cause") == "harness");
  }
  CHECK(advises(named(found, "room left"), "the harness fixes at 600"));
  CHECK(named(found, "length").at("cause") == "input");
}

TEST_CASE("advice: C++ is worded as its source has it") {
  const TemporaryFolder folder;
  Build build = optimised(GENERATE("14", "19"));
  build.compiler = "ijon-c++";
  build.flags.emplace_back("-std=c++20");
  const Json found = advice_on(folder, "advice_classes.cpp", build);
  INFO(found.dump(1));
  CHECK(advises(named(found, "captured this"), "IJON_MAX(this->total + more)"));
  CHECK(advises(named(found, "captured copy"), "IJON_MAX(limit)"));
  CHECK(advises(named(found, "captured reference"), "IJON_MAX(sum)"));
  CHECK(advises(named(found, "string"), R"(IJON_STRDIST(this->method.c_str(), "SUBSCRIBE-ALL"))"));
  CHECK(named(found, "method").at("missing") == Json{"this->method.size() > 700000"});
  CHECK(named(found, "unlikely").at("missing") == Json{"sum > 500000"});
  CHECK(named(found, "expected").at("missing") == Json{"sum >> 21 != 0"});
  apply_patch(folder);
  compile(folder, folder / "advice_classes.cpp", build);
}

TEST_CASE("advice: a build without the plugin gives less, and says so") {
  const TemporaryFolder folder;
  const Build build{.flags = {"-O2", "-fsanitize=fuzzer"}, .environment = {{"IJON_PROBES", "0"}}};
  fuzz(folder / "out", {"--max-execs", "1000"},
       {compile(folder, target_source("advice.c"), build)});
  const Json found = roadblocks(folder);
  CHECK_FALSE(found["roadblocks"].empty());
  CHECK(contains(found["note"].get<std::string>(), "no table of branches"));
}

TEST_CASE("advice: a trial tells a suggestion that works from one that does not") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(#include <stdint.h>
#include <stdio.h>
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  int level = 0;
  uint64_t hash = 0;
  for (size_t at = 0; at < size && at < 64; at++) {
    level += (data[at] * 37 + at) % 16 == 0;
    hash = (hash ^ hash >> 29 ^ data[at]) * 0x9e3779b97f4a7c15;
  }
  if (level > 30) puts("high"); /* climb */
  if (hash == 0x123456789abcdef) puts("luck"); /* hash */
  return 0;
})",
                                    {.flags = {"-O1", "-fsanitize=fuzzer"}});
  const Campaign campaign = fuzz(folder / "out", {"--max-execs", "2000", "--no-auto"}, {program});
  const std::vector<std::string> queue = campaign.inputs("queue");
  const Json found = roadblocks(folder, "60000");
  INFO(found.dump(1));
  CHECK(named(found, "climb").at("trial").at("result") == "turned");
  CHECK(named(found, "climb").at("trial").at("execs") == 60000);
  CHECK(named(found, "hash").at("trial").at("result") == "nothing");
  CHECK(
      named(found, "hash").at("suggestion").get<std::string>().starts_with("No trial has helped"));
  CHECK(campaign.inputs("queue") == queue);
}

TEST_CASE("advice: what is advised for a container's state is what is tried") {
  const TemporaryFolder folder;
  const Path source = write_file(folder / "sizes.cpp", R"(#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <string>
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::set<std::string> keys;
  std::size_t peak = 0;
  for (std::size_t at = 0; at + 2 <= size; at += 2) {
    if (data[at] == 'a') keys.emplace(data + at + 1, 1);
    if (keys.size() > peak) peak = keys.size();
    if (data[at] != 'd') continue;
    if (keys.erase(std::string(data + at + 1, 1)) && peak >= 120) std::abort(); /* peak */
  }
  if (keys.size() == 151) std::puts("full"); /* size */
  return 0;
})");
  write_file(folder / "seeds/one", "a1a2a3d1");
  fuzz(folder / "out", {"-i", folder / "seeds", "--max-execs", "1000", "--no-auto"},
       {compile(folder, source, {.compiler = "ijon-c++", .flags = {"-O2", "-fsanitize=fuzzer"}})});
  const Json found = roadblocks(folder, "5000");
  INFO(found.dump(1));
  CHECK(named(found, "peak").at("operands").at(1) == "120");
  for (const auto& [name, call] :
       {std::pair{"peak", "IJON_MAX(peak);"}, {"size", "IJON_DIST(keys.size(), 151);"}}) {
    CHECK(advises(named(roadblocks(folder), name), call));
    const Json roadblock = named(found, name);
    CHECK(advises(roadblock, roadblock.at("trial").at("annotation")));
  }
}

TEST_CASE("advice: a trial keeps its guard, and what no probe can read takes no turn") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define MUCH (size % 2 ? puts("a") : fflush(stdout), size % 3 ? puts("b") : fflush(stderr))
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  char text[65] = {0};
  int level = 0, goal = 31 + size % 2, spaces = 0;
  for (size_t at = 0; at < size && at < 64; at++) {
    text[at] = data[at] & 1;
    level += (data[at] * 37 + at) % 16 == 0;
    spaces += data[at] == ' ';
  }
  if (strcmp(text, "first") == 0)
    MUCH;
  if (strcmp(text, "second") == 0) /* string */
    MUCH;
  if (strcmp(text, "third") == 0)
    MUCH;
  if (spaces > 1 && level > goal) puts("high"); /* guarded */
  return 0;
})",
                                    {.flags = {"-O0", "-fsanitize=fuzzer"}});
  fuzz(folder / "out", {"--max-execs", "2000", "--no-auto"}, {program});
  const Json found = roadblocks(folder, "60000");
  INFO(found.dump(1));
  CHECK(named(found, "string").at("trial").at("result") == "not-tried");
  const Json trial = named(found, "guarded").at("trial");
  CHECK(trial.at("result") == "turned");
  CHECK(contains(trial.at("text").get<std::string>(), "IJON_DIST(level, goal)"));
}

TEST_CASE("advice: crashes mentions hangs") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(#include <unistd.h>
int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  while (size > 0 && data[0] == '!') pause();
  return 0;
})",
                                    {.flags = {"-fsanitize=fuzzer"}});
  fuzz(folder / "out", {"--max-execs", "50000", "-t", "50", "--stop-on-hang"}, {program});
  CHECK(contains(control(folder, {"crashes", "default"}), "1 hang"));
  CHECK(Json::parse(control(folder, {"crashes", "default", "--json"}))["hangs"] == 1);
}

TEST_CASE("advice: an annotation is not called helping unless it is") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(#include <ijon.h>
#include <limits.h>
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  IJON_DIST(size, INT_MAX);
  IJON_SET(size & 1);
  return 0;
})",
                                    {.flags = {"-O2", "-fsanitize=fuzzer"}});
  const auto verdicts = [&](const char* executions) {
    fuzz(folder / "out", {"--max-execs", executions, "--no-auto"}, {program});
    return Json::parse(control(folder, {"annotations", "default", "--json"}))["annotations"];
  };
  CHECK(verdicts("100").at(0)["verdict"] == "new");
  const Json later = verdicts("100000");
  INFO(later.dump(1));
  CHECK(later.at(0).at("verdict") == "stalled");
  CHECK(later.at(0).at("stall") == "far-from-goal");
  CHECK(later.at(1).at("stall") == "never-helped");
  CHECK(later.at(1).at("entries") >= 1);
}

}  // namespace
}  // namespace ijon::test
