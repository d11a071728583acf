// Takes a campaign from its start to its end: it starts the target, has the workers fuzz it, and
// has it saved now and then. ijond, libFuzzer's command line and the trials of annotations differ
// only in their host.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "search/state/campaign.h"
#include "support/time.h"
#include "workers/fuzzer_pool.h"
#include "workers/workers.h"

namespace ijon {

// Where a campaign's inputs come from, and where its finds go. The loop's thread makes every call.
class CampaignHost {
 public:
  enum class Wish : std::uint8_t { run, pause, stop };
  enum class Phase : std::uint8_t { running, paused, rebuilt, stopped, failed };

  virtual ~CampaignHost() = default;

  // Comes before each save. The host may offer inputs to the campaign here.
  virtual Wish tend(Campaign& /*campaign*/) { return Wish::run; }

  // Takes a checkpoint and stores it. Returns false if that has to be tried again.
  virtual bool save(Campaign& campaign, Phase phase, const std::string& failure) = 0;

  [[nodiscard]] virtual Seconds save_interval() const { return Seconds{0.2}; }
  virtual void warn(const std::string& /*text*/) {}
};

class CampaignLoop {
 public:
  struct Options {
    std::filesystem::path scratch;  // for the files that `@@` names
    double weight = 1;
    bool has_worked = false;  // an earlier build of the target has
  };

  struct Ending {
    // `finished` also for a stop and for the deadline. `failed` also if some input was not judged.
    FuzzerPool::Condition condition = FuzzerPool::Condition::finished;
    std::string reason;
  };

  CampaignLoop(CampaignHost& host, Workers& workers) : host_(host), workers_(workers) {}

  // For the campaign that `run` is to get.
  [[nodiscard]] Campaign::Listeners listeners();

  // Returns once all is saved. Throws what Fuzzer throws if the target cannot start, and TargetLost
  // if `interrupt` or the deadline ends its start.
  Ending run(Campaign& campaign, const Options& options, const std::atomic<bool>& interrupt);

  // Any thread may call the rest. This has the loop tend and save now.
  void wake();

  // The earliest deadline holds. The seeds and stored inputs all run before it counts, and the runs
  // that have begun come to their end.
  void set_deadline(Instant deadline);
  [[nodiscard]] bool is_time_up() const { return right_now() >= deadline_.load(); }

 private:
  void start_first_fuzzer(FuzzerPool& pool, const std::atomic<bool>& interrupt);
  Ending finish(Campaign& campaign, FuzzerPool& pool);
  void wait_until(Instant time);

  CampaignHost& host_;
  Workers& workers_;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool is_woken_ = false;
  std::atomic<Instant> deadline_ = Instant::max();
};

// Fuzzes with one worker and no folder, until `max_executions` are used up. `see` gets each
// checkpoint. Throws Failure, and what Fuzzer throws.
void fuzz_in_memory(const SearchSettings& settings, const SavedCampaign& start,
                    const std::function<void(const Checkpoint&)>& see);

}  // namespace ijon
