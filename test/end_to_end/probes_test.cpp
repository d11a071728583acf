// Steering with no rebuild: `ijonctl variables`, `annotate` and `unannotate`.
#include <set>

#include "test/end_to_end/running_daemon.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

using nlohmann::json;

json variables_at(const Control& control, const std::string& place) {
  const Outcome outcome = control.attempt({"variables", "default", place, "--json"});
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  return json::parse(outcome.output);
}

// Its count of values, its least and its most.
json figures_of(const json& listing, const std::string& name) {
  for (const json& variable : listing.at("variables")) {
    if (variable.at("name") == name)
      return {variable.at("distinct"), variable.at("least"), variable.at("most")};
  }
  return "no " + name + " in " + listing.dump();
}

TEST_CASE("probes: variables have their names and values in each kind of build") {
  const auto [compiler, flags] = GENERATE(table<std::string, Words>({
      {"clang-19", {"-O2"}},
      {"clang-19", {"-O0"}},
      {"clang-19", {"-O1", "-fsanitize=address"}},
      {"clang-19", {"-O2", "-m32"}},
      {"clang-14", {"-O2"}},
  }));
  CAPTURE(compiler, flags);
  const TemporaryFolder folder;
  const Path source = target_source("probed.c");
  const Path program = compile(
      folder, source,
      {.flags = flags + Words{"-fsanitize=fuzzer"}, .environment = {{"IJON_CC", compiler}}});
  write_file(folder / "seeds/one", "\1\2\3");
  fuzz(folder / "out", {"-i", folder / "seeds", "--max-execs", "1"}, {program});
  const Control control(folder / "out");

  const json at_exit = variables_at(control, line_of(source, "step's end"));
  CHECK(at_exit.at("note").get<std::string>().empty());
  CHECK(figures_of(at_exit, "machine->level") == json{3, -6, -1});
  CHECK(figures_of(at_exit, "machine->mode") == json{2, 1, 2});
  CHECK(figures_of(at_exit, "machine->small") == json{3, 1, 3});
  CHECK(figures_of(at_exit, "machine->position.x") == json{3, 2, 6});
  CHECK(figures_of(at_exit, "machine->position.speed") == json{3, 0.5, 1.5});
  CHECK(figures_of(at_exit, "machine->dials[2]") == json{2, 0, 1});
  CHECK(figures_of(at_exit, "total") == json{3, 1000, 3000});

  const json in_loop = variables_at(control, line_of(source, "/* no probe */"));
  CHECK(contains(in_loop.at("note").get<std::string>(), "the nearest is at line"));
  // A probe on the loop's own test also sees the values from before the first round.
  const json sums = figures_of(in_loop, "sum");
  const bool sees_start = sums == json{4, 0, 6};
  CHECK((sees_start || sums == json{3, 1, 6}));
  CHECK(figures_of(in_loop, "machine.level") == (sees_start ? json{4, -6, 0} : json{3, -6, -1}));
}

TEST_CASE("probes: containers, optionals and pointers are read as C++ spells them") {
  const Words flags = GENERATE(Words{"-O0"}, Words{"-O2", "-stdlib=libc++"});
  CAPTURE(flags);
  const TemporaryFolder folder;
  const Path source = target_source("probed_classes.cpp");
  const Path program = compile(folder, source,
                               {.compiler = "ijon-c++",
                                .flags = flags + Words{"-std=c++17", "-fsanitize=fuzzer"},
                                .environment = {{"IJON_CXX", "clang++-19"}}});
  write_file(folder / "seeds/one", std::string(300, 'a'));
  fuzz(folder / "out", {"-i", folder / "seeds", "--max-execs", "1"}, {program});
  const Control control(folder / "out");

  const json at_exit = variables_at(control, line_of(source, "feed's end"));
  for (const char* name :
       {"stack_", "table_", "hashed_", "line_", "list_", "bits_", "name_", "impl_->shared->text"}) {
    CAPTURE(name);
    CHECK(figures_of(at_exit, name + std::string(".size()")) == json{300, 1, 300});
  }
  CHECK(figures_of(at_exit, "impl_->wide") == json{8, -4, 3});
  CHECK(figures_of(at_exit, "late_.has_value()") == json{2, 0, 1});
  CHECK(figures_of(at_exit, "late_.value()") == json{2, 299, 300});
  CHECK(figures_of(at_exit, "node_->set") == json{1, 7, 7});
  CHECK(figures_of(at_exit, "node_->skipped").front() == 0);
  CHECK(figures_of(at_exit, "skipped_").front() == 0);
  CHECK(figures_of(at_exit, "set_late_") == json{2, 299, 300});
  const json in_loop = variables_at(control, line_of(source, "/* loop */"));
  CHECK(figures_of(in_loop, "machine.table_.size()").back() == 300);
  CHECK(figures_of(in_loop, "unset").is_string());
}

