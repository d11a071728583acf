// Typed tests: in a plain build, under ijond and libFuzzer, and in other people's build systems.
#include <csignal>
#include <nlohmann/json.hpp>
#include <set>

#include "test/end_to_end/running_daemon.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

using Json = nlohmann::json;

constexpr int crash_saved = 3;

Path build(const TemporaryFolder& folder, const Path& source, const std::string& compiler,
           const Words& flags = {}) {
  return compile(
      folder, source,
      {.compiler = compiler,
       .flags = Words{"-std=c++17", "-Wall", "-Wextra", "-pedantic", "-Werror"} + flags});
}

Path build_text(const TemporaryFolder& folder, const std::string& text, const std::string& compiler,
                const Words& flags = {}) {
  return build(folder, write_file(folder / "tests.cpp", text), compiler, flags);
}

// As a failure shows it.
std::string shown(const std::string& test, const Words& lines) {
  std::string text = "    test " + test + "\n";
  for (const std::string& line : lines) text += "    " + line + "\n";
  return text;
}

Outcome fuzz_tests(const TemporaryFolder& folder, const Words& options, const Words& program) {
  return run(
      Words{"ijond", "-j", "1", "--seed", "1", "--no-auto"} + options + Words{"--"} + program,
      {.directory = folder.path()});
}

Json ask(const TemporaryFolder& folder, const Words& command) {
  return Json::parse(
      run_checked(Words{"ijonctl"} + command + Words{"--json"}, {.directory = folder.path()})
          .output);
}

const std::map<std::string, Words>& examples_of_steps() {
  static const std::map<std::string, Words> examples{
      {"cache", {"capacity = 1", R"(put(0, "a"))", "erase(0)"}},
      {"crashes", {"push(false)", "push(true)", "store(index = 1)"}},
      {"handles", {"v1 = open()", "v2 = copy(v1)", "close(v2)", "v3 = copy(v1)"}}};
  return examples;
}

TEST_CASE("typed: each kind of value is drawn, shrunk, shown and read back") {
  const TemporaryFolder folder;
  const Path tests = build(folder, target_source("typed/values.cpp"), "g++");
  const std::map<std::string, Words> examples{
      {"containers", {"keys = {0, 1}", R"(lists = {{"", {0}}})"}},
      {"draws", {"count = 10", "share = 0.25", R"(word = "aa")", R"(mode = "small")"}},
      {"integers", {"low = -5", "high = 1000", "letter = 'a'"}},
      {"made", {"date = {4, 1}"}},
      {"reals", {"wide = 3", "narrow = 1"}},
      {"structs", {"shape = {blue, 3, {{0, false}}}", "status = not_found"}},
      {"texts", {R"(text = "\n")", R"(bytes = "aa")"}},
      {"trees", {"tree = {0, {{0, {}, {0, {}, nullptr}}}, nullptr}"}},
      {"variants", {R"(value = <1>{"", {0, 0}})"}}};
  const Outcome random = run({tests});
  CHECK(random.status == 1);
  CHECK(contains(random.errors, "failed\n  with 125 < 100\n"));
  CHECK_FALSE(contains(random.errors, "test passes"));
  for (const auto& [test, lines] : examples) {
    CAPTURE(random.errors);
    CHECK(contains(random.errors, shown(test, lines)));
    const Outcome replayed = run({tests, write_file(folder / "example.txt", shown(test, lines))});
    CHECK(replayed.status == 1);
    CHECK(contains(replayed.errors, shown(test, lines)));
  }
  CHECK(run({tests, "passes"}).status == 0);
  CHECK(run({tests, "no_such_test"}).status == 2);
}

