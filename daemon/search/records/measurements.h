// Finds an input's records by running its prefixes, and watching the count of the program's loop.
#pragma once

#include <set>
#include "search/records/record_format.h"
#include "search/records/stored_records.h"
#include "search/records/tuning.h"
#include "search/running/runner.h"
#include "support/key_map.h"

namespace ijon {

// It remembers the length of each verb's records, so that most inputs need only one or two runs.
class RecordMeasurer {
 public:
  // Adds none if the input is binary, and the loop takes no record of it.
  Task read(Runner& cmplog, Units& units, RecordLoop loop, const RecordSyntax& syntax,
            StoredRecords& records);

  // The field that has given the size of most records that were measured, if there is one.
  [[nodiscard]] std::optional<LengthField> length_field() const;

 private:
  struct Length {
    std::size_t units = 0;
    std::uint64_t last_content = 0;
    unsigned agreements = 0;
    bool varies = false;

    void note(std::size_t measured, std::uint64_t content);
  };
  class Reading;

  void note_size(const Record& record);

  KeyMap<Length> by_verb_;
  Length of_all_;
  std::set<std::size_t> sizes_;                                                    // in bytes
  std::array<std::set<std::size_t>, tuning::length_fields.size()> fitting_sizes_;  // for each field
};

}  // namespace ijon
