// An input on its way into a corpus.
#pragma once

#include <optional>

#include "corpus/entry.h"
#include "model/checkpoint.h"
#include "model/shortcut.h"
#include "mutate/mutator.h"

namespace ijon {

// Where an input came from.
struct Provenance {
  Origin origin = Origin::mutation;
  // These four describe its parent, if it has one.
  std::optional<EntryId> parent_id;
  SharedBytes parent;
  Focus focus;
  SiteIndex lineage = edge_site;
  std::optional<Recipe> recipe;  // if havoc made it
  Strategy strategy = Strategy::other;

  [[nodiscard]] SiteIndex site() const { return parent_id ? parent_id->site : edge_site; }
};

// An input as it ran, ready to be kept.
struct Find {
  SharedBytes bytes;
  Provenance provenance;
  Cost cost;
  double nanoseconds = 0;              // by the clock, for the timeout
  Shortcut shortcut = Shortcut::none;  // of the run that found it
};

// A new entry, which inherits what is known about where its parent's mutations pay.
Entry make_entry(const Find& find);

// What the entry's own run cost, as opposed to its mutants'.
Cost own_cost(const Entry& entry);

}  // namespace ijon
