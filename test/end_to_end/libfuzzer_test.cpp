// libFuzzer's command line, held against libFuzzer itself.
#include <regex>
#include <set>

#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

namespace fs = std::filesystem;

struct Line {
  std::string fault;  // see switching.c
  Words arguments;
  int status = 0;
  Words said;  // on stderr
};

struct Result {
  Outcome outcome;
  std::set<std::string> files;  // those that it wrote
};

std::set<std::string> files_below(const Path& folder) {
  std::set<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator{folder}) {
    if (entry.is_regular_file()) files.insert(entry.path().lexically_relative(folder));
  }
  return files;
}

Result run_line(const Path& harness, const Line& line) {
  const TemporaryFolder work;
  for (const char* folder : {"corpus", "found"}) fs::create_directory(work / folder);
  write_file(work / "good/1", "a");
  write_file(work / "good/2", "b");
  write_file(work / "good/3", "cc");
  write_file(work / "bad/1", "b");
  write_file(work / "bad/x", "X and more");
  write_file(work / "tokens", "word=\"sesame\"\n");
  const std::set<std::string> before = files_below(work.path());
  Result result{run(Words{harness} + line.arguments,
                    {.environment = {{"FAULT", line.fault},
                                     {"IJON_ALLOW_WRITE", line.fault == "stall" ? "." : ""},
                                     {"ASAN_OPTIONS", "symbolize=0"},
                                     {"UBSAN_OPTIONS", "symbolize=0"}},
                     .directory = work.path()})};
  for (const std::string& file : files_below(work.path())) {
    if (!before.contains(file)) result.files.insert(file);
  }
  return result;
}

// Two searches find different inputs, so only the forms of their names can agree.
std::set<std::string> without_hashes(const std::set<std::string>& files) {
  std::set<std::string> forms;
  for (const std::string& file : files) {
    forms.insert(std::regex_replace(file, std::regex{"[0-9a-f]{40}"}, "HASH"));
  }
  return forms;
}

class BothEngines {
 public:
  explicit BothEngines(const std::string& sanitizers, const std::string& clang = "clang-19") {
    const Words flags{"-O1", "-fsanitize=" + sanitizers};
    const Path source = target_source("switching.c");
    theirs_ = compile(folder_, source, {.compiler = clang, .flags = flags, .name = "theirs"});
    ours_ = compile(folder_, source, {.flags = flags, .name = "ours"});
  }

  // For a line that only runs given inputs: the files have the very same names.
  void agree_exactly(const Line& line) const { compare(line, true); }

  // For a search. Give no corpus to one that meets a fault: what it has kept by then is chance.
  void agree(Line line) const {
    line.arguments = Words{"-seed=1", "-runs=30000"} + line.arguments;
    compare(line, false);
  }

 private:
  void compare(const Line& line, bool is_exact) const {
    const Result theirs = run_line(theirs_, line);
    const Result ours = run_line(ours_, line);
    CAPTURE(line.fault, line.arguments, theirs.outcome.errors, ours.outcome.errors);
    CHECK(theirs.outcome.status == line.status);
    CHECK(ours.outcome.status == line.status);
    if (is_exact) CHECK(ours.files == theirs.files);
    CHECK(without_hashes(ours.files) == without_hashes(theirs.files));
    for (const std::string& words : line.said) {
      CAPTURE(words);
      CHECK(contains(theirs.outcome.errors, words));
      CHECK(contains(ours.outcome.errors, words));
    }
  }

  TemporaryFolder folder_;
  Path theirs_;
  Path ours_;
};

Path build_ours(const TemporaryFolder& folder) {
  return compile(folder, target_source("switching.c"), {.flags = {"-fsanitize=fuzzer"}});
}

