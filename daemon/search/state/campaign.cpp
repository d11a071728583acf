#include "search/state/campaign.h"

#include "model/command.h"
#include "search/state/shared_state.h"
#include "session/messages.h"
#include "support/text.h"

namespace ijon {

Campaign::Campaign(SearchSettings settings, const SavedCampaign& saved, Listeners listeners)
    : settings_(std::move(settings)),
      listeners_(std::move(listeners)),
      state_(std::make_unique<SharedState>(settings_, saved)) {
  // Letting go of the lock publishes the first figures.
  static_cast<void>(lock());
}

Campaign::~Campaign() = default;

Campaign::Access::~Access() {
  SharedState& state = **this;
  campaign_.owed_.store(state.imports().owed(), std::memory_order_relaxed);
  campaign_.waiting_.store(state.imports().unfinished(), std::memory_order_relaxed);
  campaign_.finds_.store(state.statistics().finds(), std::memory_order_relaxed);
  campaign_.has_examples_.store(!state.placements().examples.empty(), std::memory_order_relaxed);
  const bool is_done = (state.budget().is_spent() && state.imports().owed() == 0) ||
                       (state.faults().must_stop() && state.imports().replay_left() == 0);
  if (is_done && !campaign_.is_shrinking()) campaign_.finished_ = true;
  const std::vector<std::string> warnings = state.take_warnings();
  const bool has_fault = state.faults().take_news();
  lock_.unlock();
  const Listeners& listeners = campaign_.listeners_;
  for (const std::string& warning : warnings) {
    if (listeners.warn) listeners.warn(warning);
  }
  if (has_fault && listeners.fault_found) listeners.fault_found();
}

Campaign::Shrinking::~Shrinking() {
  const Access state = campaign_.lock();
  campaign_.shrinking_--;
}

void Campaign::offer(Import input) {
  const Access state = lock();
  const bool is_session = is_server(settings_.command);
  if (is_session) input.bytes = share(session_of(messages_of(*input.bytes)));
  const Import whole = input;
  const bool is_too_long = input.bytes->size() > settings_.max_length;
  if (is_too_long) {
    input.bytes = share(is_session ? session_of(messages_of(*whole.bytes), settings_.max_length)
                                   : to_bytes(ByteView(*whole.bytes).first(settings_.max_length)));
    state->warn_once(whole.must_run ? "long seed" : "long",
                     input.label + " is cut to " + settings_.flag_names.max_length + ", " +
                         byte_size(settings_.max_length) + ", as is any other like it" +
                         (whole.must_run ? "; each also runs whole, to be judged" : ""));
  }
  if (!state->coverage().queue().contains(*input.bytes)) state->add_import(std::move(input));
  if (is_too_long && whole.must_run) state->add_import(whole);
}

std::string Campaign::unjudged() {
  const Access state = lock();
  if (state->faults().must_stop()) return "";
  if (state->imports().owed() == 0) return state->unjudged();
  return std::to_string(state->imports().owed()) + " of the seeds and stored inputs did not run";
}

Checkpoint Campaign::take_checkpoint() { return lock()->take_checkpoint(); }

void Campaign::keep_unverified_bests() { lock()->keep_unverified_bests(); }

void Campaign::set_mutes(std::vector<Mute> mutes) { lock()->set_mutes(std::move(mutes)); }

}  // namespace ijon
