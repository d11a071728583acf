// A test for each kind of value. Each fails on a simple condition, so its shrunk example is known.
#include <ijon/test.h>

#include <deque>
#include <memory>
#include <set>
#include <unordered_map>

enum class Colour : std::uint8_t { red, green = 5, blue = 200 };
enum Status { not_found = 404, fine = 200, unknown = -1 };

struct Shape {
  Colour colour;
  std::optional<ijon::in<3, 12>> corners;
  std::vector<std::pair<double, bool>> points;
};

struct Tree {
  int key;
  std::vector<Tree> children;
  std::unique_ptr<Tree> next;
};

class Date {
 public:
  Date(int month, int day) : days_(31 * month + day) {}
  [[nodiscard]] int days() const { return days_; }

 private:
  int days_;
};

template <>
struct ijon::maker<Date> {
  static Date make(ijon::in<1, 12> month, ijon::in<1, 31> day) { return {month, day}; }
};

IJON_TEST(integers, int low, std::uint64_t high, char letter) {
  IJON_CHECK(low > -5 || high < 1000 || letter == 0);
}

IJON_TEST(reals, double wide, float narrow) { IJON_CHECK(!(wide > 2.5 && narrow != 0)); }

IJON_TEST(texts, std::string_view text, const std::vector<std::uint8_t>& bytes) {
  IJON_CHECK(text.find('\n') == text.npos || bytes.size() < 2);
}

IJON_TEST(containers, const std::set<int>& keys,
          const std::map<std::string, std::deque<int>>& lists) {
  IJON_CHECK(keys.size() < 2 || lists.empty() || lists.begin()->second.empty());
}

IJON_TEST(structs, const Shape& shape, Status status) {
  IJON_CHECK(shape.colour != Colour::blue || !shape.corners || shape.points.empty() ||
             status != not_found);
}

IJON_TEST(trees, const Tree& tree) { IJON_CHECK(tree.children.empty() || !tree.children[0].next); }

IJON_TEST(variants, const std::variant<int, std::tuple<std::string, std::array<int, 2>>>& value) {
  IJON_CHECK(value.index() == 0);
}

IJON_TEST(made, Date date) { IJON_CHECK(date.days() < 100); }

IJON_TEST(draws) {
  const int count = ijon::draw<int>("count", 10, 20);
  const double share = ijon::draw<double>("share", 0.25, 0.75);
  const std::string word = ijon::draw<std::string>("word", 2, 4);
  const std::string_view mode = ijon::choose("mode", {"fast", "small"});
  IJON_CHECK(count >= 10 && count <= 20 && share >= 0.25 && share <= 0.75 && word.size() <= 4);
  IJON_CHECK(mode != "small");
}

IJON_TEST(passes_with_handles) {
  ijon::steps(ijon::step("make", [] { return 1; }),
              ijon::step("merge", [](ijon::earlier<int> into, ijon::taken<int> from) {
                IJON_CHECK(&*into != &*from);
              }));
}

IJON_TEST(passes, const ijon::sized<std::unordered_map<int, Shape>, 0, 3>& shapes,
          std::optional<std::optional<Colour>> colour) {
  IJON_CHECK(shapes.size() <= 3);
  IJON_CHECK(colour == colour);
}
