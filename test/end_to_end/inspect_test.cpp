// The commands of ijonctl that replay inputs, and the walk-through that shows them.
#include <nlohmann/json.hpp>
#include <sstream>

#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

using Json = nlohmann::json;

Outcome control(const TemporaryFolder& folder, const Words& arguments) {
  return run(Words{"ijonctl", "-o", folder / "out"} + arguments, {.directory = folder.path()});
}

Json listing(const TemporaryFolder& folder, const Words& arguments) {
  const Outcome outcome = control(folder, Words{"--json"} + arguments);
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  return Json::parse(outcome.output);
}

Words lines_of(const std::string& text) {
  std::istringstream stream(text);
  Words lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// The sample's source without its annotation, and with `annotation` before line `before`.
std::string bare_sample(const std::string& name, int before = 0,
                        const std::string& annotation = "") {
  std::string text;
  int number = 0;
  for (const std::string& line :
       lines_of(read_file(source_root() / "samples" / name / (name + ".c")))) {
    if (contains(line, "IJON_") && line.ends_with(");")) continue;
    text += (++number == before ? annotation : "") + line + "\n";
  }
  return text;
}

std::string line_of(const Json& roadblock) {
  return roadblock["source"].at(roadblock["line"].get<int>() - roadblock["first_line"].get<int>());
}

// The page as Chromium has built it.
std::string open_in_browser(const TemporaryFolder& folder, const Path& page) {
  const Outcome outcome = run_checked(
      {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
       "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr",
       "--user-data-dir=" + (folder / "browser").string(), "--dump-dom", page});
  CHECK_FALSE(contains(outcome.errors, "CONSOLE"));
  return outcome.output;
}

void check_suggestion(const std::string& sample, const Words& flags, const std::string& branch) {
  const TemporaryFolder folder;
  const Build build{.flags = Words{"-O2"} + flags};
  fuzz(folder / "out", {"--max-execs", "3000"}, {compile_text(folder, bare_sample(sample), build)});
  const Json first = listing(folder, {"roadblocks", "default"})["roadblocks"].at(0);
  CHECK(contains(line_of(first), branch));
  CHECK(first["hidden_edges"] > 5);
  CHECK(std::filesystem::exists(first["input"].get<std::string>()));
  const Path annotated =
      compile_text(folder, bare_sample(sample, first["line"], first["annotation"]), build);
  const Campaign second =
      fuzz(folder / "second", {"--stop-on-crash", "--max-execs", "5000000"}, {annotated});
  CHECK_FALSE(second.inputs("crashes").empty());
}

TEST_CASE("inspect: following the first roadblock gets through") {
  SECTION("maze") { check_suggestion("maze", {}, "grid[y][x] == '*'"); }
  SECTION("protocol") { check_suggestion("protocol", {"-fsanitize=fuzzer"}, "may_install"); }
  SECTION("scroller") { check_suggestion("scroller", {}, "== 'F'"); }
}

// The sample's own annotation is where this advice puts it.
TEST_CASE("inspect: a string behind a hash is to be annotated elsewhere") {
  const TemporaryFolder folder;
  const Build build{.flags = {"-O2", "-fsanitize=fuzzer"}};
  fuzz(folder / "out", {"--max-execs", "3000"},
       {compile_text(folder, bare_sample("lookup"), build)});
  const Json first = listing(folder, {"roadblocks", "default"})["roadblocks"].at(0);
  CHECK(contains(line_of(first), "entry->hash == hash"));
  CHECK(contains(first["suggestion"].get<std::string>(),
                 "IJON_STRDIST(entry->name, name) where every"));
  CHECK(first["annotation"].get<std::string>().empty());

  const auto note = [&] { return listing(folder, {"roadblocks", "default"}).value("note", ""); };
  CHECK_FALSE(contains(note(), "has changed since this build"));
  std::filesystem::last_write_time(
      folder / "target.c", std::filesystem::file_time_type::clock::now() + std::chrono::hours{1});
  CHECK(contains(note(), "target.c has changed since this build"));
}

TEST_CASE("inspect: with gcc, roadblocks are by function and name a better build") {
  const TemporaryFolder folder;
  const Build build{.flags = {"-fsanitize=fuzzer"}, .environment = {{"IJON_CC", "gcc"}}};
  fuzz(folder / "out", {"--max-execs", "3000"},
       {compile_text(folder, bare_sample("lookup"), build)});
  const Json found = listing(folder, {"roadblocks", "default"});
  CHECK(found["roadblocks"].at(0)["function"] == "find");
  CHECK(contains(found["note"].get<std::string>(), "gcc does not tell"));
  CHECK(control(folder, {"roadblocks", "default", "--limit", "0"}).status == 2);
}

TEST_CASE("inspect: the C++ library and unwinding are no roadblocks") {
  const TemporaryFolder folder;
  const Path program =
      compile_text(folder, R"(#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
std::string shout(const std::string& text) { return text + "!"; }
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::map<std::string, int> counts;
  try {
    counts[shout(std::string(data, data + size))]++;
  } catch (...) {
    for (size_t at = 0; at < size; at++) if (data[at] > 9) puts("a"); else if (data[at]) puts("b");
  }
  if (size == 987654321) puts("long");
  return 0;
})",
                   {.compiler = "ijon-c++", .flags = {"-O1", "-fsanitize=fuzzer"}});
  fuzz(folder / "out", {"--max-execs", "2000"}, {program});
  const Json found = listing(folder, {"roadblocks", "default"})["roadblocks"];
  INFO(found.dump(1));
  REQUIRE(found.size() == 1);
  CHECK(found[0]["line"] == 13);
  CHECK(found[0]["annotation"] == "IJON_CMP(size, 987654321);");
}

