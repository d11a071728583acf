#pragma once

#include <algorithm>
#include <vector>

#include "execute/batch.h"
#include "execute/run.h"
#include "search/running/tuning.h"

namespace ijon {

// The inputs that a persistent process has run, for a fault that turns out to need them.
class InputHistory {
 public:
  explicit InputHistory(bool has_sanitizer)
      : factor_(has_sanitizer ? tuning::sanitized_history_factor : 1) {}

  // Call it for each run, in order. A run in a new process empties the history.
  void note_run(const Run& run) {
    life_nanoseconds_ += run.nanoseconds;
    if (!run.first_in_process) return;
    inputs_.clear();
    start_nanoseconds_ = life_nanoseconds_ = run.nanoseconds;
  }

  void add(const Batch& batch, std::size_t first, std::size_t end) {
    inputs_.add(batch, first, end);
  }
  // A process that is not replaced in time keeps only its later inputs.
  void forget_if_full() {
    if (is_full()) inputs_.clear();
  }

  // The latest `most`, oldest first.
  [[nodiscard]] std::vector<Bytes> latest(std::size_t most = SIZE_MAX) const {
    std::vector<Bytes> inputs;
    for (std::size_t index = inputs_.size() - std::min(most, inputs_.size());
         index < inputs_.size(); index++) {
      inputs.push_back(to_bytes(inputs_[index]));
    }
    return inputs;
  }

  // The history is full, and a new process costs little beside the time that this one has served. A
  // seeded campaign must not ask the clock.
  [[nodiscard]] bool wants_new_process(bool is_deterministic) const {
    return is_full() && (is_deterministic ||
                         life_nanoseconds_ > tuning::least_life_over_start * start_nanoseconds_);
  }

 private:
  [[nodiscard]] bool is_full() const {
    return inputs_.bytes() > factor_ * tuning::most_history_bytes ||
           inputs_.size() > factor_ * tuning::most_history_inputs;
  }

  std::size_t factor_;  // of the limits
  Batch inputs_;
  double start_nanoseconds_ = 0;  // that the present process took over its first input
  double life_nanoseconds_ = 0;
};

}  // namespace ijon
