#include "service/checkpoint_writer.h"

#include <unistd.h>

#include <algorithm>

#include "store/input_pack.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

// With nothing new to save, the record is written about once a second. The value is a little less,
// so that a save that comes slightly early still counts.
constexpr double record_interval_seconds = 0.9;
// The time between two samples of the history is the campaign's age divided by this.
constexpr double age_per_sample_interval = 128;
// Keeps the speed finite when two saves come at the same moment.
constexpr double shortest_window_seconds = 0.001;

// Removes each item once it is written, also when a later one throws.
template <class Item, class Write>
void drain(std::vector<Item>& items, Write write) {
  auto next = items.begin();
  try {
    for (; next != items.end(); ++next) write(*next);
  } catch (...) {
    items.erase(items.begin(), next);
    throw;
  }
  items.clear();
}

template <class Item>
void append(std::vector<Item>& items, std::vector<Item>& later) {
  std::ranges::move(later, std::back_inserter(items));
}

// A slot's later best replaces its earlier one, so that a long wait for room takes no more memory.
void merge(Checkpoint& unwritten, Checkpoint later) {
  const auto is_replaced = [&](const std::string& name) {
    return std::ranges::count(later.best, name, &BestInput::name) != 0;
  };
  std::erase_if(unwritten.best, [&](const BestInput& best) { return is_replaced(best.name); });
  std::erase_if(unwritten.retired_best, is_replaced);
  append(unwritten.faults, later.faults);
  append(unwritten.fault_updates, later.fault_updates);
  append(unwritten.shrunk_faults, later.shrunk_faults);
  append(unwritten.queue, later.queue);
  append(unwritten.best, later.best);
  append(unwritten.retired_best, later.retired_best);
}

std::string hexadecimal(ByteView bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const std::uint8_t byte : bytes) text += {digits[byte >> 4U], digits[byte & 15U]};
  return text;
}

}  // namespace

CheckpointWriter::CheckpointWriter(const TargetFolder& folder, TargetRecord record, Group* group,
                                   Listeners listeners)
    : writer_(folder),
      record_(std::move(record)),
      group_(group),
      listeners_(std::move(listeners)),
      run_seconds_(record_.run_seconds),
      recent_{{run_seconds_, record_.summary.counters.executions}} {}

CheckpointWriter::~CheckpointWriter() { writer_.clean_up(); }

SavedCampaign CheckpointWriter::restore() {
  SavedCampaign saved = writer_.restore(listeners_.warn);
  if (const std::size_t count = saved.queue.size() + saved.best.size(); count > 0) {
    listeners_.warn("replaying " + counted(count, "stored input"));
  }
  saved.counters = record_.summary.counters;
  saved.sites = record_.summary.sites;
  std::ranges::copy(record_.summary.automatic, std::back_inserter(saved.sites));
  saved.placed = record_.summary.placed;
  if (group_ != nullptr) {
    for (const SharedBytes& input : saved.queue) group_->publish(record_.name, input);
    for (const BestInput& best : saved.best) group_->publish(record_.name, best);
    for (const SavedFault& fault : saved.faults) {
      if (!fault.is_hang) group_->publish_crash(fault.bytes);
    }
  }
  return saved;
}

bool CheckpointWriter::save(const std::function<Checkpoint()>& take_checkpoint,
                            const SaveContext& context) {
  const Instant now = right_now();
  const Seconds passed = now - std::exchange(last_visit_, now);
  if (std::exchange(running_, context.state == TargetState::running)) {
    run_seconds_ += passed.count();
  }
  try {
    Checkpoint checkpoint = take_checkpoint();
    publish(checkpoint);
    Summary summary = std::move(checkpoint.summary);
    merge(unwritten_, std::move(checkpoint));
    write_inputs();
    if (record_is_behind_ || context.urgent || context.state != record_.state ||
        run_seconds_ >= record_.run_seconds + record_interval_seconds ||
        summary.replay_left != record_.summary.replay_left) {
      write_record(std::move(summary), context);
    }
  } catch (const Failure& failure) {
    if (trouble_.empty()) {
      listeners_.warn(failure.what() +
                      std::string{"; finds are kept in memory until they can be written"});
    }
    trouble_ = failure.what();
    print_unsaved_faults();
    return false;
  }
  if (!trouble_.empty()) listeners_.warn("all finds are saved again");
  trouble_.clear();
  return true;
}

void CheckpointWriter::publish(const Checkpoint& checkpoint) const {
  if (group_ == nullptr) return;
  for (const QueueFind& find : checkpoint.queue) group_->publish(record_.name, find.bytes);
  for (const BestInput& best : checkpoint.best) group_->publish(record_.name, best);
  for (const FaultFind& fault : checkpoint.faults) {
    if (!is_hang(fault.kind)) group_->publish_crash(fault.bytes);
  }
}

