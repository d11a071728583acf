#include "search/fuzzer.h"

#include <algorithm>
#include <limits>
#include <thread>

#include "execute/errors.h"
#include "search/goal_climb.h"
#include "search/havoc.h"
#include "search/intake.h"
#include "search/proof.h"
#include "search/refine.h"
#include "search/solver.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

// A methodical stage, and the time that it is allowed beside havoc: more while it pays.
struct SideStage {
  Task task;
  SiteIndex source = edge_site;  // whose entry it works on
  double credit = 0;             // what it may still spend
  double cost_since_find = 0;

  void earn(double havoc_cost, double havoc_cost_since_find) {
    constexpr double doubt = 2e6;
    const double ratio = (havoc_cost_since_find + doubt) / (4 * cost_since_find + doubt);
    credit = std::min(credit + havoc_cost * std::clamp(ratio / 4, 0.15, 1.0), doubt);
  }

  [[nodiscard]] bool may_begin() const { return task.done() && credit >= 0; }
  [[nodiscard]] bool may_go_on() const { return !task.done() && credit >= 0; }
};

}  // namespace

// Decides which stage takes the next step. A step is at most one exchange with the target.
class Fuzzer::Stages {
 public:
  Stages(Campaign& campaign, unsigned lane, const std::filesystem::path& input_file,
         const std::atomic<bool>* interrupt)
      : workshop_(campaign, lane, input_file, interrupt),
        solver_(workshop_),
        havoc_(workshop_,
               [this](const Turn& turn, Knowledge& knowledge) { consider(turn, knowledge); }) {}

  void work(std::chrono::milliseconds slice, int cpu, const std::atomic<bool>& interrupt) {
    const Clock::time_point end = Clock::now() + slice;
    while (!workshop_.campaign.finished() && !interrupt) {
      each_bench([&](Runner& bench) { bench.attend(cpu, &interrupt); });
      step();
      each_bench([](Runner& bench) { bench.follow_up(); });
      if (Clock::now() >= end) break;
    }
  }

  void wind_up() {
    const Clock::time_point end = Clock::now() + std::chrono::seconds{2};
    workshop_.bench.attend(-1, nullptr);
    while ((workshop_.settings.deterministic || Clock::now() < end) && prove_next_best(workshop_)) {
      workshop_.bench.follow_up();
    }
    const Campaign::Access state = workshop_.campaign.lock();
    if (!state->knowledge.next_unproven()) return;
    state->knowledge.warn(
        "some best inputs from snapshots had no time for a whole run, so max/ "
        "keeps earlier ones for their slots");
  }

 private:
  template <class Visit>
  void each_bench(Visit visit) {
    visit(workshop_.bench);
    if (solver_.tracer() != nullptr) visit(*solver_.tracer());
  }

  double spent() {
    double total = 0;
    each_bench([&](const Runner& bench) { total += bench.spent(); });
    return total;
  }

  void step() {
    if (refining_.done() && workshop_.judge.has_candidates())
      refining_ = refine_candidates(workshop_);
    if (!refining_.done()) return refining_.step();
    const bool has_offers = workshop_.campaign.waiting_imports() > 0 || !taking_in_.done();
    if (!has_started_ || (has_offers && workshop_.bench.spent() >= next_intake_)) {
      if (step_intake()) return;
    }
    if (workshop_.bench.spent() >= next_proof_ && step_proof()) return;
    for (SideStage* stage : {&climbing_, &solving_}) {
      if (stage->may_go_on()) return step_side_stage(*stage);
    }
    step_havoc();
  }

  // Returns false if there is nothing to do but mutate.
  bool step_intake() {
    if (taking_in_.done()) {
      std::vector<PendingInput> arrivals;
      bool must_wait = false;
      {
        const Campaign::Access state = workshop_.campaign.lock();
        if (!has_started_ && state->inbox.unfinished() == 0) start(*state);
        arrivals = state->inbox.take();
        must_wait = !has_started_ &&
                    (state->inbox.replay_left() > 0 || state->knowledge.queue().size() == 0);
      }
      if (arrivals.empty()) {
        // Another worker has the last of them.
        if (must_wait) std::this_thread::sleep_for(std::chrono::milliseconds{1});
        return must_wait;
      }
      taking_in_ = take_in(workshop_, std::move(arrivals));
    }
    // Others may find faster than this target runs, so after a burst a quarter of the time is its
    // own.
    constexpr double burst = 2e9;
    const double before = workshop_.bench.spent();
    taking_in_.step();
    const double cost = workshop_.bench.spent() - before;
    if (has_started_) next_intake_ = std::max(next_intake_, before - burst / 3) + cost * 4 / 3;
    return true;
  }

