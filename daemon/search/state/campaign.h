#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "model/checkpoint.h"
#include "model/search_settings.h"
#include "support/time.h"

namespace ijon {

// What a campaign's lock guards. See shared_state.h.
class SharedState;

// The search of one target, in memory only. Fuzzers do the work. It is thread-safe.
class Campaign {
 public:
  // Called from any thread that uses the campaign, with no lock held.
  struct Listeners {
    std::function<void(const std::string&)> warn;  // one line for the user; may hold any bytes
    std::function<void()> fault_found;             // a crash or hang waits to be saved
  };

  Campaign(SearchSettings settings, const SavedCampaign& saved, Listeners listeners);
  Campaign(const Campaign&) = delete;
  Campaign& operator=(const Campaign&) = delete;
  ~Campaign();

  // The input runs before further mutation, after the replay. One that is too long is cut. One that
  // is kept already is passed over, so seeds can be offered at every start. If nothing is kept once
  // all of them have run, the campaign starts from "a".
  void offer(Import input);
  // Imports and saved inputs that have not been dealt with.
  [[nodiscard]] std::size_t waiting_imports() const { return waiting_; }

  // Those of them that must run before the campaign can end well: the seeds and all that was saved.
  [[nodiscard]] std::size_t owed_inputs() const { return owed_; }

  // Why some input has had no verdict; empty if all have had one.
  [[nodiscard]] std::string unjudged();

  [[nodiscard]] Checkpoint take_checkpoint();
  // For a campaign that ends before its latest best inputs were verified: puts them in the queue,
  // where the next start will meet them.
  void keep_unverified_bests();
  void set_mutes(std::vector<Mute> mutes);

  // Some old inputs wait to run for an annotation that was put on probes.
  [[nodiscard]] bool has_examples() const { return has_examples_; }

  // Its executions are used up and it owes no input, or it has the fault that it was to stop on.
  [[nodiscard]] bool finished() const { return finished_; }
  // A saved fault is being shrunk. The campaign does not finish before that is done.
  [[nodiscard]] bool is_shrinking() const { return shrinking_ > 0; }
  // For a campaign that must end. Shrinking stops at the earliest time that is given.
  void end_shrinking_at(Instant time) { shrinking_end_ = std::min(time, shrinking_end_.load()); }
  // Rises with progress.
  [[nodiscard]] std::uint64_t finds() const { return finds_; }

  // The rest is for fuzzers.

  // Holds the lock. As it lets go, it publishes what changed and calls the listeners.
  class Access {
   public:
    explicit Access(Campaign& campaign) : campaign_(campaign), lock_(campaign.mutex_) {}
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access();

    SharedState* operator->() const { return campaign_.state_.get(); }
    SharedState& operator*() const { return *campaign_.state_; }

   private:
    Campaign& campaign_;
    std::unique_lock<std::mutex> lock_;
  };

  // Make it before the fault is saved, and let it go while no lock is held.
  class Shrinking {
   public:
    explicit Shrinking(Campaign& campaign) : campaign_(campaign) { campaign_.shrinking_++; }
    Shrinking(const Shrinking&) = delete;
    Shrinking& operator=(const Shrinking&) = delete;
    ~Shrinking();

    [[nodiscard]] bool must_end() const { return right_now() >= campaign_.shrinking_end_.load(); }

   private:
    Campaign& campaign_;
  };

  [[nodiscard]] Access lock() { return Access(*this); }
  [[nodiscard]] const SearchSettings& settings() const { return settings_; }

 private:
  const SearchSettings settings_;
  const Listeners listeners_;
  std::mutex mutex_;
  std::unique_ptr<SharedState> state_;
  std::atomic<std::size_t> waiting_ = 0;
  std::atomic<std::size_t> owed_ = 0;
  std::atomic<std::uint64_t> finds_ = 0;
  std::atomic<bool> has_examples_ = false;
  std::atomic<bool> finished_ = false;
  std::atomic<unsigned> shrinking_ = 0;
  std::atomic<Instant> shrinking_end_ = Instant::max();
};

}  // namespace ijon
