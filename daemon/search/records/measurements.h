// Finds an input's records by running its prefixes, and watching the count of the program's loop.
#pragma once

#include "search/records/record_format.h"
#include "search/records/stored_records.h"
#include "search/running/runner.h"
#include "support/key_map.h"

namespace ijon {

// It remembers the length of each verb's records, so that most inputs need only one or two runs.
class RecordMeasurer {
 public:
  Task read(Runner& cmplog, Units& units, RecordLoop loop, const RecordSyntax& syntax,
            StoredRecords& records);

  // Whether records of one verb have differed in size.
  [[nodiscard]] bool has_seen_lengths_vary() const { return has_seen_lengths_vary_; }

 private:
  struct Length {
    std::size_t units = 0;
    std::uint64_t last_content = 0;
    unsigned agreements = 0;
    bool varies = false;

    void note(std::size_t measured, std::uint64_t content);
  };
  class Reading;

  KeyMap<Length> by_verb_;
  Length of_all_;
  bool has_seen_lengths_vary_ = false;
};

}  // namespace ijon
