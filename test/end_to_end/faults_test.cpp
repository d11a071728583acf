// Each kind of fault is found, is told from the others, and comes back by its command.
#include <nlohmann/json.hpp>
#include <set>

#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

using Json = nlohmann::json;

constexpr int new_fault = 3;
const std::string asan = "-fsanitize=address";

// A target in a folder whose name a shell would misread. Its faults start at the seed "X".
struct Faulty {
  Faulty() { seed({"a", "X"}); }

  void seed(const Words& inputs) const {
    for (const std::string& input : inputs) write_file(folder / "seeds" / input, input);
  }
  void program(const std::string& text, const Words& flags = {}) {
    std::string source;
    for (const std::string name : {"assert", "ijon", "pthread", "signal", "stdint", "stdio",
                                   "stdlib", "string", "sys/mman", "sys/wait", "unistd"}) {
      source += "#include <" + name + ".h>\n";
    }
    source += "char* volatile p;\nvolatile int sink;\n" + text + "\n";
    command = {compile_text(folder, source, {.flags = Words{"-O1", "-g", "-w"} + flags})};
  }
  void harness(const std::string& body, const Words& flags = {}, const std::string& before = "") {
    program(before +
                "\nint LLVMFuzzerTestOneInput(const uint8_t* d, size_t n) {\nif (!n) return 0;\n" +
                body + "\nreturn 0;\n}",
            flags + Words{"-fsanitize=fuzzer"});
  }
  int fuzz_with(const Words& options, const std::string& executions = "100") {
    last =
        fuzz(output, Words{"-i", folder / "seeds", "--max-execs", executions} + options, command);
    UNSCOPED_INFO(last.outcome.errors);
    return last.outcome.status;
  }
  int gate(const Words& options = {}) { return fuzz_with(options + Words{"--stop-on-crash"}); }
  [[nodiscard]] Outcome ask(const std::string& what) const {
    return run({"ijonctl", "-o", output, what, "default", "--json"});
  }
  [[nodiscard]] Json faults() const { return Json::parse(ask("crashes").output)["crashes"]; }

  // There is one fault, of that kind, and its command fails in a fresh shell.
  Json check_only_fault(const std::string& kind) const {
    const Json all = faults();
    CAPTURE(all.dump(1));
    REQUIRE(all.size() == 1);
    CHECK(all[0]["kind"] == kind);
    CHECK(all[0]["reproducible"] == true);
    const Outcome replay = run({"env", "-i", "sh", "-c", all[0]["command"]}, {.directory = "/"});
    CAPTURE(replay.errors);
    CHECK(replay.status != 0);
    CHECK(replay.status != 127);
    CHECK(std::filesystem::exists(all[0]["input"].get<std::string>()));
    return all[0];
  }

  TemporaryFolder folder;
  Path output = folder / "it's $(false) \"out\"";
  Words command;
  Campaign last;
};

const std::string leak_on_x = "{ p = malloc(8); p = 0; }";

TEST_CASE_METHOD(Faulty, "faults: a leak in a harness, an AFL++ loop and a program") {
  const std::string sanitizer = GENERATE("-fsanitize=address", "-fsanitize=leak");
  SECTION("harness") { harness("if (d[0] == 'X') " + leak_on_x, {sanitizer}); }
  SECTION("loop") {
    program("int main() { while (__AFL_LOOP(100)) if (getchar() == 'X') " + leak_on_x + "}",
            {sanitizer});
  }
  SECTION("program") {
    program("int main() { if (getchar() == 'X') " + leak_on_x + "}", {sanitizer});
  }
  CHECK(gate({"--ignore-fault", "leak"}) == 0);
  std::filesystem::remove_all(output);
  CHECK(gate() == new_fault);
  CHECK(!check_only_fault("memory-leak")["frames"].empty());
}

