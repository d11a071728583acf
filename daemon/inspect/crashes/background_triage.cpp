#include "inspect/crashes/background_triage.h"

#include <sys/resource.h>
#include <unistd.h>

#include <map>
#include <utility>

#include "inspect/crashes/triage.h"
#include "model/choices.h"
#include "support/files.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

// How long to wait before triaging a crash. Crashes come in bursts, and waiting lets a burst share
// one process. A campaign that ends sooner starts no process at all.
constexpr std::chrono::milliseconds gathering_time{250};

void examine_all(const fs::path& path, const std::vector<fs::path>& inputs,
                 const std::atomic<bool>& stop) {
  try {
    const TargetFolder folder(path);
    const StoredTarget target(folder, folder.record().value());
    if (target.settings.stop_on_crash) return;
    Triage triage(target, [](const std::string&) {}, &stop);
    for (const fs::path& input : inputs) {
      if (!stop) triage.examine({input, share(read_input(input))});
    }
  } catch (const std::exception&) {
    return;  // ijonctl will meet the same trouble, and name it
  }
}

}  // namespace

void BackgroundTriage::add(const fs::path& input) {
  const std::scoped_lock lock{mutex_};
  if (stop_) return;
  waiting_.push_back(input);
  if (!thread_.joinable()) thread_ = std::jthread([this] { work(); });
  changed_.notify_one();
}

void BackgroundTriage::request_stop() {
  const std::scoped_lock lock{mutex_};
  stop_ = true;
  changed_.notify_one();
}

void BackgroundTriage::work() {
  std::unique_lock lock{mutex_};
  for (;;) {
    changed_.wait(lock, [this] { return stop_ || !waiting_.empty(); });
    if (changed_.wait_for(lock, gathering_time, [this] { return stop_.load(); })) return;
    std::map<fs::path, std::vector<fs::path>> by_target;
    for (const fs::path& input : std::exchange(waiting_, {})) {
      by_target[input.parent_path().parent_path()].push_back(input);
    }
    lock.unlock();
    // The priority is lowered only after the first wait. Otherwise a daemon that exits at once
    // would have to wait for a thread that gets the CPU last.
    ::setpriority(PRIO_PROCESS, ::gettid(), PRIO_MAX - 1);
    for (const auto& [path, inputs] : by_target) examine_all(path, inputs, stop_);
    lock.lock();
  }
}

}  // namespace ijon
