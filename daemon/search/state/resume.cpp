#include "search/state/shared_state.h"

#include <map>

namespace ijon {

void SharedState::restore_input(const PendingInput& input, const Find& find,
                                const Observation& observation) {
  if (input.kind == PendingInput::Kind::saved_entry) {
    const CorpusChange change = coverage_.restore(input.id, find, observation);
    announce(change, find);
    scheduler_.note_distances(change, observation);
  }
  std::vector<std::uint32_t> improved;
  offer_scores(find, observation.scores, improved);
  // A saved best was verified by an earlier start, so its one run counts as two.
  if (input.kind == PendingInput::Kind::saved_best) {
    offer_scores(find, observation.scores, improved);
  }
}

void SharedState::finish_import(const PendingInput& input) {
  imports_.finish(input);
  if (imports_.replay_left() == 0) finish_resuming();
}

// A saved best input that no slot holds any longer moves to the queue.
void SharedState::finish_resuming() {
  if (!resuming_) return;
  const std::vector<BestInput> saved_bests = *std::exchange(resuming_, std::nullopt);
  std::map<std::string, std::uint32_t> slots_by_name;
  std::set<Bytes> held;
  for (std::uint32_t slot = 0; slot < max_.size(); slot++) {
    if (!max_.best_input(slot)) continue;
    slots_by_name.emplace(max_.name_of(slot), slot);
    held.insert(*max_.best_input(slot));
  }
  for (const BestInput& saved : saved_bests) {
    const auto slot = slots_by_name.find(saved.name);
    if (slot == slots_by_name.end()) {
      retired_bests_.push_back(saved.name);
    } else if (*max_.best_input(slot->second) == *saved.bytes) {
      max_.mark_saved(slot->second);
    }
    if (!held.contains(*saved.bytes)) move_to_queue(saved.bytes);
  }
  max_.release_saved_slots();
  statistics_.restore_sites(sites_);
  apply_mutes();
  finish_resuming_placements();
}

}  // namespace ijon