TEST_CASE("libFuzzer: a search ends as it does there") {
  const BothEngines both{"fuzzer", GENERATE("clang", "clang-19")};
  both.agree({"",
              {"-print_final_stats=1", "corpus", "good"},
              0,
              {"INITED", "Done ", "stat::number_of_executed_units: "}});
  both.agree({"abort", {}, 77, {"deadly signal", "Test unit written to ./crash-", "Base64: "}});
  both.agree({"abort", {"-artifact_prefix=found/my-", "-error_exitcode=9"}, 9});
  both.agree({"abort", {"-exact_artifact_path=found/it"}, 77});
  both.agree({"null", {}, 1});
  both.agree({"empty", {}, 77});
  both.agree({"exit", {}, 77, {"fuzz target exited"}});
  both.agree({"modify", {}, 77, {"overwrites its const input"}});
}

TEST_CASE("libFuzzer: the flags that shape inputs") {
  const BothEngines both{"fuzzer"};
  both.agree({"long", {"-max_len=8"}, 0});
  both.agree({"long", {"-max_len=9"}, 77});
  both.agree({"binary", {"-only_ascii=1"}, 0});
  both.agree({"binary", {}, 77});
  both.agree({"token", {"-dict=tokens"}, 77});
  both.agree_exactly({"abort", {"-runs=0", "-seed_inputs=good/1,bad/x"}, 77});
}

TEST_CASE("libFuzzer: a sanitizer's faults") {
  const BothEngines both{"fuzzer,address"};
  both.agree({"overflow", {}, 1, {"AddressSanitizer: heap-buffer-overflow"}});
  both.agree({"leak", {}, 77, {"LeakSanitizer: detected memory leaks"}});
  both.agree({"allocate", {"-malloc_limit_mb=100"}, 71, {"out-of-memory"}});
  both.agree_exactly({"leak", {"-runs=0", "bad"}, 77});
  both.agree_exactly({"leak", {"-runs=0", "good"}, 0});
  both.agree_exactly({"overflow", {"-runs=1", "bad/x"}, 1, {"Running: bad/x"}});
}

TEST_CASE("libFuzzer: the limits on time and memory") {
  const BothEngines both{"fuzzer"};
  both.agree({"hang", {"-timeout=1"}, 70, {"timeout after"}});
  both.agree_exactly({"grow", {"-rss_limit_mb=100", "-runs=0", "bad"}, 71, {"out-of-memory"}});
  both.agree_exactly({"", {"-max_total_time=1"}, 0, {"Done "}});
}

TEST_CASE("libFuzzer: running, merging and minimising given inputs") {
  const BothEngines both{"fuzzer"};
  both.agree_exactly({"abort", {"-runs=0", "good"}, 0, {"Done "}});
  both.agree_exactly({"abort", {"-runs=0", "bad"}, 77});
  both.agree_exactly({"abort", {"-runs=7", "good", "bad"}, 77});
  both.agree_exactly({"abort", {"-runs=2", "good/1", "good/2"}, 0, {"Executed good/2 in "}});
  both.agree_exactly({"abort", {"-timeout=5", "bad/x"}, 77});
  both.agree_exactly({"", {"-merge=1", "corpus", "bad"}, 0, {"2 new files"}});
  both.agree_exactly({"abort", {"-merge=1", "corpus", "bad"}, 0, {"1 new files"}});
  both.agree_exactly({"", {"-set_cover_merge=1", "corpus", "bad"}, 0, {"2 new files"}});
  both.agree_exactly({"abort", {"-merge=1", "bad", "bad"}, 0, {"0 new files"}});
  both.agree_exactly(
      {"abort", {"-minimize_crash=1", "-runs=2000", "-exact_artifact_path=least", "bad/x"}, 0});
  both.agree_exactly({"", {"-minimize_crash=1", "-runs=10", "bad/x"}, 1, {"did not crash"}});
}

