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
  CHECK(campaign.inputs("queue") == queue);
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
