#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "mutate/tuning.h"
#include "support/hash.h"
#include "support/key_map.h"

namespace ijon {

// What a stage has learnt about some inputs. A `Note` has its input in `bytes`. Once the set is
// full, a new note replaces the oldest.
template <class Note>
class Notes {
 public:
  void add(Note note) {
    const std::size_t place = added_++ % tuning::most_notes;
    places_[content_hash(*note.bytes)] = static_cast<std::uint32_t>(place);
    if (place == notes_.size()) notes_.emplace_back();
    notes_[place] = std::move(note);
  }

  // Null if the input has none.
  [[nodiscard]] const Note* of(ByteView input) const {
    if (notes_.empty()) return nullptr;
    const std::size_t place = places_.get(content_hash(input));
    const bool is_there = place < notes_.size() && as_text(*notes_[place].bytes) == as_text(input);
    return is_there ? &notes_[place] : nullptr;
  }

  [[nodiscard]] const std::vector<Note>& all() const { return notes_; }

 private:
  std::vector<Note> notes_;
  KeyMap<std::uint32_t> places_;
  std::size_t added_ = 0;
};

}  // namespace ijon
