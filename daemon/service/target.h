#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "config/plan.h"
#include "service/checkpoint_writer.h"
#include "service/input_feeder.h"
#include "support/log.h"
#include "typed/listing.h"
#include "workers/campaign_loop.h"
#include "workers/workers.h"

namespace ijon {

// What all the targets of a daemon share.
struct TargetServices {
  Workers& workers;
  Log& log;
  // These functions are called from a target's supervisor thread, and must not block.
  std::function<Seconds()> save_interval;
  std::function<void()> target_ended;
  std::function<void(const std::string& target, const std::filesystem::path& input)> crash_saved;
  std::string fleet_server;  // for the record
  const Diff* diff = nullptr;
};

// One target of the daemon, from its start to its end. It has a thread of its own, the supervisor,
// which restores and starts it, feeds it imports and saves its checkpoints. So one target's slow
// start or disk work never holds up another. Thread-safe. The methods that change the target return
// once the change is saved, or throw `Failure`.
class Target final : private CampaignHost {
 public:
  enum class Ending : std::uint8_t { none, stopped, crashed, failed, unsaved, has_tests };

  // `group` may be null.
  Target(TargetPlan plan, TargetFolder folder, Group* group, const TargetServices& services);
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  ~Target() override;

  [[nodiscard]] const TargetPlan& plan() const { return plan_; }

  // Its present state, with the figures that were last saved. Never waits for the disk.
  [[nodiscard]] TargetRecord record() const;

  // `crashed` is a fault that is not accepted, under --stop-on-crash or --stop-on-hang.
  [[nodiscard]] Ending ending() const;
  // The files of the faults that this start has found to be new, or still not mended.
  [[nodiscard]] std::set<std::filesystem::path> new_faults() const;

  // A plan for each typed test of the program, once its ending is `has_tests`.
  [[nodiscard]] std::vector<TargetPlan> plans_of_tests() const;

  // Waits until the target has run and been saved once, or has turned out to have tests. If it
  // cannot run, throws the reason.
  void await_start();

  void set_paused(bool paused);
  void change_mutes(const std::function<void(const TargetRecord&, std::vector<Mute>&)>& change);

  // Calls `change` with the running campaign, and returns what it returns.
  std::string change_campaign(const std::function<std::string(Campaign&)>& change);

  // Runs the files of these names, which `TargetFolder::deposit` has put in added/.
  void add(const std::vector<std::string>& deposits);

  void run_out_of_time() { loop_.set_deadline(right_now()); }
  void request_stop();
  void await_end();

  // Stops the target, and marks it so that the next daemon does not attach it again.
  void detach();

 private:
  // What other threads ask of the supervisor.
  struct PendingRequests {
    bool stop = false;
    bool paused = false;
    std::vector<Mute> mutes;
    std::vector<Import> added;
    // How many saves have been asked for so far.
    std::uint64_t saves = 0;
  };

  // Lets other threads reach a campaign for as long as it lives.
  class Exposure {
   public:
    Exposure(Target& target, Campaign& campaign) : target_(target) { expose(&campaign); }
    Exposure(const Exposure&) = delete;
    Exposure& operator=(const Exposure&) = delete;
    ~Exposure() { expose(nullptr); }

   private:
    void expose(Campaign* campaign) {
      const std::scoped_lock lock{target_.campaign_mutex_};
      target_.campaign_ = campaign;
    }

    Target& target_;
  };

  void supervise();
  // Returns the target's weight.
  double prepare_for_change(Campaign& campaign);
  void announce(const CheckpointWriter::FaultNews& news);
  void announce(const std::filesystem::path& file, const ShrunkFault& shrunk);
  void pass_to_triage(const std::filesystem::path& fault) const;
  CampaignLoop::Ending fuzz_one_build(SearchSettings settings, bool has_worked);
  Wish tend(Campaign& campaign) override;
  bool save(Campaign& campaign, Phase phase, const std::string& failure) override;
  [[nodiscard]] Seconds save_interval() const override { return services_.save_interval(); }
  void warn(const std::string& text) override { say(text); }
  void await_save(std::unique_lock<std::mutex>& lock);
  void require_running() const;
  void say(const std::string& message) const;

  const TargetPlan plan_;
  const TargetFolder folder_;
  Group* const group_;
  const TargetServices& services_;
  std::atomic<bool> give_up_start_ = false;
  CampaignLoop loop_{*this, services_.workers};

  // Only the supervisor thread uses these.
  std::optional<CheckpointWriter> checkpoint_writer_;
  std::optional<InputFeeder> feeder_;
  PendingRequests taken_;  // what the present round of the loop answers
  bool has_fault_to_stop_on_ = false;
  std::vector<SiteSummary> sites_before_replay_;

  // Not `mutex_`, which the campaign's listeners take.
  std::mutex campaign_mutex_;
  Campaign* campaign_ = nullptr;

  mutable std::mutex mutex_;
  std::condition_variable supervisor_answered_;
  PendingRequests requests_;
  TargetRecord record_;
  std::uint64_t saves_answered_ = 0;
  bool started_ = false;
  bool imports_waiting_ = false;
  Ending ending_ = Ending::none;
  typed::Listing listing_;
  std::set<std::filesystem::path> new_faults_;

  std::jthread supervisor_;
};

}  // namespace ijon
