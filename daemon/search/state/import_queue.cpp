#include "search/state/import_queue.h"

#include <algorithm>
#include "search/state/tuning.h"

namespace ijon {

ImportQueue::ImportQueue(const SavedCampaign& saved) {
  using Kind = PendingInput::Kind;
  // Faults come first, so that an entry which now fails is known not to be new. The accepted ones
  // lead, since they stand for any other input with their fault. The mended ones come last: one
  // that fails again is no news if another has kept failing so.
  std::vector<SavedFault> faults = saved.faults;
  std::ranges::stable_sort(faults, {}, [](const SavedFault& fault) {
    return std::pair{fault.last_seen == SavedFault::mended, !fault.is_accepted};
  });
  for (const SavedFault& fault : faults) {
    waiting_.push_back({Kind::saved_fault, {fault.bytes}, 0, std::make_shared<SavedFault>(fault)});
  }
  for (const BestInput& best : saved.best) waiting_.push_back({Kind::saved_best, {best.bytes}});
  for (std::uint32_t id = 0; id < saved.queue.size(); id++) {
    waiting_.push_back({Kind::saved_entry, {saved.queue[id]}, id});
  }
  replay_left_ = replay_total_ = waiting_.size();
}

std::vector<PendingInput> ImportQueue::take() {
  std::vector<PendingInput> taken;
  for (std::size_t bytes = 0; !waiting_.empty() && taken.size() < tuning::most_imports_at_once &&
                              bytes < tuning::most_import_bytes;) {
    PendingInput& next = waiting_.front();
    if (next.kind == PendingInput::Kind::import && replay_left_ > 0) break;
    if (!taken.empty() && next.kind != taken.front().kind) break;
    if (is_fault_taken_) break;
    is_fault_taken_ = next.fault != nullptr;
    bytes += next.input.bytes->size();
    taken.push_back(std::move(next));
    waiting_.pop_front();
  }
  taken_ += taken.size();
  return taken;
}

void ImportQueue::finish(const PendingInput& pending) {
  taken_--;
  is_fault_taken_ = false;
  if (pending.kind != PendingInput::Kind::import) replay_left_--;
  if (pending.input.must_run) owed_--;
}

void ImportQueue::give_back(const PendingInput& pending) {
  taken_--;
  is_fault_taken_ = false;
  waiting_.push_front(pending);
}

}  // namespace ijon