TEST_CASE_METHOD(Faulty, "faults: a harness must not exit or write to its input") {
  const auto [statement, kind] = GENERATE(table<std::string, std::string>(
      {{"exit(0)", "exit"}, {"_exit(0)", "exit"}, {"*(volatile char*)d = 0", "modified-input"}}));
  harness("if (d[0] == 'X') " + statement + ";", {asan});
  CHECK(gate({"--ignore-fault", kind, "--ignore-fault", "leak"}) == 0);
  std::filesystem::remove_all(output);
  CHECK(gate() == new_fault);
  const Json fault = check_only_fault(kind);
  CHECK(fault["frames"].empty() == (statement == "_exit(0)"));
  harness("", {asan});
  CHECK(run({"sh", "-c", fault["command"]}).status == 0);
}

TEST_CASE_METHOD(Faulty, "faults: each place that writes to the input is one") {
  seed({"Xa", "Y"});
  harness(
      "if (n > 1) sink++;\nif (d[0] == 'X') *(volatile char*)d = 0;\n"
      "if (d[0] == 'Y') memset((char*)d, 1, n);",
      GENERATE(Words{}, Words{asan}));
  fuzz_with({}, "4");
  CHECK(last.inputs("crashes") == Words{"X", "Y"});
  CHECK(faults().size() == 2);
}

TEST_CASE_METHOD(Faulty, "faults: a child's fault is seen where no handler can run") {
  const std::string before = R"(
    void pass(int s) {}
    void block(void) { sigset_t all; sigfillset(&all); sigprocmask(SIG_BLOCK, &all, 0); }
    void peek(void) { siginfo_t i; syscall(SYS_waitid, P_ALL, 0, &i, WEXITED | WNOWAIT, 0); })";
  const auto [child, parent, link, status] = GENERATE(table<std::string, std::string, Words, int>({
      {"block(), *p = 1", "wait(0)", {asan}, new_fault},
      {"block(), *p = 1", "waitpid(c, 0, 0)", {"-static"}, new_fault},
      {"block(), *p = 1", "peek()", {}, new_fault},
      {"signal(SIGABRT, pass), abort()", "waitid(P_PID, c, 0, WEXITED)", {}, new_fault},
      {"kill(getpid(), SIGSTOP)",
       "waitpid(c, 0, WUNTRACED), kill(c, SIGABRT), kill(c, SIGCONT), wait(0)",
       {},
       0},
  }));
  CAPTURE(child, parent);
  harness("if (d[0] == 'X') { int c = fork(); if (!c) " + child + ", _exit(0); " + parent + "; }",
          link, "#include <sys/syscall.h>" + before);
  CHECK(fuzz_with({"--stop-on-crash"}, "2") == status);
}

TEST_CASE_METHOD(Faulty, "faults: a write to the input hides no leak of another input") {
  seed({"Y"});
  harness("if (d[0] == 'X') " + leak_on_x + "\nif (d[0] == 'Y') *(volatile char*)d = 0;", {asan});
  fuzz_with({}, "3");
  std::set<std::string> kinds;
  for (const Json& fault : faults()) kinds.insert(fault["kind"].get<std::string>());
  CHECK(kinds == std::set<std::string>{"memory-leak", "modified-input"});
}

TEST_CASE_METHOD(Faulty, "faults: the command for _exit keeps a constructor's threads") {
  harness("if (d[0] == 'X') { for (sink = 0; !sink;); _exit(0); }", {},
          "void* spin(void* unused) { for (;; usleep(100)) sink = 1; }\n"
          "__attribute__((constructor)) void start(void) { pthread_t t; pthread_create(&t, 0, "
          "spin, 0); }");
  CHECK(gate() == new_fault);
  check_only_fault("exit");
}

TEST_CASE_METHOD(Faulty, "faults: without debug information, the shim's frames are not blamed") {
  const auto [statement, kind] = GENERATE(table<std::string, std::string>(
      {{"exit(0)", "exit"}, {"free(p = malloc(1 << 26))", "out-of-memory"}}));
  harness("if (d[0] == 'X') culprit();", {asan, "-g0"},
          "__attribute__((noinline)) void culprit(void) { " + statement + "; sink++; }");
  CHECK(gate({"--malloc-limit", "60"}) == new_fault);
  CHECK(check_only_fault(kind)["frames"].at(0).get<std::string>().starts_with("culprit "));
}

