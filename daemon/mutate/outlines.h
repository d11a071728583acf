#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "mutate/stretches.h"
#include "mutate/tuning.h"
#include "support/hash.h"
#include "support/key_map.h"

namespace ijon {

// An input with its gaps: the stretches that can go, or be something else, while the input still
// reaches what it was kept for. Blazytko and others' Grimoire calls this a generalised input.
struct Outline {
  SharedBytes bytes;
  std::vector<ByteRange> gaps;  // at least one; they may overlap
};

// A bounded set of them. Once it is full, a new one replaces the oldest.
class Outlines {
 public:
  void add(Outline outline) {
    const std::size_t place = added_++ % tuning::most_outlines;
    places_[content_hash(*outline.bytes)] = static_cast<std::uint32_t>(place);
    if (place == outlines_.size()) outlines_.emplace_back();
    outlines_[place] = std::move(outline);
  }

  // Null if the input has none.
  [[nodiscard]] const Outline* of(ByteView input) const {
    const std::size_t place = places_.get(content_hash(input));
    const bool is_there =
        place < outlines_.size() && as_text(*outlines_[place].bytes) == as_text(input);
    return is_there ? &outlines_[place] : nullptr;
  }

  [[nodiscard]] const std::vector<Outline>& all() const { return outlines_; }

 private:
  std::vector<Outline> outlines_;
  KeyMap<std::uint32_t> places_;
  std::size_t added_ = 0;
};

}  // namespace ijon
