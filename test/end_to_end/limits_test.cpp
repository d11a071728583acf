// Bugs that need one computed value, on targets/limits.c.
#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

TEST_CASE("limits: a value at which code breaks is found, and is not without them") {
  const auto [compiler, level] = GENERATE(table<std::string, std::string>(
      {{"clang-14", "-O2"}, {"clang-19", "-O2"}, {"clang-19", "-O0"}}));
  const TemporaryFolder folder;
  const TemporaryFolder twin_folder;
  const auto build = [&, compiler = compiler, level = level](const TemporaryFolder& in,
                                                             const std::string& sanitizers) {
    return compile(in, target_source("limits.c"),
                   {"ijon-cc", {level, "-fsanitize=" + sanitizers}, {{"IJON_CC", compiler}}});
  };
  const Path program = build(folder, "fuzzer");
  const Words options{"--stop-on-crash", "--max-execs", "100000", "--sanitized",
                      build(twin_folder, "fuzzer,address,signed-integer-overflow")};
  for (const std::string bug : {"0", "1", "2", "3", "4", "5", "6", "7", "8"}) {
    CAPTURE(compiler, level, bug);
    const auto status = [&](const std::string& name, const Words& more) {
      return fuzz_with_auto(folder / (name + bug), options + more, {program}, {{{"BUG", bug}}})
          .outcome.status;
    };
    CHECK(status("with", {}) == crash_saved);
    CHECK(status("without", {"--without", "limits"}) == 0);
  }
}

TEST_CASE("limits: a stretch is grown to the bound on its length, with its field kept right") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(#include <stdint.h>
#include <stdlib.h>
#include <string.h>
static volatile int sink;
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static volatile uint8_t seen[777];
  if (size < 7) return 0;
  const size_t length = data[1] << 8 | data[2];
  if (length / 3 > 777 || length + 7 > size || memcmp(data + 3 + length, "\xfe\x81\xfd\x90", 4)) return 0;
  if (data[0] & 1) sink = 1;
  seen[length / 3] = 1;
  return 0;
})",
                                    {.flags = {"-O1", "-fsanitize=fuzzer,address"}});
  const Path seed =
      write_file(folder / "seed", std::string("\1\0\3\x80\x81\x82\xfe\x81\xfd\x90", 10));
  const Words options{"-i", seed, "--stop-on-crash", "--max-len", "4096", "--max-execs", "20000"};
  CHECK(fuzz(folder / "with", options, {program}).outcome.status == crash_saved);
  CHECK(fuzz(folder / "without", options + Words{"--without", "length-bounds"}, {program})
            .outcome.status == 0);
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
