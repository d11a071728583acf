// Knowledge: what is saved and shown of it.
#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <tuple>

#include "search/knowledge.h"

namespace ijon {

std::string Knowledge::name_of(SiteIndex source, std::uint64_t slot) const {
  const Site& site = sources_[source].site;
  std::array<char, 80> name{};
  std::snprintf(name.data(), name.size(), "site:%016" PRIx64 ",line:%" PRIu32 ",slot:", site.id,
                site.line);
  return name.data() + site.slot_text(slot);
}

Verdict Knowledge::verdict_on(SiteIndex id) const {
  const Source& source = sources_[id];
  const Site& site = source.site;
  if (source.is_muted) return Verdict::muted;
  if (source.gate.is_flooding()) return Verdict::flooding;
  if (site.is_goal() && !source.members.empty() && !source.turns.has_next())
    return Verdict::reached;
  const bool has_varied = site.is_goal()  ? source.has_varied || source.members.size() > 1
                          : site.is_map() ? source.distinct > 1 || source.finds > 1
                                          : source.distinct > 0;
  if (!has_varied) return Verdict::constant;
  return shares_.is_stalled(id) ? Verdict::stalled : Verdict::helping;
}

SiteSummary Knowledge::summarise(SiteIndex id) const {
  const Source& source = sources_[id];
  const Site& site = source.site;
  SiteSummary summary{.file = site.file,
                      .line = site.line,
                      .kind = std::string(site.kind_name()),
                      .distinct = source.distinct,
                      .verdict = verdict_on(id),
                      .finds = source.finds,
                      .last_find = source.last_find,
                      .descendant_edges = source.descendant_edges};
  // Earlier starts count by their executions.
  const double earlier = static_cast<double>(earlier_executions_) /
                         static_cast<double>(std::max<std::uint64_t>(counters_.executions, 1));
  const double present = std::clamp(shares_.spent(id) / std::max(shares_.spent(), 1.0), 0.0, 1.0);
  summary.time_share = earlier * source.earlier_time_share + (1 - earlier) * present;
  if (!site.is_goal()) return summary;
  std::vector<std::pair<std::int64_t, std::uint64_t>> slots;
  slots.reserve(source.members.size());
  for (const std::uint32_t slot : source.members) {
    const Best& best = bests_[slot];
    if (best.proven) slots.emplace_back(max_map_.slots()[slot].key, best.proven_value);
  }
  std::ranges::sort(slots);
  for (const auto& [key, value] : slots) {
    summary.slots.push_back({site.slot_text(key), site.value_text(value)});
  }
  return summary;
}

Checkpoint Knowledge::take_checkpoint() {
  Checkpoint checkpoint;
  checkpoint.queue = std::exchange(unsaved_entries_, {});
  checkpoint.retired_best = std::exchange(retired_bests_, {});
  // Until the replay is over, a stored best input may still have to move to the queue.
  for (const std::uint32_t slot :
       is_replaying_ ? std::vector<std::uint32_t>{} : std::exchange(unsaved_slots_, {})) {
    const MaxMap::Slot& state = max_map_.slots()[slot];
    if (!std::exchange(bests_[slot].is_unsaved, false)) continue;
    checkpoint.best.push_back({name_of(state.source, state.key), bests_[slot].proven});
  }

  Summary& summary = checkpoint.summary;
  summary.counters = counters_;
  summary.queue = queue_.size();
  summary.favoured = queue_.favoured();
  summary.pending = queue_.pending();
  const auto is_proven = [](const Best& best) { return best.proven != nullptr; };
  summary.max_queue =
      is_replaying_ ? stored_bests_.size() : std::ranges::count_if(bests_, is_proven);
  summary.timeout_milliseconds = timeout().count();
  for (std::size_t id = 0; id < sources_.size(); id++) {
    if (sources_[id].site.has_edges()) summary.edges += sources_[id].distinct;
    if (id != edge_site) summary.sites.push_back(summarise(id));
  }
  if (is_replaying_) summary.sites = stored_sites_;
  std::ranges::sort(summary.sites, {}, [](const SiteSummary& site) {
    return std::tie(site.file, site.line, site.kind);
  });
  return checkpoint;
}

}  // namespace ijon
