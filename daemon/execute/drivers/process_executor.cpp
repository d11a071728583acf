#include "execute/drivers/process_executor.h"

#include <algorithm>
#include <array>
#include <bit>
#include <csignal>
#include <cstring>

#include "execute/confinement/confinement.h"
#include "execute/errors.h"
#include "execute/startup.h"
#include "execute/tuning.h"
#include "model/command.h"
#include "protocol/session.h"

namespace ijon {
namespace {

constexpr std::array<const char*, IJON_OBSTACLE_COUNT> obstacles = {
    "",
    "only a program for x86 can do without",
    "this system lacks seccomp filters, close_range or /proc/self/pagemap",
    "a sanitizer's state cannot be put back",
    "the program has threads",
    "the program starts other processes",
    "the program starts with too much memory to put back",
    "the program changes a mapping that it had before main",
    "the program uses descriptors in a way that cannot be undone",
    "the program uses SIGSYS or a signal stack",
    "the program maps memory or masks signals so often that a fork is quicker",
    "the program makes a system call that cannot be undone, number "};

constexpr std::array<const char*, IJON_REFUSAL_COUNT> refusals = {
    "", "this system allows no seccomp filter", "the program seeks in its input",
    "the program has threads", "the program starts other processes"};

}  // namespace

ProcessExecutor::ProcessExecutor(ExecutorOptions options, const std::atomic<bool>* interrupt)
    : options_(std::move(options)),
      launcher_(options_.command, options_.input_file, options_.diagnose, options_.faults),
      snapshots_(options_.memory_limit == 0
                     ? tuning::most_snapshot_bytes
                     : std::min(options_.memory_limit, tuning::most_snapshot_bytes)) {
  if (!launcher_.confinement().warning().empty())
    warnings_.push_back(launcher_.confinement().warning());
  if (options_.comparisons) {
    modes_ |= IJON_MODE_COMPARE;
    launcher_.keep_output();
  }
  if (options_.diagnose) modes_ |= IJON_MODE_DIAGNOSE;
  if (options_.counts_start) modes_ |= IJON_MODE_COUNT_START;
  try {
    start(interrupt);
  } catch (const TargetUnusable&) {
    // It may have failed on something that its own suppressions would have hidden.
    if (!respect_compiled_in_options()) throw;
    start(interrupt);
  }
  if (has_trait(IJON_TRAIT_THREADS)) modes_ |= IJON_MODE_EARLY;
  if (respect_compiled_in_options() || has_trait(IJON_TRAIT_THREADS)) start(interrupt);
}

bool ProcessExecutor::respect_compiled_in_options() {
  const ijon_faults& faults = (*segment_)->faults;
  return launcher_.respect({{faults.own_options, ::strnlen(faults.own_options, IJON_OPTIONS_BYTES)},
                            faults.has_suppressions != 0});
}

void ProcessExecutor::state_fault_policy(bool is_thorough) {
  const FaultPolicy& policy = options_.faults;
  ijon_faults& faults = (*segment_)->faults;
  faults.memory_limit = policy.ignores(Outcome::out_of_memory) ? 0 : options_.memory_limit;
  faults.malloc_limit = policy.allocation_limit(options_.memory_limit);
  faults.is_thorough = is_thorough ? 1 : 0;
  std::uint32_t ignored = 0;
  for (std::uint32_t cause = 0; cause < IJON_CAUSE_COUNT && !policy.ignored.empty(); cause++) {
    if (policy.ignores(outcome_of_cause(cause))) ignored |= 1U << cause;
  }
  faults.ignored = ignored;
}

void ProcessExecutor::start(const std::atomic<bool>* interrupt) {
  driver_.reset();
  segment_ = std::make_unique<Segment>(modes_);
  Segment& segment = *segment_;
  segment->log.ignored = options_.annotations ? 0 : 1;
  segment->control.request = 1;
  segment->tests.wants_transcript = options_.diagnose ? 1 : 0;
  probes_.open(segment, options_.probe_tables);
  state_fault_policy(false);
  generation_++;
  sites_.assign(1, {});
  muted_.clear();
  modules_.clear();
  snapshots_.clear();
  // A driver replaces a process that comes near this limit. The watchdog enforces the real one.
  const std::size_t growth_limit = options_.command.has_strict_limits ? 0 : options_.memory_limit;
  driver_ = choose_driver(
      {launcher_, segment, growth_limit, start_server(launcher_, segment, interrupt)});
  traits_ = driver_->traits();
  launcher_.take_errors();
  // Programs that a header-only target starts must not take themselves for the server.
  segment->control.traits |= IJON_TRAIT_SHIM;
  facts_.program_stamp = launcher_.stamp();
  facts_.records_comparisons = options_.comparisons;
  facts_.has_shim = has_trait(IJON_TRAIT_SHIM);
  facts_.takes_input_in_memory = has_trait(IJON_TRAIT_IN_MEMORY);
  facts_.has_mutator = has_trait(IJON_TRAIT_MUTATOR);
  facts_.checks_leaks = has_trait(IJON_TRAIT_LEAKS) && !options_.faults.ignores(Outcome::leak);
  if (facts_.has_shim) facts_.sanitizers = segment->faults.sanitizers;
  update_facts();
}

// A program may show only in its first run that it is persistent.
void ProcessExecutor::update_facts() {
  traits_ |= driver_->traits() & (IJON_TRAIT_PERSISTENT | IJON_TRAIT_HARNESS);
  facts_.is_persistent = has_trait(IJON_TRAIT_PERSISTENT);
  facts_.is_harness = has_trait(IJON_TRAIT_HARNESS);
  facts_.has_own_main = driver_->can_reuse() && !facts_.is_persistent;
  probe_tables_ = probes_.tables();
  const ijon_reuse reuse = (*segment_)->reuse;
  if (reuse.obstacle == IJON_OBSTACLE_NONE || reuse.obstacle >= obstacles.size() ||
      !facts_.reuse_obstacle.empty())
    return;
  facts_.reuse_obstacle = obstacles.at(reuse.obstacle) +
                          (reuse.obstacle == IJON_OBSTACLE_CALL ? std::to_string(reuse.call) : "");
}

void ProcessExecutor::note_usage() {
  const Usage usage = driver_->usage();
  facts_.peak_bytes = std::max(facts_.peak_bytes, usage.peak_bytes);
  if (usage.restarts_wrapper && !std::exchange(told_.restarts_wrapper, true)) {
    warnings_.push_back(launcher_.program().string() +
                        " handles the input itself, so it starts anew for each one, which is slow. "
                        "If it makes a copy, give that a name of its own, such as \"$1.copy\"; if "
                        "the program only needs an extension, write @@.ext instead");
  }
  if (usage.is_memory_hidden && options_.memory_limit != 0 &&
      !std::exchange(told_.is_memory_hidden, true)) {
    warnings_.push_back("/proc does not show the target's processes, so a run that passes " +
                        options_.flag_names.memory_limit +
                        " is not stopped before it ends or times out");
  }
}

// Sets every field of the log that the target only reads, so that a stray write to one of them
// lasts for one batch at most.
void ProcessExecutor::reset_log() {
  ijon_log& log = (*segment_)->log;
  const std::uint32_t capacity = segment_->capacities().records;
  log.serial += log.used;
  // Once the serial had wrapped around, entries that were never written would look taken.
  if (log.serial == 0 || log.serial > INT32_MAX) {
    std::fill_n(log.table, 2 * capacity, 0);
    log.serial = 1;
  }
  log.first = log.used = log.overflow = log.lock = 0;
  log.capacity = capacity;
  log.ignored = options_.annotations ? 0 : 1;
  if (log.mask >= 2 * capacity || !std::has_single_bit(log.mask + 1)) log.mask = capacity - 1;
  for (std::size_t site = 0; site < sites_.size(); site++) {
    log.sites[site].muted = site < muted_.size() && muted_[site] ? 1 : 0;
  }
}

bool ProcessExecutor::decode(std::uint32_t count, Clock::duration time) {
  const ijon_segment& segment = **segment_;
  const Capacities& capacities = segment_->capacities();
  const std::uint32_t done = read_once(segment.control.done);
  const std::uint32_t site_count = read_once(segment.log.site_count);
  const std::uint32_t module_count = read_once(segment.control.module_count);
  return segment.log.magic == IJON_MAGIC && done > 0 && done <= count &&
         site_count <= IJON_MOST_SITES && module_count <= IJON_MOST_MODULES &&
         decode_sites({segment.log.sites, site_count}, segment.log.names, sites_) &&
         decode_modules({segment.modules, module_count}, modules_) &&
         decode_results({segment.results, done},
                        {{segment.edges, capacities.edges},
                         {segment.log.records, capacities.records},
                         {segment.comparisons, capacities.comparisons}},
                        std::chrono::duration<double, std::nano>(time).count(), runs_);
}

// Lengthens the lists that cut the batch short. Returns true if the last run did not fit, and will.
bool ProcessExecutor::make_room(std::uint32_t count) {
  Segment& segment = *segment_;
  const std::uint32_t overflow = segment->log.overflow;
  facts_.has_too_many_sites |= (overflow & IJON_FULL_OF_SITES) != 0;
  bool has_grown = false;
  if ((overflow & IJON_FULL_OF_RECORDS) != 0) has_grown |= segment.double_records();
  if ((overflow & IJON_FULL_OF_EDGES) != 0) has_grown |= segment.double_edges();
  if (has_grown || runs_.size() == count) return has_grown;
  const Capacities capacities = segment.capacities();
  const bool is_few = runs_.size() < tuning::few_runs;
  if (segment->log.first > capacities.records / 2 &&
      (is_few || capacities.records < tuning::comfortable_records)) {
    segment.double_records();
  }
  if (segment->control.edge_end > capacities.edges / 2 &&
      (is_few || capacities.edges < tuning::comfortable_edges)) {
    segment.double_edges();
  }
  return false;
}

// Starts the target anew after an attempt that left no results, and blames an input that ran by
// itself. Something else may have killed a fork server, so that must happen twice in a row.
void ProcessExecutor::recover(const Driver::Attempt& attempt, const RunLimits& limits) {
  const bool is_server_lost = !attempt.server_loss.empty();
  if (is_server_lost && limits.interrupted()) throw TargetLost{attempt.server_loss};
  runs_.clear();
  if (attempt.count > 1) {
    suspects_ = attempt.count;
  } else if (is_server_lost && !has_lost_server_) {
    suspects_ = std::max<std::size_t>(suspects_, 1);
  } else {
    const int signal = is_server_lost ? 0 : driver_->fatal_signal();
    const bool has_crashed = signal > 0 && signal != SIGKILL;
    runs_.push_back({.outcome = has_crashed ? Outcome::crash : Outcome::corruption,
                     .signal = has_crashed ? signal : 0});
  }
  has_lost_server_ = is_server_lost && attempt.count == 1 && runs_.empty();
  if (is_server_lost) {
    // An obstacle to reuse would go with the segment, and the retry would meet it again.
    update_facts();
    warnings_.push_back(attempt.server_loss + "; starting it again");
  }
  start(limits.interrupt);
}

void ProcessExecutor::attempt(const Batch& batch, std::size_t first, RunLimits limits,
                              const ijon_snapshot_order& snapshot) {
  if ((*segment_)->control.is_spent != 0) {
    runs_.clear();
    return this->start(limits.interrupt);
  }
  const Clock::time_point start = Clock::now();
  if (suspects_ > 0) {
    limits.most_inputs = 1;
    suspects_--;
  }
  reset_log();
  state_fault_policy(limits.is_thorough);
  (*segment_)->faults.timeout_nanoseconds = std::chrono::nanoseconds{limits.timeout}.count();
  if (options_.annotations) probes_.set_orders(orders_);
  // A program with no shim would die of the signal.
  if (!options_.diagnose || !facts_.has_shim) limits.stack_samples = 0;
  (*segment_)->reuse.is_wanted =
      limits.may_reuse && facts_.has_own_main && facts_.reuse_obstacle.empty() ? 1 : 0;
  (*segment_)->control.snapshot = snapshot;
  (*segment_)->control.watched_place = watched_place_;
  if (options_.diagnose) {
    std::ranges::fill((*segment_)->stack, '\0');
    launcher_.take_errors();
  }
  Watchdog watchdog(limits, options_.memory_limit, start);
  const Driver::Attempt attempt = driver_->run(batch, first, order_, limits, watchdog);
  if (attempt.has_outgrown) {
    warnings_.assign(
        1, "the target keeps memory from input to input, so its process is replaced near " +
               options_.flag_names.memory_limit +
               "; if it leaks, a build with -fsanitize=address shows where");
  }
  note_usage();
  if (attempt.is_garbled || !attempt.server_loss.empty() ||
      !decode(attempt.count, Clock::now() - start)) {
    recover(attempt, limits);
    return;
  }
  has_lost_server_ = false;
  check_for_trouble(launcher_, *segment_);
  watchdog.explain(runs_);
  if (probes_.has_lost_tables()) {
    warnings_.emplace_back(
        "the tables of some probes did not fit in shared memory, so those cannot be annotated");
  }
  update_facts();
  if (make_room(attempt.count) && runs_.back().outcome == Outcome::ok) runs_.pop_back();
  if (!watchdog.has_killed()) return;
  // A kill that came too late has hit the next input, which therefore runs again.
  const auto lost = std::ranges::find(runs_, Outcome::lost, &Run::outcome);
  if (lost != runs_.end()) runs_.erase(lost + (limits.interrupted() ? 1 : 0), runs_.end());
}

std::span<const Run> ProcessExecutor::run(const Batch& batch, std::size_t first,
                                          const RunLimits& limits) {
  do {
    attempt(batch, first, limits, snapshots_.rest());
  } while (runs_.empty());
  return runs_;
}

Snapshots* ProcessExecutor::snapshots() {
  return driver_->can_snapshot() && !facts_.is_persistent ? this : nullptr;
}

HarnessMutators* ProcessExecutor::mutators() {
  return has_trait(IJON_TRAIT_MUTATOR | IJON_TRAIT_CROSSOVER) ? this : nullptr;
}

std::span<const Run> ProcessExecutor::resume(const Batch& batch, std::size_t index, Cut cut,
                                             const RunLimits& limits) {
  RunLimits single = limits;
  single.most_inputs = 1;
  ijon_snapshot_order planned{};
  do {
    planned = snapshots_.plan(batch[index], cut);
    single.may_reuse = limits.may_reuse && planned.from == 0 && planned.into == 0;
    attempt(batch, index, single, planned);
    ijon_snapshot_order done = (*segment_)->control.snapshot;
    std::optional<Vitals> taken;
    if (done.taken_at != 0) taken = driver_->vitals_of(done.taken);
    if (!taken) done.taken_at = 0;
    snapshots_.settle(batch[index], planned, done, taken ? taken->resident_bytes : 0);
    resumption_ = {std::min<std::size_t>(done.skipped, batch[index].size()), done.carried,
                   done.refusal < refusals.size() ? refusals.at(done.refusal) : ""};
  } while (runs_.empty());
  if (planned.from != 0 || planned.into != 0) runs_.front().shortcut = Shortcut::snapshot;
  return runs_;
}

bool ProcessExecutor::mutate(const Batch& given, const Order& wanted, const RunLimits& limits,
                             Batch& made) {
  const auto given_count = static_cast<std::uint32_t>(given.size());
  ijon_mutation_order order{.wanted = std::min(wanted.mutants, IJON_MOST_INPUTS - given_count),
                            .given = given_count,
                            .max_size = wanted.max_size,
                            .seed = wanted.seed};
  const std::size_t room =
      std::min(std::size_t{order.wanted} * order.max_size, tuning::comfortable_data_bytes);
  segment_->reserve_data(given.bytes() + room + order.max_size);
  order.data_capacity = segment_->capacities().data;
  order_ = order;
  const bool is_made = run(given, 0, limits).front().outcome == Outcome::ok;
  order_ = {};
  const ijon_segment& segment = **segment_;
  const std::uint32_t count = is_made ? std::min(segment.control.order.made, order.wanted) : 0;
  for (std::uint32_t index = order.given; index < order.given + count; index++) {
    const ijon_input input = segment.inputs[index];
    if (input.size <= order.max_size &&
        std::size_t{input.offset} + input.size <= order.data_capacity) {
      made.add({&segment.data[input.offset], input.size});
    }
  }
  return is_made;
}

RunDetails ProcessExecutor::take_details() {
  std::vector<Stack> stacks = decode_stacks((*segment_)->stack);
  for (Stack& stack : stacks) {
    for (Frame& frame : stack) {
      frame.module = std::filesystem::absolute(options_.command.directory / frame.module).string();
    }
  }
  return {launcher_.take_errors(), std::move(stacks), decode_example((*segment_)->tests)};
}

}  // namespace ijon
