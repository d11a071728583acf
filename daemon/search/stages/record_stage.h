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
  [[nodiscard]] double eagerness() const final {
    return worker_.records.format().has_records() ? tuning::record_stage_eagerness : 1;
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
