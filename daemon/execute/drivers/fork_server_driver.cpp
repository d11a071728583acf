// Hands whole batches to the shim's fork server, and takes turns with it as protocol.h describes.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "execute/drivers/driver.h"
#include "execute/drivers/server_family.h"
#include "execute/errors.h"
#include "execute/startup.h"
#include "execute/tuning.h"

namespace ijon {
namespace {

class ForkServerDriver final : public Driver {
 public:
  explicit ForkServerDriver(StartedTarget& target)
      : launcher_(target.launcher),
        segment_(target.segment),
        memory_limit_(target.memory_limit),
        process_(std::move(target.server)),
        family_(process_->id(), segment_->control.server) {
    if (const auto server = family_.server_folder()) launcher_.delivery().entrust_to(*server);
    usage_.note(family_.server().vitals());
  }

  Attempt run(const Batch& batch, std::size_t first, const ijon_mutation_order& order,
              const RunLimits& limits, Watchdog& watchdog) override {
    std::uint32_t count = 1;
    if (order.wanted != 0) {
      load(batch, first, order.given, batch.bytes() + 1);
    } else {
      count = load(batch, first, limits.most_inputs, tuning::comfortable_data_bytes);
    }
    const bool has_outgrown = has_grown_too_large(Clock::now());
    send_request(count, order, limits, has_outgrown || limits.fresh);
    Attempt attempt{.count = count, .has_outgrown = has_outgrown};
    await_answer(watchdog, attempt);
    return attempt;
  }

  // The server exits with 128 plus the signal, since the segment can no longer carry it.
  int fatal_signal() override {
    const int status = process_->wait(tuning::server_exit_time).value_or(0);
    return WIFEXITED(status) ? WEXITSTATUS(status) - 128 : 0;
  }

  [[nodiscard]] std::uint32_t traits() const override { return segment_->control.traits; }
  [[nodiscard]] Usage usage() const override { return usage_; }
  [[nodiscard]] bool can_reuse() const override { return true; }
  [[nodiscard]] bool can_snapshot() const override { return launcher_.delivery().is_stream(); }
  [[nodiscard]] std::optional<Vitals> vitals_of(pid_t process) const override {
    return family_.child(process).vitals();
  }

 private:
  // Copies inputs into the segment, and returns how many.
  std::uint32_t load(const Batch& batch, std::size_t first, std::size_t most,
                     std::size_t most_bytes) {
    most = std::min<std::size_t>({most, batch.size() - first, IJON_MOST_INPUTS});
    std::uint32_t count = 0;
    for (std::uint32_t offset = 0; count < most && offset < most_bytes; count++) {
      const auto size = static_cast<std::uint32_t>(batch[first + count].size());
      segment_->inputs[count] = {offset, size};
      offset += size;
    }
    const ByteView bytes = batch.joined(first, first + count);
    segment_.reserve_data(bytes.size());
    if (!bytes.empty()) std::memcpy(segment_->data, bytes.data(), bytes.size());
    return count;
  }

  // Looks after what builds up over many batches. Returns true for a persistent process that has
  // grown to three quarters of the limit. It is replaced then, since otherwise it would pass the
  // limit in the middle of some innocent input.
  bool has_grown_too_large(Clock::time_point now) {
    if (now < next_memory_check_) return false;
    next_memory_check_ = now + tuning::memory_check_interval;
    // The program may have kept a copy of the stderr that it started with.
    launcher_.bound_errors();
    const std::optional<Vitals> child = vitals_of(segment_->control.child);
    usage_.note(child);
    // A reused process looks after its own size.
    const bool is_persistent = (traits() & IJON_TRAIT_PERSISTENT) != 0;
    return is_persistent && memory_limit_ != 0 && child &&
           child->resident_bytes > memory_limit_ / 4 * 3;
  }

  void send_request(std::uint32_t count, const ijon_mutation_order& order, const RunLimits& limits,
                    bool is_fresh) {
    ijon_control& control = segment_->control;
    control.input_count = count;
    control.done = control.stop = control.edge_end = control.comparison_end = 0;
    control.edge_capacity = segment_.capacities().edges;
    control.fresh = is_fresh ? 1 : 0;
    control.cpu = limits.cpu;
    control.order = order;
    __atomic_store_n(&control.request, ++request_, __ATOMIC_RELEASE);
    ::syscall(SYS_futex, &control.request, FUTEX_WAKE, 1, nullptr, nullptr, 0);
  }

  void await_answer(Watchdog& watchdog, Attempt& attempt) {
    ijon_control& control = segment_->control;
    const std::uint32_t previous = request_ - 1;
    while (!attempt.is_garbled && attempt.server_loss.empty()) {
      if (const std::uint32_t answer = read_once(control.answer); answer != previous) {
        attempt.is_garbled = answer != request_;
        return;
      }
      if (wait_while(control.answer, previous, watchdog.pause())) continue;
      if (const std::optional<int> status = process_->wait()) {
        // A server has no bug of its own to fault on, so a fault means garbage in the segment.
        attempt.is_garbled = segment_->log.magic != IJON_MAGIC || *status == SIGSEGV;
        if (attempt.is_garbled) return;
        check_for_trouble(launcher_, segment_);
        attempt.server_loss = "the fork server ended, with " + describe_status(*status);
      } else if (read_once(control.request) != request_) {
        attempt.is_garbled = true;
      } else {
        enforce_limits(watchdog);
        if (watchdog.has_given_up(Clock::now()))
          attempt.server_loss = "the fork server stopped answering";
      }
    }
  }

  void enforce_limits(Watchdog& watchdog) {
    ijon_control& control = segment_->control;
    const ReportedChild child = family_.child(control.child);
    usage_.note(child.vitals());
    const Clock::time_point now = Clock::now();
    const int signal =
        watchdog.look(read_once(control.done), read_once(control.phase), child.vitals(), now);
    // This comes before the kill, or the server might already have begun the next input.
    if (watchdog.wants_stop(now)) control.stop = 1;
    if (signal != 0) child.kill(signal);
    launcher_.bound_errors();
  }

  Launcher& launcher_;
  Segment& segment_;
  std::size_t memory_limit_;
  std::unique_ptr<Process> process_;
  ServerFamily family_;
  Usage usage_;
  std::uint32_t request_ = 1;  // the start counts as the first request
  Clock::time_point next_memory_check_;
};

}  // namespace

std::unique_ptr<Driver> make_fork_server_driver(StartedTarget& target) {
  if (!target.server) return nullptr;
  return std::make_unique<ForkServerDriver>(target);
}

}  // namespace ijon
