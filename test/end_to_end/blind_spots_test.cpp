// What the search sees beyond edges and plain comparisons, on targets/blind_spots.cpp.
#include <algorithm>
#include <set>

#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

struct BlindSpots {
  explicit BlindSpots(const std::string& compiler = "clang++-19")
      : harness(compile(
            folder, target_source("blind_spots.cpp"),
            {"ijon-c++", {"-O1", "-std=c++20", "-fsanitize=fuzzer"}, {{"IJON_CXX", compiler}}})) {}

  Campaign face(const std::string& obstacle, const Words& options) {
    return fuzz(folder / std::to_string(campaigns++), options + Words{"--max-len", "4096"},
                {harness}, {{{"OBSTACLE", obstacle}}});
  }

  bool passes(const std::string& obstacle, const Words& options = {}) {
    const Words limits{"--stop-on-crash", "--max-execs", "500000"};
    return face(obstacle, options + limits).outcome.status == crash_saved;
  }

  TemporaryFolder folder;
  Path harness;
  int campaigns = 0;
};

TEST_CASE("blind spots: numbers of every type are compared in sight") {
  BlindSpots target(GENERATE("clang++-14", "clang++-19"));
  for (const char* obstacle : {"window", "scaled_real", "real_as_text", "widths"}) {
    CAPTURE(obstacle);
    CHECK(target.passes(obstacle));
  }
}

TEST_CASE_METHOD(BlindSpots, "blind spots: decoded, shared, tied and provided fields are solved") {
  for (const char* obstacle : {"base64", "own_encoding", "other_case", "two_constraints",
                               "tied_fields", "small_count", "provider"}) {
    for (const char* seed : {"1", "2", "3"}) {
      CAPTURE(obstacle, seed);
      CHECK(passes(obstacle, {"--seed", seed}));
    }
  }
}

TEST_CASE_METHOD(BlindSpots,
                 "blind spots: a new callee or a deeper stack is kept, and is no edge") {
  const Campaign campaign = face("calls", {"--max-execs", "5000"});
  std::set<int> callees;
  for (const std::string& input : campaign.inputs("queue")) callees.insert(input.c_str()[0] & 3);
  CHECK(callees.size() == 4);
  CHECK(campaign.number("edges_found") < 10);
  CHECK(passes("recursion"));
}

TEST_CASE_METHOD(BlindSpots, "blind spots: a script is nested with no grammar") {
  const Path script = write_file(folder / "seed", "quote[x]end");
  // The median seed needs 200,000 executions, and a few need ten times that.
  const Words options{"-i", script, "--stop-on-crash", "--max-execs", "6000000"};
  CHECK(face("language", options).outcome.status == crash_saved);
}

TEST_CASE_METHOD(BlindSpots, "blind spots: inputs stay short where runs are slow") {
  // On about one seed in six they grow longer.
  CHECK(std::ranges::any_of(Words{"2", "3", "4", "5"}, [&](const std::string& seed) {
    Words queue = face("slow_walk", {"--max-execs", "60000", "--seed", seed}).inputs("queue");
    std::ranges::sort(queue, {}, &std::string::size);
    // No cell is more than 46 steps away.
    return queue.size() > 100 && queue[queue.size() / 2].size() < 70;
  }));
}

TEST_CASE("blind spots: 256 hits of an edge are not none") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(
    #include <stddef.h>
    volatile int sink, rounds = 256;
    __attribute__((noinline)) void hit(void) { sink++; }
    __attribute__((no_sanitize("coverage")))
    int LLVMFuzzerTestOneInput(const char* data, size_t size) {
      for (int round = 0; round < rounds; round++) hit();
      return 0;
    })",
                                    {.flags = {"-O1", "-fsanitize=fuzzer"}});
  CHECK(fuzz(folder / "out", {"--max-execs", "100"}, {program}).number("edges_found") == 1);
}

TEST_CASE("blind spots: operands reach a field that the harness's own mutator decodes") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(
    #include <stdint.h>
    #include <stdlib.h>
    #include <string.h>
    struct message { uint64_t number; char name[16]; };
    size_t LLVMFuzzerMutate(uint8_t*, size_t, size_t);
    __attribute__((no_sanitize("coverage"), noinline))
    void scramble(uint8_t* to, const uint8_t* from, size_t size) {
      for (size_t at = 0; at < size && at < sizeof(struct message); at++)
        to[at] = from[at] >> 4 | from[at] << 4;
    }
    size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
      struct message m = {0};
      scramble((uint8_t*)&m, data, size);
      if (seed % 2) LLVMFuzzerMutate((uint8_t*)&m.number, 8, 8);
      else m.name[LLVMFuzzerMutate((uint8_t*)m.name, strnlen(m.name, 15), 15)] = 0;
      scramble(data, (uint8_t*)&m, sizeof m);
      return sizeof m;
    }
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
      struct message m = {0};
      scramble((uint8_t*)&m, data, size);
      if (!strncmp(m.name, "pomegranate", 16) && m.number == 0x600dcafe12345) abort();
      return 0;
    })",
                                    {.flags = {"-O1", "-fsanitize=fuzzer"}});
  const Words options{"--stop-on-crash", "--max-execs", "30000"};
  CHECK(fuzz(folder / "out", options, {program}).outcome.status == crash_saved);
}

}  // namespace
}  // namespace ijon::test
