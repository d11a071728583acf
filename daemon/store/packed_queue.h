// The entries of a large queue that get no file of their own. Each is stored as its difference from
// an earlier one; docs/running.md gives the format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/bytes.h"

namespace ijon {

struct PackedQueue {
  std::vector<SharedBytes> inputs;
  std::size_t whole_bytes = 0;  // of the records that were read. The rest of the file is cut short
};

// Throws `Failure` for a record that no writer could have made.
[[nodiscard]] PackedQueue decode_packed_queue(ByteView file);

// The record that adds `input` after `earlier`. `relative` is one of those that is likely similar.
[[nodiscard]] Bytes encode_packed_input(ByteView input, const std::vector<SharedBytes>& earlier,
                                        std::optional<std::uint32_t> relative);

}  // namespace ijon
