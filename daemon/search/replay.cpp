// Knowledge: rebuilding it from what an earlier start stored.
#include <algorithm>

#include "search/knowledge.h"

namespace ijon {

void Knowledge::restore_entry(std::uint32_t id, const Find& find, const Observation& observation) {
  Entry restored = make_entry(find);
  restored.bytes = queue_[id].bytes;
  queue_[id] = std::move(restored);
  enrol(id, merge(observation), observation);
}

// A site that has moved takes over the nearest stored one of its file and kind that has no owner.
void Knowledge::restore_site_figures() {
  std::vector<bool> is_restored(sources_.size());
  for (const bool has_moved : {false, true}) {
    for (std::size_t id = 1; id < sources_.size(); id++) {
      Source& source = sources_[id];
      const auto distance = [&](const SiteSummary& stored) {
        const bool is_alike =
            stored.file == source.site.file && stored.kind == source.site.kind_name();
        return is_alike ? std::abs(std::int64_t{stored.line} - source.site.line) : INT64_MAX;
      };
      const auto stored = std::ranges::min_element(stored_sites_, {}, distance);
      if (is_restored[id] || stored == stored_sites_.end() ||
          distance(*stored) >= (has_moved ? INT64_MAX : 1)) {
        continue;
      }
      source.finds = stored->finds;
      source.last_find = stored->last_find;
      source.descendant_edges = stored->descendant_edges;
      source.earlier_time_share = stored->time_share;
      stored_sites_.erase(stored);
      is_restored[id] = true;
    }
  }
}

void Knowledge::finish_replay() {
  is_replaying_ = false;
  std::map<std::string, std::uint32_t> slots_by_name;
  std::set<Bytes> held;
  for (std::uint32_t slot = 0; slot < bests_.size(); slot++) {
    const MaxMap::Slot& state = max_map_.slots()[slot];
    slots_by_name.emplace(name_of(state.source, state.key), slot);
    held.insert(*best_input(slot));
  }
  for (const BestInput& stored : std::exchange(stored_bests_, {})) {
    const auto slot = slots_by_name.find(stored.name);
    if (slot == slots_by_name.end()) {
      retired_bests_.push_back(stored.name);
    } else if (*best_input(slot->second) == *stored.bytes) {
      bests_[slot->second].is_unsaved = false;
    }
    if (held.contains(*stored.bytes) || queue_.contains(*stored.bytes)) continue;
    enrol(edge_site, add_to_queue({.bytes = stored.bytes}, Origin::best, std::nullopt, false));
  }
  awaited_slots_.clear();
  restore_site_figures();
  apply_mutes();
}

}  // namespace ijon
