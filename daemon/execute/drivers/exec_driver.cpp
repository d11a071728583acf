// Starts the program anew for each input. This is for a program that has the header but no shim.
#include <sys/wait.h>
#include <unistd.h>

#include "execute/drivers/driver.h"
#include "execute/startup.h"

namespace ijon {
namespace {

class ExecDriver final : public Driver {
 public:
  ExecDriver(Launcher& launcher, Segment& segment) : launcher_(launcher), segment_(segment) {}

  Attempt run(const Batch& batch, std::size_t first, const ijon_mutation_order& /*order*/,
              const RunLimits& /*limits*/, Watchdog& watchdog) override {
    segment_->log.state = {};
    segment_->log.disabled = 0;
    launcher_.delivery().deliver(batch[first]);
    const std::unique_ptr<Process> process =
        start_process(launcher_, segment_, launcher_.diagnoses());
    std::optional<int> status;
    while (!(status = process->wait(watchdog.pause()))) {
      const ReportedChild child(process->id(), ::getpid(), process->id());
      usage_.note(child.vitals());
      if (watchdog.look(0, IJON_PHASE_RUNNING, child.vitals(), Clock::now()) != 0) child.kill();
      launcher_.bound_errors();
    }
    status_ = *status;
    segment_->results[0] = {.record_end = segment_->log.used,
                            .status = static_cast<std::uint32_t>(status_),
                            .flags = IJON_RESULT_FIRST};
    segment_->control.done = 1;
    return {.count = 1};
  }

  int fatal_signal() override { return WTERMSIG(status_); }
  [[nodiscard]] Usage usage() const override { return usage_; }

 private:
  Launcher& launcher_;
  Segment& segment_;
  int status_ = 0;  // of the last process, as from wait
  Usage usage_;
};

}  // namespace

std::unique_ptr<Driver> make_exec_driver(StartedTarget& target) {
  return std::make_unique<ExecDriver>(target.launcher, target.segment);
}

}  // namespace ijon
