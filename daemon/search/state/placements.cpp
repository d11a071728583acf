#include "search/state/placements.h"

#include <algorithm>

#include "program/locating.h"
#include "search/state/campaign.h"
#include "search/state/shared_state.h"
#include "search/state/tuning.h"
#include "support/error.h"
#include "support/hash.h"

namespace ijon {
namespace {

std::uint64_t new_id(const SharedState& state, const PlacedAnnotation& annotation) {
  // An annotation that comes back must not find its old values, so the id depends on the moment.
  return content_hash(as_bytes(annotation.file + annotation.text),
                      ijon_simple_hash(state.sites().size()) + annotation.line +
                          state.coverage().queue().size() * UINT32_MAX);
}

bool is_wanted(const SearchSettings& settings, const PlacedAnnotation& annotation) {
  return settings.annotations && (settings.automatic_annotations || !annotation.is_automatic);
}

bool is_current(const Placements& placements) {
  return placements.table && placements.tables &&
         placements.table->text_size() == placements.tables->size();
}

bool has_too_much(const SharedState& state, SiteIndex site) {
  const std::vector<std::uint32_t>& members = state.scheduler().members(site);
  if (state.sites()[site].site.is_goal()) return false;
  if (members.size() >= tuning::most_automatic_entries) return true;
  if (members.size() % tuning::entries_between_sums != 0) return false;
  std::size_t bytes = 0;
  for (const std::uint32_t id : members)
    bytes += state.coverage().queue().entries()[id].bytes->size();
  return bytes >= tuning::most_automatic_bytes;
}

}  // namespace

std::vector<PlacedAnnotation> Placements::saved() const {
  std::vector<PlacedAnnotation> annotations = waiting;
  for (const auto& [site, placement] : placed) {
    if (placement.is_kept) annotations.push_back(placement.annotation);
  }
  return annotations;
}

bool SharedState::take_probe_tables(std::string_view tables) {
  if (tables.size() > (placements_.tables ? placements_.tables->size() : 0))
    placements_.tables = std::make_shared<std::string>(tables);
  return !placements_.waiting.empty() && placements_.tables && !is_current(placements_);
}

std::shared_ptr<const ProbeTable> read_probe_table(Campaign& campaign) {
  std::shared_ptr<const std::string> tables;
  {
    const Campaign::Access state = campaign.lock();
    if (is_current(state->placements())) return state->placements().table;
    tables = state->placements().tables;
  }
  auto table = std::make_shared<const ProbeTable>(tables ? *tables : "");
  const Campaign::Access state = campaign.lock();
  state->use_probe_table(std::move(table));
  return state->placements().table;
}

void SharedState::use_probe_table(std::shared_ptr<const ProbeTable> table) {
  if (placements_.table && placements_.table->text_size() >= table->text_size()) return;
  placements_.table = std::move(table);
  std::erase_if(placements_.waiting, [&](const PlacedAnnotation& annotation) {
    return is_wanted(settings_, annotation) && place_again(annotation);
  });
}

// Returns false if no probe will do.
bool SharedState::place_again(const PlacedAnnotation& annotation) {
  try {
    const SiteIndex site = place(annotation);
    keep_placement(site, 0);
    // It has to hear the replay, to get back the entries that it had.
    if (resuming_) set_asleep(site, false);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

SiteIndex SharedState::place(PlacedAnnotation annotation, std::span<const SharedBytes> examples) {
  if (sites_.size() >= tuning::most_sites_with_placements) {
    throw Failure{"this campaign has had all the annotations that it can; start it again"};
  }
  const bool is_new = annotation.id == 0;
  const RecordOwner owner{static_cast<std::uint32_t>(IJON_FIRST_PROBE_SITE + sites_.size()),
                          is_new ? new_id(*this, annotation) : annotation.id};
  LocatedAnnotation located = locate(*placements_.table, std::move(annotation), owner);
  const PlacedAnnotation& placed = located.annotation;
  const bool is_automatic = placed.is_automatic;
  const SiteIndex site = add_site(
      {owner.id, placed.file, placed.line, located.kind, located.types, located.line_to_paste});
  if (site != owner.number - IJON_FIRST_PROBE_SITE)
    throw Failure{"that annotation is there already"};
  placements_.placed[site] = {placed, std::move(located.orders), !is_automatic};
  SiteState& known = sites_[site];
  known.is_automatic = known.is_asleep = known.holds_entries = is_automatic;
  if (is_automatic) max_.set_apart(site);
  std::ranges::copy(examples, std::back_inserter(placements_.examples));
  if (!is_automatic && !resuming_) {
    for (const Entry& entry : coverage_.queue().entries()) {
      if (entry.has_file() && entry.is_favoured()) placements_.examples.push_back(entry.bytes);
    }
  }
  note_site_change(site);
  return site;
}

std::vector<SharedBytes> SharedState::take_examples(std::size_t most) {
  std::vector<SharedBytes> taken;
  for (; !placements_.examples.empty() && taken.size() < most; placements_.examples.pop_front())
    taken.push_back(std::move(placements_.examples.front()));
  return taken;
}

std::size_t SharedState::keep_placement(SiteIndex site, std::size_t most_files) {
  placements_.placed.at(site).is_kept = true;
  if (!sites_[site].site.is_goal()) return coverage_.release(site, most_files);
  if (std::exchange(sites_[site].holds_entries, false)) max_.release(site);
  return 0;
}

void SharedState::remove_placements_if(
    const std::function<bool(const PlacedAnnotation&)>& matches) {
  std::erase_if(placements_.waiting, matches);
  std::vector<SiteIndex> sites;
  for (const auto& [site, placement] : placements_.placed) {
    if (matches(placement.annotation)) sites.push_back(site);
  }
  for (const SiteIndex site : sites) remove_placement(site);
}

void SharedState::remove_placement(SiteIndex site) {
  set_asleep(site, true);
  sites_[site].is_removed = true;
  placements_.placed.erase(site);
  scheduler_.forget(site);
  coverage_.forget(site);
  // A saved input is never lost: it moves to the queue, as after a rebuild without its annotation.
  for (const BestInput& best : max_.forget(site)) {
    retired_bests_.push_back(best.name);
    move_to_queue(best.bytes);
  }
}

void SharedState::set_asleep(SiteIndex site, bool is_asleep) {
  if (std::exchange(sites_[site].is_asleep, is_asleep) != is_asleep) {
    note_site_change(site);
  }
}

void SharedState::update_orders() {
  auto orders = std::make_shared<ProbeOrders>();
  for (const auto& [site, placement] : placements_.placed) {
    if (sites_[site].is_silenced() || orders->add(placement.orders)) continue;
    warn_once("orders", "too many probes are annotated, so the latest annotations do nothing");
  }
  // New orders cost the workers their snapshots.
  const SharedOrders& old = placements_.orders;
  const auto owner = [](const ijon_step& step) { return std::pair(step.source, step.number); };
  if (old && std::ranges::equal(old->steps, orders->steps, {}, owner, owner)) return;
  placements_.orders = orders->orders.empty() ? nullptr : std::move(orders);
}

void SharedState::count_for_placements(const CorpusChange& change, const Provenance& provenance) {
  if (change.worth < 1) return;
  bool is_ordinary = false;
  for (const SiteIndex site : change.advanced) {
    const auto placement = placements_.placed.find(site);
    if (placement != placements_.placed.end()) placement->second.finds++;
    SiteState& known = sites_[site];
    is_ordinary |= !known.is_automatic && !known.is_ignored();
    if (known.is_automatic && !known.is_full && has_too_much(*this, site)) {
      known.is_full = true;
      note_site_change(site);
    }
  }
  placements_.ordinary_finds += is_ordinary ? 1 : 0;
  const auto parent = placements_.placed.find(provenance.site());
  if (parent != placements_.placed.end() && change.new_edges > 0) parent->second.edge_finds++;
}

void SharedState::finish_resuming_placements() {
  for (const auto& [site, placement] : placements_.placed) {
    if (placement.annotation.is_automatic) set_asleep(site, true);
  }
  // With no inputs to replay, this is called before the target has started.
  if (!program_stamp_) return;
  std::erase_if(placements_.waiting, [&](const PlacedAnnotation& annotation) {
    if (!is_wanted(settings_, annotation)) return false;
    if (annotation.is_automatic) return true;
    warn(annotation.file + ":" + std::to_string(annotation.line) + ": no probe of this build " +
         "has the variables of " + annotation.text + ", so it does nothing; " +
         "`ijonctl unannotate` removes it");
    return false;
  });
}

}  // namespace ijon
