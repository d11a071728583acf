// What the functions of the C and C++ libraries give back, as far as it does not depend on input.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ijon {

struct OutsideResult {
  std::int64_t usual = 0;
  std::int64_t on_failure = 0;
  bool is_setting = false;  // it reads the environment or the command line, and cannot fail
  bool allocates = false;
};

// None for a function whose result may be anything.
[[nodiscard]] std::optional<OutsideResult> outside_result(std::string_view function);

}  // namespace ijon
