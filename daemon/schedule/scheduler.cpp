#include "schedule/scheduler.h"

#include <algorithm>

#include "model/choices.h"
#include "schedule/power.h"

namespace ijon {
namespace {

double slowness_of(const Entry& entry) {
  return 1 + own_cost(entry) / tuning::cost_that_halves_power;
}

}  // namespace

Scheduler::Scheduler(const SearchSettings& settings, const SiteRegistry& sites,
                     CoverageCorpus& coverage, MaxCorpus& max)
    : schedule_(settings.schedule),
      sites_(sites),
      coverage_(coverage),
      max_(max),
      shares_(settings.max_queue_share) {
  update_site(edge_site);
}

void Scheduler::update_site(SiteIndex site) {
  const SiteState& state = sites_[site];
  if (site == queues_.size()) {
    queues_.emplace_back();
    shares_.add_site(state.site.is_goal());
  }
  shares_.set_status(site, state.is_off() || !has_work(site) ? Shares::Status::idle
                           : state.gate.is_flooding()        ? Shares::Status::throttled
                                                             : Shares::Status::active);
}

std::uint32_t Scheduler::join(SiteIndex site, std::uint32_t member) {
  SiteQueue& queue = queues_[site];
  queue.members.push_back(member);
  const std::uint32_t place = queue.turns.join();
  if (sites_[site].site.is_goal()) places_of_slots_.push_back(place);
  if (site == edge_site) shares_.note_edge_entries(queue.members.size());
  update_site(site);
  return place;
}

void Scheduler::apply(const CorpusChange::Event& event) {
  TurnQueue& turns = queues_[event.site].turns;
  switch (event.kind) {
    case CorpusChange::Kind::joined: join(event.site, event.member); break;
    case CorpusChange::Kind::joined_for_count:
      turns.charge(join(event.site, event.member),
                   tuning::mutants_before_a_count * entry(event.member, false).cost.value());
      break;
    case CorpusChange::Kind::improved:
      if (!members(event.site).empty()) turns.refresh(places_of_slots_[event.member]);
      break;
    case CorpusChange::Kind::retired:
      turns.retire(places_of_slots_[event.member]);
      update_site(event.site);
      break;
  }
}

void Scheduler::apply(const CorpusChange& change, const Provenance& provenance) {
  for (const CorpusChange::Event& event : change.events) apply(event);
  for (const SiteIndex site : change.advanced) shares_.note_find(site, change.worth);
  if (change.advanced.empty() || change.worth < 1) return;
  if (provenance.parent_id) entry(*provenance.parent_id).misses = 0;
  // An annotation is there to reach new code, so new code also pays the site whose entry led to it.
  if (std::ranges::count(change.advanced, edge_site) != 0) shares_.note_find(provenance.site(), 1);
}

void Scheduler::note_state(std::uint32_t member, std::uint64_t state) {
  if (member >= states_.size()) states_.resize(member + 1);
  if (std::exchange(states_[member], state) != state)
    largest_state_ = std::max(largest_state_, ++state_sizes_[state]);
}

double Scheduler::rarity_of_state(std::uint32_t member) const {
  const std::uint32_t size = member < states_.size() ? state_sizes_.get(states_[member]) : 0;
  if (size < tuning::least_entries_of_a_state) return 1;
  return std::min(static_cast<double>(largest_state_) / size, tuning::most_power_of_a_rare_state);
}

void Scheduler::note_distances(const CorpusChange& change, const Observation& observation) {
  if (!steering_ || change.events.empty()) return;
  const std::uint32_t member = change.events.front().member;
  if (coverage_.queue()[member].has_file()) steering_->add(member, observation);
}

double Scheduler::power_of(const EntryId& id, const Entry& entry) {
  if (id.is_slot) {
    const bool is_leading = max_.map().slots()[id.member].value >= max_.best_value(id.site);
    return is_leading ? tuning::leading_slot_power : 1;
  }
  const double hits = coverage_.map().hits(entry.earned);
  mean_hits_ += (hits - mean_hits_) / tuning::turns_in_mean_hits;
  return ijon::power_of(schedule_,
                        {entry.turns, hits, mean_hits_, entry.is_favoured(), entry.is_major}) *
         rarity_of_state(id.member) / slowness_of(entry);
}

SharedBytes Scheduler::choose_partner(SiteIndex site, const Entry& parent, Random& random) {
  if (random.one_in(tuning::one_partner_from_edges_in) && !members(edge_site).empty()) {
    site = edge_site;
  }
  const std::uint32_t member = members(site)[random.below(members(site).size())];
  const Entry& partner = entry(member, sites_[site].site.is_goal());
  // What makes a partner slow would make the mutants slow too.
  const auto times_slower = static_cast<std::size_t>(slowness_of(partner) / slowness_of(parent));
  return times_slower <= 1 || random.one_in(times_slower) ? partner.fuzzed() : parent.fuzzed();
}

Turn Scheduler::begin_turn(Cost budget, Random& random) {
  Turn turn;
  const std::optional<Steering::Pick> steered =
      steering_ && has_work(edge_site) ? steering_->pick() : std::nullopt;
  const std::optional<SiteIndex> site = steered ? edge_site : shares_.pick(random);
  if (!site) {
    turn.entry = {.bytes = share(to_bytes(first_input)), .cost = CompactCost{tuning::unknown_cost}};
    turn.partners.fill(turn.entry.bytes);
    turn.mutants = tuning::mutants_without_entry;
    return turn;
  }
  SiteQueue& queue = queues_[*site];
  const std::uint32_t place = queue.turns.next();
  const EntryId id{*site, place, steered ? steered->entry : queue.members[place],
                   sites_[*site].site.is_goal()};
  Entry& chosen = entry(id);
  if (chosen.cost.value() == Cost{}) chosen.cost = CompactCost{tuning::unknown_cost};
  turn = {.id = id, .entry = chosen, .power = power_of(id, chosen), .steered = steered};
  turn.whole = chosen.fuzzed();
  turn.entry.bytes = without_choices(turn.whole);
  if (!id.is_slot) coverage_.queue().note_turn(id.member);
  for (SharedBytes& partner : turn.partners)
    partner = without_choices(choose_partner(*site, chosen, random));

  const double wanted = std::min(
      tuning::first_turn_mutants + static_cast<double>(chosen.mutants) * tuning::turn_growth,
      tuning::most_turn_mutants);
  turn.mutants = static_cast<std::size_t>(std::clamp(budget / chosen.cost.value(), 1.0, wanted));
  chosen.mutants += turn.mutants;
  chosen.misses += turn.mutants;
  if (chosen.misses >> (tuning::stage_round_doublings * chosen.stage_rounds) >=
      tuning::misses_before_stages_again) {
    chosen.stage_rounds++;
    chosen.stages_done = 0;
  }
  charge_entry(turn, turn.estimated_cost());
  shares_.charge(*site, turn.estimated_cost(), !steered);
  return turn;
}

void Scheduler::charge_entry(const Turn& turn, Cost cost) {
  if (steering_) steering_->charge(turn.steered, cost, turn.power);
  if (!turn.steered) queues_[turn.id->site].turns.charge(turn.id->place, cost / turn.power);
}

void Scheduler::end_turn(const Turn& turn, std::size_t mutants, Cost cost) {
  if (!turn.id) return;
  const EntryId& id = *turn.id;
  const Cost excess = cost - turn.estimated_cost();
  shares_.charge(id.site, excess, !turn.steered);
  if (members(id.site).empty()) return;  // it has been forgotten since
  Entry& fuzzed = entry(id);
  // A slot may have a new input by now, which must not be charged for the old one's turn.
  if (mutants == 0 || (id.is_slot && fuzzed.bytes != turn.whole)) return;
  charge_entry(turn, excess);
  fuzzed.cost.move_halfway_to(cost / static_cast<double>(mutants));
}

}  // namespace ijon
