#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "config/plan.h"
#include "fleet/link.h"
#include "service/group.h"
#include "service/target.h"
#include "store/output_folder.h"

namespace ijon {

// The targets and groups of a daemon. Thread-safe. A request that it refuses throws `Failure` or
// `UsageError`.
class TargetRegistry {
 public:
  struct Listeners {  // called from the targets' supervisors; they must not block
    std::function<void()> target_ended;
    // Optional. It is called once the crash is on disk, so it may queue further work on that file.
    std::function<void(const std::string& target, const std::filesystem::path& input)> crash_saved;
  };

  // Starts the plan's targets, and those that were attached when the last daemon ended.
  // `fleet` may be null.
  TargetRegistry(const Plan& plan, const OutputFolder& output, Workers& workers, FleetLink* fleet,
                 Log& log, const Listeners& listeners);

  [[nodiscard]] std::vector<TargetRecord> records() const;
  [[nodiscard]] std::shared_ptr<Target> find(const std::string& name) const;

  // Returns once the target runs. If it cannot run, this throws and leaves the registry unchanged.
  void attach(const TargetEntry& entry);
  void detach(const std::string& name);

  // Lets a paused target go on, or starts one again that has stopped or failed.
  void resume(const std::string& name);

  // Replaces each of the plan's targets that has turned out to have typed tests by one for each.
  void split_into_tests();

  // Whether the daemon should exit: every target has ended, or --stop-on-crash has its crash. A
  // daemon that was started with no target waits for `ijonctl attach`, so only a crash ends it.
  [[nodiscard]] bool is_done() const;

  // Brings every target's deadline forward to now. Returns whether they have all ended.
  bool run_out_of_time();

  // Stops and saves every target, and refuses new ones. Returns the daemon's exit status.
  int close();

 private:
  struct Member {
    std::shared_ptr<Target> target;
    // Whether this target's end may end the daemon. It is false while an attached target is still
    // starting, and after a detach.
    bool counts = true;
  };

  void bring_back_attached();
  [[nodiscard]] Group* group_of(const TargetPlan& plan);
  [[nodiscard]] std::shared_ptr<Target> start(TargetPlan plan);
  void admit(TargetPlan plan);
  void place(const std::string& name, Member member);
  [[nodiscard]] std::map<std::string, Member> members() const;

  const Plan& plan_;
  const OutputFolder& output_;
  FleetLink* fleet_;
  std::atomic<std::size_t> size_ = 0;
  TargetServices services_;

  std::mutex admission_mutex_;  // may be held while the disk is read; taken before `mutex_`
  bool closed_ = false;
  std::map<std::string, Group> groups_;

  mutable std::mutex mutex_;
  std::map<std::string, Member> members_;
};

}  // namespace ijon
