// The single changes that mutation is made of. Each has the same signature and never leaves the
// draft's buffer.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "mutate/odds.h"
#include "mutate/size_fields.h"
#include "support/bytes.h"
#include "support/random.h"

namespace ijon {

// An input in the making.
struct Draft {
  std::span<std::uint8_t> buffer;
  std::size_t size = 0;
  SizeFields* size_fields = nullptr;  // to be kept right
};

// What edits draw on. Any list may be empty.
struct Material {
  ByteView partner;  // another entry
  std::span<const Bytes> dictionary;
  std::span<const Bytes> operands;  // from comparisons
  std::span<const Bytes> snippets;  // changes that paid
  const ByteOdds* bytes = nullptr;
};

struct Edit {
  std::string_view name;
  float prior;       // how often to use it, before anything is learnt
  float tail_prior;  // likewise, for adding to an input's end
  // `at` is no more than the size, and `length`, at least 1, is a wish. What is written past the
  // end makes the draft grow.
  void (*apply)(Draft& draft, std::size_t at, std::size_t length, const Material& material,
                Random& random);
};

std::span<const Edit> all_edits();

}  // namespace ijon
