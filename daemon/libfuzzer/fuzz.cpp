// A campaign of ijond whose only store is libFuzzer's: the first folder, and the files of faults.
#include <algorithm>
#include <random>

#include "libfuzzer/artifacts.h"
#include "libfuzzer/corpus_folder.h"
#include "libfuzzer/modes.h"
#include "libfuzzer/playback.h"
#include "libfuzzer/progress_lines.h"
#include "search/state/shared_state.h"
#include "support/error.h"
#include "support/scratch_folder.h"
#include "support/text.h"
#include "workers/campaign_loop.h"

namespace ijon::libfuzzer {
namespace {

using Condition = FuzzerPool::Condition;

// Without -max_len, libFuzzer's limit is the longest seed, within these bounds. Harnesses have
// come to rely on that.
constexpr std::size_t least_guessed_length = 4096;
constexpr std::size_t most_guessed_length = limits::mebibyte;

constexpr std::int64_t most_workers = 1024;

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

class Fuzzing final : private CampaignHost {
 public:
  Fuzzing(const Invocation& invocation, const std::vector<Import>& seeds)
      : invocation_(invocation),
        flags_(invocation.flags),
        seeds_(seeds),
        corpus_(flags_.paths.empty() ? std::nullopt : std::optional{flags_.paths.front()}),
        lines_(invocation) {}

  int run(SearchSettings settings) {
    const ScratchFolder scratch;
    Workers workers{static_cast<unsigned>(std::clamp<std::int64_t>(flags_.fork, 1, most_workers))};
    CampaignLoop loop{*this, workers};
    Campaign campaign{std::move(settings), {}, loop.listeners()};
    // libFuzzer always begins with the empty input, so a harness that fails on it must fail here.
    campaign.offer({share({}), Origin::shared, "the empty input", true});
    for (const Import& seed : seeds_) campaign.offer(seed);
    loop_ = &loop;
    const CampaignLoop::Ending ending =
        loop.run(campaign, {scratch / ""}, invocation_.signals.arrived());

    const bool is_interrupted = invocation_.signals.is_interruption();
    if (!fault_status_ && ending.condition != Condition::finished && !is_interrupted)
      throw Failure{ending.reason};
    if (!fault_status_ && !is_interrupted) lines_.print_done();
    lines_.print_final_stats();
    if (fault_status_) return *fault_status_;
    const int exit_status = invocation_.signals.arrived() ? status::success : play_corpus();
    return ignored_fault_status_.value_or(exit_status);
  }

 private:
  Wish tend(Campaign& campaign) override {
    if (fault_status_ || is_asked_to_stop()) return Wish::stop;
    // As in libFuzzer, a harness that starts slowly still runs its seeds.
    if (flags_.max_total_time > 0)
      loop_->set_deadline(
          after(invocation_.start, Seconds{static_cast<double>(flags_.max_total_time)}));
    reload(campaign);
    return Wish::run;
  }

  void warn(const std::string& text) override { invocation_.warn(text); }

  // The search kills its processes, so this is the harness's one chance to exit normally.
  [[nodiscard]] int play_corpus() const {
    Playlist playlist{.may_leak = flags_.detect_leaks == 0 || ignored_fault_status_.has_value()};
    for (const SharedBytes& input : queue_) playlist.items.push_back({*input});
    for (const auto& [name, input] : best_) playlist.items.push_back({*input});
    return play_passed_inputs(invocation_, playlist);
  }

  [[nodiscard]] bool is_asked_to_stop() const {
    std::error_code missing;
    const bool has_stop_file = !flags_.stop_file.empty() &&
                               !std::filesystem::is_empty(flags_.stop_file, missing) && !missing;
    return has_stop_file || invocation_.signals.arrived();
  }

