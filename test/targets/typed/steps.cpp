// Tests with steps. -DMENDED takes their bugs out, and -DREORDERED also changes the lists of steps.
#include <ijon/test.h>

#include <set>

#ifdef MENDED
constexpr bool has_bugs = false;
#else
constexpr bool has_bugs = true;
#endif

IJON_TEST(cache) {
  const std::size_t capacity = ijon::draw<std::size_t>("capacity", 1, 64);
  std::map<int, std::string> cache;
  std::size_t size = 0;
  const auto put = [&](int key, const std::string& value) {
    if (cache.count(key) == 0 && size++ == capacity) cache.erase(cache.begin()), size--;
    cache[key] = value;
  };
  const auto erase = [&](int key) {
    const auto found = cache.find(key);
    if (found == cache.end()) return;
    if (!has_bugs || found->second.empty() || size < capacity) size--;
    cache.erase(found);
  };
  ijon::steps(
#ifdef REORDERED
      ijon::step("clear", [&] { cache.clear(), size = 0; }), ijon::step("erase", erase),
      ijon::step("put", put),
#else
      ijon::step("put", put), ijon::step("erase", erase),
#endif
      ijon::invariant([&] { IJON_CHECK(size == cache.size()); }));
  IJON_CHECK(size < ijon::draw<std::size_t>("limit", 65, 99));
}

IJON_TEST(handles) {
  std::set<int> open;
  std::map<int, int> copies;
  int next = 0;
  ijon::steps(ijon::step("open", [&] { return *open.insert(next++).first; }).when([&] {
    return open.size() < 3;
  }),
              ijon::step("copy",
                         [&](ijon::earlier<int> file) -> std::optional<int> {
                           IJON_CHECK(open.count(file) == 1);
                           if (open.size() == 3) return std::nullopt;
                           copies[next] = file;
                           return *open.insert(next++).first;
                         }),
              ijon::step("close", [&](ijon::taken<int> file) {
                open.erase(file);
                if (has_bugs && copies.count(file) != 0) open.erase(copies[file]);
              }));
}

IJON_TEST(crashes) {
  std::vector<int*> stack;
  int cell = 0;
  ijon::steps(
      ijon::step("push",
                 [&](bool is_null) { stack.push_back(is_null && has_bugs ? nullptr : &cell); }),
      ijon::step("store", [&] {
        *static_cast<volatile int*>(stack[ijon::draw<std::size_t>("index", 0, stack.size() - 1)]) =
            1;
      }).when([&] { return stack.size() > 1; }));
}
