#pragma once

#include <cstdint>
#include <vector>

#include "search/formats/input_part.h"
#include "search/stages/stage.h"
#include "search/stages/yield.h"
#include "support/task.h"

namespace ijon {

// A stage that works through one entry at a time, and takes each entry once. It runs beside havoc,
// and gets more of the time while it finds more than havoc does. A whole one looks like this:
//
//   #include <algorithm>
//   #include "search/stages/entry_stage.h"
//
//   namespace ijon {
//
//   class ReverseStage final : public EntryStage {
//     using EntryStage::EntryStage;
//     bool wants(const Entry& entry, const Site&) override { return entry.misses > 100; }
//     Task work_on(Turn turn) override {
//       for (InputPart& part : editable_parts(turn)) {
//         Batch variants;
//         std::ranges::reverse(variants.add(part.bytes()));
//         co_await run_and_evaluate(part, variants, turn);
//       }
//     }
//   };
//
//   std::unique_ptr<Stage> make_reverse_stage(Worker& worker) {
//     return std::make_unique<ReverseStage>(worker, Strategy::reverse);
//   }
//
//   }  // namespace ijon
class EntryStage : public Stage {
 public:
  EntryStage(Worker& worker, Strategy strategy);

  bool step() final;

  // Havoc calls these two. The first is for each turn, with the campaign locked; `entry` is the
  // corpus's own. It returns the stage's bit in Entry::stages_done if it takes the entry, and else
  // 0. The second is for each of havoc's steps.
  [[nodiscard]] std::uint16_t consider(const Turn& turn, const Entry& entry, const Site& site);
  void earn_time(Cost havoc_cost, const Yield& havoc);

 protected:
  // Whether to take the entry now. It is asked again at the entry's later turns, until it says yes.
  // The campaign is locked meanwhile, so this must be quick and must not lock it.
  virtual bool wants(const Entry& entry, const Site& site) = 0;
  // A coroutine that pauses after each round trip to the target, as Runner::run_all does. A paused
  // one is destroyed after the stage's own members, so no destructor in it may use them.
  virtual Task work_on(Turn turn) = 0;

  // The time that it gets, as a part of havoc's. `even_share` is that when both find equally often.
  [[nodiscard]] virtual double share_beside(const Yield& havoc) const {
    return share_by_dry_spells(havoc, tuning::even_stage_share);
  }
  [[nodiscard]] double share_by_dry_spells(const Yield& havoc, double even_share) const;
  [[nodiscard]] const Yield& yield() const { return yield_; }

  // Takes that cost out of what it has spent, so that its other work does not wait.
  void excuse(Cost cost) { credit_ += cost; }

  // The stretches of the turn's input that may be changed as plain bytes. Most inputs have one.
  [[nodiscard]] std::vector<InputPart> editable_parts(const Turn& turn) const;
  // Runs variants of the part. Those that are new go on to be trimmed and kept, as children of the
  // turn's entry.
  Task run_and_evaluate(InputPart& part, const Batch& variants, const Turn& turn);

  // The same for whole inputs, which it first makes fit to run. It leaves the batch empty.
  Task run_and_evaluate(Batch& inputs, const Turn& turn);

  Worker& worker_;

 private:
  void begin(Turn turn);

  Strategy strategy_;
  bool is_on_;
  std::uint16_t bit_;  // in Entry::stages_done
  Task task_;
  std::vector<Turn> waiting_;   // new entries that came while it was busy
  SiteIndex site_ = edge_site;  // whose entry it works on, and who is charged for the time
  std::size_t input_size_ = 0;  // of that entry
  Cost credit_;                 // what it may still spend
  Yield yield_;
};

}  // namespace ijon