TEST_CASE("typed: ijond shrinks each test's fault, and its example outlives the bug") {
  const TemporaryFolder folder;
  const Path source = target_source("typed/steps.cpp");
  const Path tests = build(folder, source, "ijon-c++", {"-O1"});
  const Outcome campaign = fuzz_tests(folder, {"--max-execs", "5000"}, {tests});
  REQUIRE(campaign.status == 0);
  CHECK_FALSE(std::filesystem::exists(folder / "ijon-out/default"));
  for (const auto& [test, lines] : examples_of_steps()) {
    const Json crashes = ask(folder, {"crashes", test})["crashes"];
    REQUIRE(crashes.size() == 1);
    CHECK(crashes[0]["example"] == lines);
    CHECK(contains(campaign.errors, test + ":     " + lines.back() + "\n"));
    CHECK(run({"sh", "-c", crashes[0]["command"]}).status != 0);
    CHECK(ask(folder, {"examples", test, "examples"})["examples"][0]["new"] == true);
  }
  CHECK(ask(folder, {"examples", "cache", "examples"})["examples"][0]["new"] == false);
  const Json steps = ask(folder, {"status"})["targets"][2]["steps"];
  CHECK(steps[0]["name"] == "open");
  CHECK(steps[0]["ran"] > 0);
  CHECK(steps[0]["refused"] > 0);
  run_checked({"ijonctl", "report", "report.html"}, {.directory = folder.path()});
  CHECK(contains(read_file(folder / "report.html"), "put(0, &quot;a&quot;)\nerase(0)"));

  // As seeds they fail at once, and each goes to its own test.
  const Outcome seeded = fuzz_tests(folder, {"-o", "seeded", "--max-execs", "1", "--stop-on-crash"},
                                    {tests, "handles", "examples"});
  CHECK(seeded.status == crash_saved);
  CHECK_FALSE(contains(seeded.errors, "rejected"));
  CHECK_FALSE(std::filesystem::exists(folder / "seeded/cache"));

  CHECK(contains(run({tests, folder / "examples"}).errors, "3 failure(s)"));
  build(folder, source, "g++", {"-DMENDED", "-DREORDERED"});
  CHECK(run({tests, folder / "examples"}).status == 0);
}

TEST_CASE("typed: an example is read as people save it, or is refused with its line") {
  const TemporaryFolder folder;
  const Path tests = build(folder, target_source("typed/steps.cpp"), "g++");
  const auto replay = [&](const std::string& text) {
    const Outcome outcome = run({tests, write_file(folder / "a.txt", text)});
    CHECK(outcome.status == 1);
    return outcome.errors;
  };
  CHECK(contains(replay("\xef\xbb\xbf# why\r\n\r\ntest cache\r\n  capacity=0x1 \r\nput( "
                        "0,\"\\x61\" ) # x\r\nerase(0)"),
                 shown("cache", examples_of_steps().at("cache"))));
  CHECK(contains(replay("test cache\ncapacity = 1\nput(0, \"\x1b\")\nerase(0)\n"),
                 R"(put(0, "\x1b"))"));
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"test gone\n", ":1: this program has no test gone"},
           {"cache\n", ":1: an example is UTF-8 text"},
           {"test cache\ncapacity = 65\n", ":2: expected a number from 1 to 64"},
           {"test cache\ncapacity = 1\n\nget(1)\n",
            ":4: there is no step get; the test has put, erase"},
           {"test cache\ncapacity = 1\nput(1)\n", ":3: expected \",\""},
           {"test cache\ncapacity = 1\nerase(1, 2)\n", ":3: expected \")\""},
           {"test cache\ncapacity = 1\nput(4294967296, \"\")\n", ":3: expected a number"},
           {"test cache\ncapacity = 1\nput(1, \"a)\n", ":3: expected"},
           {"test handles\nclose(v7)\n", ":2: no earlier step returns v7"}}) {
    CAPTURE(text);
    CHECK(contains(replay(text), "a.txt" + message));
  }
}

TEST_CASE("typed: comparisons are solved, and each check is a fault of its own") {
  const TemporaryFolder folder;
  const Path tests = build_text(folder, R"(#include <ijon/test.h>
    IJON_TEST(magic, unsigned number, std::string word) {
      IJON_CHECK(number != 0x5eed1234); IJON_CHECK(std::strcmp(word.c_str(), "sesame") != 0);
    })",
                                "ijon-c++", {"-O2"});
  fuzz_tests(folder, {"--max-execs", "30000"}, {tests});
  std::set<Words> examples;
  for (const Json& crash : Json(ask(folder, {"crashes", "magic"})["crashes"]))
    examples.insert(crash["example"].get<Words>());
  CHECK(examples == std::set<Words>{{"number = 1592594996", R"(word = "")"},
                                    {"number = 0", R"(word = "sesame")"}});
}

