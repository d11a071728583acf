// Shrinks a fault of a typed test, with the passes of ijon/test.h.
#pragma once

#include <functional>

#include "replay/judge.h"

namespace ijon::typed {

// It is a typed test's, has a diagnosis, and needs no earlier inputs.
[[nodiscard]] bool can_shrink(const Fault& fault, const SearchSettings& settings);

// The work is bounded by a count of runs and, unless it `must_repeat`, by the clock.
struct ShrinkLimits {
  bool must_repeat = false;
  std::function<bool()> must_end;  // is asked between runs, if it is set
};

struct Shrunk {
  Fault fault;  // with the simplest input that the judge finds to fail in the same way
  std::vector<Bytes> others;  // a few inputs that failed in other ways meanwhile
  bool is_finished = false;   // `must_end` has not cut it short
};

// The fault must have a diagnosis. Throws what the judge throws.
[[nodiscard]] Shrunk shrink(Judge& judge, const Fault& fault, const ShrinkLimits& limits);

}  // namespace ijon::typed
