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
                      ijon_simple_hash(state.sites.size()) + annotation.line +
                          state.coverage.queue().size() * UINT32_MAX);
}

bool is_wanted(const SearchSettings& settings, const PlacedAnnotation& annotation) {
  return settings.annotations && (settings.automatic_annotations || !annotation.is_automatic);
}

bool is_current(const Placements& placements) {
  return placements.table && placements.tables &&
         placements.table->text_size() == placements.tables->size();
}

// Returns false if no probe will do.
bool place_again(SharedState& state, const PlacedAnnotation& annotation) {
  try {
    const SiteIndex site = place(state, annotation);
    state.placements.placed.at(site).is_kept = true;
    if (state.sites[site].site.is_goal()) state.sites[site].holds_entries = false;
    // It has to hear the replay, to get back the entries that it had.
    if (state.resuming) set_asleep(state, site, false);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

bool has_too_much(const SharedState& state, SiteIndex site) {
  const std::vector<std::uint32_t>& members = state.scheduler.members(site);
  if (state.sites[site].site.is_goal()) return false;
  if (members.size() >= tuning::most_automatic_entries) return true;
  if (members.size() % tuning::entries_between_sums != 0) return false;
  std::size_t bytes = 0;
  for (const std::uint32_t id : members)
    bytes += state.coverage.queue().entries()[id].bytes->size();
  return bytes >= tuning::most_automatic_bytes;
}

void add_examples(SharedState& state) {
  for (const Entry& entry : state.coverage.queue().entries()) {
    if (entry.has_file() && entry.is_favoured()) state.placements.examples.push_back(entry.bytes);
  }
}

}  // namespace

std::vector<PlacedAnnotation> Placements::saved() const {
  std::vector<PlacedAnnotation> annotations = waiting;
  for (const auto& [site, placement] : placed) {
    if (placement.is_kept) annotations.push_back(placement.annotation);
  }
  return annotations;
}

bool take_probe_tables(SharedState& state, std::string_view tables) {
  Placements& placements = state.placements;
  if (tables.size() > (placements.tables ? placements.tables->size() : 0))
    placements.tables = std::make_shared<std::string>(tables);
  return !placements.waiting.empty() && placements.tables && !is_current(placements);
}

std::shared_ptr<const ProbeTable> read_probe_table(Campaign& campaign) {
  std::shared_ptr<const std::string> tables;
  {
    const Campaign::Access state = campaign.lock();
    if (is_current(state->placements)) return state->placements.table;
    tables = state->placements.tables;
  }
  auto table = std::make_shared<const ProbeTable>(tables ? *tables : "");
  const Campaign::Access state = campaign.lock();
  Placements& placements = state->placements;
  if (!placements.table || placements.table->text_size() < table->text_size()) {
    placements.table = std::move(table);
    std::erase_if(placements.waiting, [&](const PlacedAnnotation& annotation) {
      return is_wanted(state->settings, annotation) && place_again(*state, annotation);
    });
  }
  return placements.table;
}

SiteIndex place(SharedState& state, PlacedAnnotation annotation) {
  if (state.sites.size() >= tuning::most_sites_with_placements) {
    throw Failure{"this campaign has had all the annotations that it can; start it again"};
  }
  const bool is_new = annotation.id == 0;
  const RecordOwner owner{static_cast<std::uint32_t>(IJON_FIRST_PROBE_SITE + state.sites.size()),
                          is_new ? new_id(state, annotation) : annotation.id};
  LocatedAnnotation located = locate(*state.placements.table, std::move(annotation), owner);
  const PlacedAnnotation& placed = located.annotation;
  const bool is_automatic = placed.is_automatic;
  const SiteIndex site = state.add_site(
      {owner.id, placed.file, placed.line, located.kind, located.types, placed.text});
  if (site != owner.number - IJON_FIRST_PROBE_SITE)
    throw Failure{"that annotation is there already"};
  state.placements.placed[site] = {placed, std::move(located.orders), !is_automatic};
  SiteState& known = state.sites[site];
  known.is_automatic = known.is_asleep = known.holds_entries = is_automatic;
  if (is_automatic) state.max.set_apart(site);
  if (!is_automatic && !state.resuming) add_examples(state);
  state.note_site_change(site);
  return site;
}

void remove_placement(SharedState& state, SiteIndex site) {
  set_asleep(state, site, true);
  state.sites[site].is_removed = true;
  state.placements.placed.erase(site);
  state.scheduler.forget(site);
  state.coverage.forget(site);
  // A saved input is never lost: it moves to the queue, as after a rebuild without its annotation.
  for (const BestInput& best : state.max.forget(site)) {
    state.retired_bests.push_back(best.name);
    if (state.coverage.queue().contains(*best.bytes)) continue;
    state.announce(state.coverage.adopt(best.bytes, Origin::best), {});
  }
}

void set_asleep(SharedState& state, SiteIndex site, bool is_asleep) {
  if (std::exchange(state.sites[site].is_asleep, is_asleep) != is_asleep) {
    state.note_site_change(site);
  }
}

void update_orders(SharedState& state) {
  auto orders = std::make_shared<ProbeOrders>();
  for (const auto& [site, placement] : state.placements.placed) {
    if (state.sites[site].is_silenced() || orders->add(placement.orders)) continue;
    state.warn_once("orders",
                    "too many probes are annotated, so the latest annotations do nothing");
  }
  // New orders cost the workers their snapshots.
  const SharedOrders& old = state.placements.orders;
  const auto owner = [](const ijon_step& step) { return std::pair(step.source, step.number); };
  if (old && std::ranges::equal(old->steps, orders->steps, {}, owner, owner)) return;
  state.placements.orders = orders->orders.empty() ? nullptr : std::move(orders);
}

void count_for_placements(SharedState& state, const CorpusChange& change,
                          const Provenance& provenance) {
  Placements& placements = state.placements;
  if (change.worth < 1) return;
  bool is_ordinary = false;
  for (const SiteIndex site : change.advanced) {
    const auto placement = placements.placed.find(site);
    if (placement != placements.placed.end()) placement->second.finds++;
    SiteState& known = state.sites[site];
    is_ordinary |= !known.is_automatic && !known.is_ignored();
    if (known.is_automatic && !known.is_full && has_too_much(state, site)) {
      known.is_full = true;
      state.note_site_change(site);
    }
  }
  placements.ordinary_finds += is_ordinary ? 1 : 0;
  const auto parent = placements.placed.find(provenance.site());
  if (parent != placements.placed.end() && change.new_edges > 0) parent->second.edge_finds++;
}

void finish_resuming_placements(SharedState& state) {
  for (const auto& [site, placement] : state.placements.placed) {
    if (placement.annotation.is_automatic) set_asleep(state, site, true);
  }
  // With no inputs to replay, this is called before the target has started.
  if (!state.program_stamp) return;
  std::erase_if(state.placements.waiting, [&](const PlacedAnnotation& annotation) {
    if (!is_wanted(state.settings, annotation)) return false;
    if (annotation.is_automatic) return true;
    state.warn(annotation.file + ":" + std::to_string(annotation.line) +
               ": no probe of this build " + "has the variables of " + annotation.text +
               ", so it does nothing; " + "`ijonctl unannotate` removes it");
    return false;
  });
}

}  // namespace ijon
