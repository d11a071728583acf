// What the stages that work on an entry's records have in common.
#pragma once

#include <optional>

#include "search/records/continuations.h"
#include "search/stages/entry_stage.h"

namespace ijon {

class RecordStage : public EntryStage {
 public:
  using EntryStage::EntryStage;

 protected:
  [[nodiscard]] double share_beside(const Yield& havoc) const override {
    if (!worker_.records.format().has_records()) return EntryStage::share_beside(havoc);
    // A language may have lines too, and there havoc finds far more in the same time.
    const double havoc_would_find = havoc.finds * (yield().spent / std::max(havoc.spent, Cost{1}));
    const double merit =
        std::min(tuning::record_stage_allowance * (yield().finds + tuning::record_stage_trust) /
                     (havoc_would_find + tuning::record_stage_trust),
                 1.0);
    return std::max(merit * merit, tuning::least_record_stage_merit) *
           share_by_dry_spells(havoc, tuning::even_stage_share * tuning::record_stage_eagerness);
  }

  // Leaves `next` empty if the turn's entry has no records.
  Task continue_entry(const Turn& turn, std::optional<Continuations>& next) {
    co_await worker_.start_cmplog();
    co_await worker_.read_records(*turn.entry.bytes, turn.entry.has_new_edge);
    if (const SharedRecords read = worker_.records.records_of(*turn.entry.bytes))
      worker_.records.add_to_pool(*turn.entry.bytes, *read);
    if (const SharedRecords own = worker_.records.records_or_lines_of(*turn.entry.bytes))
      next.emplace(worker_.records, own);
  }
};

}  // namespace ijon
