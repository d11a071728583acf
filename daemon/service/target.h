#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "config/plan.h"
#include "service/checkpoint_writer.h"
#include "service/input_feeder.h"
#include "service/workers.h"
#include "support/log.h"

namespace ijon {

// What all the targets of a daemon share.
struct TargetServices {
  Workers& workers;
  Log& log;
  // The rest is called from a target's keeper, and must not block.
  std::function<Seconds()> keeper_interval;
  std::function<void()> target_ended;
  std::function<void(const std::string& target, const std::filesystem::path& input)> crash_saved;
  std::string fleet_server;  // for the record
};

// One target's life in the daemon. Its own thread, the keeper, restores and starts it, feeds it
// offers and saves its checkpoints, so no target's disk work or start holds up another's.
// Thread-safe. The methods that change it return once the change is saved, or throw `Failure`.
class Target {
 public:
  enum class Ending : std::uint8_t { none, stopped, crashed, failed, unsaved };

  // `group` may be null.
  Target(TargetPlan plan, TargetFolder folder, Group* group, const TargetServices& services);
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  ~Target();

  [[nodiscard]] const TargetPlan& plan() const { return plan_; }

  // Its present state, with the figures that were last saved. Never waits for the disk.
  [[nodiscard]] TargetRecord record() const;

  // `crashed` is a crash saved under --stop-on-crash.
  [[nodiscard]] Ending ending() const;

  // Returns once it has run and been saved. Throws why it cannot run.
  void await_start();

  void set_paused(bool paused);
  void change_mutes(const std::function<void(const TargetRecord&, std::vector<Mute>&)>& change);

  // Runs these files of the shelf `added`.
  void add(const std::vector<std::string>& deposits);

  void request_stop();
  void await_end();

  // Stops it, and sees that it does not come back by itself.
  void detach();

 private:
  // What other threads ask of the keeper.
  struct Wishes {
    bool stop = false;
    bool paused = false;
    std::vector<Mute> mutes;
    std::vector<Import> added;
    std::uint64_t saves = 0;  // the count of those asked for
  };

  void keep();
  FuzzerPool::Status fuzz_one_build(CheckpointWriter& checkpoint_writer, SearchSettings settings,
                                    bool has_worked);
  [[nodiscard]] bool start_first_fuzzer(FuzzerPool& pool);
  bool save(CheckpointWriter& checkpoint_writer, Campaign& campaign, InputFeeder& feeder,
            const Wishes& wishes, CheckpointWriter::Occasion occasion);
  [[nodiscard]] Wishes take_wishes();
  void rest();
  void nudge();
  void await_save(std::unique_lock<std::mutex>& lock);
  void require_running() const;
  void say(const std::string& message) const;

  const TargetPlan plan_;
  const TargetFolder folder_;
  Group* const group_;
  const TargetServices& services_;
  const Instant deadline_;
  std::atomic<bool> give_up_start_ = false;
  // The keeper's.
  bool crash_saved_ = false;
  std::vector<SiteSummary> sites_before_replay_;

  mutable std::mutex mutex_;
  std::condition_variable keeper_needed_;
  std::condition_variable keeper_answered_;
  Wishes wishes_;
  bool nudged_ = false;
  TargetRecord record_;
  std::uint64_t saves_answered_ = 0;
  bool started_ = false;
  bool offers_waiting_ = false;
  Ending ending_ = Ending::none;

  std::jthread keeper_;
};

}  // namespace ijon
