#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "corpus/coverage_corpus.h"
#include "corpus/max_corpus.h"
#include "feedback/site_registry.h"
#include "schedule/scheduler.h"
#include "schedule/timeout_policy.h"
#include "search/state/campaign.h"
#include "search/state/execution_budget.h"
#include "search/state/fault_log.h"
#include "search/state/import_queue.h"
#include "search/state/placements.h"
#include "search/state/shortcut_trust.h"
#include "search/state/statistics.h"

namespace ijon {

// All that the workers of one campaign share. Reach it through Campaign::lock.
//
// The sites, the corpora, the schedule and the queues must agree with each other. So they can only
// be read from outside, and each operation here changes all those that it concerns.
class SharedState {
 public:
  SharedState(const SearchSettings& settings, const SavedCampaign& saved);
  SharedState(const SharedState&) = delete;
  SharedState& operator=(const SharedState&) = delete;

  [[nodiscard]] const SiteRegistry& sites() const { return sites_; }
  [[nodiscard]] const CoverageCorpus& coverage() const { return coverage_; }
  [[nodiscard]] const MaxCorpus& max() const { return max_; }
  [[nodiscard]] const Scheduler& scheduler() const { return scheduler_; }
  [[nodiscard]] const TimeoutPolicy& timeouts() const { return timeouts_; }
  [[nodiscard]] const ImportQueue& imports() const { return imports_; }
  [[nodiscard]] const ExecutionBudget& budget() const { return budget_; }
  [[nodiscard]] const Placements& placements() const { return placements_; }
  // Some saved inputs have yet to be replayed.
  [[nodiscard]] bool is_resuming() const { return resuming_.has_value(); }
  // Rises whenever a worker's cache may hold too much: a site is ignored or heard again, or a best
  // value falls.
  [[nodiscard]] std::uint32_t revision() const { return revision_; }