TEST_CASE_METHOD(Faulty, "faults: trace shows those that do not end a run") {
  const auto [statement, kind, cause] = GENERATE(table<std::string, std::string, std::string>(
      {{leak_on_x, "leak", "leaked memory"},
       {"*(volatile char*)d = 0;", "modified-input", "wrote to its input"}}));
  harness("if (d[0] == 'X') " + statement, {asan});
  const auto trace = [&](const std::string& seed, const Words& options) {
    return run(Words{"ijonctl", "trace", folder / "seeds" / seed} + options + Words{"--"} +
               command);
  };
  CHECK(trace("X", {}).output.starts_with("crash (" + cause + ")"));
  const Outcome ignored = trace("X", {"--ignore-fault", kind});
  CHECK(ignored.output.starts_with("ok"));
  CHECK(ignored.errors.empty());
  const Outcome sound = trace("a", {"--max-len", "9"});
  CHECK(sound.output.starts_with("ok"));
  CHECK(contains(sound.errors, "--max-len is for a search, and has no effect on trace"));
}

TEST_CASE_METHOD(Faulty, "faults: regress gives a command for an entry that needs earlier ones") {
  harness("if (d[0] == 'X') sink++;");
  REQUIRE(gate() == 0);
  harness("if (++sink == 2) abort();");
  const Json failing = Json::parse(ask("regress").output)["failing"];
  REQUIRE(!failing.empty());
  CHECK(run({"sh", "-c", failing[0]["command"]}).status != 0);
}

TEST_CASE_METHOD(Faulty,
                 "faults: memory past the limit, however it was mapped and however briefly") {
  const std::string touch =
      "{ p = mmap(0, 1 << 26, 3, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0); munmap(p, 1 << "
      "26); }";
  SECTION("harness") { harness("if (d[0] == 'X') " + touch); }
  SECTION("program") { program("int main() { if (getchar() == 'X') " + touch + "}"); }
  SECTION("one allocation") { harness("if (d[0] == 'X') free(p = malloc(1 << 26));", {asan}); }
  CHECK(gate({"--memory-limit", "60"}) == new_fault);
  check_only_fault("out-of-memory");
}

TEST_CASE_METHOD(Faulty, "faults: a kill that we did not send") {
  harness("if (d[0] == 'X') raise(SIGKILL);");
  CHECK(gate() == new_fault);
  check_only_fault("out-of-memory");
}

TEST_CASE_METHOD(Faulty, "faults: a negative size") {
  harness("if (d[0] == 'X') free(p = malloc(sink - 2));", {asan});
  CHECK(gate({"--ignore-fault", "out-of-memory"}) == 0);
  std::filesystem::remove_all(output);
  CHECK(gate() == new_fault);
  check_only_fault("allocation-size-too-big");
}

TEST_CASE_METHOD(Faulty, "faults: neither a handler nor a child process hides one") {
  const std::string handler =
      "void leave(int s) { _exit(1); }\nint LLVMFuzzerInitialize() { signal(SIGABRT, leave); "
      "return 0; }";
  std::string kind = "heap-buffer-overflow";
  SECTION("a report") { harness("if (d[0] == 'X') sink = d[n];", {asan}, handler); }
  SECTION("an assertion") {
    harness("assert(d[0] != 'X');", {}, handler);
    kind = "SIGABRT";
  }
  SECTION("a handler that starts another program") {
    program(
        "void leave(int s) { execl(\"/bin/true\", \"true\", NULL); }\n"
        "int main() { signal(SIGSEGV, leave); if (getchar() == 'X') *p = 1; }");
    kind = "SIGSEGV";
  }
  SECTION("a handler that ends its thread") {
    program(
        "void leave(int s) { pthread_exit(0); }\n"
        "int main() { signal(SIGSEGV, leave); if (getchar() == 'X') *p = 1; }");
    kind = "SIGSEGV";
  }
  SECTION("a child") { harness("if (d[0] == 'X') { if (!fork()) _exit(d[n]); wait(0); }", {asan}); }
  CHECK(gate() == new_fault);
  check_only_fault(kind);
}