TEST_CASE("libFuzzer: jobs, forks and wrong usage") {
  const BothEngines both{"fuzzer"};
  both.agree({"", {"-jobs=2", "-workers=2", "corpus"}, 0, {"Job 1 exited with exit code 0"}});
  both.agree({"abort", {"-jobs=1", "-workers=1"}, 1});
  both.agree({"abort", {"-fork=2", "-runs=1000000"}, 77});
  both.agree({"", {"missing"}, 1, {"missing"}});
  both.agree({"", {"-artifact_prefix=missing/"}, 1, {"does not exist"}});
  both.agree({"abort", {"-artifact_prefix=missing/", "-create_missing_dirs=1"}, 77});
  both.agree({"", {"-runs=-1", "-stop_file=tokens"}, 0});
  both.agree({"", {"-dict=missing"}, 1});
  both.agree({"", {"-no_such_flag=1"}, 0, {"unrecognized flag '-no_such_flag=1'"}});
  both.agree({"", {"-help=1"}, 0, {"max_total_time"}});
}

TEST_CASE("libFuzzer: a limit that is passed only once is still a fault") {
  const BothEngines both{"fuzzer"};
  both.agree_exactly({"stall", {"-runs=0", "-timeout=1", "found", "bad"}, 70, {"timeout after"}});
  const TemporaryFolder folder;
  const Campaign campaign =
      fuzz(folder / "out",
           {"--max-execs", "100", "--timeout", "500", "--allow-write", ".", "-i",
            write_file(folder / "seeds/x", "X")},
           {build_ours(folder)}, {.environment = {{"FAULT", "stall"}}, .directory = folder.path()});
  CHECK(contains(campaign.outcome.errors, "a run passed --timeout"));
}

TEST_CASE("libFuzzer: memory that grows over many inputs passes -rss_limit_mb") {
  const TemporaryFolder folder;
  const Result result =
      run_line(build_ours(folder), {"hoard", {"-seed=1", "-runs=10000", "-rss_limit_mb=80"}});
  CHECK(result.outcome.status == 71);
  CHECK(without_hashes(result.files) == std::set<std::string>{"oom-HASH", "oom-HASH.earlier"});
  CHECK_FALSE(contains(result.outcome.errors, "--memory-limit"));
}

TEST_CASE("libFuzzer: the harness exits normally after a search or a merge") {
  const BothEngines both{"fuzzer"};
  both.agree({"farewell", {}, 0, {"farewell"}});
  both.agree_exactly({"farewell", {"-merge=1", "corpus", "bad"}, 0, {"farewell"}});
  const TemporaryFolder folder;
  CHECK(run_line(build_ours(folder), {"last abort", {"-runs=100"}}).outcome.status == 77);
}

TEST_CASE("libFuzzer: earlier inputs go in one file, with the command that runs them") {
  const TemporaryFolder folder;
  const Surroundings there{.environment = {{"FAULT", "late"}}, .directory = folder.path()};
  const Outcome outcome =
      run({build_ours(folder), "-seed=1", "-runs=30000", "-exact_artifact_path=it"}, there);
  CHECK(outcome.status == 77);
  CHECK(fs::is_regular_file(folder / "it.earlier"));
  std::smatch command;
  REQUIRE(std::regex_search(outcome.errors, command, std::regex{"\n(\\(cd .*)"}));
  CHECK(run({"sh", "-c", command[1].str()}, there).status == 128 + SIGABRT);
}

TEST_CASE("libFuzzer: a replay with no flag does not pass a quiet fault") {
  const TemporaryFolder folder;
  const Path harness =
      compile(folder, target_source("switching.c"), {.flags = {"-fsanitize=fuzzer,address"}});
  const auto replay = [&](const std::string& fault, const std::string& variable, const Path& path) {
    return run_line("env", {fault, {variable, harness, path}}).outcome;
  };
  for (const auto& [fault, variable, status] : {std::tuple{"quit", "A=1", 77},
                                                {"exit", "A=1", 3},
                                                {"modify", "A=1", 77},
                                                {"allocate", "IJON_MALLOC_LIMIT=100", 71},
                                                {"swell", "IJON_MEMORY_LIMIT=20", 71}}) {
    CAPTURE(fault);
    const Outcome outcome = replay(fault, variable, "bad/x");
    CHECK(outcome.status == status);
    CHECK(contains(outcome.errors, "ERROR: bad/x"));
    CHECK(replay(fault, variable, "/dev/null").status == 0);
  }
  CHECK(replay("quit", "IJON_STRICT=0", "bad/x").status == 0);
  const Path hidden = write_file(folder / "inputs/.x", "X");
  CHECK(contains(replay("abort", "IJON_STRICT=1", hidden.parent_path()).errors, ".x is hidden"));

  const Result merge = run_line(harness, {"leak", {"-merge=1", "corpus", "bad"}});
  CHECK(merge.outcome.status == 0);
  CHECK(contains(merge.outcome.errors, "bad/x is the first input that leaks"));
  CHECK(without_hashes(merge.files) == std::set<std::string>{"corpus/HASH", "leak-HASH"});
}