TEST_CASE("probes: a running maze with no annotation is annotated by name, and gets through") {
  const TemporaryFolder folder;
  const Path source = source_root() / "test/bench/puzzles/maze.c";
  const Path maze = compile(folder, source, {.flags = {"-O2", "-DIJON_OFF", "-fsanitize=fuzzer"}});
  RunningDaemon daemon(folder / "out", {"--no-auto", "--", maze});
  REQUIRE(daemon.advances("default", 500'000));
  REQUIRE(daemon.number("crashes") == 0);

  const std::string place = line_of(source, "IJON_SET(IJON_HASH_INT");
  const Outcome outcome = daemon.attempt({"annotate", "default", place, "IJON_SET(x, y)"});
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.output, "the nearest probe"));
  CHECK(eventually([&] { return daemon.number("crashes") > 0; }));
  CHECK(daemon.annotation_with("IJON_SET(x, y)").value("distinct", 0) > 100);

  daemon.order({"unannotate", "default", place});
  CHECK(daemon.annotations().empty());
  CHECK(daemon.attempt({"unannotate", "default", place}).status == 1);
  CHECK(daemon.advances());
}

TEST_CASE("probes: expressions are computed as in C, and never trap") {
  const TemporaryFolder folder;
  const std::string place = line_of(target_source("probed.c"), "/* loop */");
  RunningDaemon daemon(folder / "out",
                       {"--no-auto", "--max-len", "1", "--", harness(folder, "probed.c")});
  REQUIRE(daemon.advances());
  // An input of one byte leaves `sum` at 3 at most, and position.x at 2.
  const std::vector<std::pair<std::string, json>> cases = {
      {"IJON_MAX(1 + sum * 10 - (7 - 2) % 3)", 29},
      {"IJON_MIN(machine.level / 2 << 1)", -2},
      {"IJON_MAX(sum / 0 + sum % (machine.position.x - 2))", 0},
      {"IJON_MAX((-9223372036854775807 - 1) / -1 < 0)", 1},
      {"IJON_MAX((sum >= 3 && sum != 4) + (sum > 3 || !sum) + (uint8_t)~0 + 'a')", 353},
      {"IJON_MAX((long)(machine.position.speed * 5))", 2},
      {"IJON_MAX(static_cast<unsigned char>(-1) + (std::int8_t)255 + bool(sum + 2) + true)", 256},
      {"IJON_MAX((long long)false + (nullptr == NULL) + (unsigned short)-1)", 65536},
      {"IJON_DIST(sum, 0x10)", 13},
      {"IJON_MIN(IJON_GAP(sum, >, 9) + IJON_COARSE(23, 2))", 23},
  };
  for (const auto& each : cases) daemon.order({"annotate", "default", place, each.first});
  for (const auto& each : cases) {
    CAPTURE(each.first);
    CHECK(eventually(
        [&] { return daemon.annotation_with(each.first)["slots"] == json{{"0", each.second}}; },
        20));
  }
  CHECK(daemon.number("crashes") == 0);

  const auto refusal = [&](const std::string& where, const std::string& text, int status) {
    const Outcome outcome = daemon.attempt({"annotate", "default", where, text});
    CHECK(outcome.status == status);
    return outcome.errors;
  };
  const std::string unknown = refusal(place, "IJON_SET(summ)", 1);
  CHECK(contains(unknown, "summ: unknown in LLVMFuzzerTestOneInput, or optimised away"));
  CHECK(contains(unknown, "machine.level"));
  CHECK(contains(refusal(place, "IJON_SET(abort())", 2), "cannot be called"));
  CHECK(contains(refusal(place, "IJON_SET(machine.at(1))", 2), "cannot be called"));
  CHECK(contains(refusal(place, "IJON_SET(machine.front())", 1), "No function is called"));
  CHECK(contains(refusal(place, "IJON_SET(sum == MOST)", 1), "no macros or enumerators"));
  CHECK(contains(refusal(place, "IJON_SET(static_cast<Mode>(sum))", 2), "built-in type"));
  CHECK(contains(refusal("probes.c:1", "IJON_SET(sum)", 1), "did you mean probed.c?"));
  CHECK(contains(refusal("probed.c", "IJON_SET(sum)", 2), "FILE:LINE"));
}

