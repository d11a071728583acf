#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "model/checkpoint.h"

namespace ijon {

// An input that waits to be run: a stored one, or an offer.
struct PendingInput {
  enum class Kind : std::uint8_t { stored_best, stored_entry, stored_crash, stored_hang, offer };

  Kind kind = Kind::offer;
  Import offer;
  std::uint32_t id = 0;  // of a stored entry
};

// The inputs that wait for a campaign's workers. No offer is handed out before all that was stored
// has been replayed, since it could not be judged.
class ImportQueue {
 public:
  explicit ImportQueue(const SavedCampaign& stored);

  void add(Import offer) { waiting_.push_back({.offer = std::move(offer)}); }

  // Some of the oldest, all of one kind. Each must be finished or given back.
  std::vector<PendingInput> take();
  void finish(const PendingInput& arrival);
  void give_back(const PendingInput& arrival);

  // Waiting or taken.
  [[nodiscard]] std::size_t unfinished() const { return waiting_.size() + taken_; }
  [[nodiscard]] std::size_t replay_left() const { return replay_left_; }
  [[nodiscard]] std::size_t replay_total() const { return replay_total_; }

 private:
  std::deque<PendingInput> waiting_;
  std::size_t taken_ = 0;
  std::size_t replay_left_ = 0;
  std::size_t replay_total_ = 0;
};

}  // namespace ijon
