// Aims at bugs and not at code. It wakes the probes of a few limits that an entry reaches, such as
// an index against its array's length, and climbs each number to the value that would break.
#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "program/limits.h"
#include "program/watch.h"
#include "search/stages/entry_stage.h"
#include "search/state/shared_state.h"
#include "search/techniques/climb.h"

namespace ijon {
namespace {

class LimitStage final : public EntryStage {
  using EntryStage::EntryStage;

  // What is known of one limit, from all entries.
  struct Progress {
    std::uint32_t sightings = 0;
    std::uint32_t climbs = 0;
    std::uint32_t checked_breaks = 0;
    std::uint64_t best = 0;   // height
    bool has_varied = false;  // among entries, or with some byte
  };

  // A limit that is pursued from the entry in hand.
  struct Goal {
    std::uint32_t limit = 0;
    std::uint64_t height = 0;
    SharedBytes input;                   // that has the height, without its choices
    std::vector<std::size_t> positions;  // that move it, in the part in hand
  };

  // An annotation's entries are many and alike, so they wait until they have long been stuck.
  bool wants(const Entry& entry, const Site& site) override {
    return entry.misses > tuning::misses_before_limits &&
           (site.kind == IJON_KIND_EDGE || entry.stage_rounds > 0) &&
           worker_.settings.annotations && worker_.settings.automatic_annotations;
  }

  [[nodiscard]] double share_beside(const Yield& havoc) const override {
    return tuning::most_limit_share *
           (havoc.dry_spell / (havoc.dry_spell + tuning::dry_spell_for_half_the_limit_share));
  }

  Task work_on(Turn turn) override;
  void read_limits();
  [[nodiscard]] Watch watch_of(std::span<const Goal> goals, std::uint32_t most_hits) const;
  void measure(const Watch& watch, const Run& run, ByteView input);
  void choose_goals();
  Task find_positions(InputPart& part);
  Height measure_for(Goal& goal, const Watch& watch, const Run& run, ByteView input);
  Task climb_by_bytes(InputPart& part, Goal& goal);
  Task climb_by_mutation(Goal& goal);

  std::shared_ptr<const ProbeTable> table_;
  std::vector<Limit> limits_;
  std::vector<Progress> progress_;  // by limit
  std::optional<Watch> watch_of_all_;

