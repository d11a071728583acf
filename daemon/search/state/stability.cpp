
#include <algorithm>
#include <iterator>
#include <tuple>
#include <vector>

#include "search/state/shared_state.h"

namespace ijon {
namespace {

auto identity(const Feature& feature) { return std::tuple{feature.key, feature.bucket}; }

std::vector<Feature> sorted(std::span<const Feature> features) {
  std::vector<Feature> result(features.begin(), features.end());
  std::ranges::sort(result, {}, identity);
  return result;
}

}  // namespace

bool SharedState::note_variable_edges(std::span<const Feature> first,
                                      std::span<const Feature> second) {
  if (first.empty() || second.empty()) return false;
  // Runs list their features in the same order, so only the stretch that differs needs sorting.
  while (!first.empty() && !second.empty() && identity(first.front()) == identity(second.front()))
    first = first.subspan(1), second = second.subspan(1);
  while (!first.empty() && !second.empty() && identity(first.back()) == identity(second.back()))
    first = first.first(first.size() - 1), second = second.first(second.size() - 1);
  std::vector<Feature> differing;
  std::ranges::set_symmetric_difference(sorted(first), sorted(second),
                                        std::back_inserter(differing), {}, identity, identity);
  std::erase_if(differing, [&](const Feature& feature) {
    const SiteState& site = sites_[feature.site];
    return !site.site.has_edges() || site.is_ignored();
  });
  for (const Feature& feature : differing) statistics_.note_variable_edge(feature.key);
  return !differing.empty();
}

}  // namespace ijon
