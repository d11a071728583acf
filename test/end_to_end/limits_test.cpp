// Bugs that need one computed value, on targets/limits.c.
#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

TEST_CASE("limits: a value at which code breaks is found, and is not without them") {
  const std::string compiler = GENERATE("clang-14", "clang-19");
  const TemporaryFolder folder;
  const TemporaryFolder twin_folder;
  const auto build = [&](const TemporaryFolder& in, const std::string& sanitizers) {
    return compile(in, target_source("limits.c"),
                   {"ijon-cc", {"-O2", "-fsanitize=" + sanitizers}, {{"IJON_CC", compiler}}});
  };
  const Path program = build(folder, "fuzzer");
  const Words options{"--stop-on-crash", "--max-execs", "100000", "--sanitized",
                      build(twin_folder, "fuzzer,address")};
  for (const std::string bug : {"0", "1", "2", "3"}) {
    CAPTURE(compiler, bug);
    const auto status = [&](const std::string& name, const Words& more) {
      return fuzz_with_auto(folder / (name + bug), options + more, {program}, {{{"BUG", bug}}})
          .outcome.status;
    };
    CHECK(status("with", {}) == crash_saved);
    CHECK(status("without", {"--without", "limits"}) == 0);
  }
}

TEST_CASE("limits: a program keeps its reused process while they are sought") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(#include <stdio.h>
int main(void) {
  unsigned divisor = 0;
  if (fread(&divisor, sizeof divisor, 1, stdin) == 1) printf("%u", 7 / (divisor / 2 + 1));
  return 0;
})");
  const Campaign campaign = fuzz_with_auto(folder / "out", {"--max-execs", "30000"}, {program});
  CHECK(campaign.outcome.status == 0);
  const std::string status =
      run_checked({"ijonctl", "-o", folder / "out", "status", "--json"}).output;
  CHECK(contains(status, "\"limits\""));
  CHECK(!contains(status, "behaves differently"));
}

}  // namespace
}  // namespace ijon::test
