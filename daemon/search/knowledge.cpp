#include "search/knowledge.h"

#include <algorithm>
#include <ctime>

namespace ijon {
namespace {

constexpr float worth_of_a_count = 0.25F;
// An entry kept for a count joins as if it had had this many runs.
constexpr double runs_before_a_count = 1000;
// A kept input that reaches a feature counts as this many sampled runs.
constexpr std::uint32_t hits_of_an_entry = 8;

bool matches(const Mute& mute, const Site& site) {
  return mute.line == site.line && (site.file == mute.file || site.file.ends_with("/" + mute.file));
}

}  // namespace

Knowledge::Knowledge(const SearchSettings& settings, const SavedCampaign& stored)
    : settings_(settings),
      max_map_(settings.slots),
      shares_(settings.max_queue_share),
      stored_bests_(stored.best),
      stored_sites_(stored.sites),
      earlier_executions_(stored.counters.executions),
      counters_(stored.counters) {
  source_of({});
  for (const SharedBytes& bytes : stored.queue) queue_.add({.bytes = bytes});
  for (const BestInput& best : stored.best) awaited_slots_.insert(best.name);
}

SiteIndex Knowledge::source_of(const Site& site) {
  const auto [known, is_new] = sources_by_site_.emplace(site.id, sources_.size());
  if (!is_new) return known->second;
  Source& source = sources_.emplace_back();
  source.site = site;
  shares_.add_source(site.is_goal());
  apply_mutes();
  return known->second;
}

void Knowledge::set_mutes(std::vector<Mute> mutes) {
  mutes_ = std::move(mutes);
  apply_mutes();
}

// Not during the replay, so that a muted site still has its values and best inputs.
void Knowledge::apply_mutes() {
  for (std::size_t id = 1; id < sources_.size() && !is_replaying_; id++) {
    Source& source = sources_[id];
    const bool is_muted =
        std::ranges::any_of(mutes_, [&](const Mute& mute) { return matches(mute, source.site); });
    if (std::exchange(source.is_muted, is_muted) == is_muted) continue;
    update_status(id);
    revision_++;
  }
}

void Knowledge::update_status(SiteIndex id) {
  const Source& source = sources_[id];
  shares_.set_status(id, source.is_muted || !source.turns.has_next() ? Shares::Status::idle
                         : source.gate.is_flooding()                 ? Shares::Status::throttled
                                                                     : Shares::Status::active);
}

Knowledge::Gains Knowledge::merge(const Observation& observation) {
  Gains gains;
  for (const Feature& feature : observation.features) {
    Source& source = sources_[feature.source];
    const Novelty novelty = coverage_.merge(feature);
    if (novelty == Novelty::none) continue;
    if (gains.earned == 0 || novelty == Novelty::new_key) gains.earned = feature.key;
    if (novelty == Novelty::new_count) {
      gains.of_counts = feature.source;
      continue;
    }
    source.distinct++;
    gains.new_edges += source.site.has_edges() ? 1 : 0;
    if (std::ranges::count(gains.of_keys, feature.source) == 0) {
      gains.of_keys.push_back(feature.source);
    }
  }
  // An input that is new in its own right is not also the flood's.
  const auto is_ignored = [&](SiteIndex id) { return sources_[id].is_ignored(); };
  if (gains.of_counts || !std::ranges::all_of(gains.of_keys, is_ignored)) {
    std::erase_if(gains.of_keys, is_ignored);
  }
  return gains;
}

Entry Knowledge::make_entry(const Find& find) {
  slowest_nanoseconds_ = std::max(slowest_nanoseconds_, find.nanoseconds);
  const Provenance& provenance = find.provenance;
  Entry entry{.bytes = find.bytes, .focus = provenance.focus, .lineage = provenance.lineage};
  entry.cost = static_cast<float>(find.cost);
  entry.price = entry.cost * static_cast<float>(find.bytes->size() + 16);
  if (provenance.parent) {
    entry.focus.note(
        Difference(*provenance.parent, *find.bytes).start,
        provenance.recipe ? static_cast<Placement>(provenance.recipe->placement) : Placement::hot);
  }
  return entry;
}

std::uint32_t Knowledge::enrol(SiteIndex id, std::uint32_t member) {
  Source& source = sources_[id];
  source.members.push_back(member);
  const std::uint32_t place = source.turns.join();
  if (id == edge_site) shares_.note_edge_entries(source.members.size());
  update_status(id);
  return place;
}

void Knowledge::enrol(std::uint32_t id, const Gains& gains, const Observation& observation) {
  Entry& entry = queue_[id];
  entry.earned = gains.earned;
  entry.is_major = !gains.of_keys.empty();
  queue_.compete(id, observation, coverage_);
  if (!entry.is_major) {
    const SiteIndex source = gains.of_counts.value_or(edge_site);
    sources_[source].turns.charge(enrol(source, id), runs_before_a_count * entry.cost);
    return;
  }
  // What it passes on its way is no longer a frontier.
  for (const Feature& feature : observation.features) {
    if (feature.key != entry.earned) coverage_.count_hits(feature, hits_of_an_entry);
  }
  for (const SiteIndex source : gains.of_keys) {
    enrol(source, id);
    if (source == edge_site) continue;
    sources_[source].gate.note_input();
    if (!sources_[source].is_ignored()) entry.lineage = source;
  }
}

std::uint32_t Knowledge::add_to_queue(Entry entry, Origin origin,
                                      const std::optional<EntryId>& parent, bool new_edges) {
  QueueFind saved{.bytes = entry.bytes, .origin = origin, .new_edges = new_edges};
  if (parent && !parent->is_slot) saved.parent = parent->member;
  saved.id = queue_.add(std::move(entry));
  unsaved_entries_.push_back(saved);
  return saved.id;
}

void Knowledge::count_find(SiteIndex id, double worth) {
  Source& source = sources_[id];
  source.finds++;
  source.last_find = counters_.last_find = std::time(nullptr);
  shares_.note_find(id, worth);
  if (!source.is_ignored()) finds_++;
}

void Knowledge::reward_parent(const Provenance& provenance) {
  if (provenance.ticket) entry_of(*provenance.ticket).misses = 0;
}

float Knowledge::keep(const Find& find, const Observation& observation) {
  const Provenance& provenance = find.provenance;
  const Gains gains = merge(observation);
  const float worth = !gains.of_keys.empty() ? 1 : gains.of_counts ? worth_of_a_count : 0;
  if (worth == 0 && !is_from_user(provenance.origin)) return 0;
  if (queue_.contains(*find.bytes)) return 0;

  const std::uint32_t id =
      add_to_queue(make_entry(find), provenance.origin, provenance.ticket, gains.new_edges > 0);
  enrol(id, gains, observation);
  if (provenance.origin == Origin::shared) counters_.imported++;
  if (is_from_user(provenance.origin)) {
    queue_[id].is_major = true;
    return worth;
  }
  for (const SiteIndex source : gains.of_keys) count_find(source, worth);
  if (gains.of_keys.empty()) count_find(*gains.of_counts, worth);
  if (worth == 1) reward_parent(provenance);
  sources_[provenance.lineage].descendant_edges += gains.new_edges;
  // New code is what every annotation is for, so it pays the source whose entry led there.
  if (std::ranges::count(gains.of_keys, edge_site) != 0) shares_.note_find(provenance.source(), 1);
  return worth;
}

void Knowledge::note_flicker(const Feature& feature) {
  if (feature.source != edge_site) sources_[feature.source].gate.note_input();
  coverage_.note_flicker(feature);
}

std::optional<SiteIndex> Knowledge::sample(const Observation& observation) {
  struct Reached {
    SiteIndex id = edge_site;
    std::size_t features = 0;
    std::size_t new_features = 0;
  };
  std::vector<Reached> reached;
  for (const Feature& feature : observation.features) {
    coverage_.count_hits(feature, 1);
    if (feature.source == edge_site) continue;
    auto site = std::ranges::find(reached, feature.source, &Reached::id);
    if (site == reached.end()) site = reached.insert(site, {feature.source});
    site->features++;
    site->new_features += coverage_.novelty(feature) == Novelty::new_key ? 1 : 0;
  }
  for (const Score& score : observation.scores) {
    const std::optional<std::uint32_t> slot = max_map_.find(score);
    sources_[score.source].has_varied |= slot && max_map_.differs(*slot, score);
  }
  std::optional<SiteIndex> let_through;
  for (const auto& [id, features, new_features] : reached) {
    Source& source = sources_[id];
    if (source.gate.note_sample(features, new_features)) {
      update_status(id);
      revision_++;
    }
    if (!source.gate.is_flooding() || source.is_muted) continue;
    if (new_features > 0 && source.gate.lets_one_through()) let_through = id;
    if (std::exchange(source.has_warned, true)) continue;
    warn(
        source.site.place() + ": IJON_" + std::string(source.site.kind_name()) +
        " is flooding the queue, and is throttled; give it fewer distinct values, or use IJON_MAX");
  }
  return let_through;
}

void Knowledge::try_shortcut(const EntryId& ticket, ByteView mutant,
                             const Observation& observation) {
  constexpr std::size_t ending = 2;
  if (ticket.is_slot || ticket.source == edge_site) return;
  Entry& entry = queue_[ticket.member];
  const ByteView present = *entry.fuzzed();
  if (!entry.is_major || mutant.size() >= present.size() || mutant.size() < ending ||
      !std::ranges::equal(mutant.last(ending), present.last(ending)) ||
      std::ranges::count(observation.features, entry.earned, &Feature::key) == 0) {
    return;
  }
  entry.shortcut = share(to_bytes(mutant));
}

}  // namespace ijon
