#include "feedback/observer.h"

#include <bit>

#include "feedback/tuning.h"

namespace ijon {

void Observer::set_modules(std::span<const Module> modules) {
  module_count_ = modules.size();
  if (modules.empty()) return;
  counters_.resize(std::bit_ceil(modules.back().first_edge + modules.back().edge_count));
  page_identities_.resize(counters_.size() / IJON_PAGE + 1);
  for (const Module& module : modules) {
    if (module.kind == IJON_MODULE_HINTS) {
      first_hint_ = module.first_edge;
      hint_count_ = module.edge_count;
    }
    for (std::uint32_t edge = 0; edge < module.edge_count; edge += IJON_PAGE) {
      page_identities_[(module.first_edge + edge) / IJON_PAGE] = module.id - module.first_edge;
    }
  }
}

void Observer::set_probe_sites(std::vector<SiteView> sites) {
  if (sites.size() > probe_sites_.size() && records_.size() > tuning::most_cached_values) {
    records_.clear();
  }
  probe_sites_ = std::move(sites);
}

bool Observer::may_be_new(const Run& run, std::size_t size) const {
  const std::size_t mask = counters_.size() - 1;
  const std::uint8_t* known = counters_.data();
  unsigned unknown = 0;
  for (const std::uint32_t item : run.edges) {
    unknown |= bucket_of(edge_count(item)) & ~known[edge_number(item) & mask];
  }
  each_record(run, [&](const ijon_record& record, const SiteView& site) {
    if (site.is_ignored) return;
    if (site.is_goal) {
      const Best& best = bests_.get(slot_key(site.index, record.key));
      unknown |= record.value > best.value || (record.value == best.value && size < best.size);
    } else {
      unknown |= bucket_in(record, site) & ~records_.get(record.key);
    }
  });
  return unknown != 0;
}

void Observer::observe(const Run& run, Observation& observation) const {
  observation.features.clear();
  observation.scores.clear();
  for (const std::uint32_t item : run.edges) {
    const std::uint32_t edge = edge_number(item);
    if (edge >= counters_.size()) continue;
    // The last counters of the hints are outcomes; see the shim's hints.c.
    observation.features.push_back(
        {ijon_edge_key(page_identities_[edge / IJON_PAGE] + edge, 0), edge, edge_site,
         bucket_of(edge_count(item)), edge - first_hint_ < hint_count_,
         first_hint_ + hint_count_ - 1 - edge < std::bit_floor(hint_count_)});
  }
  each_record(run, [&](const ijon_record& record, const SiteView& site) {
    if (site.is_goal) {
      observation.scores.push_back({site.index, record.count != 0, record.key, record.value});
    } else {
      observation.features.push_back({record.key, 0, site.index, bucket_in(record, site)});
    }
  });
}

bool Observer::remembers(const Feature& feature) const {
  const std::uint8_t buckets =
      feature.counter != 0 ? counters_[feature.counter] : records_.get(feature.key);
  return (feature.bucket & ~buckets) == 0;
}

void Observer::remember(const Feature& feature) {
  (feature.counter != 0 ? counters_[feature.counter] : records_[feature.key]) |= feature.bucket;
}

void Observer::forget(const Feature& feature) {
  // The feature may date from before the executor started anew.
  if (feature.counter >= counters_.size()) return;
  (feature.counter != 0 ? counters_[feature.counter] : records_[feature.key]) &= ~feature.bucket;
}

void Observer::remember(const Score& score, std::uint64_t value, std::size_t size) {
  if (bests_.size() >= tuning::most_cached_slots) bests_.clear();
  bests_[slot_key(score.site, score.slot)] = {value, size};
}

}  // namespace ijon