  bool save(Campaign& campaign, Phase phase, const std::string& /*failure*/) override {
    const Checkpoint checkpoint = campaign.take_checkpoint();
    // A corpus that cannot be written ends the run, but only after the faults have been told of.
    std::exception_ptr trouble;
    try {
      corpus_.save(checkpoint);
    } catch (const Failure&) {
      trouble = std::current_exception();
    }
    for (const QueueFind& find : checkpoint.queue) queue_.push_back(find.bytes);
    for (const BestInput& best : checkpoint.best) best_[best.name] = best.bytes;
    show_progress(campaign, checkpoint);
    take_faults(checkpoint, phase != Phase::running);
    if (trouble && !fault_status_) std::rethrow_exception(trouble);
    return true;
  }

  // An artifact is named after its content, so a typed test's waits for its shrunk input.
  void take_faults(const Checkpoint& checkpoint, bool is_last) {
    std::ranges::copy(checkpoint.faults, std::back_inserter(waiting_faults_));
    for (FaultFind& fault : std::exchange(waiting_faults_, {})) {
      const auto shrunk =
          std::ranges::find(checkpoint.shrunk_faults, fault.bytes, &ShrunkFault::before);
      if (shrunk != checkpoint.shrunk_faults.end()) {
        fault.bytes = shrunk->after;
        fault.example = shrunk->example;
        fault.is_unshrunk = false;
      }
      if (fault.is_unshrunk && !is_last) {
        waiting_faults_.push_back(std::move(fault));
      } else {
        take_fault(fault);
      }
    }
  }

  void take_fault(const FaultFind& fault) {
    // Without -fork there is one fault to a run, as in libFuzzer. The others will be found again.
    if (fault_status_ && (flags_.fork <= 0 || !flags_.exact_artifact_path.empty())) return;
    const bool is_fatal = !is_ignored(flags_, fault.kind);
    if (is_fatal) loop_->wake();
    const int exit_status = save_and_report_fault(invocation_, {fault});
    if (is_fatal && !fault_status_) fault_status_ = exit_status;
    if (!is_fatal) ignored_fault_status_ = exit_status;
  }

  void show_progress(Campaign& campaign, const Checkpoint& checkpoint) {
    ProgressLines::Figures& figures = lines_.figures();
    figures.executions = checkpoint.summary.counters.executions;
    figures.edges = figures.features = checkpoint.summary.edges;
    for (const SiteSummary& site : checkpoint.summary.sites)
      figures.features += site.distinct + site.slots.size();
    figures.corpus_inputs = checkpoint.summary.queue;
    for (const QueueFind& find : checkpoint.queue) figures.corpus_bytes += find.bytes->size();
    figures.added_inputs = corpus_.added();
    figures.slowest_input = campaign.lock()->timeouts().slowest_kept_input();
    lines_.measure_memory();
    if (fault_status_) return;
    if (!has_run_seeds_) {
      has_run_seeds_ = campaign.owed_inputs() == 0;
      if (has_run_seeds_) lines_.print_start(checkpoint.summary.total_edges, seeds_);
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
  void reload(Campaign& campaign) {
    const SearchSettings& settings = campaign.settings();
    const bool is_due =
        Seconds{right_now() - last_reload_} >= Seconds{static_cast<double>(flags_.reload)};
    if (flags_.reload <= 0 || !is_due || settings.deterministic || invocation_.is_time_up()) return;
    for (Import& input : corpus_.take_news(settings.max_length)) campaign.offer(std::move(input));
    last_reload_ = right_now();
  }

  const Invocation& invocation_;
  const Flags& flags_;
  const std::vector<Import>& seeds_;
  CampaignLoop* loop_ = nullptr;  // while it runs
  CorpusFolder corpus_;
  std::vector<FaultFind> waiting_faults_;
  ProgressLines lines_;
  std::vector<SharedBytes> queue_;
  std::map<std::string, SharedBytes> best_;  // by slot
  std::optional<int> fault_status_;
  std::optional<int> ignored_fault_status_;  // of the latest that -fork has gone on after
  bool has_run_seeds_ = false;
  std::uint64_t executions_at_line_ = 0;
  Instant last_reload_ = right_now();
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
  return Fuzzing{invocation, seeds}.run(std::move(settings));
}

}  // namespace ijon::libfuzzer
