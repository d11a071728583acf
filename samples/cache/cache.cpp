// A cache with a logic bug, and a typed test that finds it. -DMENDED takes the bug out.
#include <ijon/test.h>

#include <list>

// When it is full, it drops the key that was added first.
class Cache {
 public:
  explicit Cache(std::size_t capacity) : capacity_(capacity) {}

  void put(int key, const std::string& value) {
    if (values_.insert_or_assign(key, value).second) order_.push_back(key);
    if (order_.size() <= capacity_) return;
    values_.erase(order_.front());
    order_.pop_front();
  }

  void erase(int key) {
    values_.erase(key);
#ifdef MENDED
    order_.remove(key);
#endif
  }

  [[nodiscard]] std::size_t size() const { return values_.size(); }

 private:
  std::size_t capacity_;
  std::map<int, std::string> values_;
  std::list<int> order_;
};

// clang-format off
IJON_TEST(cache_matches_a_map) {
  const std::size_t capacity = ijon::draw<std::size_t>("capacity", 1, 64);
  Cache cache(capacity);
  std::map<int, std::string> model;
  ijon::steps(
      ijon::step("put", [&](int key, const std::string& value) { cache.put(key, model[key] = value); })
          .when([&] { return model.size() < capacity; }),
      ijon::step("erase", [&](int key) { cache.erase(key), model.erase(key); }),
      ijon::invariant([&] { IJON_CHECK(cache.size() == model.size()); }));
}
// clang-format on
