// The ways in which an input may hold a value that a program decodes before it compares it.
#pragma once

#include <cstddef>
#include <vector>

#include "support/bytes.h"

namespace ijon {

// How the input holds one operand, and how it would hold the other.
struct Substitution {
  Bytes seen;
  Bytes wanted;
};

// Bytes as hexadecimal, as base64, in the other case, as UTF-16, or with one constant added to or
// xored with each. Only what stands in `input` is returned.
[[nodiscard]] std::vector<Substitution> encodings_of_bytes(ByteView input, ByteView seen,
                                                           ByteView wanted);

// A floating-point number as a float, a double or decimal text. Each comes also with the values
// next to `wanted`, for a comparison that is not for equality.
[[nodiscard]] std::vector<Substitution> encodings_of_real(ByteView input, double seen,
                                                          double wanted, bool is_float);

}  // namespace ijon
