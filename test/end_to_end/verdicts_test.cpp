// Status 0 means that every input was judged, and that none failed.
#include <nlohmann/json.hpp>

#include "test/end_to_end/running_daemon.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

using Json = nlohmann::json;

constexpr int has_fault = 3;

struct Judged {
  // Its seeds are one file for each of these inputs, in their order.
  void seed(const Words& inputs) const {
    for (const std::string& input : inputs) write_file(folder / "seeds" / input, input);
  }

  // `HAS(c)` is true in the harness for an input that starts with c.
  Path build(const std::string& body, const Words& flags = {},
             const std::string& name = "target") const {
    const std::string source = R"(
      #include <ijon.h>
      #include <signal.h>
      #include <stdint.h>
      #include <stdlib.h>
      #include <string.h>
      #include <unistd.h>
      #define HAS(c) (n > 0 && d[0] == c)
      char* volatile p;
      volatile int sink;
      struct ijon_log* ijon_shim_log(void);
      int LLVMFuzzerTestOneInput(const uint8_t* d, size_t n) {
        IJON_SET(n ? d[0] : 0);
      )" + body + "\nreturn 0;\n}\n";
    return compile_text(
        folder, source,
        {.flags = Words{"-O1", "-g", "-w", "-fsanitize=fuzzer"} + flags, .name = name});
  }

  Campaign start(const Path& program, const Words& options) const {
    Campaign campaign = fuzz(output, Words{"-i", folder / "seeds"} + options, {program});
    UNSCOPED_INFO(campaign.outcome.errors);
    return campaign;
  }

  [[nodiscard]] Outcome ask(const std::string& what) const {
    return Control(output).attempt({what, "default", "--json"});
  }

  TemporaryFolder folder;
  Path output = folder / "out";
};

TEST_CASE_METHOD(Judged,
                 "verdicts: an input that wrecks its batch is blamed, and the others are judged") {
  const std::string wreck =
      GENERATE("memset(ijon_shim_log(), 0xff, 64);", "kill(getppid(), SIGKILL), pause();");
  CAPTURE(wreck);
  seed({"A", "B", "C", "W", "Z"});
  REQUIRE(start(build(""), {"--max-execs", "5"}).inputs("queue").size() == 5);

  const Path program = build("if (HAS('B')) abort();\nif (HAS('W')) " + wreck);
  const Json failing = Json::parse(ask("regress").output).at("failing");
  REQUIRE(failing.size() == 2);
  CHECK(failing[0]["kind"] == "SIGABRT");
  CHECK(failing[1]["kind"] == "corruption");

  Control(output).order({"distill", "default", folder / "distilled"});
  CHECK(list_folder(folder / "distilled").size() == 3);

  std::filesystem::create_directory(folder / "merged");
  CHECK(run({program, "-merge=1", "merged", "seeds"}, {.directory = folder.path()}).status == 0);
  CHECK(list_folder(folder / "merged").size() == 3);

  std::filesystem::remove_all(output);
  const Campaign campaign = start(program, {"--max-execs", "5"});
  CHECK(campaign.inputs("crashes") == Words{"B", "W"});
  CHECK(campaign.inputs("queue") == Words{"A", "C", "Z"});
}

TEST_CASE_METHOD(Judged, "verdicts: no limit ends a campaign before its last seed has run") {
  const Words limit = GENERATE(Words{"--max-execs", "2"}, Words{"--max-time", "2"});
  seed({"A", "B", "C", "D", "E", "F", "G", "Z"});
  const Path program = build("usleep(400000);\nif (HAS('Z')) abort();");
  const Campaign campaign = start(program, limit + Words{"--stop-on-crash", "--timeout", "60000"});
  CHECK(campaign.outcome.status == has_fault);
  CHECK(campaign.inputs("crashes") == Words{"Z"});
}

TEST_CASE_METHOD(
    Judged, "verdicts: a campaign that is stopped before a seed has its verdict has not passed") {
  seed({"A", "Z"});
  const Path program = build("if (HAS('Z')) pause();");
  RunningDaemon daemon{output, {"-i", folder / "seeds", "--timeout", "600000", "--", program}};
  const auto runs_an_input = [&] {
    const std::vector<pid_t> servers = children_of(daemon.id());
    return !servers.empty() && !children_of(servers.front()).empty();
  };
  REQUIRE(eventually(runs_an_input));
  const Outcome outcome = daemon.stop();
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.errors, "of the seeds and stored inputs did not run"));
}

