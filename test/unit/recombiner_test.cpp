#include "mutate/recombiner.h"

#include <set>
#include <string>

#include "test/support/catch.h"

namespace ijon {
namespace {

using namespace std::string_literals;
using Texts = std::set<std::string>;

Texts texts_of(const std::vector<Bytes>& list) {
  Texts texts;
  for (const Bytes& each : list) texts.emplace(as_text(each));
  return texts;
}

TEST_CASE("text divides into words, strings, items and what brackets hold") {
  const ByteView text = as_bytes("f(a+1, 'x)') g[");
  Texts units;
  for (const ByteRange& unit : likely_units(text)) units.emplace(as_text(unit.in(text)));
  for (const char* unit : {"f", "a", "a+1", "'x)'", " 'x)'", "g"}) CHECK(units.contains(unit));
  CHECK(lexeme_at(as_bytes("{a(b)c}d"), 0) == ByteRange{0, 7});
  CHECK(lexeme_at(as_bytes("(open"), 0) == ByteRange{0, 1});
  CHECK(lexeme_at(as_bytes("+word+"), 3) == ByteRange{1, 4});
}

TEST_CASE("a program's strings give words and phrases, and its other data does not") {
  Vocabulary vocabulary;
  vocabulary.read("SELECT %s FROM t1\0\x01\x02zb\0x\0"s + std::string(1000, 'y'));
  CHECK(texts_of(vocabulary.phrases.all()) == Texts{"SELECT %s FROM t1"});
  CHECK(texts_of(vocabulary.words.all()) == Texts{"SELECT", "FROM", "t1"});
}

TEST_CASE("recombination swaps, repeats and nests, within the greatest length") {
  constexpr std::size_t max_length = 40;
  Outlines outlines;
  outlines.add({share(to_bytes("if(c){d}")), {{6, 1}}});
  const Material material{.partner = as_bytes("7*8")};
  const Vocabulary vocabulary;
  Recombiner recombiner(max_length);
  Random random{1};
  Batch batch;
  for (const char* parent : {"f(a)", "", "(", "'"}) {
    for (int count = 0; count < 20'000; count++) {
      recombiner.mutate(recombiner.choose(random), as_bytes(parent), {},
                        {material, outlines, vocabulary}, random, batch);
    }
  }
  Texts made;
  std::size_t longest = 0;
  for (std::size_t index = 0; index < batch.size(); index++) {
    made.emplace(as_text(batch[index]));
    longest = std::max(longest, batch[index].size());
  }
  CHECK(longest == max_length);
  for (const char* text : {"f(7*8)", "f(a,a)", "f(f(a))", "if(c){f(a)}", "f(a);7*8"}) {
    CHECK(made.contains(text));
  }
}

}  // namespace
}  // namespace ijon
