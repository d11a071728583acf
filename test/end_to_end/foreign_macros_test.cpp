// What harnesses that were written for libFuzzer, AFL++ or the first IJON ask of their fuzzer.
#include "test/end_to_end/probe.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

// Each byte of the input is a command. All commands take the same edges, apart from those of `left`
// and `right`, so that only the macros can make two inputs look alike or different.
constexpr std::string_view obeying_loop = R"(
  #include <stdio.h>
  #include <stdlib.h>
  __AFL_COVERAGE();
  #ifdef START_OFF
  __AFL_COVERAGE_START_OFF();
  #endif
  void __afl_coverage_interesting(unsigned char value, unsigned id);
  static void* volatile block;
  static void left(void) {}
  static void right(void) {}
  static void on(void) { __AFL_COVERAGE_ON(); }
  static void off(void) { __AFL_COVERAGE_OFF(); }
  static void discard(void) { __AFL_COVERAGE_DISCARD(); }
  static void skip(void) { __AFL_COVERAGE_SKIP(); }
  static void interest(void) { __afl_coverage_interesting((unsigned char)getchar(), 0); }
  static void leak(void) { block = malloc(77); block = 0; }
  static void excuse(void) { __AFL_LSAN_OFF(); leak(); __AFL_LSAN_ON(); }
  static void check(void) { __AFL_LEAK_CHECK(); }
  static void (*const commands[128])(void) = {
      ['l'] = left, ['r'] = right,    ['+'] = on,   ['-'] = off,    ['d'] = discard,
      ['s'] = skip, ['i'] = interest, ['m'] = leak, ['e'] = excuse, ['c'] = check};
  int main(void) {
    __AFL_FUZZ_INIT();
    while (__AFL_LOOP(1000))
      for (int byte; (byte = getchar()) != EOF;)
        if (commands[byte % 128]) commands[byte % 128]();
  }
)";

TEST_CASE("AFL++'s macros: coverage is switched, discarded and skipped") {
  const Environment environment = GENERATE(Environment{}, Environment{{"IJON_EDGES", "calls"}},
                                           Environment{{"IJON_CC", "gcc"}});
  const TemporaryFolder folder;
  Probe probe({compile_text(
      folder, obeying_loop,
      {.flags = {"-Wall", "-Wextra", "-pedantic", "-Werror"}, .environment = environment})});
  CHECK(probe("l").edges != probe("r").edges);
  CHECK(probe("-l+").edges == probe("-r+").edges);
  CHECK(probe("-+l").edges != probe("-+r").edges);
  CHECK(probe("l-").edges != probe("r-").edges);
  CHECK(probe("ld").edges == probe("rd").edges);
  CHECK(probe("dl").edges != probe("dr").edges);
  CHECK(probe("i\x01").buckets != probe("i\x40").buckets);
  CHECK(probe("lsr").edges.empty());
  CHECK(probe.executor().run_alone(as_bytes("s"), probe.limits).rejected);
  CHECK_FALSE(probe("l").edges.empty());
}

TEST_CASE("AFL++'s macros: coverage starts off in every run") {
  const TemporaryFolder folder;
  Probe probe({compile_text(folder, obeying_loop, {.flags = {"-DSTART_OFF"}})});
  CHECK(probe("+l").edges != probe("+r").edges);
  CHECK(probe("l").edges.empty());
}

TEST_CASE("AFL++'s macros: a leak ends the program at the check, unless it is excused") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, obeying_loop, {.flags = {"-fsanitize=address"}});
  const auto by_hand = [&](const char* input) {
    return run({program},
               {.environment = {{"ASAN_OPTIONS", "leak_check_at_exit=0"}}, .input = input});
  };
  CHECK(by_hand("m").status == 0);
  CHECK(by_hand("ec").status == 0);
  const Outcome leaked = by_hand("mmc");
  CHECK(leaked.signal == SIGABRT);
  CHECK(contains(leaked.errors, "LeakSanitizer"));

  write_file(folder / "seeds/leaking", "mmc");
  const Words options{"-i", folder / "seeds", "--stop-on-crash", "--max-execs", "10"};
  CHECK(fuzz(folder / "out", options, {program}).inputs("crashes") == Words{"mmc"});
}

