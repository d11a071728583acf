#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "search/fuzzer.h"
#include "search/state/campaign.h"
#include "support/time.h"

namespace ijon {

// The fuzzers of one campaign: started as workers need them, lent for a slice, and started again
// with a growing delay when they are lost. Thread-safe.
class FuzzerPool {
 public:
  enum class Condition : std::uint8_t { healthy, finished, program_changed, failed };

  struct Status {
    Condition condition = Condition::healthy;
    bool has_worked = false;  // some slice has ended without trouble
    std::string failure;
  };

  struct Listeners {
    std::function<void(const std::string&)> warn;
    std::function<void()> status_changed;
  };

  // One fuzzer, which may not be started yet, and the file that its `@@` names. It belongs to a
  // worker from `borrow` until `work` returns.
  struct PooledFuzzer {
    std::filesystem::path input_file;
    std::unique_ptr<Fuzzer> fuzzer;
    bool lent = false;
  };

  struct Readiness {
    Instant from;  // when `borrow` may be called; perhaps never
    bool needs_new_fuzzer = false;
  };

  FuzzerPool(Campaign& campaign, std::filesystem::path scratch, bool has_worked,
             Listeners listeners);

  // Starts a fuzzer on this thread, so that no worker waits for it. Any trouble is thrown.
  void start_first(const std::atomic<bool>& interrupt);

  [[nodiscard]] Status status() const;
  [[nodiscard]] Readiness readiness() const;
  [[nodiscard]] std::uint64_t finds() const { return campaign_.finds(); }

  // Resets the count of consecutive failures after which the pool gives up on the target.
  void reset_failure_count();

  [[nodiscard]] PooledFuzzer& borrow();

  // As `Fuzzer::work`, but trouble goes into the status and the delay.
  void work(PooledFuzzer& pooled, std::chrono::milliseconds slice, int cpu,
            const std::atomic<bool>& interrupt);

  // As `Fuzzer::wind_up`, on this thread. No fuzzer may be lent. An error leaves the campaign with
  // inputs that are not judged.
  void wind_up();

 private:
  void start(PooledFuzzer& pooled, const std::atomic<bool>& interrupt);
  void discard(PooledFuzzer& pooled);
  void note_success(PooledFuzzer& pooled);
  void note_trouble(PooledFuzzer& pooled, const std::string& what, bool changed);

  Campaign& campaign_;
  std::filesystem::path scratch_;
  Listeners listeners_;
  // A lane selects a fuzzer's random numbers. None is used twice, or a restarted fuzzer would
  // repeat its mutations.
  std::atomic<unsigned> next_lane_ = 0;

  mutable std::mutex mutex_;
  std::list<PooledFuzzer> fuzzers_;
  Status status_;
  unsigned failures_in_a_row_ = 0;
  // Errors other than a lost target, with no calm between them. A fuzzer that is started again may
  // work for a moment before it meets the same one.
  unsigned recent_errors_ = 0;
  std::string last_error_;
  Seconds delay_{};
  Instant next_start_;
};

}  // namespace ijon
