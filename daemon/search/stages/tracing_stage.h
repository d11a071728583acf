#pragma once

#include <vector>

#include "mutate/operands/comparison.h"
#include "search/stages/entry_stage.h"
#include "support/key_map.h"

namespace ijon {

// A stage that works on the comparisons that an entry makes, with no annotation's help. A second
// process of the same program, the CmpLog process, records their operands.
class TracingStage : public EntryStage {
 public:
  using EntryStage::EntryStage;

 protected:
  bool wants(const Entry& entry, const Site& site) override;

  // Called twice for each part of an entry, with a variant that takes the same path: first with
  // more bytes than the part, and then with as many. `comparisons_` are that variant's.
  virtual Task use_trace(const Bytes& input, bool is_lengthened) = 0;
  // Called instead for an entry of which no byte may be changed.
  virtual void use_trace_of_fixed_input() {}

  [[nodiscard]] bool is_near_change(const Comparison& comparison) const;

  // Of the entry in hand.
  Turn turn_;
  InputPart* part_ = nullptr;
  std::vector<Comparison> comparisons_;
  bool is_read_from_end_ = false;

 private:
  Task work_on(Turn turn) final;

  Task colour();
  Task lengthen();
  Task trace(ByteView input);
  void note_comparisons(const Run& run);

  const Distances* distances_ = nullptr;  // if the entry was picked for being near a change
  Bytes coloured_;
  Bytes longer_;
  Batch batch_;
};

}  // namespace ijon
