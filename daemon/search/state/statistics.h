#pragma once

#include <cstdint>
#include <set>
#include <unordered_set>
#include <vector>

#include "corpus/corpus_change.h"
#include "corpus/find.h"
#include "feedback/site_registry.h"
#include "model/checkpoint.h"
#include "search/state/strategy_counts.h"

namespace ijon {

// The figures of a campaign that no replay can rebuild. They inform the user. The search reads only
// a site's faults, to keep an automatic annotation.
class Statistics {
 public:
  // The fields are those of SiteSummary.
  struct SiteFigures {
    std::uint64_t finds = 0;
    std::int64_t last_find = 0;
    std::uint64_t descendant_edges = 0;
    double earlier_time_share = 0;
    std::uint64_t faults = 0;
    std::uint64_t mutants = 0;  // of its entries, in this start
  };

  explicit Statistics(const SavedCampaign& saved)
      : counters_(saved.counters),
        earlier_executions_(saved.counters.executions),
        saved_sites_(saved.sites) {}

  void add_site() { sites_.emplace_back(); }
  void count(const CorpusChange& change, const Provenance& provenance, const SiteRegistry& sites);
  void count_mutants(SiteIndex site, std::uint64_t mutants) { sites_[site].mutants += mutants; }
  // Gives the site the credit if no mutant has failed in that way before. `fault` is as in Run.
  void count_fault(SiteIndex lineage, Outcome outcome, std::uint32_t fault) {
    if (faults_met_.emplace(outcome, fault).second) sites_[lineage].faults++;
  }

  // Gives each site the figures that were saved for it. A site whose line has moved takes those of
  // the nearest saved site of its file and kind that no other site has taken.
  void restore_sites(const SiteRegistry& sites);
  // Those that no site has taken.
  [[nodiscard]] const std::vector<SiteSummary>& saved_sites() const { return saved_sites_; }

  void note_variable_edge(std::uint64_t key) {
    variable_edges_.insert(key);
    behaviour_.variable_edges = variable_edges_.size();
  }

  Counters& counters() { return counters_; }
  Behaviour& behaviour() { return behaviour_; }
  StrategyCounts& strategies() { return strategies_; }
  [[nodiscard]] const SiteFigures& of(SiteIndex site) const { return sites_[site]; }
  // The site's part of the time over all starts, given its part in this one. Each start weighs as
  // much as its executions.
  [[nodiscard]] double time_share(SiteIndex site, double present_share) const;
  // Of this start, and without those of ignored sites.
  [[nodiscard]] std::uint64_t finds() const { return finds_; }

 private:
  Counters counters_;
  Behaviour behaviour_;
  StrategyCounts strategies_;
  std::unordered_set<std::uint64_t> variable_edges_;
  std::uint64_t earlier_executions_;
  std::uint64_t finds_ = 0;
  std::vector<SiteFigures> sites_{SiteFigures{}};
  std::set<std::pair<Outcome, std::uint32_t>> faults_met_;
  std::vector<SiteSummary> saved_sites_;
};

}  // namespace ijon
