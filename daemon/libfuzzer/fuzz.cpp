// A campaign of ijond whose only store is libFuzzer's: the first folder, and the files of faults.
#include <algorithm>
#include <condition_variable>
#include <list>
#include <random>

#include "libfuzzer/artifacts.h"
#include "libfuzzer/corpus_folder.h"
#include "libfuzzer/modes.h"
#include "libfuzzer/playback.h"
#include "libfuzzer/progress_lines.h"
#include "search/state/shared_state.h"
#include "service/cpu_claim.h"
#include "service/fair_share.h"
#include "service/fuzzer_pool.h"
#include "support/error.h"
#include "support/scratch_folder.h"
#include "support/text.h"

namespace ijon::libfuzzer {
namespace {

using Condition = FuzzerPool::Condition;

// Without -max_len, libFuzzer's limit is the longest seed, within these bounds. Harnesses have
// come to rely on that.
constexpr std::size_t least_guessed_length = 4096;
constexpr std::size_t most_guessed_length = limits::mebibyte;

constexpr std::int64_t most_workers = 1024;
constexpr std::chrono::milliseconds save_interval{200};

SearchSettings settings_for_search(const Invocation& invocation, const std::vector<Import>& seeds) {
  const Flags& flags = invocation.flags;
  SearchSettings settings = invocation.settings;
  if (flags.max_len == 0) {
    std::size_t longest = 0;
    for (const Import& seed : seeds) longest = std::max(longest, seed.bytes->size());
    settings.max_length = std::clamp(longest, least_guessed_length, most_guessed_length);
  }
  if (flags.runs >= 0) settings.max_executions = flags.runs;
  settings.seed = flags.seed != 0 ? static_cast<std::uint64_t>(flags.seed) : std::random_device{}();
  settings.deterministic = flags.seed != 0 && flags.runs >= 0 && flags.fork <= 1;
  settings.stop_on_crash = flags.fork <= 0;
  return settings;
}

bool is_ignored(const Flags& flags, Outcome kind) {
  if (flags.fork <= 0) return false;
  if (is_hang(kind)) return flags.ignore_timeouts != 0;
  return (kind == Outcome::out_of_memory ? flags.ignore_ooms : flags.ignore_crashes) != 0;
}

class Fuzzing {
 public:
  Fuzzing(const Invocation& invocation, SearchSettings settings)
      : invocation_(invocation),
        flags_(invocation.flags),
        corpus_(flags_.paths.empty() ? std::nullopt : std::optional{flags_.paths.front()}),
        lines_(invocation),
        campaign_(std::move(settings), {}, {invocation.warning(), [this] { wake(); }}),
        pool_(campaign_, scratch_ / "", false, {invocation.warning(), [this] { wake(); }}) {}
  Fuzzing(const Fuzzing&) = delete;
  Fuzzing& operator=(const Fuzzing&) = delete;
  ~Fuzzing() { stop_workers(); }

  int run(const std::vector<Import>& seeds) {
    // libFuzzer always begins with the empty input, so a harness that fails on it must fail here.
    campaign_.offer({share({}), Origin::shared, "the empty input"});
    for (const Import& seed : seeds) campaign_.offer(seed);
    pool_.start_first(invocation_.signals.arrived());
    busy_workers_ = std::clamp<std::int64_t>(flags_.fork, 1, most_workers);
    for (std::int64_t left = busy_workers_; left > 0; left--) {
      workers_.emplace_back([this] { work(); });
    }
    while (await_news() && !fault_status_ && !is_asked_to_stop()) {
      save();
      reload();
    }
    stop_workers();
    const FuzzerPool::Status ending = pool_.status();
    const bool has_failed = !ending.failure.empty();
    save();
    if (!has_failed && !fault_status_) {
      pool_.wind_up();
      save();
    }
    if (!fault_status_ && has_failed) throw Failure{ending.failure};
    // Calibration counts against -runs too, so a low one may end the campaign among the seeds.
    if (!fault_status_ && !has_run_seeds_ && !is_asked_to_stop()) {
      return replay_corpus(invocation_, seeds);
    }
    if (!fault_status_ && !invocation_.signals.is_interruption()) lines_.print_done();
    lines_.print_final_stats();
    if (fault_status_) return *fault_status_;
    const int exit_status = invocation_.signals.arrived() ? status::success : play_corpus();
    return ignored_crash_status_.value_or(exit_status);
  }

 private:
  // A worker's thread. When the time is up it still finishes its slice, and the seeds: a run that
  // hangs just then is waited for and reported, where an interrupt would lose it.
  void work() {
    const CpuClaim claim{usable_cpus()};
    claim.pin_this_thread();
    while (!interrupt_ && pool_.status().condition == Condition::healthy) {
      if (pool_.readiness().from > right_now()) {
        std::this_thread::sleep_for(FairShare::slice);
        continue;
      }
      pool_.work(pool_.borrow(), FairShare::slice, claim.cpu(), interrupt_);
      if (invocation_.is_time_up() && campaign_.waiting_imports() == 0) break;
    }
    busy_workers_--;
    wake();
  }

  // The search kills its processes, so this is the harness's one chance to exit normally.
  [[nodiscard]] int play_corpus() const {
    Playlist playlist{.may_leak = flags_.detect_leaks == 0 || ignored_crash_status_.has_value()};
    for (const SharedBytes& input : queue_) playlist.items.push_back({*input});
    for (const auto& [name, input] : best_) playlist.items.push_back({*input});
    return play_passed_inputs(invocation_, playlist);
  }

