// Puts annotations on the probes of a running campaign, and takes them off. Each becomes a site
// like any other, and all workers follow from their next round trip on.
//
//   const SiteIndex site = place(*state, {"maze.c", 48, "IJON_SET(x, y)"});
//   ...fuzz, and read state->placements.placed.at(site)...
//   remove_placement(*state, site);
//
// An automatic one starts asleep and holds its entries, so that it leaves nothing behind unless it
// is kept. All but one of these functions need the campaign's lock.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/corpus_change.h"
#include "corpus/find.h"
#include "execute/probe_channel.h"
#include "model/placed_annotation.h"

namespace ijon {

class Campaign;
class ProbeTable;
class Selection;
struct SharedState;

struct ActiveAnnotation {
  PlacedAnnotation annotation;
  ProbeOrders orders;
  bool is_kept = false;          // it lasts through a restart
  std::uint64_t finds = 0;       // new values and better ones
  std::uint64_t edge_finds = 0;  // mutants of its entries that reached new edges
};

struct Placements {
  std::map<SiteIndex, ActiveAnnotation> placed;
  std::vector<PlacedAnnotation> waiting;  // from an earlier start, with no probe here so far
  SharedOrders orders;                    // of those that are awake
  std::deque<SharedBytes> examples;       // inputs to run again, to give a new one its entries
  std::uint64_t ordinary_finds = 0;       // new edges, and progress of the user's annotations

  // The segment's tables. They are read only when they are needed, as most campaigns start with
  // plenty of other work.
  std::shared_ptr<const std::string> tables;
  std::shared_ptr<const ProbeTable> table;  // of fewer tables, if they have grown since

  std::shared_ptr<Selection> selection;  // the automatic stage's

  // Of those that last through a restart.
  [[nodiscard]] std::vector<PlacedAnnotation> saved() const;
};

// For an executor's tables, which may have grown. If it returns true, annotations are waiting for
// them, and the caller is to call `read_probe_table` before its next run.
[[nodiscard]] bool take_probe_tables(SharedState& state, std::string_view tables);
// Call it without the lock, since a large table takes long to read. Places what was waiting for it.
std::shared_ptr<const ProbeTable> read_probe_table(Campaign& campaign);

// The table must have been read. Throws as `locate` does, and Failure if the campaign can have no
// more sites.
SiteIndex place(SharedState& state, PlacedAnnotation annotation);
void remove_placement(SharedState& state, SiteIndex site);

void set_asleep(SharedState& state, SiteIndex site, bool is_asleep);

// These three are for SharedState and its parts.
void update_orders(SharedState& state);
void count_for_placements(SharedState& state, const CorpusChange& change,
                          const Provenance& provenance);
void finish_resuming_placements(SharedState& state);

}  // namespace ijon
