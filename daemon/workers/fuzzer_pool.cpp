#include "workers/fuzzer_pool.h"

#include <algorithm>

#include "execute/errors.h"
#include "search/state/shared_state.h"
#include "support/text.h"

namespace ijon {
namespace {

// A lost fuzzer is started again after a delay that doubles with each loss, between these bounds.
constexpr Seconds shortest_delay{0.02};
constexpr Seconds longest_delay{2};
constexpr Seconds calm_that_resets_the_delay{5};
constexpr unsigned most_failures_in_a_row = 10;
// A campaign that ends after so many has not been searching.
constexpr unsigned most_errors_at_the_end = 3;

bool is_idle(const FuzzerPool::PooledFuzzer& pooled) { return !pooled.lent && pooled.fuzzer; }

}  // namespace

FuzzerPool::FuzzerPool(Campaign& campaign, std::filesystem::path scratch, bool has_worked,
                       Listeners listeners)
    : campaign_(campaign), scratch_(std::move(scratch)), listeners_(std::move(listeners)) {
  status_.has_worked = has_worked;
}

void FuzzerPool::start_first(const std::atomic<bool>& interrupt) {
  PooledFuzzer& first = borrow();
  start(first, interrupt);
  first.lent = false;
}

FuzzerPool::Status FuzzerPool::status() const {
  const std::scoped_lock lock{mutex_};
  return status_;
}

FuzzerPool::Readiness FuzzerPool::readiness() const {
  const std::scoped_lock lock{mutex_};
  if (status_.condition != Condition::healthy) return {Instant::max(), false};
  if (std::any_of(fuzzers_.begin(), fuzzers_.end(), is_idle)) return {Instant{}, false};
  return {next_start_, true};
}

void FuzzerPool::reset_failure_count() {
  const std::scoped_lock lock{mutex_};
  failures_in_a_row_ = recent_errors_ = 0;
}

FuzzerPool::PooledFuzzer& FuzzerPool::borrow() {
  const std::scoped_lock lock{mutex_};
  auto pooled = std::find_if(fuzzers_.begin(), fuzzers_.end(), is_idle);
  if (pooled == fuzzers_.end()) {
    pooled = std::find_if(fuzzers_.begin(), fuzzers_.end(),
                          [](const PooledFuzzer& it) { return !it.lent; });
  }
  if (pooled == fuzzers_.end()) {
    pooled = fuzzers_.insert(pooled,
                             PooledFuzzer{scratch_ / ("input-" + std::to_string(fuzzers_.size()))});
  }
  pooled->lent = true;
  return *pooled;
}

void FuzzerPool::work(PooledFuzzer& pooled, std::chrono::milliseconds slice, int cpu,
                      const std::atomic<bool>& interrupt) {
  try {
    if (!pooled.fuzzer) start(pooled, interrupt);
    pooled.fuzzer->work(slice, cpu, interrupt);
    note_success(pooled);
  } catch (const TargetChanged& trouble) {
    note_trouble(pooled, trouble.what(), true);
  } catch (const TargetLost& trouble) {
    if (interrupt) {
      discard(pooled);  // we gave up on it ourselves
    } else {
      // It started, so it is worth another try even if it never finished a slice.
      note_trouble(pooled, trouble.what(), false);
    }
  } catch (const std::exception& trouble) {
    const bool is_hopeless = dynamic_cast<const TargetHopeless*>(&trouble) != nullptr;
    {
      const std::scoped_lock lock{mutex_};
      last_error_ = trouble.what();
      if (++recent_errors_ >= most_failures_in_a_row || is_hopeless || !status_.has_worked)
        failures_in_a_row_ = most_failures_in_a_row;
    }
    note_trouble(pooled, trouble.what(), false);
  }
}

void FuzzerPool::wind_up() {
  if (recent_errors_ >= most_errors_at_the_end)
    campaign_.lock()->note_unjudged("the search kept failing: " + last_error_);
  try {
    for (const PooledFuzzer& pooled : fuzzers_) {
      if (is_idle(pooled)) pooled.fuzzer->wind_up();
    }
  } catch (const std::exception& trouble) {
    campaign_.lock()->note_unjudged(std::string{"the latest finds could not be confirmed: "} +
                                    trouble.what());
  }
}

void FuzzerPool::start(PooledFuzzer& pooled, const std::atomic<bool>& interrupt) {
  pooled.fuzzer = std::make_unique<Fuzzer>(campaign_, next_lane_++, pooled.input_file, &interrupt);
}

void FuzzerPool::discard(PooledFuzzer& pooled) {
  pooled.fuzzer.reset();
  const std::scoped_lock lock{mutex_};
  pooled.lent = false;
}

void FuzzerPool::note_success(PooledFuzzer& pooled) {
  const bool finished = campaign_.finished();
  std::unique_lock lock{mutex_};
  pooled.lent = false;
  failures_in_a_row_ = 0;
  if (right_now() - next_start_ > calm_that_resets_the_delay) recent_errors_ = 0;
  const bool is_news = !std::exchange(status_.has_worked, true) || finished;
  if (finished && status_.condition == Condition::healthy) status_.condition = Condition::finished;
  lock.unlock();
  if (is_news) listeners_.status_changed();
}

void FuzzerPool::note_trouble(PooledFuzzer& pooled, const std::string& what, bool changed) {
  pooled.fuzzer.reset();
  std::unique_lock lock{mutex_};
  pooled.lent = false;
  if (status_.condition != Condition::healthy) return;
  if (changed || ++failures_in_a_row_ >= most_failures_in_a_row) {
    status_.condition = changed ? Condition::program_changed : Condition::failed;
    status_.failure = what;
    lock.unlock();
    listeners_.status_changed();
    return;
  }
  const Instant now = right_now();
  const bool was_calm = now - next_start_ > calm_that_resets_the_delay;
  const Seconds delay =
      std::clamp(was_calm ? Seconds{} : 2 * delay_, shortest_delay, longest_delay);
  const bool is_repetition = delay == delay_ && !was_calm;
  delay_ = delay;
  next_start_ = after(now, delay);
  lock.unlock();
  if (is_repetition) return;
  listeners_.warn(what + "; starting it again in " + with_decimals(delay.count(), 2) + " s");
}

}  // namespace ijon
