// Turns inputs into records and back, for one worker, and learns the format by which it does so.
#pragma once

#include <deque>
#include <unordered_map>

#include "mutate/records/record_pool.h"
#include "search/records/draws.h"
#include "search/records/loops.h"
#include "search/records/measurements.h"

namespace ijon {

class RecordReader {
 public:
  RecordReader(bool are_messages, std::size_t max_length)
      : format_{.are_messages = are_messages}, max_length_(max_length) {}

  [[nodiscard]] const RecordFormat& format() const { return format_; }
  // Whether `learn` could get anything from the input.
  [[nodiscard]] bool is_instructive(ByteView input) const;
  // Examines the program with one input. What it finds may replace the format.
  Task learn(Runner& cmplog, ByteView input, Random& random);

  // Null if there is no format, or if `read` has to find the records first.
  SharedRecords records_of(ByteView input);
  // The same, but an input whose records are unknown joins those that wait to be read.
  SharedRecords ask_for(const SharedBytes& input);
  // The same, but in text whose records are not known yet, each line stands in for one. Null if
  // there are no records.
  SharedRecords records_or_lines_of(ByteView input);
  // Null if none waits.
  SharedBytes take_waiting();
  // Whether reading has had less than its part of all that the worker has spent.
  [[nodiscard]] bool has_time(Cost spent) const;
  Task read(Runner& cmplog, ByteView input);

  // The result holds until the next call.
  ByteView join(const RecordSequence& sequence);
  [[nodiscard]] RecordSyntax syntax_of(const RecordSequence& sequence) const;

  // Puts an entry's last records into the pool, unless they have been there.
  void add_to_pool(ByteView input, const StoredRecords& records);
  [[nodiscard]] const RecordPool& pool() const { return pool_; }

 private:
  [[nodiscard]] bool may_have_records(ByteView input) const;
  [[nodiscard]] SharedRecords lines_of(ByteView input) const;
  Task learn_draws(Runner& cmplog, Random& random);
  Bytes made_up_input(ByteView entry, Random& random) const;
  SharedRecords remember(ByteView input, SharedRecords records);
  void start_anew();

  RecordFormat format_;
  std::size_t max_length_;
  std::size_t lessons_ = 0;           // calls of `learn`
  bool has_just_seen_lines_ = false;  // in the last of those
  std::size_t generation_ = 0;        // of the format
  LoopFinder loops_;
  DrawReader draws_;
  RecordMeasurer measurer_;

  std::unordered_map<std::uint64_t, SharedRecords> remembered_;  // by the input's hash
  std::size_t remembered_bytes_ = 0;
  std::deque<SharedBytes> waiting_;
  Cost spent_;  // on reading

  RecordPool pool_;
  KeyMap<bool> is_pooled_;
  Bytes joined_;
};

}  // namespace ijon