TEST_CASE("probes: a line that would not compile at its place is marked") {
  const TemporaryFolder folder;
  const Path source = write_file(folder / "marked.cpp", R"(#include <cstdint>
#include <optional>
#include <string>
int early;
class Base {
  int secret_ = 0;
 protected:
  int shared_ = 0;
};
class Counter : public Base {
  int own_ = 0;
 public:
  std::optional<std::string> name = "abc";
  void step() {
    own_++, early++;
  } /* inside */
};
int late;
namespace other { int apart; }
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t*, std::size_t size) {
  Counter counter;
  for (std::size_t at = 0; at < size; at++) counter.step(); /* outside */
  return 0;
})");
  const Path program =
      compile(folder, source,
              {.compiler = "ijon-c++", .flags = {"-O0", "-std=c++17", "-fsanitize=fuzzer"}});
  RunningDaemon daemon(folder / "out", {"--no-auto", "--max-len", "2", "--", program});
  REQUIRE(daemon.advances());
  const std::vector<std::array<std::string, 3>> cases = {
      {"/* inside */", "IJON_SET(own_, shared_, early, name->length(), name->empty())", ""},
      {"/* inside */", "IJON_SET(secret_)", "secret_ is not public"},
      {"/* inside */", "IJON_SET(late)", "late is defined further down"},
      {"/* outside */", "IJON_SET(early, late)", ""},
      {"/* outside */", "IJON_SET(counter.own_)", "counter.own_ is not public"},
      {"/* outside */", "IJON_SET(counter.shared_)", "counter.shared_ is not public"},
      {"/* outside */", "IJON_SET(apart)", "apart belongs to another function, class or namespace"},
  };
  for (const auto& [place, text, why] : cases)
    daemon.order({"annotate", "default", line_of(source, place), text});
  std::set<std::string> wanted;
  for (const auto& [place, text, why] : cases)
    wanted.insert(text + (why.empty() ? ";" : "; /* cannot be pasted: " + why + " */"));
  std::set<std::string> lines;
  REQUIRE(eventually([&] { return daemon.annotations().size() == cases.size(); }, 20));
  for (const json& each : daemon.annotations()) lines.insert(each.value("annotation", ""));
  CHECK(lines == wanted);
}

TEST_CASE("probes: an annotation lasts through a restart, and a rebuild that moves its line") {
  const TemporaryFolder folder;
  const std::string text = read_file(target_source("probed.c"));
  const Build build{.flags = {"-O2", "-fsanitize=fuzzer"}};
  const Words options{"--max-len", "4"};
  const Path program = compile_text(folder, text, build);
  const std::string place = line_of(folder / "target.c", "/* loop */");
  json before;
  {
    RunningDaemon daemon(folder / "out", options + Words{"--no-auto", "--", program});
    REQUIRE(daemon.advances());
    daemon.order({"annotate", "default", place, "IJON_SET(sum)"});
    REQUIRE(eventually(
        [&] { return (before = daemon.annotation_with("IJON_SET(sum)"))["distinct"] == 13; }));
    daemon.stop();
  }
  compile_text(folder, "\n\n\n" + text, build);
  fuzz(folder / "out", options + Words{"--max-execs", "1"}, {program});
  json after = Control(folder / "out").annotation_with("IJON_SET(sum)");
  CHECK(after["distinct"] == 13);
  CHECK(after["finds"] == before["finds"]);
  CHECK(after["line"] == before["line"].get<int>() + 3);

  compile_text(folder, "#define sum renamed\n" + text, build);
  const Campaign renamed = fuzz(folder / "out", options + Words{"--max-execs", "1"}, {program});
  CHECK(contains(renamed.outcome.errors,
                 "no probe of this build has the variables of IJON_SET(sum)"));
}

