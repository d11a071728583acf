// ijon.h with plain compilers and no daemon.
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

// The header hides its own warnings from users, but not from us.
Words strict() {
  return {"-Wall",        "-Wextra", "-pedantic",           "-Wshadow",
          "-Wconversion", "-Werror", "-DIJON_SHOW_WARNINGS"};
}

// Two source files, so that the header's definitions meet in the link.
void check_header(const std::string& compiler, const std::string& standard, const Words& flags) {
  CAPTURE(compiler, standard, flags);
  const TemporaryFolder folder;
  std::filesystem::copy(source_root() / "include/ijon.h", folder.path());
  run_checked(Words{compiler, "-std=" + standard, "-I", folder.path(), "-o", folder / "program",
                    "-x", contains(standard, "++") ? "c++" : "c",
                    target_source("header_everywhere.c"), target_source("header_listings.c")} +
              strict() + flags);
  const Outcome outcome = run({folder / "program"});
  CHECK(outcome.status == 0);
  CAPTURE(outcome.output, outcome.errors);
  CHECK((outcome.output + outcome.errors).empty());
}

void check_standards(const std::string& compiler, const Words& standards) {
  for (const auto& standard : standards) {
    check_header(compiler, standard, {});
    check_header(compiler, standard, {"-DIJON_OFF"});
  }
  check_header(compiler, standards.back(), {"-O2"});
}

TEST_CASE("header: C99 to C17") {
  check_standards(GENERATE("gcc", "clang"), {"c99", "c11", "c17"});
}

TEST_CASE("header: C++11 to C++20") {
  check_standards(GENERATE("g++", "clang++"), {"c++11", "c++14", "c++17", "c++20"});
}

TEST_CASE("header: 32 bits") {
  for (const char* compiler : {"gcc", "clang"}) check_header(compiler, "c99", {"-m32"});
  for (const char* compiler : {"g++", "clang++"}) check_header(compiler, "c++11", {"-m32"});
}

TEST_CASE("header: clang 19") {
  check_standards("clang-19", {"c99"});
  check_standards("clang++-19", {"c++20"});
}

TEST_CASE("header: for libFuzzer and AFL++") {
  const std::string standard = GENERATE("c99", "c11", "c17", "c++11", "c++14", "c++17", "c++20");
  const std::string plus = contains(standard, "++") ? "++" : "";
  check_header("clang" + plus, standard, {"-DIJON_LIBFUZZER", "-fsanitize=fuzzer-no-link"});
  check_header("clang" + plus + "-19", standard, {"-DIJON_LIBFUZZER"});
  check_header("afl-clang-fast" + plus, standard, {"-O0"});
}

TEST_CASE("header: IJON_OFF leaves no code behind") {
  const std::string compiler = GENERATE("gcc", "clang");
  const TemporaryFolder folder;
  const auto symbols = [&](const char* macro) {
    const Path object = compile(folder, target_source("header_listings.c"),
                                {.compiler = compiler, .flags = {"-c", "-O1", macro}});
    return run_checked({"nm", object}).output;
  };
  CHECK(contains(symbols("-UIJON_OFF"), "ijon"));
  CHECK_FALSE(contains(symbols("-DIJON_OFF"), "ijon"));
}

TEST_CASE("header: in a program and in its shared library at once") {
  const std::string compiler = GENERATE("gcc", "clang");
  const TemporaryFolder folder;
  const Path library = compile(folder, target_source("header_listings.c"),
                               {.compiler = compiler,
                                .flags = strict() + Words{"-shared", "-fPIC", "-Wl,--no-undefined"},
                                .name = "liblistings.so"});
  const Path program = compile(folder, target_source("header_everywhere.c"),
                               {.compiler = compiler, .flags = {"-Wl,--no-as-needed", library}});
  CHECK(run({program}).status == 0);
}

}  // namespace
}  // namespace ijon::test
