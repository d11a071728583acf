// What passes between a campaign's shared knowledge and one worker.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "corpus/entry.h"
#include "model/checkpoint.h"
#include "mutate/mutator.h"

namespace ijon {

// Where a campaign with no seeds starts.
constexpr std::string_view first_input = "a";

// Names an entry of either queue, as a member of a source.
struct EntryId {
  SiteIndex source = edge_site;
  std::uint32_t place = 0;   // in the source's turn queue
  std::uint32_t member = 0;  // a queue id, or a slot's index
  bool is_slot = false;
};

// One entry's turn at being mutated.
struct Turn {
  std::optional<EntryId> ticket;  // none while no input has been kept
  Entry entry;                    // a copy
  std::array<SharedBytes, 4> partners;
  std::size_t mutants = 0;
  double power = 1;
};

// Where an input came from.
struct Provenance {
  Origin origin = Origin::mutation;
  std::optional<EntryId> ticket;  // these four are its parent's
  SharedBytes parent;
  Focus focus;
  SiteIndex lineage = edge_site;
  std::optional<Recipe> recipe;

  static Provenance child_of(const Turn& turn) {
    return {Origin::mutation, turn.ticket, turn.entry.bytes, turn.entry.focus, turn.entry.lineage};
  }

  [[nodiscard]] SiteIndex source() const { return ticket ? ticket->source : edge_site; }
};

// An input as it ran, ready to be kept.
struct Find {
  SharedBytes bytes;
  Provenance provenance;
  double cost = 0;
  double nanoseconds = 0;
  bool is_whole = true;  // no snapshot had a hand in that run
};

}  // namespace ijon
