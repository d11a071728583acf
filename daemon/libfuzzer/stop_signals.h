#pragma once

#include <atomic>
#include <thread>

#include "support/descriptor.h"
#include "support/wakeup.h"

namespace ijon::libfuzzer {

// Turns the signals that end libFuzzer into a flag, so that finds are saved and temporary files
// removed first. Create it before the process has a second thread: it blocks those signals.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals() { closing_.ring(); }

  [[nodiscard]] const std::atomic<bool>& arrived() const { return arrived_; }

  // The signal that has arrived, or 0.
  [[nodiscard]] int number() const { return number_; }

  // Whether that signal counts as an interruption. SIGUSR1 and SIGUSR2 ask for an ordinary end.
  [[nodiscard]] bool is_interruption() const;

 private:
  void watch();

  Descriptor signals_;
  Wakeup closing_;
  std::atomic<int> number_ = 0;
  std::atomic<bool> arrived_ = false;
  std::jthread watcher_;
};

}  // namespace ijon::libfuzzer
