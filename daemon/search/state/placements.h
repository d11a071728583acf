// The annotations that have been put on the probes of a running campaign. Each is a site like any
// other, and all workers follow a change from their next round trip on.
//
// An automatic one starts asleep and holds its entries, so that it leaves nothing behind unless it
// is kept.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "execute/probe_channel.h"
#include "feedback/observation.h"
#include "model/placed_annotation.h"
#include "support/bytes.h"

namespace ijon {

class Campaign;
class ProbeTable;
class Selection;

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

  // Of those that last through a restart.
  [[nodiscard]] std::vector<PlacedAnnotation> saved() const;
};

// Call it without the lock, since a large table takes long to read.
std::shared_ptr<const ProbeTable> read_probe_table(Campaign& campaign);

}  // namespace ijon
