#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <memory>
#include <vector>

#include "search/state/campaign.h"

namespace ijon {

class Stage;
class Survey;
struct Worker;

// Runs the stages for one campaign. It owns its own processes of the target, and ends them when it
// is destroyed. It is for one thread at a time, and several may serve one campaign.
//
// Any call may throw the errors of execute/errors.h, or Failure. The fuzzer is then of no more
// use, but the campaign is sound; after TargetChanged it must be saved and built anew.
class Fuzzer {
 public:
  // Starts the target. `lane` numbers the campaign's fuzzers. `input_file`, with suffixes, stands
  // in for `@@`, and must be this fuzzer's own. Setting `interrupt` ends the start with TargetLost.
  Fuzzer(Campaign& campaign, unsigned lane, const std::filesystem::path& input_file,
         const std::atomic<bool>* interrupt = nullptr);
  Fuzzer(const Fuzzer&) = delete;
  Fuzzer& operator=(const Fuzzer&) = delete;
  ~Fuzzer();

  // Fuzzes until about `slice` has passed, the campaign is finished, or `interrupt` is set, which
  // is seen even inside a hang. The target follows onto `cpu`, unless that is -1. How the time is
  // sliced never changes what a deterministic campaign finds.
  void work(std::chrono::milliseconds slice, int cpu, const std::atomic<bool>& interrupt);

  // Makes the survey at once.
  void make(Survey& survey);

  // Before the last checkpoint: gives the latest best inputs the runs that they need to be saved,
  // for about two seconds at most, and makes the checks for leaks that have been put off.
  void wind_up();

 private:
  std::unique_ptr<Worker> worker_;
  std::vector<std::unique_ptr<Stage>> stages_;  // the most urgent first
};

}  // namespace ijon
