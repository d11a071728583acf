#include "corpus/coverage_corpus.h"

#include <algorithm>

#include "corpus/tuning.h"

namespace ijon {

using Kind = CorpusChange::Kind;

namespace {

// An entry has a place in the queue and in the scheduler, and a key has one in the feature map and
// in each worker's cache. These tables grow by doubling, so the figures allow for their empty
// parts.
constexpr std::size_t overhead_of_an_entry = 512;
constexpr std::size_t memory_of_a_key = 192;

std::size_t memory_of(const Entry& entry) { return entry.bytes->size() + overhead_of_an_entry; }

}  // namespace

CoverageCorpus::CoverageCorpus(const SiteRegistry& sites, const std::vector<SharedBytes>& saved)
    : sites_(sites) {
  for (const SharedBytes& bytes : saved) queue_.add({.bytes = bytes});
}

CoverageCorpus::Gains CoverageCorpus::merge(const Observation& observation) {
  distinct_keys_.resize(sites_.size());
  Gains gains;
  for (const Feature& feature : observation.features) {
    const SiteState& site = sites_[feature.site];
    if (site.is_asleep || site.is_full) continue;
    const Novelty novelty = map_.merge(feature);
    if (novelty == Novelty::none) continue;
    gains.is_placed |= !site.site.annotation.empty();
    if (gains.earned == 0 || novelty == Novelty::new_key) gains.earned = feature.key;
    if (novelty == Novelty::new_count) {
      gains.of_counts = feature.site;
      continue;
    }
    if (!feature.is_hint) {
      distinct_keys_[feature.site]++;
      gains.new_edges += site.site.has_edges() ? 1 : 0;
    }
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

// An entry that only automatic annotations want competes for their features alone, so that it takes
// no turns from the others.
void CoverageCorpus::compete(std::uint32_t id, const Gains& gains, const Observation& observation) {
  const auto is_automatic = [&](SiteIndex site) { return sites_[site].is_automatic; };
  const bool is_apart = !gains.of_keys.empty() && std::ranges::all_of(gains.of_keys, is_automatic);
  Observation entered;
  for (const Feature& feature : observation.features) {
    if (sites_[feature.site].is_automatic ? !sites_[feature.site].is_ignored() : !is_apart) {
      entered.features.push_back(feature);
    }
  }
  queue_.compete(id, entered, map_);
  if (gains.of_keys.empty()) return;
  for (const Feature& feature : entered.features) {
    if (feature.key != gains.earned) map_.count_hits(feature, tuning::hits_of_an_entry);
  }
}

CorpusChange CoverageCorpus::assign_to_sites(std::uint32_t id, const Gains& gains,
                                             const Observation& observation) {
  CorpusChange change{.holds_input = true};
  Entry& entry = queue_[id];
  entry.earned = gains.earned;
  entry.is_major = !gains.of_keys.empty();
  entry.has_new_edge = std::ranges::count(gains.of_keys, edge_site) != 0;
  compete(id, gains, observation);
  if (!entry.is_major) {
    change.events.push_back({Kind::joined_for_count, gains.of_counts.value_or(edge_site), id});
    return change;
  }
  for (const SiteIndex site : gains.of_keys) {
    change.events.push_back({Kind::joined, site, id});
    if (site != edge_site && !sites_[site].is_ignored()) entry.lineage = site;
  }
  return change;
}

void CoverageCorpus::give_file(std::uint32_t id, const Provenance& provenance, const Gains& gains) {
  QueueFind saved{.bytes = queue_[id].bytes,
                  .origin = provenance.origin,
                  .new_edges = gains.new_edges > 0,
                  .may_be_packed = !is_from_user(provenance.origin) &&
                                   std::ranges::count(gains.of_keys, edge_site) == 0};
  const std::optional<EntryId>& parent = provenance.parent_id;
  if (parent && !parent->is_slot && queue_[parent->member].has_file()) {
    saved.parent = queue_[parent->member].file;
  }
  queue_.give_file(id);
  saved.id = queue_[id].file;
  unsaved_.push_back(saved);
}

std::optional<SiteIndex> CoverageCorpus::holder_of(const Gains& gains) const {
  const bool is_held =
      gains.of_keys.size() == 1 && !gains.of_counts && sites_[gains.of_keys[0]].holds_entries;
  return is_held ? std::optional(gains.of_keys[0]) : std::nullopt;
}

std::size_t CoverageCorpus::release(SiteIndex site, std::size_t most) {
  Held& held = held_[site];
  std::size_t released = 0;
  std::erase_if(held.ids, [&](std::uint32_t id) {
    if (released == most || queue_.contains(*queue_[id].bytes)) return false;
    give_file(id, {}, {});
    held.bytes -= memory_of(queue_[id]);
    released++;
    return true;
  });
  return released;
}

void CoverageCorpus::forget(SiteIndex site) {
  for (const std::uint32_t id : held_[site].ids) queue_.remove(id);
  held_.erase(site);
  if (distinct_keys(site) == 0) return;
  map_.forget(site);
  distinct_keys_[site] = 0;
}

std::size_t CoverageCorpus::held_bytes(SiteIndex site) const {
  const auto held = held_.find(site);
  return (held == held_.end() ? 0 : held->second.bytes) + distinct_keys(site) * memory_of_a_key;
}

CorpusChange CoverageCorpus::add(const Find& find, const Observation& observation) {
  const Gains gains = merge(observation);
  const bool is_seed = is_from_user(find.provenance.origin);
  const float worth = !gains.of_keys.empty() ? 1 : gains.of_counts ? tuning::worth_of_a_count : 0;
  // An annotation that is put on probes meets old inputs, and needs entries of them too.
  const bool is_known = queue_.contains(*find.bytes);
  if ((worth == 0 && !is_seed) || (is_known && !gains.is_placed)) return {};

  const std::uint32_t id = queue_.add_without_file(make_entry(find));
  if (const std::optional<SiteIndex> holder = holder_of(gains); holder && !is_seed) {
    held_[*holder].ids.push_back(id);
    held_[*holder].bytes += memory_of(queue_[id]);
  } else if (!is_known) {
    give_file(id, find.provenance, gains);
  }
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
  restored.file = queue_[id].file;
  queue_[id] = std::move(restored);
  return assign_to_sites(id, merge(observation), observation);
}

CorpusChange CoverageCorpus::adopt(SharedBytes bytes, Origin origin) {
  const std::uint32_t id = queue_.add_without_file({.bytes = std::move(bytes)});
  give_file(id, {origin}, {});
  return {.events = {{Kind::joined, edge_site, id}}};
}

void CoverageCorpus::try_shorter_input(const EntryId& parent, ByteView mutant,
                                       const Observation& observation) {
  constexpr std::size_t ending = tuning::shared_ending_bytes;
  if (parent.is_slot || parent.site == edge_site || sites_[parent.site].is_asleep) return;
  Entry& entry = queue_[parent.member];
  const ByteView present = *entry.fuzzed();
  if (!entry.is_major || mutant.size() >= present.size() || mutant.size() < ending ||
      !std::ranges::equal(mutant.last(ending), present.last(ending)) ||
      std::ranges::count(observation.features, entry.earned, &Feature::key) == 0) {
    return;
  }
  entry.shorter = share(to_bytes(mutant));
}

}  // namespace ijon