TEST_CASE("typed: a program's own main runs the tests through one call") {
  const TemporaryFolder folder;
  const std::string test =
      "#include <ijon/test.h>\nIJON_TEST(small, int n) { IJON_CHECK(n < 9); }\n";
  const Path tests =
      build_text(folder, test + "int main() { return 40 + ijon::run_tests(); }\n", "g++");
  CHECK(run({tests}).status == 41);
  // With no shim.
  const Outcome campaign = fuzz_tests(folder, {"--max-execs", "300", "--stop-on-crash"}, {tests});
  CHECK(campaign.status == crash_saved);
  CHECK(contains(campaign.errors, "small: crash saved"));
}

TEST_CASE("typed: each assertion of a test framework is a fault of its own") {
  const TemporaryFolder folder;
  const Words googletest{"-DGOOGLETEST", "-lgtest_main", "-lgtest"};
#if __has_include(<catch2/catch_test_macros.hpp>)
  const Words catch2{"-lCatch2Main", "-lCatch2"};
#else
  const Words catch2{"-lCatch2WithMain"};
#endif
  const Words flags = std::vector{googletest, catch2, Words{"-DDOCTEST"}}.at(GENERATE(0, 1, 2));
  CAPTURE(flags);
  const Path source = target_source("typed/frameworks.cpp");
  const Path tests = build(folder, source, "ijon-c++", Words{"-O0"} + flags);
  const Outcome alone = run({tests});
  CHECK(alone.status == 1);
  CHECK(contains(alone.errors, "    test fails\n    number = "));
  CHECK(contains(alone.errors, " 1 failure(s)"));

  fuzz_tests(folder, {"--max-execs", "3000"}, {tests});
  std::set<Words> examples;
  for (const Json& crash : Json(ask(folder, {"crashes", "fails"})["crashes"]))
    examples.insert(crash["example"].get<Words>());
  CHECK(examples == std::set<Words>{{"number = 9"}, {"number = 200"}});
  CHECK(ask(folder, {"crashes", "passes"})["crashes"].empty());

  if (flags != googletest) return;
  const Outcome unrun = run({build(folder, source, "g++", flags + Words{"-DWITHOUT_CALL"})});
  CHECK(unrun.status == 2);
  CHECK(contains(unrun.errors, "call ijon::run_tests"));
}

TEST_CASE("typed: UBSan's report fails a test, and so do steps that never run") {
  const TemporaryFolder folder;
  const Path tests = build_text(folder, R"(#include <ijon/test.h>
    IJON_TEST(idle) { ijon::steps(ijon::step("never", [] {}).when([] { return false; })); }
    IJON_TEST(shifts, unsigned char bits) { IJON_CHECK((1U << bits) != 3); })",
                                "g++", {"-fsanitize=undefined"});
  const Outcome outcome = run({tests});
  CHECK(contains(outcome.errors, shown("shifts", {"bits = 32"})));
  CHECK(contains(outcome.errors, "idle: none of its steps has run"));
  CHECK(contains(outcome.errors, " 2 failure(s)"));
}

TEST_CASE("typed: a fault is saved before it is shrunk, and a stop only puts that off") {
  const TemporaryFolder folder;
  const Path tests = build_text(folder, R"(#include <ijon/test.h>
    IJON_TEST(slow, int number) {
      if (number != 123456 && access(std::getenv("BRAKE"), F_OK) == 0) usleep(500000);
      IJON_CHECK(number < 1000);
    })",
                                "ijon-c++");
  const Path brake = write_file(folder / "brake", "");
  const Path output = folder / "ijon-out";
  const Surroundings here{.environment = {{"BRAKE", brake}}, .directory = folder.path()};
  const Path seed = write_file(folder / "seed.txt", "test slow\nnumber = 123456\n");
  {
    RunningDaemon daemon(
        output, {"--real-world", "--timeout", "5000", "--stop-on-crash", "--", tests, seed}, here);
    REQUIRE(eventually([&] { return daemon.number("crashes", "slow") == 1; }));
    CHECK(daemon.state("slow") == "running");
    daemon.stop(GENERATE(SIGINT, SIGKILL));
  }
  CHECK(list_folder(output / "slow/unshrunk").size() == 1);

  std::filesystem::remove(brake);
  run_checked({"ijonctl", "examples", "slow", "examples"}, here);
  CHECK(contains(read_file(list_folder(folder / "examples").at(0)), "\nnumber = 1000\n"));
  const Outcome resumed = run({"ijond", "--real-world", "--stop-on-crash", "--", tests}, here);
  CHECK(resumed.status == crash_saved);
  CHECK(contains(resumed.errors, "slow:     number = 1000\n"));
  CHECK(list_folder(output / "slow/crashes").size() == 1);
  CHECK(list_folder(output / "slow/unshrunk").empty());
}

