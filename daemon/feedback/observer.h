#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "execute/decode.h"
#include "execute/run.h"
#include "feedback/buckets.h"
#include "feedback/observation.h"
#include "support/key_map.h"

namespace ijon {

// Reads the runs of one executor. It translates that executor's numbers for edges and sites into
// the campaign's features and scores. It also caches what the campaign is known to have, so that a
// run with nothing new, which is nearly every run, is dismissed without taking the lock.
class Observer {
 public:
  struct SiteView {
    SiteIndex index = edge_site;
    bool is_goal = false;
    bool counts_hits = true;
    bool is_ignored = false;  // never makes a run new
  };

  // Both by the executor's numbers. Items of a run that fall outside them are passed over.
  void set_modules(std::span<const Module> modules);
  void set_sites(std::vector<SiteView> sites) { sites_ = std::move(sites); }
  // The records of annotations on probes have the campaign's own numbers, by which this list goes.
  void set_probe_sites(std::vector<SiteView> sites);
  [[nodiscard]] std::size_t site_count() const { return sites_.size(); }
  [[nodiscard]] std::size_t module_count() const { return module_count_; }

  // Whether the run, of an input of that size, has anything that is not remembered.
  [[nodiscard]] bool may_be_new(const Run& run, std::size_t size) const;

  void observe(const Run& run, Observation& observation) const;

  // Calls `visit(record, site)` for each record of a known site.
  template <class Visit>
  void each_record(const Run& run, Visit visit) const {
    for (const ijon_record record : run.records) {
      const bool is_probes = record.site >= IJON_FIRST_PROBE_SITE;
      const std::vector<SiteView>& sites = is_probes ? probe_sites_ : sites_;
      const std::uint32_t index = record.site - (is_probes ? IJON_FIRST_PROBE_SITE : 0);
      if (index < sites.size()) visit(record, sites[index]);
    }
  }

  [[nodiscard]] bool remembers(const Feature& feature) const;
  void remember(const Feature& feature);
  void forget(const Feature& feature);
  // A score is new if it is above `value`, or equal with an input shorter than `size`.
  void remember(const Score& score, std::uint64_t value, std::size_t size);
  void forget_scores() { bests_.clear(); }

 private:
  struct Best {
    std::uint64_t value = 0;
    std::size_t size = SIZE_MAX;
  };

  static std::uint8_t bucket_in(const ijon_record& record, const SiteView& site) {
    return site.counts_hits ? bucket_of(record.count) : 1;
  }

  std::vector<SiteView> sites_{SiteView{}};
  std::vector<SiteView> probe_sites_;
  std::size_t module_count_ = 0;
  std::uint32_t first_hint_ = 0;
  std::uint32_t hint_count_ = 0;
  std::vector<std::uint64_t> page_identities_{0};  // plus an edge's number, gives its identity
  std::vector<std::uint8_t> counters_{0};          // buckets by edge number; a power of two of them
  KeyMap<std::uint8_t> records_;
  KeyMap<Best> bests_;
};

}  // namespace ijon
