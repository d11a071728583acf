#include "search/state/shared_state.h"

#include <algorithm>

namespace ijon {
namespace {

struct ReachedSite {
  SiteIndex index = edge_site;
  std::size_t features = 0;
  std::size_t new_features = 0;
};

std::vector<ReachedSite> annotations_in(const Observation& observation, const CoverageMap& map) {
  std::vector<ReachedSite> reached;
  for (const Feature& feature : observation.features) {
    if (feature.site == edge_site) continue;
    auto site = std::ranges::find(reached, feature.site, &ReachedSite::index);
    if (site == reached.end()) site = reached.insert(site, {feature.site});
    site->features++;
    site->new_features += map.novelty(feature) == Novelty::new_key ? 1 : 0;
  }
  return reached;
}

}  // namespace

std::optional<SiteIndex> SharedState::take_sample(ByteView input, const Provenance& provenance,
                                                  const Observation& observation,
                                                  std::uint32_t weight) {
  if (provenance.recipe && !provenance.recipe->has_tail() && provenance.parent_id) {
    coverage_.try_shorter_input(*provenance.parent_id, input, observation);
  }
  CoverageMap& map = coverage_.map();
  for (const Feature& feature : observation.features) map.count_hits(feature, weight);
  for (const Score& score : observation.scores) max_.note_sample(score);
  std::optional<SiteIndex> let_through;
  for (const auto& [index, features, new_features] : annotations_in(observation, map)) {
    SiteState& site = sites_[index];
    if (site.is_automatic) continue;  // it has a fixed number of entries instead
    if (site.gate.note_sample(features, new_features)) note_site_change(index);
    if (!site.gate.is_flooding() || site.is_muted) continue;
    if (new_features > 0 && site.gate.lets_one_through()) let_through = index;
    if (std::exchange(site.has_warned_of_flood, true)) continue;
    warn(
        site.site.place() + ": IJON_" + std::string(site.site.kind_name()) +
        " is flooding the queue, and is throttled; give it fewer distinct values, or use IJON_MAX");
  }
  return let_through;
}

}  // namespace ijon
