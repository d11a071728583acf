#include "search/state/statistics.h"

#include <algorithm>
#include <ctime>

namespace ijon {

void Statistics::count(const CorpusChange& change, const Provenance& provenance,
                       const SiteRegistry& sites) {
  if (change.advanced.empty()) return;
  if (provenance.origin == Origin::shared) counters_.imported++;
  strategies_.count_find(provenance.strategy);
  const std::int64_t now = std::time(nullptr);
  for (const SiteIndex site : change.advanced) {
    sites_[site].finds++;
    sites_[site].last_find = now;
    if (!sites[site].is_automatic) counters_.last_find = now;
    if (!sites[site].is_ignored() && !sites[site].is_automatic) finds_++;
  }
  sites_[provenance.lineage].descendant_edges += change.new_edges;
}

void Statistics::restore_sites(const SiteRegistry& sites) {
  std::vector<bool> is_restored(sites.size());
  for (const bool has_moved : {false, true}) {
    for (std::size_t index = 1; index < sites.size(); index++) {
      const Site& site = sites[index].site;
      const auto distance = [&](const SiteSummary& saved) {
        const bool is_alike = saved.file == site.file && saved.kind == site.kind_name() &&
                              saved.annotation == site.annotation;
        return is_alike ? std::abs(std::int64_t{saved.line} - site.line) : INT64_MAX;
      };
      const auto saved = std::ranges::min_element(saved_sites_, {}, distance);
      if (is_restored[index] || saved == saved_sites_.end() ||
          distance(*saved) >= (has_moved ? INT64_MAX : 1)) {
        continue;
      }
      sites_[index] = {saved->finds, saved->last_find, saved->descendant_edges, saved->time_share,
                       saved->faults};
      saved_sites_.erase(saved);
      is_restored[index] = true;
    }
  }
}

double Statistics::time_share(SiteIndex site, double present_share) const {
  const double earlier = static_cast<double>(earlier_executions_) /
                         static_cast<double>(std::max<std::uint64_t>(counters_.executions, 1));
  return earlier * sites_[site].earlier_time_share + (1 - earlier) * present_share;
}

}  // namespace ijon
