// Has a typed test say what it draws from an input. The runs count for no campaign.
#pragma once

#include "execute/executor.h"

namespace ijon::typed {

struct Transcript {
  // Plain bytes for the same run. Unset if there was no room for them.
  std::optional<Bytes> input;
  std::vector<std::string> example;
  std::string misfit;  // "LINE: reason", for an example that does not fit the test
  bool is_for_another_test = false;
};

// The executor must run one test. Refused steps stay in the bytes, so that these take the same
// path, unless `is_for_people`.
[[nodiscard]] Transcript transcribe(Executor& executor, ByteView input, RunLimits limits,
                                    bool is_for_people = false);

// Whether the input ends in an ijon_test_order, and so cannot be trimmed or edited as it is.
[[nodiscard]] bool has_order(ByteView input);

// The input itself unless it has an order, and else plain bytes for the same run if those fit.
[[nodiscard]] SharedBytes without_order(Executor& executor, SharedBytes input,
                                        const RunLimits& limits, std::size_t max_length);

}  // namespace ijon::typed
