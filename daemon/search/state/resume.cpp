#include "search/state/resume.h"

#include <map>

namespace ijon {

void restore_input(SharedState& state, const PendingInput& input, const Find& find,
                   const Observation& observation) {
  if (input.kind == PendingInput::Kind::saved_entry) {
    const CorpusChange change = state.coverage.restore(input.id, find, observation);
    state.announce(change, find);
    state.scheduler.note_distances(change, observation);
  }
  std::vector<std::uint32_t> improved;
  state.offer_scores(find, observation.scores, improved);
  // A saved best was verified by an earlier start, so its one run counts as two.
  if (input.kind == PendingInput::Kind::saved_best) {
    state.offer_scores(find, observation.scores, improved);
  }
}

void finish_resuming(SharedState& state) {
  if (!state.resuming) return;
  const std::vector<BestInput> saved_bests = *std::exchange(state.resuming, std::nullopt);
  MaxCorpus& max = state.max;
  std::map<std::string, std::uint32_t> slots_by_name;
  std::set<Bytes> held;
  for (std::uint32_t slot = 0; slot < max.size(); slot++) {
    if (!max.best_input(slot)) continue;
    slots_by_name.emplace(max.name_of(slot), slot);
    held.insert(*max.best_input(slot));
  }
  for (const BestInput& saved : saved_bests) {
    const auto slot = slots_by_name.find(saved.name);
    if (slot == slots_by_name.end()) {
      state.retired_bests.push_back(saved.name);
    } else if (*max.best_input(slot->second) == *saved.bytes) {
      max.mark_saved(slot->second);
    }
    if (held.contains(*saved.bytes) || state.coverage.queue().contains(*saved.bytes)) continue;
    state.announce(state.coverage.adopt(saved.bytes, Origin::best), {});
  }
  max.release_saved_slots();
  state.statistics.restore_sites(state.sites);
  state.apply_mutes();
  finish_resuming_placements(state);
}

}  // namespace ijon