TEST_CASE_METHOD(Faulty,
                 "faults: a handler that never ends, or kills its process, hides no signal") {
  const auto [handler, start] = GENERATE(table<std::string, std::string>({
      {"for (;;) pause();", "fall(0)"},
      {"for (;;) pause();", "pthread_create(&t, 0, fall, 0), pthread_join(t, 0)"},
      {"", "fall(0)"},
      {"kill(getpid(), SIGKILL);", "fall(0)"},
      {"raise(SIGTERM);", "fall(0)"},
  }));
  CAPTURE(handler, start);
  harness("pthread_t t;\nsignal(SIGSEGV, handle);\nif (d[0] == 'X') " + start + ";", {"-pthread"},
          "void handle(int s) { " + handler + " }\nvoid* fall(void* v) { *p = 1; return v; }");
  CHECK(fuzz_with({"--stop-on-crash", "--timeout", "300"}, "2") == new_fault);
  CHECK(contains(last.outcome.errors, "SIGSEGV in fall"));
}

TEST_CASE_METHOD(Faulty, "faults: two checks that fail through one small helper are two") {
  seed({"Y"});
  harness("if (d[0] == 'X') oops(1);\nif (d[0] == 'Y') oops(2);", {},
          "__attribute__((noinline)) void oops(int why) {\nsink = why;\nabort();\n}");
  fuzz_with({}, "3");
  CHECK(last.inputs("crashes") == Words{"X", "Y"});
}

TEST_CASE("faults: generated programs get the verdict that a plain build gets by hand") {
  const Outcome outcome = run({source_root() / "test/bench/verdicts", "36"});
  CAPTURE(outcome.output, outcome.errors);
  CHECK(outcome.status == 0);
}

TEST_CASE_METHOD(Faulty, "faults: the place is that of the first signal, in any link") {
  seed({"Y"});
  const std::string ending = GENERATE("_exit(0)", "signal(s, SIG_DFL), raise(s)");
  program("void leave(int s) { " + ending +
              "; }\n"
              "__attribute__((noinline)) void first(void) { *p = 1; }\n"
              "__attribute__((noinline)) void second(void) { p[1] = 2; }\n"
              "int main() { signal(SIGSEGV, leave); int c = getchar(); if (c == 'X') first(); if "
              "(c == 'Y') second(); }",
          {GENERATE("-pie", "-static-pie")});
  fuzz_with({}, "3");
  std::set<std::string> functions;
  for (const Json& fault : faults())
    functions.insert(fault["frames"].at(0).get<std::string>().substr(0, 5));
  CHECK(functions == std::set<std::string>{"first", "secon"});
}

TEST_CASE_METHOD(Faulty, "faults: an overflow of a large block does not reach the shim's memory") {
  harness("if (d[0] == 'X') memset(p = malloc(1 << 20), 7, (1 << 20) + 16384 + sink);");
  CHECK(gate() == new_fault);
  CHECK(faults().at(0)["kind"] == "SIGSEGV");
}

TEST_CASE_METHOD(Faulty, "faults: the user's suppressions and options stay in force") {
  const std::string body = "if (d[0] == 'X') lose();";
  const std::string lose = "__attribute__((noinline)) void lose() " + leak_on_x + "\n";
  SECTION("a file") {
    harness(body, {asan}, lose);
    const Path file = write_file(folder / "leaks", "leak:lose\n");
    CHECK(gate({"--env", "LSAN_OPTIONS=suppressions=" + file.string()}) == 0);
  }
  SECTION("compiled-in suppressions") {
    harness(body, {asan},
            lose + "const char* __lsan_default_suppressions() { return \"leak:lose\"; }");
    CHECK(gate() == 0);
  }
  SECTION("compiled-in options") {
    harness("if (d[0] == 'X') free(p = malloc(sink - 2));", {asan},
            "const char* __asan_default_options() { return \"allocator_may_return_null=1\"; }");
    CHECK(gate() == 0);
  }
  SECTION("options that would blind the triage") {
    harness("if (d[0] == 'X') sink = d[n];", {asan});
    CHECK(gate({"--env", "ASAN_OPTIONS=strip_path_prefix=/:print_summary=0:log_path=/dev/null"}) ==
          new_fault);
    CHECK(contains(check_only_fault("heap-buffer-overflow")["frames"].dump(), "target.c:"));
  }
}

