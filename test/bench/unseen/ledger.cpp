// A sum that a C++ object builds up over many calls must come to an exact, large amount. Each
// record of the input adds a scrambled price, so no byte of the amount appears in the input.
#include <ijon.h>

#include <cstdint>
#include <cstdlib>

#ifndef LEVEL
#define LEVEL 1
#endif

namespace {

class Account {
 public:
  void deposit(std::int64_t amount) { balance_ += amount; }
  [[nodiscard]] std::int64_t balance() const { return balance_; }

 private:
  std::int64_t balance_ = 0;
};

class Ledger : public Account {
 public:
  void book(std::uint8_t article, std::uint8_t count) {
    const std::int64_t price = (std::int64_t{3} << article * 7 % 32) + article % 3;
    deposit(price * (count * 5 % 16 - 7));
  }

  void close() const {
    constexpr std::int64_t owed = 987'654'321'987 + LEVEL * std::int64_t{1'234'567};
    IJON_DIST(balance(), owed);
    if (balance() == owed) std::abort();
  }
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Ledger ledger;
  for (std::size_t at = 0; at + 2 <= size; at += 2) ledger.book(data[at], data[at + 1]);
  ledger.close();
  return 0;
}
