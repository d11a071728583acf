#include "search/proof.h"

#include "search/state/shared_state.h"

namespace ijon {

bool prove_next_best(Workshop& workshop) {
  std::optional<std::uint32_t> slot;
  SharedBytes input;
  {
    const Campaign::Access state = workshop.campaign.lock();
    slot = state->knowledge.next_unproven();
    if (!slot) return false;
    input = state->knowledge.best_input(*slot);
  }
  Batch batch;
  batch.add(*input);
  Runner& bench = workshop.bench;
  const std::span<const Run> runs =
      bench.run(batch, 0, {.is_patient = true, .is_replay = true, .is_whole = true});
  if (runs.empty()) return true;
  const Run& run = runs.front();
  Observation observation;
  bench.observer().observe(bench.is_usable(run) ? run : Run{}, observation);
  const Campaign::Access state = workshop.campaign.lock();
  const Find find{input, {}, bench.cost_of(run, input->size()), run.nanoseconds};
  workshop.judge.offer_scores(state->knowledge, find, observation);
  state->snapshots.note_proof(state->knowledge.settle_proof(*slot, input));
  return true;
}

}  // namespace ijon
