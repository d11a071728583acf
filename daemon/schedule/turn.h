#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "corpus/find.h"
#include "schedule/steering.h"
#include "schedule/tuning.h"

namespace ijon {

// Where a campaign with no seeds starts.
constexpr std::string_view first_input = "a";

// One entry's turn at being mutated. It holds copies, so a worker can use it without the lock.
struct Turn {
  std::optional<EntryId> id;  // none while no input has been kept
  // Its bytes and those of the partners are plain. Whatever is made from them gets `choices` after
  // it, so no mutation has to know of those.
  Entry entry;
  SharedBytes whole;                                   // the entry's bytes as the corpus has them
  std::array<SharedBytes, tuning::partners> partners;  // to splice with
  std::size_t mutants = 0;
  double power = 1;
  std::optional<Steering::Pick> steered;  // if it was picked for being near a change

  [[nodiscard]] ByteView choices() const {
    return whole ? ByteView(*whole).subspan(entry.bytes->size()) : ByteView{};
  }
  [[nodiscard]] Cost estimated_cost() const {
    return static_cast<double>(mutants) * entry.cost.value();
  }
  // Of an input that is made from this entry.
  [[nodiscard]] Provenance provenance() const {
    return {Origin::mutation, id, entry.bytes, entry.focus, entry.lineage};
  }
};

}  // namespace ijon
