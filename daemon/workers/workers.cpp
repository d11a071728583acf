#include "workers/workers.h"

#include <algorithm>

namespace ijon {

Workers::Registration::Registration(Workers& workers, FuzzerPool& pool, double weight)
    : workers_(workers), pool_(pool) {
  const std::scoped_lock lock{workers_.mutex_};
  claim_ = &workers_.shares_.add(weight, right_now());
  workers_.registrations_.push_back(this);
  workers_.registrations_changed_.notify_all();
}

Workers::Registration::~Registration() {
  std::unique_lock lock{workers_.mutex_};
  interrupt_ = true;
  workers_.slice_ended_.wait(lock, [this] { return busy_workers_ == 0; });
  workers_.shares_.remove(*claim_);
  std::erase(workers_.registrations_, this);
}

bool Workers::Registration::retire() {
  const std::scoped_lock lock{workers_.mutex_};
  is_retired_ = true;
  return busy_workers_ == 0;
}

Workers::Workers(unsigned count) {
  const std::vector<int> cpus = usable_cpus();
  try {
    while (threads_.size() < count) {
      threads_.emplace_back([this, claim = CpuClaim{cpus}] { work(claim); });
    }
  } catch (...) {
    stop_threads();
    throw;
  }
}

Workers::~Workers() { stop_threads(); }

void Workers::stop_threads() {
  const std::scoped_lock lock{mutex_};
  stopping_ = true;
  registrations_changed_.notify_all();
}

void Workers::work(const CpuClaim& claim) {
  claim.pin_this_thread();
  std::unique_lock lock{mutex_};
  const FairShare::Claim* previous = nullptr;
  while (Registration* const registration = await_turn(lock, previous)) {
    FuzzerPool::PooledFuzzer& pooled = registration->pool_.borrow();
    ++registration->busy_workers_;
    lock.unlock();
    const Instant start = right_now();
    registration->pool_.work(pooled, FairShare::slice, claim.cpu(), registration->interrupt_);
    const Instant end = right_now();
    lock.lock();
    const std::uint64_t finds = registration->pool_.finds();
    if (std::exchange(registration->finds_, finds) != finds) registration->claim_->last_find = end;
    FairShare::settle(*registration->claim_, end - start, end);
    previous = registration->claim_;
    --registration->busy_workers_;
    if (registration->interrupt_) slice_ended_.notify_all();
  }
}

Workers::Registration* Workers::await_turn(std::unique_lock<std::mutex>& lock,
                                           const FairShare::Claim* previous) {
  while (!stopping_) {
    const Instant now = right_now();
    Instant next_chance = now + std::chrono::hours{1};
    for (const Registration* registration : registrations_) {
      const FuzzerPool::Readiness readiness = registration->pool_.readiness();
      const Instant from =
          registration->interrupt_ || registration->is_retired_ ? Instant::max() : readiness.from;
      registration->claim_->ready = from <= now;
      registration->claim_->needs_new_fuzzer = readiness.needs_new_fuzzer;
      next_chance = std::min(next_chance, from);
    }
    if (const FairShare::Claim* const claim = shares_.pick(now, previous)) {
      return *std::find_if(
          registrations_.begin(), registrations_.end(),
          [claim](const Registration* registration) { return registration->claim_ == claim; });
    }
    registrations_changed_.wait_until(lock, next_chance);
  }
  return nullptr;
}

}  // namespace ijon
