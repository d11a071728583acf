#include "search/intake.h"

#include "search/state/shared_state.h"

namespace ijon {
namespace {

using Kind = PendingInput::Kind;

std::string complaint_about(const Run& run, bool explores_crashes) {
  if (run.rejected) return "is rejected by the harness, and is left out";
  switch (run.outcome) {
    case Outcome::ok: return explores_crashes ? "does not crash, and is left out" : "";
    case Outcome::crash: return "crashes the target, and is left out of the queue";
    case Outcome::hang: return "hangs the target, and is left out of the queue; see --timeout";
    case Outcome::out_of_memory:
      return "needs more than --memory-limit, and is left out of the queue";
    default: return "gave no result, and is left out";
  }
}

class Intake {
 public:
  Intake(Workshop& workshop, std::vector<PendingInput> arrivals)
      : workshop_(workshop), arrivals_(std::move(arrivals)) {}
  Intake(const Intake&) = delete;
  Intake& operator=(const Intake&) = delete;

  ~Intake() {
    const Campaign::Access state = workshop_.campaign.lock();
    for (; arrivals_.size() > done_; arrivals_.pop_back()) state->inbox.give_back(arrivals_.back());
  }

  Task run() {
    Batch batch;
    for (const PendingInput& arrival : arrivals_) batch.add(*arrival.offer.bytes);
    const Kind kind = arrivals_.front().kind;
    const RunOptions care{.is_patient = kind != Kind::stored_hang,
                          .is_replay = kind != Kind::offer,
                          .is_known_fault = kind == Kind::stored_crash || kind == Kind::stored_hang,
                          .is_whole = true};
    const auto see = [&](std::size_t index, const Run& run) { take(arrivals_[index], run); };
    co_await workshop_.bench.run_all(batch, see, care);
    if (kind != Kind::offer) co_return;
    // Only now, after the last pause, have the offers' finds been kept and their faults confirmed.
    const Campaign::Access state = workshop_.campaign.lock();
    for (; done_ < arrivals_.size(); done_++) state->inbox.finish(arrivals_[done_]);
  }

 private:
  void take(const PendingInput& arrival, const Run& run) {
    const Import& offer = arrival.offer;
    const bool is_seed = is_from_user(offer.origin);
    if (arrival.kind == Kind::offer && !is_seed) {
      workshop_.judge.consider(run, *offer.bytes, [&] { return Provenance{offer.origin}; });
    }
    const Campaign::Access state = workshop_.campaign.lock();
    if (is_seed || arrival.kind == Kind::stored_best || arrival.kind == Kind::stored_entry) {
      keep_whole(*state, arrival, run);
    }
    if (arrival.kind == Kind::offer) return;
    done_++;
    state->inbox.finish(arrival);
    if (state->inbox.replay_left() == 0) state->knowledge.finish_replay();
  }

  void keep_whole(SharedState& state, const PendingInput& arrival, const Run& run) {
    Knowledge& knowledge = state.knowledge;
    Runner& bench = workshop_.bench;
    const Import& offer = arrival.offer;
    if (!bench.is_usable(run)) {
      if (arrival.kind != Kind::offer) return;
      knowledge.warn(offer.label + " " + complaint_about(run, workshop_.settings.explore_crashes));
      return;
    }
    bench.observer().observe(run, observation_);
    const Find find{
        offer.bytes, {offer.origin}, bench.cost_of(run, offer.bytes->size()), run.nanoseconds};
    if (arrival.kind == Kind::offer) knowledge.keep(find, observation_);
    if (arrival.kind == Kind::stored_entry) knowledge.restore_entry(arrival.id, find, observation_);
    if (arrival.kind == Kind::offer) {
      workshop_.judge.offer_scores(knowledge, find, observation_);
    } else {
      std::vector<std::uint32_t> improved;
      knowledge.offer_scores(find, observation_.scores, improved);
    }
  }

  Workshop& workshop_;
  std::vector<PendingInput> arrivals_;
  std::size_t done_ = 0;
  Observation observation_;
};

}  // namespace

Task take_in(Workshop& workshop, std::vector<PendingInput> arrivals) {
  Intake intake(workshop, std::move(arrivals));
  co_await intake.run();
}

}  // namespace ijon
