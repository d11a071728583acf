#include <set>

#include <algorithm>
#include "mutate/mutator.h"
#include "mutate/numbers.h"
#include "test/support/catch.h"

namespace ijon {
namespace {

Bytes random_bytes(Random& random, std::size_t bound) {
  Bytes bytes(random.mostly_small(bound));
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>('0' + random.below(20));
  return bytes;
}

TEST_CASE("each edit changes drafts, and never leaves its buffer") {
  constexpr std::size_t margin = 64;
  constexpr std::uint8_t untouched = 0xee;
  const ByteOdds odds;
  for (const Edit& edit : all_edits()) {
    CAPTURE(edit.name);
    Random random(1);
    int changes = 0;
    int escapes = 0;
    for (int trial = 0; trial < 1000; trial++) {
      const Bytes before = random_bytes(random, 40);
      const Bytes partner = random_bytes(random, 60);
      const std::vector<Bytes> tokens(random.below(2), random_bytes(random, 50));
      const std::size_t capacity = before.size() + random.mostly_small(30);
      Bytes memory(capacity + 2 * margin, untouched);
      Draft draft{std::span(memory).subspan(margin, capacity), before.size()};
      std::ranges::copy(before, draft.buffer.begin());
      edit.apply(draft, random.below(before.size() + 1), 1 + random.mostly_small(100),
                 {partner, tokens, tokens, tokens, &odds}, random);
      const auto outside = std::count(memory.begin(), memory.begin() + margin, untouched) +
                           std::count(memory.end() - margin, memory.end(), untouched);
      if (draft.size > capacity || outside != 2 * margin) {
        escapes++;
      } else if (to_bytes(draft.buffer.first(draft.size)) != before) {
        changes++;
      }
    }
    CHECK(escapes == 0);
    CHECK(changes > 100);
  }
}

// Applies the edit of that name to the end of a copy of `before`.
std::string edited_at_end(std::string_view name, const std::string& before, Random& random) {
  const ByteOdds odds;
  Bytes memory(256);
  std::ranges::copy(before, memory.begin());
  Draft draft{memory, before.size()};
  std::ranges::find(all_edits(), name, &Edit::name)
      ->apply(draft, before.size(), 4, {.partner = as_bytes("partner"), .bytes = &odds}, random);
  return {memory.begin(), memory.begin() + static_cast<std::ptrdiff_t>(draft.size)};
}

TEST_CASE("a record grows together with its lengths, the nested one too") {
  Random random(1);
  int consistent = 0;
  for (int trial = 0; trial < 100; trial++) {
    const std::string after = edited_at_end("resize-record", "T\5t\3xyz", random);
    const auto counts_rest = [&](std::size_t at) {
      return static_cast<std::size_t>(after[at]) == after.size() - at - 1;
    };
    consistent += after.size() > 7 && counts_rest(1) && counts_rest(3) ? 1 : 0;
  }
  CHECK(consistent > 30);
}

TEST_CASE("sizes and offsets stay right through any insertions and removals") {
  // An offset to the last byte, a length that counts itself, and one inside that.
  const Bytes original = to_bytes(as_bytes(std::string("\0\11\7\0\4abcd!", 10)));
  const SizeFields fields{{{0, 2}, true, {0, 9}}, {{2, 2}, false, {2, 7}}, {{4, 1}, false, {5, 4}}};
  Random random(1);
  Bytes input = original;
  SizeFields followed = fields;
  for (int step = 0; step < 200; step++) {
    const std::size_t content = input.size() - 6;
    const std::size_t at = 5 + random.below(content + 1);
    const ByteRange range{at, random.below(9)};
    const auto start = input.begin() + static_cast<std::ptrdiff_t>(at);
    if (range.end() < input.size()) {
      input.erase(start, start + static_cast<std::ptrdiff_t>(range.length));
      follow_removal(followed, input, range);
    } else {
      input.insert(start, range.length, 'x');
      follow_insertion(followed, input, range);
    }
    REQUIRE(input.at(input[1]) == '!');
    REQUIRE(input[2] == input.size() - 3);
    REQUIRE(input[4] == input.size() - 6);
  }
  input.erase(input.begin() + 3);
  follow_removal(followed, input, {3, 1});
  CHECK(followed.size() == 2);
}

TEST_CASE("a partner is joined on whole") {
  Random random(1);
  CHECK(edited_at_end("insert-partner", "parent ", random) == "parent partner");
}

struct Brood {
  Brood(const Mutator& mutator, std::string_view parent_text, std::uint64_t seed, int count) {
    Random random(seed);
    const std::vector<Bytes> dictionary = {to_bytes("TOKEN")};
    const Parent parent{as_bytes(parent_text)};
    Material material{.partner = as_bytes("the partner's own text"), .dictionary = dictionary};
    for (; count > 0; count--) {
      Batch batch;
      mutator.mutate(recipes.emplace_back(mutator.choose(parent, random)), parent, material, random,
                     batch);
      mutants.emplace_back(as_text(batch[0]));
    }
  }

  [[nodiscard]] std::size_t with(std::string_view part) const {
    return std::ranges::count_if(
        mutants, [&](const std::string& mutant) { return mutant.find(part) != std::string::npos; });
  }
  [[nodiscard]] std::size_t by_edit(std::size_t edit) const {
    return std::ranges::count_if(
        recipes, [&](const Recipe& recipe) { return recipe.depth > 0 && recipe.edit == edit; });
  }

