#include "corpus/coverage_corpus.h"

#include <algorithm>

#include "corpus/tuning.h"

namespace ijon {

using Kind = CorpusChange::Kind;

CoverageCorpus::CoverageCorpus(const SiteRegistry& sites, const std::vector<SharedBytes>& saved)
    : sites_(sites) {
  for (const SharedBytes& bytes : saved) queue_.add({.bytes = bytes});
}

CoverageCorpus::Gains CoverageCorpus::merge(const Observation& observation) {
  distinct_keys_.resize(sites_.size());
  Gains gains;
  for (const Feature& feature : observation.features) {
    const Novelty novelty = map_.merge(feature);
    if (novelty == Novelty::none) continue;
    if (gains.earned == 0 || novelty == Novelty::new_key) gains.earned = feature.key;
    if (novelty == Novelty::new_count) {
      gains.of_counts = feature.site;
      continue;
    }
    distinct_keys_[feature.site]++;
    gains.new_edges += sites_[feature.site].site.has_edges() ? 1 : 0;
    if (std::ranges::count(gains.of_keys, feature.site) == 0) gains.of_keys.push_back(feature.site);
  }
  // Nearly every input is new for a flooding site. Such a site gets the entry only if no other
  // site has a claim to it.
  const auto is_ignored = [&](SiteIndex site) { return sites_[site].is_ignored(); };
  if (gains.of_counts || !std::ranges::all_of(gains.of_keys, is_ignored)) {
    std::erase_if(gains.of_keys, is_ignored);
  }
  return gains;
}

CorpusChange CoverageCorpus::assign_to_sites(std::uint32_t id, const Gains& gains,
                                             const Observation& observation) {
  CorpusChange change{.holds_input = true};
  Entry& entry = queue_[id];
  entry.earned = gains.earned;
  entry.is_major = !gains.of_keys.empty();
  queue_.compete(id, observation, map_);
  if (!entry.is_major) {
    change.events.push_back({Kind::joined_for_count, gains.of_counts.value_or(edge_site), id});
    return change;
  }
  for (const Feature& feature : observation.features) {
    if (feature.key != entry.earned) map_.count_hits(feature, tuning::hits_of_an_entry);
  }
  for (const SiteIndex site : gains.of_keys) {
    change.events.push_back({Kind::joined, site, id});
    if (site != edge_site && !sites_[site].is_ignored()) entry.lineage = site;
  }
  return change;
}

std::uint32_t CoverageCorpus::append(Entry entry, const Provenance& provenance,
                                     bool has_new_edges) {
  QueueFind saved{.bytes = entry.bytes, .origin = provenance.origin, .new_edges = has_new_edges};
  const std::optional<EntryId>& parent = provenance.parent_id;
  if (parent && !parent->is_slot) saved.parent = parent->member;
  saved.id = queue_.add(std::move(entry));
  unsaved_.push_back(saved);
  return saved.id;
}

CorpusChange CoverageCorpus::add(const Find& find, const Observation& observation) {
  const Gains gains = merge(observation);
  const bool is_seed = is_from_user(find.provenance.origin);
  const float worth = !gains.of_keys.empty() ? 1 : gains.of_counts ? tuning::worth_of_a_count : 0;
  if ((worth == 0 && !is_seed) || queue_.contains(*find.bytes)) return {};

  const std::uint32_t id = append(make_entry(find), find.provenance, gains.new_edges > 0);
  CorpusChange change = assign_to_sites(id, gains, observation);
  change.worth = worth;
  if (is_seed) {
    queue_[id].is_major = true;
    return change;
  }
  change.advanced = gains.of_keys.empty() ? std::vector{*gains.of_counts} : gains.of_keys;
  change.new_edges = gains.new_edges;
  return change;
}

CorpusChange CoverageCorpus::restore(std::uint32_t id, const Find& find,
                                     const Observation& observation) {
  Entry restored = make_entry(find);
  restored.bytes = queue_[id].bytes;
  queue_[id] = std::move(restored);
  return assign_to_sites(id, merge(observation), observation);
}

CorpusChange CoverageCorpus::adopt(SharedBytes bytes, Origin origin) {
  const std::uint32_t id = append({.bytes = std::move(bytes)}, {origin}, false);
  return {.events = {{Kind::joined, edge_site, id}}};
}

void CoverageCorpus::try_shortcut(const EntryId& parent, ByteView mutant,
                                  const Observation& observation) {
  constexpr std::size_t ending = tuning::shortcut_ending_bytes;
  if (parent.is_slot || parent.site == edge_site) return;
  Entry& entry = queue_[parent.member];
  const ByteView present = *entry.fuzzed();
  if (!entry.is_major || mutant.size() >= present.size() || mutant.size() < ending ||
      !std::ranges::equal(mutant.last(ending), present.last(ending)) ||
      std::ranges::count(observation.features, entry.earned, &Feature::key) == 0) {
    return;
  }
  entry.shortcut = share(to_bytes(mutant));
}

}  // namespace ijon