  Turn turn_;
  std::vector<Goal> goals_;
  std::map<std::uint32_t, std::uint64_t> heights_;  // by limit, in the run that was measured last
};

// The table grows when the program loads a library.
void LimitStage::read_limits() {
  std::shared_ptr<const ProbeTable> table = read_probe_table(worker_.campaign);
  if (table == table_) return;
  table_ = std::move(table);
  limits_ = Limit::all_in(*table_);
  progress_.assign(limits_.size(), {});
  std::vector<Goal> all(limits_.size());
  for (std::uint32_t limit = 0; limit < all.size(); limit++) all[limit].limit = limit;
  watch_of_all_ = watch_of(all, tuning::sighted_limit_hits);
}

Watch LimitStage::watch_of(std::span<const Goal> goals, std::uint32_t most_hits) const {
  Watch watch(most_hits);
  for (const Goal& goal : goals) {
    const Watch::Item item{limits_[goal.limit].steps(), goal.limit};
    watch.add(limits_[goal.limit].probe(), {&item, 1});
  }
  return watch;
}

// A broken limit seldom crashes a plain build, so the first few such inputs go to the twins.
void LimitStage::measure(const Watch& watch, const Run& run, ByteView input) {
  worker_.consider(run, input, turn_);
  heights_.clear();
  if (!worker_.runner.is_usable(run)) return;
  std::set<std::uint32_t> broken;
  watch.each_value(run, [&](std::uint32_t limit, std::uint64_t word, std::uint32_t) {
    heights_[limit] = std::max(heights_[limit], ~limits_[limit].distance_of(word));
    if (progress_[limit].checked_breaks < tuning::most_checked_breaks &&
        limits_[limit].is_broken_by(word))
      broken.insert(limit);
  });
  for (const std::uint32_t limit : broken) progress_[limit].checked_breaks++;
  if (!broken.empty()) worker_.runner.check_on_twins(run, input);
}

// A limit is due at its 1st, 2nd, 4th... sighting, and whenever an entry is nearer to it than any
// climb has got.
void LimitStage::choose_goals() {
  goals_.clear();
  for (const auto& [limit, height] : heights_) {
    Progress& progress = progress_[limit];
    progress.has_varied |= progress.climbs > 0 && height != progress.best;
    const auto due_climbs = static_cast<std::uint32_t>(std::bit_width(++progress.sightings));
    if (progress.climbs < due_climbs || height > progress.best)
      goals_.push_back({limit, height, turn_.entry.bytes});
  }
  std::ranges::stable_sort(goals_, {},
                           [&](const Goal& goal) { return progress_[goal.limit].climbs; });
  goals_.resize(std::min(goals_.size(), tuning::most_limits_at_once));
  for (const Goal& goal : goals_) {
    Progress& progress = progress_[goal.limit];
    progress.climbs++;
    progress.best = std::max(progress.best, goal.height);
  }
}

Task LimitStage::find_positions(InputPart& part) {
  const Watch watch = watch_of(goals_, tuning::climbed_limit_hits);
  part.watch_probes(watch.orders());
  const Bytes input = to_bytes(part.bytes());
  Batch batch;
  batch.add(input);
  const auto see = [&](std::size_t, const Run& run, ByteView whole) { measure(watch, run, whole); };
  co_await part.run_all(worker_.runner, batch, see);
  for (Goal& goal : goals_) goal = {goal.limit, heights_[goal.limit], turn_.entry.bytes};
  const Moved moved = [&](std::optional<std::size_t> position, const Run& run, ByteView whole) {
    measure(watch, run, whole);
    bool has_moved = false;
    for (Goal& goal : goals_) {
      const auto now = heights_.find(goal.limit);
      // A changed block may have spoilt a check, and still have a byte that moves the number.
      if (now == heights_.end() ? position.has_value() : now->second == goal.height) continue;
      has_moved = true;
      if (position && (goal.positions.empty() || goal.positions.back() != *position))
        goal.positions.push_back(*position);
    }
    return has_moved;
  };
  co_await find_moving_bytes(worker_.runner, part, input, moved);
}

// The watch is of that goal alone. Each new extreme goes to the twins.
Height LimitStage::measure_for(Goal& goal, const Watch& watch, const Run& run, ByteView input) {
  measure(watch, run, input);
  if (heights_.empty()) return std::nullopt;
  const std::uint64_t height = heights_[goal.limit];
  if (height > goal.height) {
    goal.height = height;
    goal.input = share(to_bytes(input.first(input.size() - turn_.choices().size())));
    worker_.runner.check_on_twins(run, input);
  }
  return height;
}

Task LimitStage::climb_by_bytes(InputPart& part, Goal& goal) {
  const Watch watch = watch_of({&goal, 1}, tuning::climbed_limit_hits);
  part.watch_probes(watch.orders());
  Ascent ascent{.input = to_bytes(part.bytes()),
                .height = goal.height,
                .positions = goal.positions,
                .max_length = part.room(worker_.settings.max_length),
                .most_runs = tuning::limit_climb_runs,
                .most_cost = tuning::most_limit_cost,
                .is_distance = true};
  ascent.measure = [&](const Run& run, ByteView input) {
    return measure_for(goal, watch, run, input);
  };
  co_await climb(worker_.runner, part, ascent, worker_.random);
}

// A count of records or a depth grows only with the input. And an extreme value may do its harm
// only together with another change.
Task LimitStage::climb_by_mutation(Goal& goal) {
  const Watch watch = watch_of({&goal, 1}, tuning::climbed_limit_hits);
  const RunOptions options{.watch = watch.orders()};
  const Cost end = worker_.runner.spent() + tuning::most_limit_cost;
  Turn turn = turn_;
  turn.whole = nullptr;
  turn.mutants = tuning::limit_mutants;
  for (std::size_t fruitless = 0;
       fruitless < tuning::fruitless_limit_rounds && worker_.runner.spent() < end;) {
    turn.entry.bytes = goal.input;
    Mutants mutants;
    worker_.format->mutate(turn, mutants);
    mutants.batch.append_to_each(turn_.choices());
    const auto see = [&](std::size_t index, const Run& run) {
      measure_for(goal, watch, run, mutants.batch[index]);
    };
    co_await worker_.runner.run_all(mutants.batch, see, options);
    fruitless = goal.input != turn.entry.bytes ? 0 : fruitless + 1;
  }
}

Task LimitStage::work_on(Turn turn) {
  turn_ = std::move(turn);
  read_limits();
  if (limits_.empty()) co_return;
  Batch batch;
  batch.add(*turn_.entry.bytes);
  batch.append_to_each(turn_.choices());
  const auto see = [&](std::size_t, const Run& run) { measure(*watch_of_all_, run, batch[0]); };
  const RunOptions options{.watch = watch_of_all_->orders()};
  co_await worker_.runner.run_all(batch, see, options);
  choose_goals();
  if (goals_.empty()) co_return;
  std::vector<Goal> summits = goals_;
  std::vector<InputPart> parts = editable_parts(turn_);
  for (InputPart& part : parts) {
    co_await find_positions(part);
    for (std::size_t index = 0; index < goals_.size(); index++) {
      Goal& goal = goals_[index];
      if (goal.positions.empty()) continue;
      progress_[goal.limit].has_varied = true;
      co_await climb_by_bytes(part, goal);
      if (goal.height > summits[index].height) summits[index] = goal;
    }
  }
  // Where no byte may be changed, nothing shows whether a number can move.
  const bool is_opaque = parts.empty();
  for (Goal& goal : summits) {
    Progress& progress = progress_[goal.limit];
    if ((progress.has_varied || is_opaque) &&
        (goal.height > progress.best || progress.climbs <= tuning::climbs_with_mutation))
      co_await climb_by_mutation(goal);
    progress.best = std::max(progress.best, goal.height);
  }
}

}  // namespace

std::unique_ptr<Stage> make_limit_stage(Worker& worker) {
  return std::make_unique<LimitStage>(worker, Strategy::limits);
}

}  // namespace ijon