  void stop_workers() {
    interrupt_ = true;
    workers_.clear();
  }

  void wake() {
    const std::scoped_lock lock{mutex_};
    has_news_ = true;
    news_.notify_one();
  }

  // Returns false once every worker has ended.
  bool await_news() {
    std::unique_lock lock{mutex_};
    news_.wait_for(lock, save_interval, [this] { return std::exchange(has_news_, false); });
    return busy_workers_ > 0;
  }

  [[nodiscard]] bool is_asked_to_stop() const {
    std::error_code missing;
    const bool has_stop_file = !flags_.stop_file.empty() &&
                               !std::filesystem::is_empty(flags_.stop_file, missing) && !missing;
    return has_stop_file || invocation_.signals.arrived();
  }

  void save() {
    const Checkpoint checkpoint = campaign_.take_checkpoint();
    // A corpus that cannot be written ends the run, but only after the faults have been told of.
    std::exception_ptr trouble;
    try {
      corpus_.save(checkpoint);
    } catch (const Failure&) {
      trouble = std::current_exception();
    }
    for (const QueueFind& find : checkpoint.queue) queue_.push_back(find.bytes);
    for (const BestInput& best : checkpoint.best) best_[best.name] = best.bytes;
    show_progress(checkpoint);
    for (const FaultFind& fault : checkpoint.faults) take_fault(fault);
    if (trouble) std::rethrow_exception(trouble);
  }

  void take_fault(const FaultFind& fault) {
    // Without -fork there is one fault to a run, as in libFuzzer. The others will be found again.
    if (fault_status_ && (flags_.fork <= 0 || !flags_.exact_artifact_path.empty())) return;
    const bool is_fatal = !is_ignored(flags_, fault.kind);
    if (is_fatal) interrupt_ = true;
    const int exit_status = save_and_report_fault(invocation_, fault);
    if (is_fatal && !fault_status_) fault_status_ = exit_status;
    if (!is_fatal && !is_cut_short(fault.kind)) ignored_crash_status_ = exit_status;
  }

  void show_progress(const Checkpoint& checkpoint) {
    ProgressLines::Figures& figures = lines_.figures();
    figures.executions = checkpoint.summary.counters.executions;
    figures.edges = checkpoint.summary.edges;
    figures.corpus_inputs = checkpoint.summary.queue;
    for (const QueueFind& find : checkpoint.queue) figures.corpus_bytes += find.bytes->size();
    figures.added_inputs = corpus_.added();
    figures.slowest_input = campaign_.lock()->timeouts.slowest_kept_input();
    lines_.measure_memory();
    if (fault_status_) return;
    if (!has_run_seeds_) {
      has_run_seeds_ = campaign_.waiting_imports() == 0;
      if (has_run_seeds_) lines_.print_event("INITED");
    } else if (!checkpoint.queue.empty() || !checkpoint.best.empty()) {
      lines_.print_event("NEW");
    } else if (figures.executions > 2 * executions_at_line_) {
      lines_.print_event("pulse");
    } else {
      return;
    }
    executions_at_line_ = figures.executions;
  }

  // A campaign that is to repeat exactly takes in nothing, since the moment would decide its
  // course.
  void reload() {
    const SearchSettings& settings = campaign_.settings();
    const bool is_due =
        Seconds{right_now() - last_reload_} >= Seconds{static_cast<double>(flags_.reload)};
    if (flags_.reload <= 0 || !is_due || settings.deterministic || invocation_.is_time_up()) return;
    for (Import& input : corpus_.take_news(settings.max_length)) campaign_.offer(std::move(input));
    last_reload_ = right_now();
  }

  const Invocation& invocation_;
  const Flags& flags_;
  CorpusFolder corpus_;
  ProgressLines lines_;
  std::vector<SharedBytes> queue_;
  std::map<std::string, SharedBytes> best_;  // by slot
  std::optional<int> fault_status_;
  std::optional<int> ignored_crash_status_;  // of the latest that -ignore_crashes has let pass
  bool has_run_seeds_ = false;
  std::uint64_t executions_at_line_ = 0;
  Instant last_reload_ = right_now();

  std::mutex mutex_;
  std::condition_variable news_;
  bool has_news_ = false;
  std::atomic<bool> interrupt_ = false;
  std::atomic<std::int64_t> busy_workers_ = 0;

  ScratchFolder scratch_;
  Campaign campaign_;
  FuzzerPool pool_;
  std::list<std::jthread> workers_;
};

}  // namespace

int fuzz(const Invocation& invocation, const std::vector<Import>& seeds) {
  SearchSettings settings = settings_for_search(invocation, seeds);
  if (invocation.flags.verbosity > 0) {
    print("INFO: Seed: " + std::to_string(settings.seed));
    print("INFO: ijond " IJON_VERSION " is fuzzing from " + counted(seeds.size(), "seed") +
          " and " + counted(settings.dictionary.size(), "token") + ", with inputs of up to " +
          counted(settings.max_length, "byte"));
  }
  return Fuzzing{invocation, std::move(settings)}.run(seeds);
}

}  // namespace ijon::libfuzzer
