// The buffers between the targets of one group and the thread that talks to the Redis server.
// Nothing here waits for the network, and all of it is thread-safe.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "store/fleet_cursor.h"
#include "support/bytes.h"

namespace ijon {

// The inputs that this daemon publishes to the fleet. It keeps them after delivery, because the
// server may lose its data and need them again.
class Outbox {
 public:
  struct Item {
    SharedBytes bytes;
    std::uint64_t hash = 0;
    std::string slot;  // empty unless it is a best input
  };

  struct Batch {
    std::vector<Item> items;
    // The index in `finds_` after the last find of this batch.
    std::size_t end = 0;
    // The stamps of the best inputs in this batch. A stamp is a serial number that each new best
    // input gets.
    std::vector<std::uint64_t> stamps;
    bool is_full = false;  // more finds wait
  };

  void add(const SharedBytes& input);

  // Replaces the slot's earlier input.
  void add_best(const std::string& slot, const SharedBytes& input);

  // Up to `most_best` best inputs, the latest first, and the oldest finds that were not delivered.
  [[nodiscard]] Batch next(std::size_t most_best) const;
  void mark_delivered(const Batch& batch);

  // Marks every input as undelivered, so that all are published again.
  void start_over();

 private:
  mutable std::mutex mutex_;
  std::vector<Item> finds_;
  std::unordered_set<std::uint64_t> hashes_;
  std::size_t delivered_ = 0;
  std::uint64_t last_stamp_ = 0;
  std::map<std::string, std::pair<std::uint64_t, Item>> best_;  // by slot, with their stamps
  std::map<std::uint64_t, std::string> waiting_slots_;          // by stamp
};

// What was fetched for one target. It holds a bounded amount, so a paused target costs nothing.
class Subscription {
 public:
  struct Batch {
    std::vector<SharedBytes> inputs;
    FleetCursor end;
  };

  explicit Subscription(FleetCursor start) : waiting_{{}, std::move(start)} {}

  [[nodiscard]] Batch take();

  // The id of the last entry that it has from this stream, which is where reading continues. Unset
  // while its buffer is full.
  [[nodiscard]] std::optional<std::string> wants(std::uint64_t stream);
  void deliver(const std::vector<SharedBytes>& inputs, const std::string& last_entry);

 private:
  std::mutex mutex_;
  Batch waiting_;
  std::size_t bytes_ = 0;
};

class FleetGroup {
 public:
  [[nodiscard]] Outbox& outbox() { return outbox_; }

  // The subscription gets inputs for as long as the caller holds the pointer.
  [[nodiscard]] std::shared_ptr<Subscription> subscribe(FleetCursor start);
  [[nodiscard]] std::vector<std::shared_ptr<Subscription>> subscriptions();

 private:
  Outbox outbox_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<Subscription>> subscriptions_;
};

}  // namespace ijon
