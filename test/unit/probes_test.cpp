#include <cstring>

#include "program/locating.h"
#include "program/variables.h"
#include "search/automatic/profile.h"
#include "support/error.h"
#include "support/random.h"
#include "test/support/catch.h"

namespace ijon {
namespace {

// Two copies of a loop's probe in `play`, one of them without y, and a probe in `draw`.
constexpr std::string_view unit_text =
    "F\tsrc/game.c\t/home\n"
    "P\tl\t0\t12\t3\tplay\t10\t2\nV\tx\t0\t0\t64\t0\tv\t0\nV\ty\t0\t0\t64\t0\tv\t1\nS\tc\tx\n"
    "P\tl\t0\t12\t3\tplay\t10\t1\nV\tx\t0\t0\t64\t0\tv\t0\n"
    "Z\ta line of a later release\n"
    "P\tx\t0\t40\t1\tdraw\t30\t1\nV\tplayer->\t1\t0\t999\t0\ta\t0\nG\tframes\t0\t0\t32\t0\n"
    "L\nM\t\tint\ts\ts0:32\n"
    "L\nM\t.x\tshort\ts\ts16:16\nM\t.next\tpointer\tp\tu64:64\t1\n";

std::string tables_of(std::string_view text) {
  const ijon_unit_header header{7, text.size()};
  std::string tables(sizeof header, '\0');
  std::memcpy(tables.data(), &header, sizeof header);
  return tables.append(text);
}

Profile profile_of(const std::vector<std::vector<std::uint64_t>>& runs, const Bytes& input = {}) {
  Profile profile(IJON_TYPE_SIGNED);
  for (const auto& values : runs) profile.add({values, values.size()}, Profile::Input(input));
  return profile;
}

TEST_CASE("probes: an annotation goes to each copy of the nearest probe that has its variables") {
  const ProbeTable table(tables_of(unit_text));
  const auto located = [&](std::uint32_t line, const char* text) {
    return locate(table, {"game.c", line, text}, {});
  };
  CHECK(located(15, "IJON_SET(x)").orders.orders.size() == 2);
  CHECK(located(15, "IJON_SET(x, y)").orders.orders.size() == 1);
  CHECK(located(29, "IJON_SET(x)").annotation.line == 12);
  const LocatedAnnotation in_draw = located(31, "IJON_MAX(frames, player -> x)");
  CHECK(in_draw.annotation.function == "draw");
  CHECK(in_draw.orders.steps.at(0).operation == IJON_PUSH_GLOBAL);
  CHECK(in_draw.orders.steps.at(1).number == 2);
  CHECK_NOTHROW(located(31, "IJON_SET(player->next->next->next->next->x, (*player).x)"));
  CHECK_THROWS_AS(located(31, "IJON_SET(y)"), Failure);
  CHECK_THROWS_AS(locate(table, {"me.c", 12, "IJON_SET(x)"}, {}), Failure);
}

TEST_CASE("probes: text that is no annotation is refused") {
  const std::string text = GENERATE(
      as<std::string>{}, "", "x", "IJON_STATE(x)", "IJON_SET()", "IJON_SET(x", "IJON_SET(x) y",
      "IJON_SET(x = 1)", "IJON_SET(x++)", "IJON_CMP(x)", "IJON_SET(1, 2, 3, 4, 5, 6, 7, 8, 9)",
      "IJON_MIN(IJON_GAP(x, =, 1))", "IJON_SET(f(x))", "IJON_SET(99999999999999999999)",
      "IJON_SET(0x)", "IJON_SET(1.5 % 2)", "IJON_SET(recent(x, 9))",
      "IJON_SET(1+(1+(1+(1+(1+(1+(1+(1+(1+(1+(1+(1+(1+(1+(1+(1+(1+x)))))))))))))))))",
      "IJON_SET(" + std::string(100'000, '('));
  CAPTURE(text.substr(0, 100));
  CHECK_THROWS_AS(names_in(text), UsageError);
}

TEST_CASE("probes: a garbled table is read as far as it makes sense") {
  Random random(1);
  const std::string whole = tables_of(unit_text);
  for (int round = 0; round < 5000; round++) {
    std::string tables = whole;
    for (int edit = 0; edit < 3; edit++)
      tables[random.below(tables.size())] = "\t\n09-LMPVG\xff"[random.below(11)];
    const ProbeTable table(tables);
    for (const Probe& probe : table.probes()) {
      for (const Variable& variable : variables_of(probe)) {
        for (const ijon_step& step : variable.steps) {
          const bool takes_operand =
              step.operation == IJON_PUSH_OPERAND || step.operation == IJON_PUSH_MEMORY;
          REQUIRE((!takes_operand || step.source < probe.operand_count));
          REQUIRE(step.shift + step.bits <= 64);
        }
      }
    }
  }
}

TEST_CASE("probes: a profile tells state from hashes, indices, and the input's bytes and length") {
  const Profile state = profile_of({{1, 3, 2}, {1, 4, 9, 5}}, Bytes(20, 'a'));
  CHECK_FALSE((state.is_like_a_hash() || state.is_progression() || state.is_copy_of_input() ||
               state.is_length_of_input()));
  Random random(1);
  std::vector<std::uint64_t> hashes(20);
  for (std::uint64_t& hash : hashes) hash = random.next() >> 32U;
  CHECK(profile_of({hashes}).is_like_a_hash());
  CHECK(profile_of({{0, 4, 8}, {0, 4, 8, 12}}).is_progression());
  CHECK(profile_of({{'a', 'c', 0x6162}}, to_bytes("abc")).is_copy_of_input());
  CHECK(profile_of({{1, 2, 3}}, to_bytes("abc")).is_length_of_input());
}

}  // namespace
}  // namespace ijon
