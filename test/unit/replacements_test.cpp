#include "mutate/operands/replacements.h"

#include <set>

#include <algorithm>
#include <bit>
#include <cstring>
#include "test/support/catch.h"

namespace ijon {
namespace {

using namespace std::string_literals;

ijon_comparison numbers(ijon_comparison_kind kind, std::uint8_t size, std::uint64_t a,
                        std::uint64_t b) {
  ijon_comparison record{.kind = static_cast<std::uint8_t>(kind), .a_size = size, .b_size = size};
  std::memcpy(record.a, &a, sizeof a);
  std::memcpy(record.b, &b, sizeof b);
  return record;
}

ijon_comparison texts(ijon_comparison_kind kind, const std::string& a, const std::string& b) {
  ijon_comparison record{.kind = static_cast<std::uint8_t>(kind),
                         .a_size = static_cast<std::uint8_t>(a.size()),
                         .b_size = static_cast<std::uint8_t>(b.size())};
  std::ranges::copy(a, record.a);
  std::ranges::copy(b, record.b);
  return record;
}

struct Replacing {
  std::set<std::string> made(const std::string& input, const ijon_comparison& record,
                             std::size_t max_length = 4096) {
    Batch batch;
    Replacer(max_length, random, batch, tokens).replace(as_bytes(input), Comparison(record));
    std::set<std::string> inputs;
    for (std::size_t index = 0; index < batch.size(); index++)
      inputs.emplace(as_text(batch[index]));
    return inputs;
  }

  Random random{1};
  Tokens tokens{16};
};

TEST_CASE_METHOD(Replacing, "an operand is replaced in the encoding that the input has it in") {
  const ijon_comparison words = texts(IJON_COMPARISON_MEMORY, "door", "gate");
  CHECK(made("<646f6f72>", words).contains("<67617465>"));
  CHECK(made("<646F6F72>", words).contains("<67617465>"));
  CHECK(made("<ZG9vc>", words).contains("<Z2F0ZQ>"));
  CHECK(made("<DoOr>", words).contains("<gate>"));
  CHECK(made("<epps>", words).contains("<hbuf>"));
  CHECK(made("<ennsx>", words).contains("<f`udx>"));
  CHECK(made("d\0o\0o\0r\0"s, words).contains("g\0a\0t\0e\0"s));
  CHECK(
      made("0x1ABC;", numbers(IJON_COMPARISON_CONSTANT, 4, 0x1abc, 0xf00d5)).contains("0xf00d5;"));
}

TEST_CASE_METHOD(Replacing, "a real is replaced as text, and by the values on both its sides") {
  const ijon_comparison reals = numbers(IJON_COMPARISON_REALS, 8, std::bit_cast<std::uint64_t>(2.5),
                                        std::bit_cast<std::uint64_t>(-1.0));
  CHECK(made("x=7,0.25e1;", reals) ==
        std::set{"x=7,-1;"s, "x=7,-0.9999999999999999;"s, "x=7,-1.0000000000000002;"s});
  // As a float, with the highest byte first.
  CHECK(made("\x40\x20\0\0"s, reals).contains("\xbf\x80\0\1"s));
}

TEST_CASE_METHOD(Replacing, "a number is replaced in each way that an input may hold it") {
  const ijon_comparison word = numbers(IJON_COMPARISON_CONSTANT, 4, 0x61626364, 0x41424344);
  CHECK(made("<dcba>", word).contains("<DCBA>"));
  CHECK(made("<abcd>", word).contains("<ABCD>"));
  // For a comparison that is not for equality.
  CHECK(made("<abcd>", word).contains("<ABCC>"));
  CHECK(made("<ab>", numbers(IJON_COMPARISON_CASE, 8, 0x6162, 0x4142)).contains("<AB>"));
  CHECK(made("<\xfe>", numbers(IJON_COMPARISON_CONSTANT, 4, -2, -9)).contains("<\xf7>"));
  CHECK(made("n=1234;", numbers(IJON_COMPARISON_CONSTANT, 4, 1234, -56)).contains("n=-56;"));
  CHECK(made("<AB>", numbers(IJON_COMPARISON_INTEGERS, 2, 0x6162, 0x4142)).contains("<ab>"));
  CHECK(made("<AB>", numbers(IJON_COMPARISON_CONSTANT, 2, 0x6162, 0x4142)).empty());
  CHECK(made("<ab>", numbers(IJON_COMPARISON_INTEGERS, 2, 0x6162, 0x6162)).empty());
}

TEST_CASE_METHOD(Replacing, "an input whose length is compared gets that length") {
  for (const std::size_t wanted : {2, 300}) {
    const auto inputs = made("hello", numbers(IJON_COMPARISON_CONSTANT, 8, 5, wanted));
    CHECK(std::ranges::count(inputs, wanted, &std::string::size) > 0);
  }
}

TEST_CASE_METHOD(Replacing, "memory and strings are replaced, and the wanted one is learnt") {
  CHECK(made("<abcd>", texts(IJON_COMPARISON_MEMORY, "abcd", "W\0YZ"s)).contains("<W\0YZ>"s));
  CHECK(made("<abcd>", texts(IJON_COMPARISON_MEMORY, "WXYZ", "abcd")).contains("<WXYZ>"));
  CHECK(made("get x", texts(IJON_COMPARISON_STRINGS, "get\0"s, "delete\0"s)).contains("delete x"));
  CHECK(made("k=", texts(IJON_COMPARISON_STRINGS, "\0"s, "value\0"s)).contains("k=value"));
  CHECK(made("other", texts(IJON_COMPARISON_STRINGS, "xy\0"s, "word\0"s)).empty());
  CHECK(std::ranges::count(tokens.all(), to_bytes("word")) == 1);
}

TEST_CASE_METHOD(Replacing, "any record, however garbled, yields inputs within the maximum") {
  std::size_t count = 0;
  for (int trial = 0; trial < 2000; trial++) {
    ijon_comparison record{};
    for (std::uint8_t& byte : std::span(reinterpret_cast<std::uint8_t*>(&record), sizeof record)) {
      byte = static_cast<std::uint8_t>(random.mostly_small(256));
    }
    const std::string input(record.a, record.a + random.below(12));
    for (const std::string& each : made(input, record, 12)) {
      REQUIRE(each.size() <= 12);
      count++;
    }
  }
  CHECK(count > 0);
}

}  // namespace
}  // namespace ijon
