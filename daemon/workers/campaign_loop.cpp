#include "workers/campaign_loop.h"

#include <thread>

#include "support/error.h"
#include "support/scratch_folder.h"

namespace ijon {
namespace {

using Condition = FuzzerPool::Condition;
using Phase = CampaignHost::Phase;
using Wish = CampaignHost::Wish;

// Between two looks at a campaign that is about to end.
constexpr Seconds closing_interval{0.005};

// A campaign that is told to stop may take this long over the seeds and stored inputs that are
// left.
constexpr Seconds time_for_owed_inputs{2};

// Most faults are shrunk in less. The next start goes on with any other.
constexpr Seconds time_for_shrinking{1};

class MemoryHost final : public CampaignHost {
 public:
  explicit MemoryHost(const std::function<void(const Checkpoint&)>& see) : see_(see) {}

  bool save(Campaign& campaign, Phase /*phase*/, const std::string& /*failure*/) override {
    see_(campaign.take_checkpoint());
    return true;
  }

 private:
  const std::function<void(const Checkpoint&)>& see_;
};

}  // namespace

Campaign::Listeners CampaignLoop::listeners() {
  return {[this](const std::string& text) { host_.warn(text); }, [this] { wake(); }};
}

void CampaignLoop::wake() {
  const std::scoped_lock lock{mutex_};
  is_woken_ = true;
  woken_.notify_one();
}

void CampaignLoop::set_deadline(Instant deadline) {
  if (deadline >= deadline_.load()) return;
  deadline_ = deadline;
  wake();
}

void CampaignLoop::wait_until(Instant time) {
  std::unique_lock lock{mutex_};
  woken_.wait_until(lock, time, [this] { return is_woken_; });
  is_woken_ = false;
}

void CampaignLoop::start_first_fuzzer(FuzzerPool& pool, const std::atomic<bool>& interrupt) {
  std::atomic<bool> give_up = false;
  const std::jthread watcher{[&](const std::stop_token& started) {
    std::unique_lock lock{mutex_};
    while (!started.stop_requested() && !interrupt && !is_time_up()) {
      std::condition_variable_any{}.wait_for(lock, started, closing_interval, [] { return false; });
    }
    give_up = true;
  }};
  pool.start_first(give_up);
}

CampaignLoop::Ending CampaignLoop::finish(Campaign& campaign, FuzzerPool& pool) {
  const FuzzerPool::Status status = pool.status();
  Ending ending{Condition::failed, status.failure};
  if (status.condition != Condition::failed) {
    // Faults go to disk first, since the last checks may take seconds.
    if (status.has_worked) host_.save(campaign, Phase::running, "");
    pool.wind_up();
    ending.reason = campaign.unjudged();
    if (ending.reason.empty()) ending.condition = Condition::finished;
  } else if (!status.has_worked) {
    // Nothing is saved, so that the user can correct the command and start again in the same
    // folder.
    return ending;
  }
  campaign.keep_unverified_bests();
  host_.save(campaign, ending.condition == Condition::failed ? Phase::failed : Phase::stopped,
             ending.reason);
  return ending;
}

CampaignLoop::Ending CampaignLoop::run(Campaign& campaign, const Options& options,
                                       const std::atomic<bool>& interrupt) {
  const Campaign::Listeners told = listeners();
  FuzzerPool pool{campaign, options.scratch, options.has_worked, {told.warn, told.fault_found}};
  if (!options.has_worked) start_first_fuzzer(pool, interrupt);

  std::optional<Workers::Registration> registration;
  Instant stop_time = Instant::max();
  bool is_paused = false;
  for (;;) {
    const Wish wish = host_.tend(campaign);
    const Instant now = right_now();
    const Instant deadline = deadline_;
    if (wish != Wish::stop) is_paused = wish == Wish::pause;
    const bool owes_inputs = campaign.owed_inputs() > 0 && !is_paused;
    if (wish == Wish::stop) stop_time = std::min(stop_time, after(now, time_for_owed_inputs));
    const bool is_closing = wish == Wish::stop || (now >= deadline && !owes_inputs);
    if (wish == Wish::stop || now >= deadline)
      campaign.end_shrinking_at(after(now, time_for_shrinking));
    const bool must_stop = wish == Wish::stop
                               ? !owes_inputs || now >= stop_time
                               : is_closing && (!registration || registration->retire());
    const bool is_over = must_stop || pool.status().condition != Condition::healthy;
    if (is_over || wish == Wish::pause) {
      registration.reset();
    } else if (!registration) {
      registration.emplace(workers_, pool, options.weight);
    }

    const FuzzerPool::Status status = pool.status();
    if (is_over && status.condition == Condition::program_changed && wish != Wish::stop) {
      campaign.keep_unverified_bests();
      if (host_.save(campaign, Phase::rebuilt, "")) return {status.condition, status.failure};
    } else if (is_over) {
      return finish(campaign, pool);
    } else if (!is_closing && (status.has_worked || !registration || campaign.is_shrinking())) {
      // A save fails when the disk is full, and so does writing the `@@` file. Such failures must
      // not make the pool give up on the target, or its unsaved finds would be lost.
      if (!host_.save(campaign, registration ? Phase::running : Phase::paused, ""))
        pool.reset_failure_count();
    }
    const Instant next = after(right_now(), is_closing ? closing_interval : host_.save_interval());
    wait_until(now < deadline ? std::min(next, deadline) : next);
  }
}

void fuzz_in_memory(const SearchSettings& settings, const SavedCampaign& start,
                    const std::function<void(const Checkpoint&)>& see) {
  const ScratchFolder scratch;
  MemoryHost host{see};
  Workers workers{1};
  CampaignLoop loop{host, workers};
  Campaign campaign{settings, start, loop.listeners()};
  const CampaignLoop::Ending ending = loop.run(campaign, {scratch / ""}, false);
  if (ending.condition != Condition::finished) throw Failure{ending.reason};
}

}  // namespace ijon
