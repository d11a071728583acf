// Deep states in programs that take a sequence of records, with no annotation.
#include <algorithm>

#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

TEST_CASE("records: dialogues and sequences of operations are solved") {
  const TemporaryFolder folder;
  const Words command{compile(folder, target_source("dialogues.cpp"),
                              {"ijon-c++", {"-O1", "-std=c++17", "-fsanitize=fuzzer"}})};
  const auto solves = [&](const std::string& dialogue, const Words& options) {
    const TemporaryFolder output;
    const Campaign campaign = fuzz(output / "out", options + Words{"--stop-on-crash"}, command,
                                   {{{"DIALOGUE", dialogue}}});
    return campaign.outcome.status == crash_saved;
  };
  // The runs that a seed needs have a long tail, so a few seeds get a small budget each.
  const Words seeds{"2", "3", "5", "7"};
  for (const char* dialogue :
       {"spells", "names", "menu", "stream", "provider", "settings", "login", "lengths"}) {
    CAPTURE(dialogue);
    CHECK(std::ranges::any_of(seeds, [&](const std::string& seed) {
      return solves(dialogue, {"--max-execs", "150000", "--seed", seed});
    }));
  }
  CHECK_FALSE(solves("provider", {"--max-execs", "50000", "--without", "records"}));
}

TEST_CASE("records: a word that the program prints is said back to it") {
  const TemporaryFolder folder;
  // The word is in no string of the program, and only its hash is compared.
  const Path program = compile_text(folder, R"(#include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    static unsigned hash(const char* text) {
      unsigned sum = 0;
      while (*text) sum = (sum ^ (unsigned char)*text++) * 16777619U >> 1;
      return sum;
    }
    int main(void) {
      static volatile int step = 7;
      char word[9] = "", line[64];
      for (int index = 0; index < 8; index++) word[index] = (char)('a' + index * step % 26);
      while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = 0;
        if (!strcmp(line, "look")) printf("A voice says %s to you.\n", word);
        if (hash(line) == hash(word)) abort();
      }
    })");
  write_file(folder / "seeds/walk", "north\nsouth\n");
  const Words options{"-i", folder / "seeds", "--stop-on-crash", "--max-execs", "30000"};
  CHECK(fuzz(folder / "with", options, {program}).outcome.status == crash_saved);
  CHECK(fuzz(folder / "without", options + Words{"--without", "next-record"}, {program})
            .outcome.status == 0);
}

TEST_CASE("records: an unknown strategy is refused, with the nearest name") {
  const Outcome outcome = run({"ijond", "--without", "record", "--", "true"});
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.errors, "such as records"));
}

}  // namespace
}  // namespace ijon::test
