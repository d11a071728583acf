#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "model/checkpoint.h"
#include "service/group.h"
#include "store/target_writer.h"
#include "support/time.h"

namespace ijon {

// Writes the checkpoints of one target to its folder, and keeps its record (state.json) up to date.
// Only one thread may use it at a time.
class CheckpointWriter {
 public:
  struct FaultNews {
    // `back`: it had been mended. `still`: an earlier start saved it.
    enum class Kind : std::uint8_t { first, known, back, still };
    Kind kind = Kind::first;
    Outcome outcome = Outcome::crash;
    std::filesystem::path file;
    std::string summaries;  // see SavedFault::last_seen
    bool is_repeated = true;
    std::vector<std::string> example;
    bool is_unshrunk = false;
  };

  struct Listeners {
    std::function<void(const std::string&)> warn;
    std::function<void(const FaultNews&)> fault_saved;
    std::function<void(const std::filesystem::path&, const ShrunkFault&)> fault_shrunk;
  };

  // What goes into the record besides the campaign's own figures.
  struct SaveContext {
    TargetState state = TargetState::running;
    std::string failure;
    std::vector<Mute> mutes;
    bool urgent = false;  // the record is written even if it is recent and nothing was found
    // Read this before the checkpoint is taken, so that it never runs ahead of the saved finds.
    std::optional<FleetCursor> fleet_cursor;
  };

  // `record` is the saved one, with this start's command and options. Finds are also published to
  // `group`, which may be null. Throws `Failure`.
  CheckpointWriter(const TargetFolder& folder, TargetRecord record, Group* group,
                   Listeners listeners);
  CheckpointWriter(const CheckpointWriter&) = delete;
  CheckpointWriter& operator=(const CheckpointWriter&) = delete;
  ~CheckpointWriter();

  // What a new campaign starts from. Throws `Failure`.
  [[nodiscard]] SavedCampaign restore();

  // Takes a checkpoint and writes it. If that fails it warns once and returns false; the rest of
  // the checkpoint is kept for the next call, and its faults are printed at once.
  bool save(const std::function<Checkpoint()>& take_checkpoint, const SaveContext& context);

  // The record as it was last written. It never counts an input that is not on disk.
  [[nodiscard]] const TargetRecord& record() const { return record_; }

  // Why the last `save` failed; empty if it did not.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

  [[nodiscard]] std::filesystem::path scratch() const { return writer_.scratch(); }

 private:
  void publish(const Checkpoint& checkpoint) const;
  void write_inputs();
  void print_unsaved_faults();
  void write_record(Summary summary, const SaveContext& context);
  void write_stats_and_history(bool is_last);
  [[nodiscard]] double measure_speed(std::uint64_t executions);

  TargetWriter writer_;
  TargetRecord record_;
  Group* group_;
  Listeners listeners_;
  Checkpoint unwritten_;
  std::size_t printed_faults_ = 0;  // at the front of its faults
  std::string trouble_;
  bool record_is_behind_ = true;
  bool running_ = true;
  double run_seconds_;
  Instant last_visit_ = right_now();
  std::int64_t start_time_ = seconds_since_epoch();
  double next_sample_ = 0;                               // in run seconds
  std::deque<std::pair<double, std::uint64_t>> recent_;  // run seconds and executions
};

}  // namespace ijon
