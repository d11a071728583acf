// Starts the whole command anew for each input. This is for a wrapper that handles the input before
// it starts the program, as a script does that copies or unpacks it. A fork server that lived on
// would see the first input for ever. Here each one runs a single input, and so still reports the
// edges and how the run ended.
#include <csignal>

#include "execute/drivers/driver.h"
#include "execute/drivers/server_family.h"
#include "execute/errors.h"
#include "execute/startup.h"
#include "execute/tuning.h"

namespace ijon {
namespace {

// Lets the next process that has the shim become the fork server.
void vacate(Segment& segment) {
  ijon_control& control = segment->control;
  control.traits &= ~IJON_TRAIT_SHIM;
  control.request = 1;
  control.answer = control.done = control.edge_end = 0;
  control.server = control.child = 0;
  control.phase = IJON_PHASE_IDLE;
  segment->log.state = {};
  segment->log.disabled = 0;
}

void dismiss_server(Process& wrapper, const Segment& segment) {
  const ServerFamily family(wrapper.id(), segment->control.server);
  const ReportedChild server = family.server();
  server.kill();
  if (server.vitals()) wrapper.wait(tuning::wrapper_tidy_time);
}

class WrapperDriver final : public Driver {
 public:
  explicit WrapperDriver(StartedTarget& target)
      : launcher_(target.launcher), segment_(target.segment), memory_limit_(target.memory_limit) {
    dismiss_server(*target.server, segment_);
    target.server.reset();
  }

  Attempt run(const Batch& batch, std::size_t first, const ijon_mutation_order& order,
              const RunLimits& limits, Watchdog& watchdog) override {
    vacate(segment_);
    launcher_.delivery().deliver(batch[first]);
    StartedTarget target{launcher_, segment_, memory_limit_,
                         start_process(launcher_, segment_, launcher_.diagnoses(),
                                       {{"IJON_INPUT", launcher_.delivery().spare_file()}})};
    Process& wrapper = *target.server;
    if (const std::optional<int> status = await_server(wrapper, watchdog)) {
      segment_->results[0] = {.status = static_cast<std::uint32_t>(*status),
                              .flags = IJON_RESULT_FIRST};
      segment_->control.done = 1;
      return {.count = 1};
    }
    const std::unique_ptr<Driver> server = make_fork_server_driver(target);
    RunLimits single = limits;
    single.most_inputs = 1;
    Attempt attempt = server->run(batch, first, order, single, watchdog);
    usage_.add(server->usage());
    fatal_signal_ = attempt.is_garbled ? server->fatal_signal() : 0;
    if (!attempt.is_garbled) dismiss_server(wrapper, segment_);
    return attempt;
  }

  int fatal_signal() override { return fatal_signal_; }

  [[nodiscard]] std::uint32_t traits() const override {
    return segment_->control.traits & ~IJON_TRAIT_PERSISTENT;
  }

  [[nodiscard]] Usage usage() const override { return usage_; }

 private:
  // Returns the wrapper's wait status if it ends, or has to be ended, before a server answers. It
  // may well turn an input down without starting the program.
  std::optional<int> await_server(Process& wrapper, Watchdog& watchdog) {
    for (;;) {
      wait_while(segment_->control.answer, 0, tuning::wrapper_check_interval);
      if (read_once(segment_->control.answer) == 1) return std::nullopt;
      if (const std::optional<int> status = wrapper.wait()) return status;
      if (watchdog.look(0, IJON_PHASE_RUNNING, Vitals{}, Clock::now()) != 0) return SIGKILL;
      launcher_.bound_errors();
    }
  }

  Launcher& launcher_;
  Segment& segment_;
  std::size_t memory_limit_;
  int fatal_signal_ = 0;
  Usage usage_{.restarts_wrapper = true};
};

bool has_wrapper_that_takes_input(StartedTarget& target) {
  if (!target.server || (target.segment->control.traits & IJON_TRAIT_IN_MEMORY) != 0) return false;
  const auto server =
      ServerFamily(target.server->id(), target.segment->control.server).server_folder();
  if (!server || !runs_other_program(*server, target.launcher.program())) return false;
  return !target.launcher.delivery().reaches(*server);
}

}  // namespace

std::unique_ptr<Driver> make_wrapper_driver(StartedTarget& target) {
  if (!has_wrapper_that_takes_input(target)) return nullptr;
  return std::make_unique<WrapperDriver>(target);
}

}  // namespace ijon
