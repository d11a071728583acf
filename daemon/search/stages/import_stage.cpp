// Runs the inputs that come from outside the search: saved ones to rebuild their feedback, seeds to
// be kept as they are, and other fuzzers' finds to be evaluated like our own mutants.
#include <algorithm>
#include <thread>

#include "execute/errors.h"
#include "model/command.h"
#include "search/stages/stage.h"
#include "search/state/shared_state.h"
#include "session/messages.h"
#include "typed/listing.h"
#include "typed/transcript.h"

namespace ijon {
namespace {

using Kind = PendingInput::Kind;

std::string complaint_about(const Run& run, const FlagNames& flag_names) {
  if (run.rejected) return "is rejected by the harness, and is left out";
  // A run that ends well is unusable only with --explore-crashes.
  if (!is_fault(run.outcome)) return "does not crash, and is left out";
  const std::string text =
      std::string(fault_kind(run.outcome).effect) + ", and is left out of the queue";
  return is_cut_short(run.outcome) ? text + "; to allow it, " + flag_names.way_to_allow(run.outcome)
                                   : text;
}

class ImportStage final : public Stage {
 public:
  explicit ImportStage(Worker& worker) : worker_(worker) {}
  ImportStage(const ImportStage&) = delete;
  ImportStage& operator=(const ImportStage&) = delete;

  // What has not run goes back, for another worker.
  ~ImportStage() override {
    const Campaign::Access state = worker_.campaign.lock();
    for (; inputs_.size() > done_; inputs_.pop_back()) state->give_back(inputs_.back());
  }

  bool step() override {
    const Cost before = worker_.runner.spent();
    const bool has_work = worker_.campaign.waiting_imports() > 0 || !task_.done();
    if (has_started_ && (!has_work || before < next_step_)) return false;
    if (task_.done()) {
      const bool must_wait = take_inputs();
      if (inputs_.empty()) {
        if (must_wait) std::this_thread::sleep_for(tuning::first_input_wait);
        return must_wait;
      }
      task_ = run_inputs();
    }
    task_.step();
    if (!has_started_) return true;
    const Cost cost = worker_.runner.spent() - before;
    constexpr double parts = tuning::import_parts;
    next_step_ =
        std::max(next_step_, before - tuning::import_burst / parts) + cost * (parts + 1) / parts;
    return true;
  }

 private:
  // Returns true if mutation cannot begin yet, since the first inputs have not all run.
  bool take_inputs() {
    const Campaign::Access state = worker_.campaign.lock();
    if (!has_started_ && state->imports().unfinished() == 0) start(*state);
    inputs_ = state->take_imports();
    done_ = 0;
    return !has_started_ &&
           (state->imports().replay_left() > 0 || state->coverage().queue().size() == 0);
  }

  // Once all first inputs have run. If none was kept, "a" is tried before mutation begins.
  void start(SharedState& state) {
    const bool is_empty = state.coverage().queue().size() == 0;
    if (is_empty && worker_.settings.explore_crashes) {
      throw TargetUnusable{
          "--explore-crashes needs a seed that crashes the target; name its folder with -i"};
    }
    // A harness with its own mutator may rely on a format, which "a" does not have.
    const bool has_mutator = worker_.runner.executor().facts().has_mutator;
    if (is_empty && !has_mutator && state.claim_first_input()) {
      const ByteView bytes = as_bytes(first_input);
      const Bytes input =
          is_server(worker_.settings.command) ? session_of({&bytes, 1}) : to_bytes(bytes);
      state.add_import({share(input), Origin::seed, "the first input, \"a\","});
    } else {
      has_started_ = true;
    }
  }

  // A typed test's example is text, which mutation would only spoil. This puts bytes in its place.
  void read_example(Import& input) {
    Executor& executor = worker_.runner.executor();
    if (!is_from_user(input.origin) || !typed::runs_one_test(executor)) return;
    typed::Transcript read =
        typed::transcribe(executor, *input.bytes, {.interrupt = worker_.runner.limits().interrupt});
    if (read.input) input.bytes = share(std::move(*read.input));
    if (!read.misfit.empty()) input.label += ":" + read.misfit + "; so the example";
    // All the tests of a program get the same folder, and only a user's own input is warned of.
    if (read.is_for_another_test) input.origin = Origin::shared;
  }

  Task run_inputs() {
    for (PendingInput& pending : inputs_) {
      if (pending.kind == Kind::import) read_example(pending.input);
    }
    Batch batch;
    for (const PendingInput& pending : inputs_) batch.add(*pending.input.bytes);
    const Kind kind = inputs_.front().kind;
    const SavedFault* const fault = inputs_.front().fault.get();
    const RunOptions options{.is_patient = fault == nullptr || !fault->is_hang,
                             .is_replay = kind != Kind::import,
                             .is_import = kind == Kind::import,
                             .is_known_fault = fault != nullptr,
                             .is_whole = true};
    const auto see = [&](std::size_t index, const Run& run) {
      if (kind == Kind::import) {
        take_import(inputs_[index].input, run);
      } else {
        take_saved(inputs_[index], run);
      }
    };
    co_await worker_.runner.run_all(batch, see, options);
    // An import counts as finished only now. During the last pause, its find was kept and its fault
    // was confirmed.
    const Campaign::Access state = worker_.campaign.lock();
    for (; done_ < inputs_.size(); done_++) state->finish_import(inputs_[done_]);
  }

  Find observe(const Import& input, const Run& run) {
    worker_.runner.observe(run, observation_);
    return {input.bytes,
            {input.origin},
            worker_.runner.cost_of(run, input.bytes->size()),
            run.nanoseconds};
  }

  void take_import(const Import& input, const Run& run) {
    if (input.bytes->size() > worker_.settings.max_length) {
      // It has run only to be judged.
      if (run.outcome == Outcome::ok) worker_.runner.check_closely(input.bytes);
      return;
    }
    if (!is_from_user(input.origin)) {
      worker_.evaluator.consider(run, *input.bytes, [&] { return Provenance{input.origin}; });
      return;
    }
    const Campaign::Access state = worker_.campaign.lock();
    if (!worker_.runner.is_usable(run)) {
      state->warn(input.label + " " + complaint_about(run, worker_.settings.flag_names));
      return;
    }
    const Find find = observe(input, run);
    state->keep(find, observation_);
    worker_.evaluator.offer_scores(*state, find, observation_);
  }

  void take_saved(const PendingInput& pending, const Run& run) {
    if (pending.fault) worker_.runner.recheck(*pending.fault, run);
    const Campaign::Access state = worker_.campaign.lock();
    if (!pending.fault && worker_.runner.is_usable(run)) {
      state->restore_input(pending, observe(pending.input, run), observation_);
    }
    done_++;
    state->finish_import(pending);
  }

  Worker& worker_;
  bool has_started_ = false;            // the first inputs have run, and mutation may begin
  Cost next_step_ = -Cost::infinite();  // by what the runner has spent
  std::vector<PendingInput> inputs_;
  std::size_t done_ = 0;  // of those
  Observation observation_;
  Task task_;
};

}  // namespace

std::unique_ptr<Stage> make_import_stage(Worker& worker) {
  return std::make_unique<ImportStage>(worker);
}

}  // namespace ijon
