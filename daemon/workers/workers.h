#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "workers/cpu_claim.h"
#include "workers/fair_share.h"
#include "workers/fuzzer_pool.h"

namespace ijon {

// The threads that fuzz. Each takes a pool, runs a slice of it and gives it back.
class Workers {
 public:
  // A pool gets its share of the workers for as long as this object lives. The destructor
  // interrupts the slices that the pool is running, and waits for them to end.
  class Registration {
   public:
    Registration(Workers& workers, FuzzerPool& pool, double weight);
    Registration(const Registration&) = delete;
    Registration& operator=(const Registration&) = delete;
    ~Registration();

    // No further slice begins. Returns whether those that had begun have ended.
    bool retire();

   private:
    friend Workers;

    Workers& workers_;
    FuzzerPool& pool_;
    std::atomic<bool> interrupt_ = false;
    // Under the workers' mutex.
    FairShare::Claim* claim_ = nullptr;
    std::uint64_t finds_ = 0;
    unsigned busy_workers_ = 0;
    bool is_retired_ = false;
  };

  explicit Workers(unsigned count);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  // Every `Registration` must have been destroyed first.
  ~Workers();

 private:
  void work(const CpuClaim& claim);
  Registration* await_turn(std::unique_lock<std::mutex>& lock, const FairShare::Claim* previous);
  void stop_threads();

  std::mutex mutex_;
  std::condition_variable registrations_changed_;
  std::condition_variable slice_ended_;
  FairShare shares_;
  std::vector<Registration*> registrations_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace ijon
