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
  Entry entry;
  std::array<SharedBytes, tuning::partners> partners;  // to splice with
  std::size_t mutants = 0;
  double power = 1;
  std::optional<Steering::Pick> steered;  // if it was picked for being near a change

  [[nodiscard]] Cost estimated_cost() const {
    return static_cast<double>(mutants) * entry.cost.value();
  }
  // Of an input that is made from this entry.
  [[nodiscard]] Provenance provenance() const {
    return {Origin::mutation, id, entry.bytes, entry.focus, entry.lineage};
  }
};

}  // namespace ijon
