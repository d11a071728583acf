#include "search/running/twins.h"

#include "execute/errors.h"
#include "search/running/tuning.h"
#include "search/state/shared_state.h"

namespace ijon {

Twins::~Twins() {
  const Campaign::Access state = campaign_.lock();
  for (std::size_t index = 0; index < chosen_.size(); index++) {
    state->add_import({share(to_bytes(chosen_[index])), Origin::mutation, "", true});
  }
}

void Twins::add(std::unique_ptr<Executor> executor, const Judge::Start& start_diagnoser) {
  if (executor->facts().sanitizers == 0) {
    throw TargetUnusable{campaign_.settings().sanitized.at(twins_.size()).string() +
                         " has no sanitizer, so it would check nothing; build it with "
                         "-fsanitize=address or another"};
  }
  twins_.emplace_back(campaign_, std::move(executor), start_diagnoser);
}

void Twins::note(const Batch& batch, std::size_t first, std::span<const Run> runs, bool takes_all) {
  filter_.sift(runs, takes_all, [&](std::size_t index) { chosen_.add(batch[first + index]); });
}

void Twins::note_kept(const SharedBytes& input) {
  chosen_.add(*input);
  for (Twin& twin : twins_) twin.faults.note_kept(input);
}

void Twins::Twin::update_observer() {
  if (observer.module_count() != executor->modules().size())
    observer.set_modules(executor->modules());
}

bool Twins::Twin::run_all(const Batch& batch, RunLimits limits) {
  for (std::size_t done = 0; done < batch.size();) {
    if (limits.interrupted()) return false;
    limits.fresh = faults.wants_new_process();
    std::span<const Run> runs = executor->run(batch, done, limits);
    if (runs.back().outcome == Outcome::lost) runs = runs.first(runs.size() - 1);
    update_observer();
    faults.note(batch, done, runs, false);
    done += runs.size();
    spent += tuning::counted_twin_run * static_cast<double>(runs.size());
    faults.confirm(spent, limits.interrupt);
  }
  return true;
}

void Twins::check(const RunLimits& limits) {
  if (chosen_.empty()) return;
  const RunLimits own{.timeout = timeout_for(1, campaign_.lock()->timeouts().patient()),
                      .interrupt = limits.interrupt,
                      .cpu = limits.cpu};
  for (Twin& twin : twins_) {
    if (!twin.run_all(chosen_, own)) return;
  }
  campaign_.lock()->statistics().counters().sanitized_runs += chosen_.size() * twins_.size();
  chosen_.clear();
}

void Twins::wind_up() {
  check({});
  for (Twin& twin : twins_) twin.faults.wind_up();
}

}  // namespace ijon
