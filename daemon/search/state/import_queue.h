#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "model/checkpoint.h"

namespace ijon {

// An input that waits to be run: a saved one, or an import.
struct PendingInput {
  enum class Kind : std::uint8_t { saved_best, saved_entry, saved_fault, import };

  Kind kind = Kind::import;
  Import input;
  std::uint32_t id = 0;  // of a saved entry
  std::shared_ptr<const SavedFault> fault;
};

// The inputs that wait for a campaign's workers. No import is handed out before all that was saved
// has been replayed, since it could not be told whether it is new.
class ImportQueue {
 public:
  explicit ImportQueue(const SavedCampaign& saved);

  void add(Import input) {
    owed_ += input.must_run ? 1 : 0;
    waiting_.push_back({.input = std::move(input)});
  }

  // Some of the oldest, all of one kind, or one saved fault. Each must be finished or given back.
  std::vector<PendingInput> take();
  void finish(const PendingInput& pending);
  void give_back(const PendingInput& pending);

  // Waiting or taken.
  [[nodiscard]] std::size_t unfinished() const { return waiting_.size() + taken_; }
  // Those of them that were saved or must run.
  [[nodiscard]] std::size_t owed() const { return replay_left_ + owed_; }
  [[nodiscard]] std::size_t replay_left() const { return replay_left_; }
  [[nodiscard]] std::size_t replay_total() const { return replay_total_; }

 private:
  std::deque<PendingInput> waiting_;
  std::size_t taken_ = 0;
  std::size_t owed_ = 0;         // of the imports
  bool is_fault_taken_ = false;  // nothing else is handed out meanwhile
  std::size_t replay_left_ = 0;
  std::size_t replay_total_ = 0;
};

}  // namespace ijon