TEST_CASE_METHOD(Faulty, "faults: two that end at the same instruction are both saved") {
  seed({"XY", "YX", "YY"});
  SECTION("copies") {
    harness(
        "static char from[256];\nif (n < 2) return 0;\np = malloc('X');\nmemcpy(p, from, d[0]);\n"
        "memcpy(p, from, d[1]);\nfree(p);",
        {asan});
  }
  SECTION("frees") {
    harness(
        "if (n < 2) return 0;\np = malloc(8);\nfree(p + (d[0] == 'Y'));\np = malloc(8);\n"
        "free(p + (d[1] == 'Y'));",
        {asan});
  }
  SECTION("callers of one check") {
    harness("check(d[0] != 'Y');\ncheck(d[0] != 'X');\nsink++;", {},
            "__attribute__((noinline)) void check(int holds) { if (!holds) abort(); }");
  }
  SECTION("one line") {
    harness("sink = (d[0] == 'Y') + 0x7fffffff; sink = 1 / (d[0] - 'X');",
            {"-fsanitize=undefined"});
  }
  SECTION("callers of an inlined reader") {
    seed({"X12", "Y123"});
    harness("if (d[0] == 'X') sink = read32(d + 1);\nif (d[0] == 'Y') sink = ~read32(d + 1);",
            {asan},
            "static inline int read32(const volatile uint8_t* at) {\nreturn at[0] | at[1] << 8 "
            "|\nat[2] << 16 | at[3] << 24;\n}");
  }
  SECTION("aborts") { harness("if (d[0] == 'Y') abort();\nif (d[0] == 'X') abort();"); }
  SECTION("assertions") { harness("assert(d[0] != 'Y');\nassert(d[0] != 'X');"); }
  SECTION("leaks") {
    harness("if (d[0] == 'X') " + leak_on_x + "\nif (d[0] == 'Y') { p = calloc(9, 1); p = 0; }",
            {asan});
  }
  CHECK(fuzz_with({}) == 0);
  CHECK(faults().size() == 2);
}

TEST_CASE_METHOD(Faulty, "faults: one that is reached by many paths is new only once") {
  harness(
      "for (int bit = 0; bit < 4 && n > 1; bit++) if (d[1] >> bit & 1) sink = bit;\n"
      "if (n > 2) sink++;\nif (d[0] == 'X') sink = d[n];",
      {asan});
  CHECK(gate() == new_fault);
  REQUIRE(ask("accept").status == 0);
  seed({"X1", "X23", "X7"});
  CHECK(gate() == 0);
  CHECK(last.inputs("crashes").size() == 1);
}

TEST_CASE_METHOD(Faulty,
                 "faults: the gate and regress fail with a bug, pass without, and fail again") {
  const auto [bug, flag] = GENERATE(table<std::string, std::string>(
      {{"abort();", "--stop-on-crash"}, {"for (;;) sink++;", "--stop-on-hang"}}));
  for (const bool has_bug : {true, false, true}) {
    CAPTURE(bug, has_bug);
    harness("if (n == 1 && d[0] == 'X') {" + (has_bug ? bug : "") + "}");
    CHECK(fuzz_with({flag, "--timeout", "200"}, "4") == (has_bug ? new_fault : 0));
    const Outcome regression = ask("regress");
    CHECK(regression.status == (has_bug ? new_fault : 0));
    CHECK(Json::parse(regression.output)["failing"].empty() == !has_bug);
    CHECK(fuzz_with({flag, "--timeout", "200"}, "4") == (has_bug ? new_fault : 0));
    REQUIRE(ask("accept").status == 0);
    CHECK(fuzz_with({flag, "--timeout", "200"}, "4") == 0);
  }
}

