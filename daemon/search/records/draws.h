// Finds an input's records in what the program reports: whole records, or each draw from a
// FuzzedDataProvider. Among draws, a record starts at the one that chooses the operation.
#pragma once

#include <map>
#include <set>

#include "search/records/stored_records.h"
#include "search/running/runner.h"

namespace ijon {

class DrawReader {
 public:
  // Adds nothing to `records` if the program reports none, or draws nothing twice.
  Task read(Runner& cmplog, ByteView input, StoredRecords& records);

  [[nodiscard]] bool has_seen_draws() const { return !followers_.empty(); }
  [[nodiscard]] bool reports_records() const { return followers_.contains(IJON_DRAW_OF_RECORD); }

 private:
  // The draws are the caller's, since another stage may use this reader while the task is paused.
  Task trace(Runner& cmplog, ByteView input, std::vector<ijon_draw>& draws);
  [[nodiscard]] std::optional<std::uint32_t> name_of_verb(std::span<const ijon_draw> draws) const;
  std::map<std::uint32_t, std::set<std::uint32_t>>
      followers_;                     // the names that came next after each
  std::set<std::uint32_t> repeated_;  // the names that some run had twice
};

}  // namespace ijon