TEST_CASE_METHOD(Judged,
                 "verdicts: a campaign that is stopped as its target starts has not passed") {
  seed({"A"});
  RunningDaemon daemon{output, {"-i", folder / "seeds", "--", "sleep", "100"}};
  REQUIRE(eventually([&] { return !children_of(daemon.id()).empty(); }));
  const Outcome outcome = daemon.stop();
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.errors, "of the seeds and stored inputs did not run"));
}

TEST_CASE_METHOD(Judged, "verdicts: a seed that is longer than --max-len is judged whole") {
  const std::string bug = GENERATE("abort();", "p = malloc(8), p = 0;");
  seed({"A", "ABCDEFGH"});
  const Path program = build("if (n == 8) " + bug, {"-fsanitize=address"});
  const Campaign campaign =
      start(program, {"--max-len", "4", "--max-execs", "9", "--stop-on-crash"});
  CHECK(campaign.outcome.status == has_fault);
  CHECK(campaign.inputs("crashes") == Words{"ABCDEFGH"});
  CHECK(campaign.inputs("queue") == Words{"A", "ABCD"});
}

TEST_CASE_METHOD(Judged,
                 "verdicts: a first seed that wrecks its batch casts no doubt on the build") {
  seed({"W"});
  const Path program = build("if (HAS('W')) memset(ijon_shim_log(), 0xff, 64);");
  const Campaign campaign = start(program, {"--max-execs", "5"});
  CHECK(campaign.inputs("crashes") == Words{"W"});
  CHECK(!contains(campaign.outcome.errors, "no edges"));
}

TEST_CASE_METHOD(Judged, "verdicts: a crash that comes only once is saved as not repeated") {
  const Words way = GENERATE(Words{}, Words{"--always-fork"});
  const Path program = compile_text(folder, R"(
    #include <fcntl.h>
    #include <stdlib.h>
    #include <unistd.h>
    int main(int count, char** arguments) {
      char byte;
      const int runs = open(arguments[1], O_WRONLY | O_CREAT | O_APPEND, 0600);
      if (read(0, &byte, 1) < 0 || write(runs, "x", 1) < 0) return 1;
      if (lseek(runs, 0, SEEK_CUR) == 50) abort();
    })");
  const Campaign campaign = fuzz(
      output, way + Words{"--max-execs", "500", "--stop-on-crash", "--allow-write", folder.path()},
      {program, folder / "runs"});
  CHECK(campaign.outcome.status == has_fault);
  CHECK(list_folder(campaign.folder / "crashes").at(0).string().ends_with("sig:06,not-repeated"));
  CHECK(Control(output).status().at("reuse").at("off_because") ==
        (way.empty() ? "" : "--always-fork"));
}

TEST_CASE_METHOD(Judged, "verdicts: accepting a fault does not accept another") {
  seed({"A", "X"});
  const Words gate{"--max-execs", "2", "--stop-on-crash"};
  const Path program = build("if (HAS('X')) abort();\nif (HAS('Y')) *p = 0;");
  CHECK(start(program, gate).outcome.status == has_fault);
  const Outcome again = start(program, gate).outcome;
  CHECK(again.status == has_fault);
  CHECK(contains(again.errors, "ijonctl accept default"));
  CHECK(Json::parse(ask("accept").output).at("accepted") == 1);
  CHECK(start(program, gate).outcome.status == 0);
  seed({"Y"});
  CHECK(start(program, gate).outcome.status == has_fault);
  CHECK(start(program, gate).outcome.status == has_fault);
}