TEST_CASE("libFuzzer: a search that can learn nothing says so") {
  const TemporaryFolder folder;
  CHECK(contains(run_line(build_ours(folder), {"reject", {"-runs=5000"}}).outcome.errors,
                 "rejected every mutant"));
  const std::string status = GENERATE("0", "1");
  const Path deaf =
      compile_text(folder, "int main(void) { return " + status + "; }", {.name = "p"});
  CHECK(contains(fuzz(folder / "out", {"--max-execs", "1000"}, {deaf}).outcome.errors,
                 "does not seem to read its input"));
}

TEST_CASE("libFuzzer: colons in options, a missing TMPDIR, and ignored crashes") {
  const TemporaryFolder folder;
  const Path harness = build_ours(folder);
  CHECK(run_line(harness, {"abort", {"-fork=1", "-ignore_crashes=1", "-runs=500", "bad"}})
            .outcome.status == 77);
  CHECK(contains(run_line("env", {"", {"TMPDIR=missing", harness, "-runs=9"}}).outcome.errors,
                 "set TMPDIR"));
  CHECK(contains(run_line(harness, {"", {"-runs=0", "-max_len=1", "good"}}).outcome.errors,
                 "cut to -max_len"));
  write_file(folder / "target.options", "[libfuzzer]\nmax_len: 3\n[env]\nA = b:c\n");
  CHECK(contains(run_line(harness, {"", {"-runs=9"}}).outcome.errors, "up to 3 bytes"));
}

TEST_CASE("_USE_IJON is found in every folder of headers") {
  const TemporaryFolder folder;
  write_file(folder / "headers/note.h", "#ifdef _USE_IJON\nit_is_defined\n#endif\n");
  write_file(folder / "main.c", "#include <note.h>\n");
  for (const Words& start : {Words{"ijon-cc", "-isystem", "headers"},
                             {"ijon-cc", "-isystemheaders"},
                             {"ijon-cc", "-idirafter", "headers"},
                             {"env", "CPATH=headers", "ijon-cc"},
                             {"env", "C_INCLUDE_PATH=headers", "ijon-cc"}}) {
    CAPTURE(start);
    CHECK(contains(run_checked(start + Words{"-E", "main.c"}, {.directory = folder.path()}).output,
                   "it_is_defined"));
  }
}

TEST_CASE("libFuzzer: a folder alone is fuzzed, and the set-up does not reach ijond") {
  const TemporaryFolder folder;
  const Path harness = compile_text(folder, R"(
    #include <stdlib.h>
    #include <sys/resource.h>
    int LLVMFuzzerInitialize(int* count, char*** words) {
      return setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    }
    int LLVMFuzzerTestOneInput(const char* data, size_t size) {
      if (size > 0 && data[0] == 'X') abort();
      return 0;
    })",
                                    {.flags = {"-fsanitize=fuzzer"}});
  write_file(folder / "corpus/a", "a");
  const std::string line = GENERATE(" corpus", " </dev/null");
  const std::string piped = "(" + harness.string() + line + "; echo status $?) 2>&1 | cat";
  CHECK(contains(run({"sh", "-c", piped}, {.directory = folder.path()}).output, "status 77"));
  CHECK(run({"sh", "-c", "printf a | " + harness.string()}).status == 0);
}

