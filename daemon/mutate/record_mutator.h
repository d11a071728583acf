// Mutation of an input that is a sequence of records. It learns which of its edits pay.
#pragma once

#include "mutate/mutator.h"
#include "mutate/records/record_edits.h"

namespace ijon {

class RecordMutator {
 public:
  explicit RecordMutator(Without without = {});

  [[nodiscard]] Recipe choose(Random& random) const;
  // The parent must have a record. The mutant holds until the next call, and while the parent and
  // the material do.
  const RecordSequence& mutate(const Recipe& recipe, const RecordSequence& parent,
                               const RecordMaterial& material, Random& random);
  void reward(const Recipe& recipe, float worth);

 private:
  Odds edits_;
  Odds depths_;
  bool may_append_;
  Strategy first_strategy_ = strategy_named(all_record_edits().front().name);
  RecordSequence mutant_;
  Bytes room_ = Bytes(tuning::bytes_of_new_records);
};

}  // namespace ijon