TEST_CASE("inspect: trace is exact, and distill keeps each value") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(#include <ijon.h>
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (size_t at = 0; at < size; at++) IJON_SET(data[at] % 8);
  IJON_MAX(-3, UINT64_MAX - size);
  return 0;
})",
                                    {.flags = {"-fsanitize=fuzzer"}});
  const Json trace =
      listing(folder, {"trace", write_file(folder / "input", "aabc"), "--", program});
  CHECK(trace["result"] == "ok");
  CHECK(trace["annotations"][0]["distinct"] == 3);
  CHECK(trace["annotations"][1]["slots"]["-3"].get<std::uint64_t>() == UINT64_MAX - 4);

  const Campaign campaign = fuzz(folder / "out", {"--max-execs", "5000"}, {program});
  const Json result = listing(folder, {"distill", "default", "small"});
  CHECK(result["inputs"] < result["original_inputs"]);
  unsigned values = 0;
  for (const Path& file : list_folder(folder / "small")) {
    for (const unsigned char byte : read_file(file)) values |= 1U << byte % 8;
  }
  CHECK(values == 0xff);
  CHECK(control(folder, {"distill", "default", "small"}).status == 1);
}

TEST_CASE("inspect: one fault is one crash, and its text stays text") {
  const TemporaryFolder folder;
  const Path source = write_file(folder / "<b>a b.c", read_file(target_source("faults.c")));
  const Words flags{"-fsanitize=fuzzer,address"};
  const Path program = compile(folder, source, {.flags = flags});
  fuzz(folder / "out", {"--max-execs", "1"}, {program});
  int number = 0;
  for (const char* input : {"xx!axx", "!b", "!c", "x!d"}) {
    write_file(folder / "out/default/crashes" / ("id:00000" + std::to_string(number++) + ",sig:06"),
               input);
  }
  const Json crashes = listing(folder, {"crashes", "default"})["crashes"];
  REQUIRE(crashes.size() == 2);
  CHECK(crashes[0]["kind"] == "heap-buffer-overflow");
  CHECK(crashes[0]["frames"][0] == "overflow " + source.string() + ":7");
  CHECK(crashes[1]["kind"] == "SIGABRT");
  for (const Json& crash : crashes) {
    CHECK(crash["count"] == 2);
    CHECK(crash["reproducible"] == true);
  }
  CHECK(contains(run({"bash", "-c", crashes[0]["command"].get<std::string>()}).errors,
                 "heap-buffer-overflow"));
  CHECK_FALSE(contains(control(folder, {"crashes", "default"}).output, "\033"));

  // Cutting "!a" would leave another fault.
  listing(folder, {"minimize", write_file(folder / "long", "some!a!ctext"), "--", program});
  CHECK(read_file(folder / "long.min") == "!a");
  CHECK(control(folder, {"minimize", write_file(folder / "fine", "x"), "--", program}).status == 1);

  compile(folder, source, {.flags = flags + Words{"-DMENDED"}});
  const Json mended = listing(folder, {"crashes", "default"})["crashes"].at(1);
  CHECK(mended["reproducible"] == false);
  CHECK(mended["report"] == crashes[0]["report"]);

  REQUIRE(control(folder, {"report", "report.html"}).status == 0);
  const std::string page = open_in_browser(folder, folder / "report.html");
  CHECK(contains(page, "&lt;script&gt;alert(1)"));
  CHECK(contains(page, "&lt;b&gt;a b.c:7"));
  CHECK_FALSE(contains(page, "<script"));
}

TEST_CASE("inspect: the walk-through runs as printed") {
  const TemporaryFolder folder;
  std::filesystem::create_directory_symlink(source_root() / "samples", folder / "samples");
  std::string script = "trap 'ijonctl stop 2> /dev/null || true' EXIT\n";
  bool is_command = false;
  for (const std::string& line : lines_of(read_file(source_root() / "docs/getting-started.md"))) {
    if (line.starts_with("```")) {
      is_command = line == "```sh";
    } else if (is_command) {
      script += line + "\n";
    }
  }
  const Outcome outcome =
      run_checked({"timeout", "200", "bash", "-ec", script}, {.directory = folder.path()});
  for (const char* promise : {"IJON_SET(x, y) before it", "4 distinct", "helping", "SIGABRT"}) {
    CHECK(contains(outcome.output, promise));
  }
  CHECK(run({folder / "maze"}, {.input = read_file(folder / "solution")}).signal == SIGABRT);
  const std::string page = open_in_browser(folder, folder / "report.html");
  for (const char* part :
       {"<svg class=\"map\"", "class=\"curve\"", "class=\"reached\"", "class=\"unreached\"",
        "<aside class=\"site\"", "card crash", "Slowest inputs"}) {
    INFO(part);
    CHECK(contains(page, part));
  }
}

}  // namespace
}  // namespace ijon::test