TEST_CASE("libFuzzer: what is not done is said") {
  const TemporaryFolder folder;
  const Path harness = build_ours(folder);
  CHECK(contains(run_line(harness, {"", {"-runs=0", "-entropic=0"}}).outcome.errors,
                 "-entropic is not supported"));
  const Outcome slip = run({"ijond", "-only_ascii=1", "--", harness}, {.directory = folder.path()});
  CHECK(slip.status == 2);
  CHECK(contains(slip.errors, "is a flag of libFuzzer"));
}

TEST_CASE("libFuzzer: leaks can be ignored, by the flag or by the sanitizer's option") {
  const TemporaryFolder folder;
  const Path harness =
      compile(folder, target_source("switching.c"), {.flags = {"-fsanitize=fuzzer,address"}});
  const Words search{harness, "-seed=1", "-runs=3000", "bad"};
  const auto status_of = [](const Words& command) {
    return run_line("env", {"leak", command}).outcome.status;
  };
  CHECK(status_of(search) == 77);
  CHECK(status_of(search + Words{"-detect_leaks=0"}) == 0);
  CHECK(status_of(Words{"ASAN_OPTIONS=detect_leaks=0"} + search) == 0);
}

TEST_CASE("libFuzzer: -close_fd_mask silences the harness, and not the report") {
  const TemporaryFolder folder;
  const Path harness = build_ours(folder);
  for (const int mask : {0, 1, 2, 3}) {
    const Outcome outcome =
        run_line(harness, {"talk", {"-close_fd_mask=" + std::to_string(mask), "good/1"}}).outcome;
    CHECK(contains(outcome.output, "on stdout") == ((mask & 1) == 0));
    CHECK(contains(outcome.errors, "on stderr") == ((mask & 2) == 0));
    CHECK(contains(outcome.errors, "Executed good/1"));
  }
}

TEST_CASE("libFuzzer: a seed repeats a search, and ijond need not be on PATH") {
  const TemporaryFolder folder;
  const Path harness = build_ours(folder);
  const Line line{"", {"PATH=/nowhere", harness, "-seed=5", "-runs=5000", "corpus"}};
  const Result first = run_line("env", line);
  CHECK(first.outcome.status == 0);
  CHECK(first.files.size() >= 2);
  CHECK(run_line("env", line).files == first.files);
}

TEST_CASE("libFuzzer: a program with its own main calls LLVMFuzzerRunDriver") {
  const TemporaryFolder folder;
  const std::string flag = GENERATE("-fsanitize=fuzzer", "-fsanitize=fuzzer-no-link");
  const Path harness = compile_text(folder, R"(
    #include <stdint.h>
    #include <stdlib.h>
    int LLVMFuzzerRunDriver(int*, char***, int (*)(const uint8_t*, size_t));
    static int wanted;
    static int test(const uint8_t* data, size_t size) {
      if (size > 0 && wanted && data[0] == wanted) abort();
      return 0;
    }
    int main(int count, char** arguments) {
      wanted = 'X';
      return LLVMFuzzerRunDriver(&count, &arguments, test);
    })",
                                    {.flags = {flag}});
  CHECK(run_line(harness, {"", {"-seed=1", "-runs=30000"}}).outcome.status == 77);
  CHECK(run_line(harness, {"", {"bad/x"}}).outcome.signal == SIGABRT);
  const Campaign campaign =
      fuzz(folder / "out", {"--max-execs", "30000", "--stop-on-crash"}, {harness});
  CHECK(campaign.outcome.status == 3);
}

TEST_CASE("libFuzzer: a custom mutator is told the given --max-len") {
  const TemporaryFolder folder;
  const Path harness = compile_text(folder, R"(
    #include <stdint.h>
    #include <stdlib.h>
    #include <string.h>
    size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t limit, unsigned seed) {
      memset(data, (int)seed, limit);
      return limit;
    }
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
      if (size == 50000) abort();
      return 0;
    })",
                                    {.flags = {"-fsanitize=fuzzer"}});
  const Words options{"--max-execs", "500", "--stop-on-crash", "--max-len", "50000"};
  CHECK(fuzz(folder / "out", options, {harness}).outcome.status == 3);
}

}  // namespace
}  // namespace ijon::test