TEST_CASE_METHOD(Judged,
                 "verdicts: a merge takes from its control file what it has judged before") {
  seed({"A", "B"});
  const Path program = build("if (HAS('A') && getenv(\"BROKEN\")) abort();");
  const auto merge = [&](const std::string& into, const Environment& environment) {
    std::filesystem::create_directory(folder / into);
    const Outcome outcome = run({program, "-merge=1", "-merge_control_file=control", into, "seeds"},
                                {environment, "", folder.path()});
    CHECK(contains(outcome.errors, " new coverage edges"));
    return list_folder(folder / into).size();
  };
  CHECK(merge("first", {}) == 2);
  seed({"C"});
  write_file(folder / "control", read_file(folder / "control") + "{\"hash\":1,\"feat");
  CHECK(merge("second", {{"BROKEN", "1"}}) == 3);
  write_file(folder / "control", "3\n0\nanother engine's\n");
  CHECK(merge("third", {{"BROKEN", "1"}}) == 2);
}

TEST_CASE_METHOD(Judged, "sanitized: a twin's fault is the target's own") {
  const auto [sanitizer, bug, kind] = GENERATE(table<std::string, std::string, std::string>({
      {"address", "sink = d[n];", "heap-buffer-overflow"},
      {"address", "p = malloc(8), p = 0;", "memory-leak"},
      {"undefined", "sink = INT32_MAX, sink += d[0];", "signed-integer-overflow"},
  }));
  seed({"A"});
  const std::string body = "if (HAS('X') && n > 1 && d[1] == 'Y') " + bug;
  const Path program = build(body);
  const Words gate{"--max-execs", "20000", "--stop-on-crash"};
  CHECK(start(program, gate).outcome.status == 0);

  std::filesystem::remove_all(output);
  const Path twin = build(body, {"-fsanitize=" + sanitizer}, "twin");
  const Words with_twin = gate + Words{"--sanitized", twin};
  CHECK(start(program, with_twin).outcome.status == has_fault);
  const Json fault = Json::parse(ask("crashes").output).at("crashes").at(0);
  CHECK((fault["kind"] == kind || fault["kind"] == "undefined-behavior"));
  CHECK(contains(fault["command"].get<std::string>(), twin.string()));
  CHECK(run({"sh", "-c", fault["command"]}).status != 0);
  CHECK(ask("regress").status == has_fault);
  CHECK(start(program, with_twin).outcome.status == has_fault);

  build("", {"-fsanitize=" + sanitizer}, "twin");
  const Campaign mended = start(program, with_twin);
  CHECK(mended.outcome.status == 0);
  CHECK(Control(output).number("sanitized_runs") > mended.inputs("queue").size());
  CHECK(Control(output).number("sanitized_runs") < Control(output).number("execs") / 4);
}

TEST_CASE_METHOD(Judged, "sanitized: a twin's fault hides no crash that lies behind it") {
  seed({"A", "U", "UX"});
  const std::string body =
      "if (HAS('U')) sink = INT32_MAX, sink += d[0];\nif (HAS('U') && n > 1) *p = 0;";
  start(build(body),
        {"--max-execs", "3", "--sanitized", build(body, {"-fsanitize=undefined"}, "twin")});
  CHECK(Json::parse(ask("crashes").output).at("crashes").size() == 2);
}

TEST_CASE_METHOD(Judged, "verdicts: a seed that frees as much as it leaks has a fault") {
  seed({"A", "L"});
  const Path program = build(
      "static void* volatile kept;\nif (HAS('A') && !kept) kept = malloc(8);\nif (HAS('L')) "
      "free(kept), kept = 0, p = malloc(40), p = 0;",
      {"-fsanitize=address"});
  CHECK(start(program, {"--max-execs", "2", "--stop-on-crash"}).inputs("crashes") == Words{"L"});
}

TEST_CASE_METHOD(Judged, "verdicts: a hang stays one when its diagnosis interrupts it") {
  seed({"A", "H"});
  const Path program = build("if (HAS('H') && pause() < 0) abort();");
  const Words gate{"--max-execs", "2", "--stop-on-hang", "--timeout", "300"};
  CHECK(start(program, gate).outcome.status == has_fault);
  CHECK(contains(start(program, gate).outcome.errors, "hang still happens"));
}

TEST_CASE_METHOD(Judged, "sanitized: a twin with no sanitizer is refused") {
  seed({"A"});
  const Path program = build("");
  const Outcome outcome = start(program, {"--max-execs", "9", "--sanitized", program}).outcome;
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.errors, "has no sanitizer"));
}

}  // namespace
}  // namespace ijon::test
