// Asks a target which of an input's calls could be varied, and which choices a fault needs.
#pragma once

#include <cstdint>
#include <vector>

#include "model/choices.h"
#include "replay/judge.h"

namespace ijon {

// The run of this input lists the calls that come after its own choices have been met. `variations`
// has a bit for each ijon_variation that is wanted.
[[nodiscard]] Bytes with_request_for_calls(ByteView input, std::uint8_t variations);

// A choice for each way in which each of those calls could go.
[[nodiscard]] std::vector<ijon_choice> possible_choices(const Run& run, std::uint8_t variations);

// Leaves the input only those choices without which the fault would not happen, and numbers them
// for a later build. The fault must have a diagnosis. Throws what the judge throws.
[[nodiscard]] Fault with_fewest_choices(Judge& judge, Fault fault);

}  // namespace ijon
