#include "search/stages/entry_stage.h"

#include <algorithm>
#include <stdexcept>

#include "search/state/shared_state.h"

namespace ijon {

EntryStage::EntryStage(Worker& worker, Strategy strategy)
    : worker_(worker),
      strategy_(strategy),
      is_on_(worker.uses(strategy)),
      bit_(1U << worker.entry_stages.size()) {
  if (bit_ == 0) throw std::logic_error{"Entry::stages_done needs more bits"};
  worker.entry_stages.push_back(this);
}

std::uint16_t EntryStage::consider(const Turn& turn, const Entry& entry, const Site& site) {
  // An entry with a new edge is where the search is. It must not wait for another turn among all
  // the rest.
  const bool is_new =
      entry.turns == 1 && entry.has_new_edge && waiting_.size() < tuning::most_waiting_entries;
  const bool is_free = task_.done() && waiting_.empty() && credit_ >= Cost{};
  if (!is_on_ || (entry.stages_done & bit_) != 0 || !(is_free || is_new) || !wants(entry, site))
    return 0;
  if (is_free) {
    begin(turn);
  } else {
    waiting_.push_back(turn);
  }
  return bit_;
}

void EntryStage::begin(Turn turn) {
  site_ = turn.id->site;
  input_size_ = turn.entry.bytes->size();
  task_ = worker_.apply(strategy_, work_on(std::move(turn)));
}

double EntryStage::share_by_dry_spells(const Yield& havoc, double even_share) const {
  const double advantage =
      (havoc.dry_spell + tuning::least_stage_evidence) /
      (tuning::stage_handicap * yield_.dry_spell + tuning::least_stage_evidence);
  return std::clamp(advantage * even_share, tuning::least_stage_share, tuning::most_stage_share);
}

void EntryStage::earn_time(Cost havoc_cost, const Yield& havoc) {
  credit_ = std::min(credit_ + havoc_cost * share_beside(havoc), tuning::most_stage_credit);
}

bool EntryStage::step() {
  if (task_.done() && !waiting_.empty()) {
    begin(std::move(waiting_.back()));
    waiting_.pop_back();
  }
  if (task_.done() || credit_ < Cost{}) return false;
  const Cost before = worker_.spent();
  const std::uint64_t runs_before = worker_.run_count();
  task_.step();
  const Cost cost = worker_.spent() - before;
  // Its runs are whole, while havoc's may start from snapshots.
  credit_ -= cost + worker_.runner.auditor().unseen_cost_of(input_size_) *
                        static_cast<double>(worker_.run_count() - runs_before);
  yield_.add(cost, worker_.evaluator.major_candidates());
  worker_.campaign.lock()->charge(site_, cost);
  return true;
}

std::vector<InputPart> EntryStage::editable_parts(const Turn& turn) const {
  std::vector<InputPart> parts;
  for (const ByteRange range : worker_.format->editable_parts(*turn.entry.bytes)) {
    parts.emplace_back(*worker_.format, turn, range);
  }
  return parts;
}

Task EntryStage::run_and_evaluate(Batch& inputs, const Turn& turn) {
  worker_.format->restrict(inputs);
  inputs.append_to_each(turn.choices());
  const auto see = [&](std::size_t index, const Run& run) {
    worker_.consider(run, inputs[index], turn);
  };
  co_await worker_.runner.run_all(inputs, see);
  inputs.clear();
}

Task EntryStage::run_and_evaluate(InputPart& part, const Batch& variants, const Turn& turn) {
  const auto see = [&](std::size_t, const Run& run, ByteView input) {
    worker_.consider(run, input, turn);
  };
  co_await part.run_all(worker_.runner, variants, see);
}

}  // namespace ijon