TEST_CASE("AFL++'s macros: each pass of the loop reads stdin from its start") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(
    #include <ijon.h>
    #include <cstdio>
    #include <cstdlib>
    #include <iostream>
    int main() {
      const char way = *std::getenv("WAY");
      if (way == 'u') std::ios::sync_with_stdio(false);
      while (__AFL_LOOP(1000)) {
        int number = 0;
        if (way == 's') std::scanf("%d", &number);
        else if (way == 'w') std::wcin >> number;
        else std::cin >> number;
        IJON_MAX(number);
      }
    })",
                                    {.compiler = "ijon-c++", .flags = {GENERATE("-m64", "-m32")}});
  for (const char* way : {"stdio", "cin", "unsynchronised", "wide"}) {
    CAPTURE(way);
    Probe probe({program}, with_variable("WAY", way));
    Words numbers;
    // These leave bytes unread, reach the end, and fail.
    for (Seen& seen : probe.all({"1 2 3", "4", "x", "5 6", "", "7"})) {
      numbers.push_back(seen.slots.begin()->second.at("0"));
    }
    CHECK(numbers == Words{"1", "4", "0", "5", "0", "7"});
  }
}

TEST_CASE("extra counters: each is an edge, and starts each run at zero") {
  const TemporaryFolder folder;
  Probe probe({compile_text(folder, R"(
    #include <stddef.h>
    __attribute__((section("__libfuzzer_extra_counters"))) unsigned char counters[251];
    int LLVMFuzzerTestOneInput(const unsigned char* data, size_t size) {
      return counters[data[0]] += data[1], 0;
    })",
                            {.flags = {"-fsanitize=fuzzer", GENERATE("-m64", "-m32")},
                             .environment = {{"IJON_CC", GENERATE("gcc", "clang")}}})});
  const Seen first = probe("a\x01");
  CHECK(probe("\xfa\x01").edges != first.edges);
  CHECK(probe("\xfa\x01").edges.size() == first.edges.size());
  CHECK(probe("a\x09").buckets != first.buckets);
  CHECK(probe("a\x01").buckets == first.buckets);
}

TEST_CASE("_USE_IJON: annotations behind it count, with no include") {
  const TemporaryFolder folder;
  write_file(folder / "headers/note.h", R"(
    #ifdef _USE_IJON
    #define NOTE(value) IJON_SET(value)
    #else
    #define NOTE(value)
    #endif)");
  Build build{
      .compiler = GENERATE("ijon-cc", "ijon-c++"),
      .flags = {"-Iheaders", "-Wall", "-Werror"},
      .environment = GENERATE(Environment{}, Environment{{"IJON_CC", "gcc"}, {"IJON_CXX", "g++"}})};
  // The forced header must leave the source free to choose libc's features.
  const std::string source = R"(
    #ifndef _GNU_SOURCE
    #define _GNU_SOURCE
    #endif
    #include <stdint.h>
    #include <string.h>
    #include "note.h"
    int main(void) { NOTE(1); return *strchrnul("", 'x'); })";
  CHECK(Probe({compile_text(folder, source, build)})("").cells.size() == 1);
  build.flags.emplace_back("-U_USE_IJON");
  CHECK(Probe({compile_text(folder, source, build)})("").cells.empty());
}

TEST_CASE("_USE_IJON: a program that does not name it gets no header") {
  const TemporaryFolder folder;
  const Path program =
      compile_text(folder, "enum { IJON_SET, ijon_max }; int main(void) { return ijon_max; }");
  CHECK(run({program}).status == 1);
}

}  // namespace
}  // namespace ijon::test
