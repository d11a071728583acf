#pragma once

#include <cstdint>
#include <vector>

#include "execute/site.h"
#include "feedback/flood_gate.h"
#include "schedule/turn_queue.h"

namespace ijon {

// Plain edges, or one annotation site, with the entries that were kept for it.
struct Source {
  Site site;
  TurnQueue turns;
  std::vector<std::uint32_t> members;  // queue ids or slots' indices, by place in `turns`
  FloodGate gate;
  bool is_muted = false;
  bool has_warned = false;
  bool has_varied = false;  // some run has had another value in one of its slots

  std::uint64_t distinct = 0;    // keys of its features
  std::uint64_t best_value = 0;  // over all its slots
  std::uint64_t finds = 0;
  std::int64_t last_find = 0;
  std::uint64_t descendant_edges = 0;
  double earlier_time_share = 0;

  // It makes no input new.
  [[nodiscard]] bool is_ignored() const { return is_muted || gate.is_flooding(); }
  // Edges in a flood of states would be lost with it, so the target stops changing state there.
  [[nodiscard]] bool is_silenced() const { return is_muted || (site.has_edges() && is_ignored()); }
};

}  // namespace ijon
