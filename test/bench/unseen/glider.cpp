// Floating-point state in the members of a C++ class: a glider must follow a winding cave to its
// end. Each byte holds the stick for one moment.
#include <ijon.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <memory>

#ifndef LEVEL
#define LEVEL 1
#endif

namespace {

struct Vector {
  double across = 0;
  double up = 0;
};

class Glider {
 public:
  // Returns false when it hits the rock.
  bool fly(std::uint8_t stick) {
    speed_.up = 0.8 * speed_.up + 0.1 * (stick % 5 - 2);
    position_.across += speed_.across - 0.2 * std::fabs(speed_.up);
    position_.up += speed_.up;
    IJON_MAX(static_cast<int>(position_.up), position_.across);
    const double middle =
        6 * std::sin(position_.across / (17 + LEVEL)) + 2 * std::sin(position_.across / 7);
    return std::fabs(position_.up - middle) < 1.5;
  }

  [[nodiscard]] bool is_outside() const { return position_.across > 500; }

 private:
  Vector position_;
  Vector speed_{1, 0};
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto glider = std::make_unique<Glider>();
  for (std::size_t at = 0; at < size && glider->fly(data[at]); at++) {
    if (glider->is_outside()) std::abort();
  }
  return 0;
}
