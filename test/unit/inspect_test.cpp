#include <cstring>
#include <random>

#include "inspect/coverage/coverage.h"
#include "inspect/crashes/minimize.h"
#include "inspect/roadblocks/suggestion.h"
#include "test/support/catch.h"
#include "triage/diagnosis.h"

namespace ijon {
namespace {

std::string annotation_for(const std::vector<std::string>& lines, std::uint64_t a,
                           std::uint64_t b) {
  ijon_comparison record{.kind = IJON_COMPARISON_INTEGERS, .a_size = 8, .b_size = 8};
  std::memcpy(record.a, &a, sizeof a);
  std::memcpy(record.b, &b, sizeof b);
  SeenComparison comparison;
  comparison.add(record);
  return suggest(read_condition(lines, lines.size()), &comparison, true).annotation;
}

TEST_CASE("inspect: a suggestion has the source's own operands") {
  CHECK(annotation_for({"if (h->sum != sum) return; // a == b"}, 1, 1U << 30) ==
        "IJON_CMP(h->sum, sum);");
  CHECK(annotation_for({"} else if (n << 2 >= room) {"}, 1, 9) == "IJON_DIST(n << 2, room);");
  CHECK(annotation_for({"if (a &&", "  !strcmp(s, \"x, y\"))"}, 1, 0) ==
        "if (a) IJON_STRDIST(s, \"x, y\");");
  CHECK(annotation_for({"if (memcmp(p, q, 8) == 0)"}, 1, 0) == "IJON_MEMDIST(p, q, 8);");
  CHECK(annotation_for({"int c = map[y][x];", "if (c == '*')"}, 1, 42) == "IJON_SET(x, y);");
  CHECK(annotation_for({"if (next(s) == 0x12345678)"}, 1, 0x12345678).empty());
}

TEST_CASE("inspect: a suggestion takes the deciding clause, and keeps its guards") {
  constexpr std::uint64_t magic = 0x12345678;
  CHECK(annotation_for({"if (p != NULL && p->sum == sum)"}, 1, magic) ==
        "if (p != NULL) IJON_CMP(p->sum, sum);");
  CHECK(annotation_for({"if (sum == 0x12345678 && n == 4)"}, 1, magic) ==
        "IJON_CMP(sum, 0x12345678);");
  CHECK(annotation_for({"if (n < 8 || (p && memcmp(p, q, 8)))"}, 1, 0) ==
        "if (!(n < 8) && p) IJON_MEMDIST(p, q, 8);");
  CHECK(annotation_for({"if (n > 2 && k > 15)"}, 1, 15) == "IJON_DIST(k, 15);");
  CHECK(annotation_for({"if (next(&p) && p->sum == sum)"}, 1, magic).empty());
}

TEST_CASE("inspect: any text can be read as a condition") {
  constexpr std::string_view letters = "()[]\"'\\&|=<>!?;,* /ax0";
  std::mt19937 random(1);
  for (int round = 0; round < 5000; round++) {
    std::string line = round % 2 == 0 ? "if (" : "";
    for (std::size_t left = random() % 16; left > 0; left--)
      line += letters[random() % letters.size()];
    INFO(line);
    REQUIRE_FALSE(
        suggest(read_condition(std::vector{line, line}, 2), nullptr, true).advice.empty());
  }
}

TEST_CASE("inspect: blocks with no counter are inferred from the graph") {
  Graph graph;
  graph.blocks = {{.entry = 0, .counters = 1, .successors = {1}},
                  {.entry = 0, .successors = {2, 3}},
                  {.entry = 0, .counters = 1, .successors = {4}},
                  {.entry = 0, .counters = 1, .successors = {4}},
                  {.entry = 0}};
  find_dominators(graph.blocks);
  CHECK(graph.blocks[4].dominator == 1);
  constexpr std::uint32_t none = Coverage::no_input;
  std::vector<std::uint32_t> witness{7, none, 7, none, none};
  infer_witnesses(graph, witness);
  CHECK(witness == std::vector<std::uint32_t>{7, 7, 7, none, 7});
}

TEST_CASE("inspect: shrinking cuts whole records at any offset") {
  const auto holds = [](ByteView input) {
    return input.size() % 3 == 2 && as_text(input).starts_with('<') &&
           as_text(input).ends_with('>');
  };
  CHECK(shrink(to_bytes("<abcdefghi>"), holds) == to_bytes("<>"));
}

TEST_CASE("inspect: only a function that reports faults is told apart by its caller") {
  const auto is_one_fault = [](const std::string& function) {
    const Diagnosis first{"SIGABRT", {{function, "a.c", 1}, {"parse", "a.c", 2}}, ""};
    const Diagnosis second{"SIGABRT", {{function, "a.c", 1}, {"print", "a.c", 3}}, ""};
    return first.identity() == second.identity();
  };
  for (const char* function : {"check_failover", "diet", "read_header"})
    CHECK(is_one_fault(function));
  for (const char* function : {"die", "log::onFatal(int)", "assertion_failed"})
    CHECK_FALSE(is_one_fault(function));
}

}  // namespace
}  // namespace ijon
