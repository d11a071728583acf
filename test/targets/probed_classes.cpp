// The state of an ordinary C++ class, for the tests of probes. Each byte adds one to every size.
#include <cstdint>
#include <cstdio>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

struct Shared {
  std::string text;
};

struct Node {
  int set;
  int skipped;
};

struct Impl {
  unsigned narrow : 2;
  int wide : 3;
  std::shared_ptr<Shared> shared = std::make_shared<Shared>();
};

class Machine {
 public:
  Machine() { node_->set = 7; }
  __attribute__((noinline)) void feed(int number) {
    stack_.push_back(number);
    table_[number]++;
    hashed_.insert(number);
    line_.push_front(number);
    list_.push_back(number);
    bits_.push_back(true);
    name_ += 'x';
    impl_->shared->text += 'y';
    impl_->wide = number % 8 - 4;
    if (number >= 299) late_ = set_late_ = number;
  }  // feed's end

 private:
  std::vector<int> stack_;
  std::map<int, int> table_;
  std::unordered_set<int> hashed_;
  std::deque<int> line_;
  std::list<int> list_;
  std::vector<bool> bits_;
  int skipped_;
  int set_late_;
  std::unique_ptr<Node> node_{new Node};
  std::string name_;
  std::optional<int> late_;
  std::unique_ptr<Impl> impl_ = std::make_unique<Impl>();
};

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* /*data*/, std::size_t size) {
  Machine machine;
  int unset;
  for (std::size_t at = 0; at < size; at++) machine.feed(static_cast<int>(at) + 1); /* loop */
  return std::sscanf("0", "%d", &unset) - 1;
}