  std::vector<Recipe> recipes;
  std::vector<std::string> mutants;
};

TEST_CASE("mutants follow the seed, and keep to the maximum length") {
  const std::size_t most = GENERATE(1, 8, 4096);
  const std::string parent = GENERATE("", "a parent of 20 bytes");
  const Mutator mutator(most);
  const Brood brood(mutator, parent, 1, 2000);
  CHECK(brood.mutants == Brood(mutator, parent, 1, 2000).mutants);
  CHECK(brood.mutants != Brood(mutator, parent, 2, 2000).mutants);
  CHECK(std::ranges::max(brood.mutants, {}, &std::string::size).size() <= most);
}

TEST_CASE("every edit is reached, and mutants grow, shrink and use their material") {
  const std::string parent = "a parent of 20 bytes";
  const Brood brood(Mutator(4096), parent, 1, 20'000);
  for (std::size_t edit = 0; edit < all_edits().size(); edit++) {
    CAPTURE(all_edits()[edit].name);
    CHECK(brood.by_edit(edit) > 0);
  }
  CHECK(brood.with("TOKEN") > 0);
  CHECK(brood.with("own text") > 0);
  CHECK(std::ranges::min(brood.mutants, {}, &std::string::size).size() < 10);
  CHECK(std::ranges::max(brood.mutants, {}, &std::string::size).size() > 200);
  CHECK(std::ranges::count(brood.mutants, parent) < 4000);
}

TEST_CASE("a mutator learns the edits and the bytes that pay") {
  Mutator mutator(4096);
  const Brood before(mutator, "parent", 1, 5000);
  for (int count = 0; count < 100; count++) {
    mutator.reward({.edit = 3, .depth = 1}, 1, as_bytes("\xf1\xf2"));
  }
  const Brood after(mutator, "parent", 1, 5000);
  CHECK(after.by_edit(3) > before.by_edit(3));
  CHECK(after.with("\xf1\xf2") > before.with("\xf1\xf2"));
}

TEST_CASE("a mutator uses less of a change that made a run time out") {
  Mutator mutator(4096);
  for (int count = 0; count < 100; count++) {
    mutator.reward({.edit = 3, .depth = 1}, 1, as_bytes("\xf1\xf2"));
  }
  const Brood before(mutator, "parent", 1, 5000);
  for (int count = 0; count < 8; count++) mutator.penalise(as_bytes("\xf1\xf2 and more"));
  const Brood after(mutator, "parent", 1, 5000);
  CHECK(after.with("\xf1\xf2") * 10 < before.with("\xf1\xf2"));
}

TEST_CASE("tokens keep their order of age when one is removed") {
  Tokens tokens(3);
  for (const char* token : {"a", "b", "c", "d"}) tokens.add(as_bytes(token));
  tokens.remove_prefixes_of(as_bytes("cat"));
  CHECK(as_text(tokens.recent(0)) == "d");
  for (const char* token : {"e", "f"}) tokens.add(as_bytes(token));
  CHECK(as_text(tokens.recent(0)) == "f");
  CHECK(as_text(tokens.recent(2)) == "d");
}

TEST_CASE("odds follow rewards, and no option dies out") {
  Odds odds(std::vector<float>{1, 1, 2});
  const auto places = [&](int option) {
    int count = 0;
    for (int luck = 0; luck < 256; luck++) count += odds.draw(luck) == option ? 1 : 0;
    return count;
  };
  CHECK(places(2) == 128);
  for (int count = 0; count < 1000; count++) odds.reward(0, 1);
  CHECK(places(0) > places(2));
  CHECK(places(1) > 0);
}

TEST_CASE("numbers are stored and loaded in either order") {
  Bytes bytes(3);
  store_number(bytes, true, 0xaa0102ff);
  CHECK(bytes == Bytes{1, 2, 0xff});
  CHECK(load_number(bytes, false) == 0xff0201);
  add_to_number(bytes, true, 1);
  CHECK(bytes == Bytes{1, 3, 0});
  CHECK(sign_extend(0xfffe, 2) == -2);
  CHECK(sign_extend(0xfffe, 8) == 0xfffe);
}

TEST_CASE("tokens are distinct, and the newest stay") {
  Tokens tokens(3);
  for (int count = 0; count < 200; count++) tokens.add(as_bytes(std::to_string(count / 2)));
  tokens.add({});
  CHECK(std::multiset(tokens.all().begin(), tokens.all().end()) ==
        std::multiset{to_bytes("97"), to_bytes("98"), to_bytes("99")});
}

TEST_CASE("a focus keeps the latest offsets, and a difference spans what changed") {
  Focus focus;
  for (std::size_t offset = 0; offset < 100; offset++) focus.note(offset, Placement::hot);
  focus.note(98, Placement::head);
  CHECK(focus.hot_count == focus.hot.size());
  CHECK((focus.hot[0] == 98 && focus.hot[1] == 99 && focus.hot[2] == 97));

  const auto changed = [](std::string_view parent, std::string_view child) {
    const Difference difference(as_bytes(parent), as_bytes(child));
    return std::string(child.substr(difference.start, difference.end - difference.start));
  };
  CHECK(changed("abcd", "aXYd") == "XY");
  CHECK(changed("aa", "aaa") == "a");
  CHECK(changed("abcd", "ad").empty());
  CHECK(changed("", "new") == "new");
}

}  // namespace
}  // namespace ijon
