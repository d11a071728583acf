#include <random>

#include "inspect/coverage/coverage.h"
#include "inspect/crashes/minimize.h"
#include "inspect/roadblocks/patch.h"
#include "program/branches/causes.h"
#include "test/support/catch.h"
#include "triage/diagnosis.h"

namespace ijon {
namespace {

TEST_CASE("inspect: a patch keeps line ends, and braces an unbraced body") {
  const std::vector<SourceEdit> edits{{"", {2, 10, 2, 21, true, 1}, "IJON_SET(b);"},
                                      {"", {3, 3, 3, 14, false, 1}, "IJON_SET(c);"}};
  CHECK(make_patch("a b.c", "void f() {\r\n  if (a) if (b) g();\r\n  if (c) g(); }", edits) ==
        "--- \"a/a b.c\"\n+++ \"b/a b.c\"\n@@ -1,3 +1,5 @@\n"
        "+#include <ijon.h>\r\n void f() {\r\n"
        "-  if (a) if (b) g();\r\n+  if (a) { IJON_SET(b); if (b) g(); }\r\n"
        "+  IJON_SET(c);\n   if (c) g(); }\n\\ No newline at end of file\n");
  CHECK(make_patch("a.c", "short\n", edits).empty());
}

TEST_CASE("inspect: any text can be read as a table of branches") {
  const std::vector<std::string> lines{"U",
                                       "F\ta.c",
                                       "D\tmain\tmain\tv\t0\ta",
                                       "D\t.f\tf\tv\t7",
                                       "&\t.f",
                                       "B\t1 2\tchoice\t1\t1",
                                       "B\t0\tnext",
                                       "B\t\treturn",
                                       "L\t0:1 t 0:2 c c 9:9",
                                       "N\t0>1 c 1",
                                       "B\t99",
                                       "=\tl0\tadd l0 #1",
                                       "=\tr\tadd",
                                       "=\tgx\tp0",
                                       "C\tl1\t.f\tl0\t",
                                       "C\t\t*v",
                                       "T\t0\t1\t1\tsgt l0 #9\t9",
                                       "W\t1\t1\t>\tx",
                                       "W\t2\tdefault\tcase",
                                       "W\t7",
                                       "I",
                                       "A\toperands",
                                       "O\t1",
                                       "K\t0\t5 0\t0 c 1>2 9",
                                       "G\tgx"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; round++) {
    std::string text;
    for (int left = 30; left > 0; left--) text += lines[random() % lines.size()] + "\n";
    INFO(text);
    const SourceProgram program = parse_program(text);
    Coverage coverage;
    coverage.graph.function_keys = {{1, 0}};
    std::vector<ClosedWay> ways;
    for (BlockId block = 0; block < program.blocks.size(); block++) {
      const std::optional<std::uint32_t> branch = program.blocks[block].branch;
      if (!branch) continue;
      for (const Way& way : program.branches.at(*branch).ways) {
        REQUIRE(way.target < program.blocks.size());
        ways.push_back({block, &way});
      }
    }
    REQUIRE(find_causes(program, find_reach(program, coverage), ways).size() == ways.size());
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

TEST_CASE("inspect: a line after a call has run only if the call is known to have returned") {
  // main calls check, which either exits or returns, and then has one more line.
  const SourceProgram program = parse_program(
      "U\nF\tf.c\nD\tmain\nB\t\treturn\nC\t\tcheck\nL\t0:1 c 0:2\n"
      "D\tcheck\nB\t2 3\tchoice\nB\t\tstop\nB\t\treturn\n"
      "O\t1\nK\t0\t\t0 c\nO\t2\nK\t0\t1 2\t1\nK\t1\t\t1>2 c\nK\t2\t\t1>3\n");
  const auto last_line = [&](bool has_exited, bool has_returned) {
    Coverage coverage;
    coverage.graph.function_keys = {{1, 0}, {2, 1}};
    coverage.graph.block_of_edge = {0, 1, 2, 3};
    coverage.witness = {0, 0, 0, 0};
    coverage.is_counted = {true, true, has_exited, has_returned};
    return find_reach(program, coverage).at(0).lines.at(1);
  };
  CHECK(last_line(false, true) == Reached::yes);
  CHECK(last_line(true, false) == Reached::no);
  CHECK(last_line(true, true) == Reached::unknown);
}

}  // namespace
}  // namespace ijon