TEST_CASE("probes: a pointer that the program would not follow causes no crash") {
  const TemporaryFolder folder;
  const Words flags = GENERATE(Words{"-DDANGLING"}, Words{"-DDANGLING", "-fsanitize=address"});
  RunningDaemon daemon(folder / "out", {"--", harness(folder, "probed.c", "target", flags)});
  REQUIRE(daemon.advances());
  daemon.order({"annotate", "default", line_of(target_source("probed.c"), "/* dangling */"),
                "IJON_SET(gone->level)"});
  CHECK(daemon.advances("default", 20'000));
  CHECK(daemon.number("crashes") == 0);
}

TEST_CASE("probes: one that is reading does not hide another thread's crash") {
  const TemporaryFolder folder;
  const Path trigger = folder / "trigger";
  const Words flags{"-DHAZARD=0", "-DTRIGGER=\"" + trigger.string() + "\"", "-lm"};
  RunningDaemon daemon(folder / "out", {"--allow-write", folder.path(), "--no-auto", "--",
                                        harness(folder, "probed_hazards.c", "target", flags)});
  REQUIRE(daemon.advances());
  daemon.order({"annotate", "default", line_of(target_source("probed_hazards.c"), "/* spin */"),
                "IJON_MAX(seen->count + seen->count + seen->count + seen->count)"});
  REQUIRE(daemon.advances());
  for (int crash = 0; crash < 8; crash++) {
    write_file(trigger, "");
    REQUIRE(eventually([&] { return !std::filesystem::exists(trigger); }));
  }
  REQUIRE(daemon.advances());
  CHECK(eventually([&] { return daemon.number("crashes") > 0; }));
}

TEST_CASE("probes: a bad pointer is no crash in a thread, or with the program's own handler") {
  const TemporaryFolder folder;
  const Words flags{GENERATE("-DHAZARD=1", "-DHAZARD=2"), "-lm"};
  RunningDaemon daemon(folder / "out",
                       {"--no-auto", "--", harness(folder, "probed_hazards.c", "target", flags)});
  REQUIRE(daemon.advances());
  daemon.order({"annotate", "default", line_of(target_source("probed_hazards.c"), "/* spin */"),
                "IJON_SET(seen->count)"});
  CHECK(daemon.advances());
  CHECK(daemon.advances());
  CHECK(daemon.number("crashes") == 0);
}

TEST_CASE("probes: the program's floating-point traps and flags are left alone") {
  const TemporaryFolder folder;
  const Words flags{"-DHAZARD=3", GENERATE("-m64", "-m32"), "-lm"};
  RunningDaemon daemon(folder / "out",
                       {"--no-auto", "--", harness(folder, "probed_hazards.c", "target", flags)});
  REQUIRE(daemon.advances());
  const std::string text = "IJON_MAX(level * level * level > 0)";
  daemon.order(
      {"annotate", "default", line_of(target_source("probed_hazards.c"), "level's end"), text});
  CHECK(eventually([&] { return daemon.annotation_with(text)["slots"] == json{{"0", 1}}; }, 20));
  CHECK(daemon.number("crashes") == 0);
}

TEST_CASE("probes: a build with none works, and one line says what is off") {
  const TemporaryFolder folder;
  const Environment environment =
      GENERATE(Environment{{"IJON_CC", "gcc"}}, Environment{{"IJON_PROBES", "0"}});
  const Path program = compile(folder, target_source("probed.c"),
                               {.flags = {"-O1", "-fsanitize=fuzzer"}, .environment = environment});
  const Campaign campaign = fuzz_with_auto(folder / "out", {"--max-execs", "200000"}, {program});
  CHECK(campaign.outcome.status == 0);
  CHECK(contains(campaign.outcome.errors, "the program has no probes"));
  CHECK(contains(Control(folder / "out").attempt({"variables", "default", "probed.c:1"}).errors,
                 "no probes"));
}

}  // namespace
}  // namespace ijon::test
