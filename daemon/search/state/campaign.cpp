#include "search/state/campaign.h"

#include "search/state/shared_state.h"
#include "support/text.h"

namespace ijon {

SharedState::SharedState(const SearchSettings& settings, const SavedCampaign& stored)
    : knowledge(settings, stored), inbox(stored) {
  if (inbox.replay_left() == 0) knowledge.finish_replay();
  if (!settings.snapshots) snapshots.forbid("--no-snapshots");
  for (const SharedBytes& bytes : stored.crashes) faults.contents[content_hash(*bytes)] = true;
  for (const SharedBytes& bytes : stored.hangs) faults.contents[content_hash(*bytes)] = true;
}

Campaign::Campaign(SearchSettings settings, const SavedCampaign& stored, Listeners listeners)
    : settings_(std::move(settings)),
      listeners_(std::move(listeners)),
      state_(std::make_unique<SharedState>(settings_, stored)) {
  static_cast<void>(lock());
}

Campaign::~Campaign() = default;

Campaign::Access::~Access() {
  SharedState& state = **this;
  const SearchSettings& settings = campaign_.settings_;
  campaign_.waiting_.store(state.inbox.unfinished(), std::memory_order_relaxed);
  campaign_.finds_.store(state.knowledge.finds(), std::memory_order_relaxed);
  const bool is_spent = settings.max_executions && state.executions >= *settings.max_executions &&
                        state.inbox.replay_left() == 0;
  if (is_spent || (settings.stop_on_crash && state.has_new_crash)) campaign_.finished_ = true;
  const std::vector<std::string> warnings = state.knowledge.take_warnings();
  const bool has_fault = std::exchange(state.has_unannounced_fault, false);
  lock_.unlock();
  const Listeners& listeners = campaign_.listeners_;
  for (const std::string& warning : warnings) {
    if (listeners.warn) listeners.warn(warning);
  }
  if (has_fault && listeners.fault_found) listeners.fault_found();
}

void Campaign::offer(Import offer) {
  const Access state = lock();
  if (offer.bytes->size() > settings_.max_length) {
    offer.bytes = share(to_bytes(ByteView(*offer.bytes).first(settings_.max_length)));
    state->warn_once(offer.origin == Origin::shared ? "long" : "long " + offer.label,
                     offer.label + " is longer than --max-len, so only its first " +
                         byte_size(settings_.max_length) + " are used");
  }
  if (!state->knowledge.queue().contains(*offer.bytes)) state->inbox.add(std::move(offer));
}

Checkpoint Campaign::take_checkpoint() {
  const Access state = lock();
  Checkpoint checkpoint = state->knowledge.take_checkpoint();
  checkpoint.faults = std::exchange(state->faults.unsaved, {});
  checkpoint.summary.total_edges = state->total_edges;
  checkpoint.summary.snapshot_gain = state->snapshots.gain;
  checkpoint.summary.snapshot_obstacle = state->snapshots.obstacle;
  checkpoint.summary.replay_left = state->inbox.replay_left();
  checkpoint.summary.replay_total = state->inbox.replay_total();
  return checkpoint;
}

bool Campaign::has_stopped_on_crash() { return settings_.stop_on_crash && lock()->has_new_crash; }

void Campaign::set_mutes(std::vector<Mute> mutes) { lock()->knowledge.set_mutes(std::move(mutes)); }

}  // namespace ijon
