#include "search/stages/record_stage.h"
// Learns whether the program reads a sequence of records, and how. It takes ever fewer of the
// entries, so a program with no records costs little.

namespace ijon {
namespace {

class RecordLearningStage final : public RecordStage {
  using RecordStage::RecordStage;

  bool wants(const Entry& entry, const Site& site) override {
    // An annotation that is making progress needs no help.
    const bool is_ready = site.kind == IJON_KIND_EDGE
                              ? entry.mutants > tuning::mutants_before_solving
                              : entry.misses > tuning::misses_of_a_stale_entry;
    return is_ready && worker_.runner.executor().facts().has_shim &&
           worker_.records.is_instructive(*entry.fuzzed());
  }

  Task work_on(Turn turn) override {
    if (++entries_ < next_lesson_ || editable_parts(turn).empty()) co_return;
    next_lesson_ += 1 + entries_ / tuning::entries_per_skipped_lesson;
    co_await worker_.start_cmplog();
    co_await worker_.records.learn(*worker_.cmplog, *turn.entry.bytes, worker_.random);
  }

  std::size_t entries_ = 0;
  std::size_t next_lesson_ = 1;
};

}  // namespace

std::unique_ptr<Stage> make_record_learning_stage(Worker& worker) {
  return std::make_unique<RecordLearningStage>(worker, Strategy::records);
}

}  // namespace ijon
