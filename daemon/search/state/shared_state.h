#pragma once

#include <cstdint>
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
// Each part has one job and can be used directly. The functions here are the few changes that
// concern several parts at once.
struct SharedState {
  SharedState(const SearchSettings& chosen, const SavedCampaign& saved);
  SharedState(const SharedState&) = delete;
  SharedState& operator=(const SharedState&) = delete;

  SiteIndex add_site(const Site& site);
  // Mutes wait until the saved inputs are replayed, so that a muted site still gets back its values
  // and its best inputs.
  void apply_mutes();
  // Call it when a site goes off or on, or starts or stops being ignored.
  void note_site_change(SiteIndex site);

  // These three call their namesakes in a corpus, and announce what that changed. The first returns
  // what the input was worth: 0 if it was not kept.
  float keep(const Find& find, const Observation& observation);
  void offer_scores(const Find& find, std::span<const Score> scores,
                    std::vector<std::uint32_t>& improved);
  void confirm_best(std::uint32_t slot, const Provenance& provenance);
  // These two may lower a slot's value, of which the workers' caches must then hear.
  void doubt_best(std::uint32_t slot, std::uint64_t value);
  bool settle_verification(std::uint32_t slot, const SharedBytes& input);

  // `shortcut` must not be none.
  ShortcutTrust& trust(Shortcut shortcut) {
    return shortcut == Shortcut::snapshot ? snapshots : reuse;
  }

  // As FaultLog::add, and notes the time of a new fault.
  void save_fault(FaultFind find, const std::optional<Diagnosis>& diagnosis,
                  Blame blame = Blame::not_asked);

  // A feature did not come back when its input ran again.
  void note_unstable(const Feature& feature);

  // Tells every other part what `find` changed in a corpus. It is the only way in which they learn
  // of new entries.
  void announce(const CorpusChange& change, const Find& find);

  // One line for the user. `warn_once` says it only the first time that `topic` comes up.
  void warn(std::string message) { warnings.push_back(std::move(message)); }
  void warn_once(const std::string& topic, std::string message) {
    if (topics.insert(topic).second) warn(std::move(message));
  }

  // Some input could not be given its verdict, so the campaign cannot end well.
  void note_unjudged(const std::string& reason) {
    warn_once(reason, reason);
    if (unjudged.empty()) unjudged = reason;
  }

  const SearchSettings& settings;
  SiteRegistry sites;
  CoverageCorpus coverage;
  MaxCorpus max;
  Scheduler scheduler{settings, sites, coverage, max};
  TimeoutPolicy timeouts{settings};
  Statistics statistics;
  ImportQueue imports;
  FaultLog faults{settings};
  ExecutionBudget budget{settings.max_executions};
  ShortcutTrust snapshots;
  ShortcutTrust reuse;
  double snapshot_gain = 0;  // as in Summary
  bool is_reusing = false;   // false also while reuse rests, because it did not pay
  Placements placements;

  // Until the saved inputs have been replayed: the best inputs among them. See resume.h.
  std::optional<std::vector<BestInput>> resuming;
  std::vector<SharedBytes>
      newly_kept;  // they have yet to be checked for leaks, and to run on the twins
  std::vector<std::string> retired_bests;  // names in max/ that no slot has any longer

  // Rises whenever a worker's cache may hold too much: a site is ignored or heard again, or a best
  // value falls.
  std::uint32_t revision = 0;

  std::optional<std::uint64_t> program_stamp;
  std::uint64_t total_edges = 0;  // in the program
  bool has_imported_first_input = false;

  std::string unjudged;  // the first reason
  std::vector<std::string> warnings;
  std::set<std::string> topics;
};

}  // namespace ijon
