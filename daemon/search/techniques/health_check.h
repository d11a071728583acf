#pragma once

#include <cstdint>

#include "search/techniques/worker.h"

namespace ijon {

// Notices, from a fuzzer's first mutants, a target that starts but cannot be fuzzed as it is run.
class HealthCheck {
 public:
  explicit HealthCheck(Worker& worker) : worker_(worker) {}

  void note(const Run& run) {
    if (is_checked_) return;
    runs_ += is_hang(run.outcome) ? tuning::runs_in_a_hang : 1;
    has_succeeded_ |= run.outcome == Outcome::ok && run.exit_status == 0;
    has_returned_ |= run.outcome == Outcome::ok;
    rejects_all_ &= run.rejected;
  }

  // Once there are enough runs to tell, warns or throws TargetHopeless.
  void check();

 private:
  void check_failing_target();
  void check_that_input_is_read();

  Worker& worker_;
  std::uint32_t runs_ = 0;
  bool has_succeeded_ = false;
  bool has_returned_ = false;
  bool rejects_all_ = true;
  bool is_checked_ = false;
};

}  // namespace ijon