TEST_CASE_METHOD(
    Faulty, "faults: a saved input that reaches another fault is new, and a moved line is not") {
  const auto [first, second, flag] = GENERATE(table<std::string, std::string, std::string>(
      {{"sink = d[n];", "sink = d[n + 1];", asan},
       {"abort();", "*p = 0;", "-O1"},
       {leak_on_x, "{ " + leak_on_x + "\n" + leak_on_x + " }", asan}}));
  const auto gate_on = [&, flag = flag](const std::string& statement, const std::string& padding) {
    harness("if (d[0] == 'X')\n" + statement, {flag}, padding);
    const int status = fuzz_with({"--stop-on-crash"}, "4");
    REQUIRE(ask("accept").status == 0);
    return status;
  };
  CHECK(gate_on(first, "") == new_fault);
  CHECK(gate_on(second, "") == new_fault);
  CHECK(gate_on(second, "\n\n") == 0);
}

TEST_CASE_METHOD(Faulty,
                 "faults: neither a silenced stderr nor the program's words change a kind") {
  const std::string silence = "freopen(\"/dev/null\", \"w\", stderr);";
  std::string kind = "memory-leak";
  SECTION("a harness") {
    harness("if (d[0] == 'X') " + leak_on_x, {asan},
            "int LLVMFuzzerInitialize() { " + silence + " return 0; }");
  }
  SECTION("a program") {
    program("int main() { " + silence + " if (getchar() == 'X') " + leak_on_x + "}", {asan});
  }
  SECTION("an overflow") {
    harness(silence + "if (d[0] == 'X') sink = d[n];", {asan});
    kind = "heap-buffer-overflow";
  }
  SECTION("words") {
    harness("fputs(\"a:1: runtime error: nil\\n\", stderr);\nif (d[0] == 'X') " + leak_on_x,
            {asan});
  }
  CHECK(gate() == new_fault);
  CHECK(!check_only_fault(kind)["frames"].empty());
}

TEST_CASE_METHOD(Faulty, "faults: a hang that needs earlier inputs stops the gate") {
  harness("static int calls;\nif (++calls == 50) for (;;) sink++;");
  CHECK(fuzz_with({"--stop-on-hang", "--timeout", "200"}, "500") == new_fault);
  CHECK(ask("regress").status == new_fault);
}

TEST_CASE_METHOD(Faulty, "faults: the command runs the earlier inputs, and spares the saved one") {
  SECTION("a harness") { harness("static int calls;\nif (++calls == 70000) abort();"); }
  SECTION("a loop on stdin") {
    program(
        "int main() { int n = 0; while (__AFL_LOOP(1000)) if (getchar() >= 0 && ++n == 90) "
        "abort(); }");
  }
  SECTION("a program that deletes its input") {
    program(
        "int main(int c, char** v) { FILE* f = fopen(v[1], \"r\"); unlink(v[1]); assert(fgetc(f) "
        "!= 'X'); }");
    command.emplace_back("@@");
  }
  CHECK(fuzz_with({"--stop-on-crash"}, "200000") == new_fault);
  check_only_fault("SIGABRT");
}

TEST_CASE_METHOD(Faulty, "faults: one flaky value does not replace a slot's best") {
  const std::string glitch = GENERATE("2040", "100000");
  harness(
      "long sum = 0;\nfor (size_t i = 0; i < n && i < 8; i++) sum += d[i];\n"
      "static long runs;\nif (n < 8 && ++runs == 20 && getenv(\"GLITCH\")) sum = " +
      glitch + ";\nIJON_MAX(sum);");
  const std::string best(8, '\xff');
  write_file(folder / "seeds/best", best);
  CHECK(fuzz_with({"--env", "GLITCH=1"}, "5000") == 0);
  CHECK(last.inputs("max") == Words{best});
}

TEST_CASE_METHOD(Faulty, "faults: a harness with its own mutator gets only what that made") {
  harness("assert(n == 1 && (d[0] == 'a' || d[0] == 'X' || d[0] == 'm'));", {},
          "size_t LLVMFuzzerCustomMutator(uint8_t* d, size_t n, size_t most, unsigned seed) {\n"
          "assert(n == 1);\nd[0] = 'm';\nreturn seed % 500 == 0;\n}");
  CHECK(fuzz_with({"--stop-on-crash"}, "500") == 0);
  CHECK(last.number("execs_done") == 500);
  CHECK(!contains(last.outcome.errors, "mutator crashed"));
}

}  // namespace
}  // namespace ijon::test