  // No other part depends on these three, so their own operations are enough.
  FaultLog& faults() { return faults_; }
  Statistics& statistics() { return statistics_; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  // `shortcut` must not be none.
  ShortcutTrust& trust(Shortcut shortcut) {
    return shortcut == Shortcut::snapshot ? snapshots_ : reuse_;
  }

  // ---- The target and its sites ----

  // The first stamp is the campaign's build. Returns whether this one is the same.
  [[nodiscard]] bool accepts_build(std::uint64_t stamp);
  void note_total_edges(std::uint64_t edges) { total_edges_ = std::max(total_edges_, edges); }
  SiteIndex add_site(const Site& site);
  // Mutes wait until the saved inputs are replayed, so that a muted site still gets back its values
  // and its best inputs.
  void set_mutes(std::vector<Mute> mutes);

  // ---- Runs and turns ----

  struct Allowance {
    std::size_t runs = 0;
    bool is_counted = false;  // against the budget, and among the executions
  };
  // Pass each allowance on to `count_runs`, with the number of its runs that were made.
  [[nodiscard]] Allowance allow_runs(std::size_t wanted, bool is_replay);
  void count_runs(Allowance allowance, std::size_t runs);

  // These call their namesakes in the Scheduler, and keep the statistics of turns.
  Turn begin_turn(Cost budget, Random& random);
  void end_turn(const Turn& turn, std::size_t mutants, Cost cost);
  void charge(SiteIndex site, Cost cost) { scheduler_.charge(site, cost); }
  void note_state(std::uint32_t member, std::uint64_t state) {
    scheduler_.note_state(member, state);
  }
  void steer(std::shared_ptr<const Distances> distances) { scheduler_.steer(std::move(distances)); }
  // `stages` has a bit for each EntryStage that has just taken the entry.
  void note_stages(const EntryId& id, std::uint16_t stages) {
    scheduler_.entry(id).stages_done |= stages;
  }
  // As in TimeoutPolicy.
  void note_mutants(Cost cost_of_finished, std::size_t timeouts) {
    timeouts_.note_mutants(cost_of_finished, timeouts);
  }

  // ---- Finds ----

  // These call their namesakes in a corpus, and tell every other part what that changed. The first
  // returns what the input was worth: 0 if it was not kept.
  float keep(const Find& find, const Observation& observation);
  void offer_scores(const Find& find, std::span<const Score> scores,
                    std::vector<std::uint32_t>& improved);
  void confirm_best(std::uint32_t slot, const Provenance& provenance);
  void doubt_best(std::uint32_t slot, std::uint64_t value);
  std::optional<std::uint32_t> next_unverified() { return max_.next_unverified(); }
  bool settle_verification(std::uint32_t slot, const SharedBytes& input);
  // Puts them in the queue, where the next start will meet them.
  void keep_unverified_bests();
  // They have yet to be checked for leaks, and to run on the twins.
  std::vector<SharedBytes> take_newly_kept() { return std::exchange(newly_kept_, {}); }

  // As FaultLog::add, and notes the time of a new fault.
  bool save_fault(FaultFind find, const std::optional<Diagnosis>& diagnosis,
                  Blame blame = Blame::not_asked);

  // A feature did not come back when its input ran again.
  void note_unstable(const Feature& feature);
  // Counts as variable each edge that only one of two runs of an input has, or whose counts fall in
  // different buckets. Returns whether there was one. A run with no features is not compared.
  bool note_variable_edges(std::span<const Feature> first, std::span<const Feature> second);

  // Most runs are dismissed without the lock, so the campaign sees only the rare new ones. From a
  // few that are chosen blindly, it learns which features are rare, which goals vary and which
  // sites flood. Returns a flooding site if this input may be kept for it.
  std::optional<SiteIndex> take_sample(ByteView input, const Provenance& provenance,
                                       const Observation& observation, std::uint32_t weight);

  // ---- Inputs from outside ----

  void add_import(Import input) { imports_.add(std::move(input)); }
  // True the first time only, so that one worker alone offers "a".
  [[nodiscard]] bool claim_first_input() { return !std::exchange(is_first_input_claimed_, true); }
  // Each that is taken must be finished or given back.
  std::vector<PendingInput> take_imports() { return imports_.take(); }
  void give_back(const PendingInput& input) { imports_.give_back(input); }
  void finish_import(const PendingInput& input);
  // Feedback is never saved, so every saved queue entry and best input runs once more, and the maps
  // are rebuilt from those runs. That also works after a rebuild.
  void restore_input(const PendingInput& input, const Find& find, const Observation& observation);

  // ---- Annotations on probes; see placements.h ----

  // For an executor's tables, which may have grown. If it returns true, annotations are waiting for
  // them, and the caller is to call `read_probe_table` before its next run.
  [[nodiscard]] bool take_probe_tables(std::string_view tables);
  // For `read_probe_table`. Places what was waiting for it.
  void use_probe_table(std::shared_ptr<const ProbeTable> table);
  // The table must have been read. `examples` run again, to give the annotation its first entries.
  // Throws as `locate` does, and Failure if the campaign can have no more sites.
  SiteIndex place(PlacedAnnotation annotation, std::span<const SharedBytes> examples = {});
  std::vector<SharedBytes> take_examples(std::size_t most);
  void set_asleep(SiteIndex site, bool is_asleep);
  // It then lasts through a restart, and up to `most_files` of the entries that it holds get a
  // file. Returns how many did.
  std::size_t keep_placement(SiteIndex site, std::size_t most_files);
  void remove_placement(SiteIndex site);
  // Those that wait for a probe too.
  void remove_placements_if(const std::function<bool(const PlacedAnnotation&)>& matches);
  // The automatic stage's decisions; null until it sets them.
  [[nodiscard]] Selection* selection() const { return selection_.get(); }
  void set_selection(std::shared_ptr<Selection> selection) { selection_ = std::move(selection); }

  // ---- Telling the user ----

  // One line. `warn_once` says it only the first time that `topic` comes up.
  void warn(std::string message) { warnings_.push_back(std::move(message)); }
  void warn_once(const std::string& topic, std::string message) {
    if (topics_.insert(topic).second) warn(std::move(message));
  }
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }
  // Some input could not be given its verdict, so the campaign cannot end well.
  void note_unjudged(const std::string& reason) {
    warn_once(reason, reason);
    if (unjudged_.empty()) unjudged_ = reason;
  }
  // The first such reason.
  [[nodiscard]] const std::string& unjudged() const { return unjudged_; }
  // Has the inputs that were found since the last call, and the present figures.
  Checkpoint take_checkpoint();

 private:
  void apply_mutes();
  // For a site that goes off or on, or starts or stops being ignored.
  void note_site_change(SiteIndex site);
  // The only way in which the other parts learn of new entries.
  void announce(const CorpusChange& change, const Find& find);
  // Keeps a best input that no slot holds, unless the queue has it.
  void move_to_queue(const SharedBytes& input);
  void finish_resuming();
  bool place_again(const PlacedAnnotation& annotation);
  void update_orders();
  void count_for_placements(const CorpusChange& change, const Provenance& provenance);
  void finish_resuming_placements();
  [[nodiscard]] Summary summarise();

  const SearchSettings& settings_;
  SiteRegistry sites_;
  CoverageCorpus coverage_;
  MaxCorpus max_;
  Scheduler scheduler_{settings_, sites_, coverage_, max_};
  TimeoutPolicy timeouts_{settings_};
  Statistics statistics_;
  ImportQueue imports_;
  FaultLog faults_{settings_};
  ExecutionBudget budget_{settings_.max_executions};
  ShortcutTrust snapshots_;
  ShortcutTrust reuse_;
  Placements placements_;
  std::shared_ptr<Selection> selection_;

  // Until the saved inputs have been replayed: the best inputs among them.
  std::optional<std::vector<BestInput>> resuming_;
  std::vector<SharedBytes> newly_kept_;
  std::vector<std::string> retired_bests_;  // names in max/ that no slot has any longer
  std::uint32_t revision_ = 0;
  std::optional<std::uint64_t> program_stamp_;
  std::uint64_t total_edges_ = 0;  // in the program
  bool is_first_input_claimed_ = false;
  std::string unjudged_;
  std::vector<std::string> warnings_;
  std::set<std::string> topics_;
};

}  // namespace ijon
