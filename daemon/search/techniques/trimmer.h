#pragma once

#include <cstddef>
#include <functional>
#include <limits>

#include "search/techniques/worker.h"
#include "support/task.h"

namespace ijon {

// The scores of one input and of prefixes of it, as they ran. An input often wins several slots,
// and the trimming for each then starts from what the others have shown.
struct PrefixScores {
  struct Variant {
    Find find;
    std::vector<Score> scores;
  };

  SharedBytes input;
  std::vector<Variant> attempts;  // the whole input's comes first
};

// Runs a find again, then shortens it while it keeps what earned it a place. Its end is then its
// frontier: the offset at which it got there.
class Trimmer {
 public:
  using Test = std::function<bool(const Observation&)>;

  // `repeats` sees the second run, and says whether to go on. `keeps` judges each shorter input.
  // With `known`, the two tests get only scores, and only the input's end is removed. Without it,
  // stretches of the mutation and of the start may go too.
  Trimmer(Worker& worker, Find& find, Test repeats, Test keeps, PrefixScores* known = nullptr);

  // Where runs are slow, a few bytes may then stay past the frontier of a long input.
  void allow_slack();

  // For a find that will get few turns. It may be called from the test `repeats`.
  void hurry();

  // For a find with a new edge or outcome, whose records the search will build on.
  void insist() { is_insistent_ = true; }

  // Changes the find as it goes.
  Task run();

  // Both once it has run. The observation is that of the find as it then is.
  [[nodiscard]] bool has_repeated() const { return has_repeated_; }
  [[nodiscard]] const Observation& observation() const { return observation_; }

 private:
  Task shorten();
  Task remove_choices();
  // Runs the batch, with the find's choices.
  template <class See>
  Task run_batch(See see, std::span<const Cut> cuts = {});
  Task remove_bytes(bool is_first);
  Task remove_records();
  Task remove_stretches(RecordSequence& sequence, std::size_t length);
  Task remove_inner_parts();
  void list_ends(std::size_t size, bool is_first);
  void list_blocks(ByteView whole);
  void plan_cuts(std::size_t first_prefix, std::size_t prefix_end, CostModel model);
  // Returns whether the input replaced the find's.
  bool see(std::size_t index, const Run& run, std::size_t first_prefix, std::size_t prefix_end);
  void adopt(Cost cost, double nanoseconds, Shortcut shortcut);
  // Goes through the attempts that are known, as if they had just run. Returns false if there are
  // none for this input.
  bool recall();

  Worker& worker_;
  Find& find_;
  Bytes choices_;  // the find is without them until it has been trimmed
  Test repeats_;
  Test keeps_;
  PrefixScores* known_;
  std::size_t width_;      // runs that are worth one round trip to the target
  std::size_t least_ = 1;  // no shorter prefix will do
  std::size_t slack_ = 0;
  Cost time_to_gain_ = tuning::time_of_an_entry;
  bool is_trimmable_ = true;
  bool is_insistent_ = false;
  int block_rounds_;  // that are left
  // For the records and blocks of an input that has records.
  double attempts_left_ = std::numeric_limits<double>::infinity();
  bool has_repeated_ = false;
  std::vector<ByteRange> removals_;  // by input of the batch
  Batch batch_;
  std::vector<Cut> cuts_;
  Observation observation_;
  Observation attempt_;
};

}  // namespace ijon