void CheckpointWriter::write_inputs() {
  using Kind = FaultNews::Kind;
  if (!unwritten_.faults.empty() || !unwritten_.queue.empty() || !unwritten_.best.empty()) {
    record_is_behind_ = true;
  }
  drain(unwritten_.faults, [this](const FaultFind& fault) {
    listeners_.fault_saved({fault.is_new ? Kind::first : Kind::known, fault.kind,
                            writer_.write(fault), fault.summaries, fault.is_repeated, fault.example,
                            fault.is_unshrunk});
    if (printed_faults_ > 0) printed_faults_--;
  });
  drain(unwritten_.fault_updates, [this](const FaultUpdate& update) {
    const std::filesystem::path file = writer_.write(update);
    if (!update.is_new_again && !update.stops) return;
    listeners_.fault_saved(
        {update.is_new_again ? Kind::back : Kind::still, update.kind, file, update.last_seen});
  });
  drain(unwritten_.shrunk_faults, [this](const ShrunkFault& shrunk) {
    listeners_.fault_shrunk(writer_.write(shrunk), shrunk);
  });
  const bool had_packed = writer_.packed_size() > 0;
  drain(unwritten_.queue, [this](const QueueFind& find) { writer_.write(find); });
  if (!had_packed && writer_.packed_size() > 0) {
    listeners_.warn(std::string("queue/ is large, so inputs with no new edge now go to ") +
                    TargetFolder::packed_queue_file + "; `ijonctl distill` makes files of them");
  }
  drain(unwritten_.best, [this](const BestInput& best) { writer_.write(best); });
  drain(unwritten_.retired_best, [this](const std::string& name) { writer_.retire_best(name); });
}

// The daemon may be killed before there is room, so a fault goes to the log without delay.
void CheckpointWriter::print_unsaved_faults() {
  for (; printed_faults_ < unwritten_.faults.size(); printed_faults_++) {
    const FaultFind& fault = unwritten_.faults[printed_faults_];
    const std::string noun = is_hang(fault.kind) ? "hang" : "crash";
    listeners_.warn("an unsaved " + noun + ", for `xxd -r -p`: " + hexadecimal(*fault.bytes));
    if (fault.earlier.empty()) continue;
    listeners_.warn("the file for IJON_EARLIER that this " + noun +
                    " needs, likewise: " + hexadecimal(pack_inputs(fault.earlier)));
  }
}

void CheckpointWriter::write_record(Summary summary, const SaveContext& context) {
  record_is_behind_ = true;
  if (summary.replay_left > 0) {
    // While the stored inputs are being replayed, the summary is incomplete. Keep the figures of
    // the last record, or a kill during the replay would lose them.
    Summary known = record_.summary;
    known.counters = summary.counters;
    known.placed = summary.placed;
    known.replay_left = summary.replay_left;
    known.replay_total = summary.replay_total;
    summary = std::move(known);
  }
  TargetRecord record = record_;
  record.state = context.state;
  record.trouble = context.failure;
  record.mutes = context.mutes;
  if (context.fleet_cursor) record.fleet_cursor = context.fleet_cursor;
  record.run_seconds = run_seconds_;
  record.speed = measure_speed(summary.counters.executions);
  record.crashes = writer_.crashes();
  record.hangs = writer_.hangs();
  record.summary = std::move(summary);
  record.summary.queue = writer_.queue_size();
  writer_.write(record);
  record_ = std::move(record);
  write_stats_and_history(!running_);
  record_is_behind_ = false;
}

void CheckpointWriter::write_stats_and_history(bool is_last) {
  const Summary& summary = record_.summary;
  // afl-whatsup divides by both figures for a running fuzzer, so neither may be zero.
  const bool is_presentable = summary.counters.executions > 0 && summary.queue > 0;
  if (is_last || is_presentable) {
    writer_.write_stats(record_, {::getpid(), start_time_, seconds_since_epoch()});
  }
  if (is_last || (run_seconds_ >= next_sample_ && summary.replay_left == 0)) {
    writer_.export_bests();
    writer_.append_history(record_);
    // The spacing grows with the campaign's age, so ten years make some two thousand samples.
    next_sample_ =
        run_seconds_ + std::max(record_interval_seconds, run_seconds_ / age_per_sample_interval);
  }
}

double CheckpointWriter::measure_speed(std::uint64_t executions) {
  constexpr double window_seconds = 3;
  recent_.emplace_back(run_seconds_, executions);
  while (recent_.size() > 2 && recent_[1].first <= run_seconds_ - window_seconds) {
    recent_.pop_front();
  }
  const auto [then, executions_then] = recent_.front();
  return static_cast<double>(executions - executions_then) /
         std::max(run_seconds_ - then, shortest_window_seconds);
}

}  // namespace ijon