TEST_CASE("typed: libFuzzer finds a fault, of which a plain build gives the example") {
  const TemporaryFolder folder;
  const Path source = source_root() / "samples/cache/cache.cpp";
  const Path tests = build(folder, source, "clang++", {"-fsanitize=fuzzer", "-DIJON_LIBFUZZER"});
  const Outcome fuzzed = run({tests, "-seed=1", "-runs=300000", "-exact_artifact_path=crash"},
                             {.directory = folder.path()});
  REQUIRE(contains(fuzzed.errors, "IJON_CHECK(cache.size() == model.size()) failed"));
  build(folder, source, "g++");
  CHECK(contains(run({tests, folder / "crash"}).errors,
                 "    test cache_matches_a_map\n    capacity = "));
}

TEST_CASE("typed: a few lines of CMake or Meson give a test and a target that fuzzes it") {
  const TemporaryFolder folder;
  write_file(folder / "lock.cpp", "bool opens(unsigned code) { return code == 0x5eed1234; }\n");
  write_file(folder / "tests.cpp",
             "#include <ijon/test.h>\nbool opens(unsigned);\n"
             "IJON_TEST(stays_shut, unsigned code) { IJON_CHECK(!opens(code)); }\n");
  const Surroundings here{
      .environment = {{"IJON_FUZZ_FLAGS", "-j 1 --seed 1 --max-execs 20000 --stop-on-crash"}},
      .directory = folder.path()};
  Words fuzz{"ninja", "-C", "build", "fuzz-tests"};
  Words test{"ctest", "--test-dir", "build", "--output-on-failure"};
  if (GENERATE(true, false)) {
    write_file(
        folder / "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(lock CXX)\nadd_library(lock lock.cpp)\n"
        "enable_testing()\nfind_package(ijon REQUIRED)\nijon_add_test(tests tests.cpp LIBRARIES "
        "lock SANITIZE undefined)\n");
    run_checked({"cmake", "-G", "Ninja", "-S", ".", "-B", "build"}, here);
  } else {
    std::filesystem::create_directory(folder / "subprojects");
    std::filesystem::create_directory_symlink(source_root(), folder / "subprojects/ijon");
    write_file(
        folder / "meson.build",
        "project('lock', 'cpp', default_options: 'cpp_std=c++17')\nsubproject('ijon')\n"
        "tests = executable('tests', 'tests.cpp', 'lock.cpp', dependencies: dependency('ijon'))\n"
        "examples = meson.current_source_dir() / 'examples'\n"
        "test('typed', tests, args: '--examples=' + examples)\n"
        "run_target('fuzz-tests', command: [find_program('ijon-fuzz'), '--sanitize=undefined', "
        "tests, examples])\n");
    run_checked({"meson", "setup", "build"}, here);
    test = {"meson", "test", "-C", "build", "--print-errorlogs"};
  }
  run_checked({"ninja", "-C", "build"}, here);
  run_checked(test, here);
  CHECK(run(fuzz, here).status != 0);
  CHECK(Control(folder / "build/ijon-out/tests").number("sanitized_runs", "stays_shut") > 0);
  const Outcome after = run(test, here);
  CHECK(after.status != 0);
  CHECK(contains(after.output, "code = 1592594996"));
}

TEST_CASE("builds: ccache gives no object that was built under other settings") {
  const TemporaryFolder folder;
  write_file(folder / "a.c", "int twice(int n) { return n > 0 ? 2 * n : 0; }\n");
  const auto object = [&](const std::string& edges) {
    run_checked({"ccache", "ijon-cc", "-Werror", "-c", "a.c"},
                {.environment = {{"CCACHE_DIR", folder / "cache"}, {"IJON_EDGES", edges}},
                 .directory = folder.path()});
    return read_file(folder / "a.o");
  };
  CHECK_FALSE(contains(object("inline"), "trace_pc_guard"));
  CHECK(contains(object("calls"), "trace_pc_guard"));
  CHECK_FALSE(contains(object("inline"), "trace_pc_guard"));
}

}  // namespace
}  // namespace ijon::test