  // Best values improve far more often than a whole run could follow, so those get a share only.
  bool step_proof() {
    constexpr double share = 0.05;
    constexpr double least_gap = 1e7;
    const double before = workshop_.bench.spent();
    const bool has_run = prove_next_best(workshop_);
    next_proof_ = before + std::max((workshop_.bench.spent() - before) / share, least_gap);
    return has_run;
  }

  // Once all first inputs have run.
  void start(SharedState& state) {
    const bool is_empty = state.knowledge.queue().size() == 0;
    if (is_empty && workshop_.settings.explore_crashes) {
      throw TargetUnusable{
          "--explore-crashes needs a seed that crashes the target; name its folder with -i"};
    }
    if (is_empty && !std::exchange(state.has_offered_first_input, true)) {
      state.inbox.add({share(to_bytes(first_input)), Origin::seed, "the first input, \"a\","});
    } else {
      has_started_ = true;
    }
  }

  void step_side_stage(SideStage& stage) {
    const double before = spent();
    stage.task.step();
    const double cost = spent() - before;
    stage.credit -= cost;
    stage.cost_since_find =
        workshop_.judge.has_candidates() ? stage.cost_since_find / 2 : stage.cost_since_find + cost;
    workshop_.campaign.lock()->knowledge.charge(stage.source, cost);
  }

  void step_havoc() {
    const double before = workshop_.bench.spent();
    // A finished batch takes one more step, to settle its accounts.
    if (!mutating_.done()) mutating_.step();
    if (mutating_.done()) {
      mutating_ = havoc_.run_batch();
      mutating_.step();
    }
    const double cost = workshop_.bench.spent() - before;
    havoc_cost_since_find_ = workshop_.judge.has_candidates() ? havoc_cost_since_find_ / 2
                                                              : havoc_cost_since_find_ + cost;
    climbing_.earn(cost, havoc_cost_since_find_);
    solving_.earn(cost, havoc_cost_since_find_);
  }

  // An entry gets a methodical stage once havoc has missed with it for a while.
  void consider(const Turn& turn, Knowledge& knowledge) {
    if (!turn.ticket) return;
    Entry& entry = knowledge.entry_of(*turn.ticket);
    const Source& source = knowledge.source(turn.ticket->source);
    const bool can_trace = workshop_.bench.executor().has_trait(IJON_TRAIT_SHIM);
    if (!entry.is_solved && entry.mutants > 48 && can_trace && solving_.may_begin()) {
      entry.is_solved = true;
      solving_.source = turn.ticket->source;
      solving_.task = solver_.solve(turn);
    }
    const std::size_t patience = 64 + 2 * std::min<std::size_t>(entry.bytes->size(), 256);
    if (!entry.is_climbed && entry.misses > patience && has_slope(source.site) &&
        climbing_.may_begin() && workshop_.may_edit_freely()) {
      entry.is_climbed = true;
      climbing_.source = turn.ticket->source;
      climbing_.task = climb_annotation(workshop_, turn);
    }
  }

  Workshop workshop_;
  Solver solver_;
  Havoc havoc_;
  bool has_started_ = false;
  double havoc_cost_since_find_ = 0;
  // Both by what the bench has spent.
  double next_intake_ = -std::numeric_limits<double>::infinity();
  double next_proof_ = 0;
  // After what they work with, so that they are destroyed first.
  Task refining_;
  Task taking_in_;
  Task mutating_;
  SideStage climbing_;
  SideStage solving_;
};

Fuzzer::Fuzzer(Campaign& campaign, unsigned lane, const std::filesystem::path& input_file,
               const std::atomic<bool>* interrupt)
    : stages_(std::make_unique<Stages>(campaign, lane, input_file, interrupt)) {}

Fuzzer::~Fuzzer() = default;

void Fuzzer::work(std::chrono::milliseconds slice, int cpu, const std::atomic<bool>& interrupt) {
  stages_->work(slice, cpu, interrupt);
}

void Fuzzer::wind_up() { stages_->wind_up(); }

}  // namespace ijon
