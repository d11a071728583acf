// The records of one input, with the bytes that they view.
#pragma once

#include <memory>

#include "mutate/records/records.h"

namespace ijon {

class StoredRecords {
 public:
  StoredRecords() = default;
  StoredRecords(const StoredRecords&) = delete;
  StoredRecords& operator=(const StoredRecords&) = delete;

  void set_head(const Record& head) { sequence_.head = copy_of(head); }
  void add(const Record& record) { sequence_.records.push_back(copy_of(record)); }
  // For the last one, if the program did not finish it. It would run into any that followed.
  void add_unfinished(const Record& record) {
    add(record);
    is_unfinished_ = true;
  }

  [[nodiscard]] const RecordSequence& sequence() const { return sequence_; }
  [[nodiscard]] std::span<const Record> finished() const {
    return std::span(sequence_.records).first(sequence_.records.size() - (is_unfinished_ ? 1 : 0));
  }

 private:
  Record copy_of(Record record) {
    record.bytes = bytes_.emplace_back(to_bytes(record.bytes));
    return record;
  }

  std::vector<Bytes> bytes_;  // each stays where it is when the list grows
  RecordSequence sequence_;
  bool is_unfinished_ = false;
};

using SharedRecords = std::shared_ptr<const StoredRecords>;

}  // namespace ijon
