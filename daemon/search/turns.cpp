// Knowledge: whose turn it is, and for how long.
#include <algorithm>

#include "schedule/power.h"
#include "search/knowledge.h"

namespace ijon {
namespace {

using std::chrono::milliseconds;

// For an entry that has not run yet.
constexpr float unknown_cost = 100'000;

double estimate_of(const Turn& turn) { return static_cast<double>(turn.mutants) * turn.entry.cost; }

}  // namespace

double Knowledge::power_of(const EntryId& ticket, const Entry& entry) {
  if (ticket.is_slot) {
    // A site's slots often measure one thing, such as distance at each height.
    return max_map_.slots()[ticket.member].value >= sources_[ticket.source].best_value ? 2 : 1;
  }
  const double hits = coverage_.hits(entry.earned);
  mean_hits_ += (hits - mean_hits_) / 256;
  return ijon::power_of(settings_.schedule,
                        {entry.turns, hits, mean_hits_, entry.is_favoured(), entry.is_major});
}

Turn Knowledge::begin_turn(double budget, Random& random) {
  Turn turn;
  const std::optional<SiteIndex> picked = shares_.pick(random);
  if (!picked) {
    turn.entry = {.bytes = share(to_bytes(first_input)), .cost = unknown_cost};
    turn.partners.fill(turn.entry.bytes);
    turn.mutants = 8;
    return turn;
  }
  Source& source = sources_[*picked];
  const std::uint32_t place = source.turns.next();
  const EntryId ticket{*picked, place, source.members[place], source.site.is_goal()};
  Entry& entry = entry_of(ticket);
  if (entry.cost == 0) entry.cost = unknown_cost;
  turn = {.ticket = ticket, .entry = entry, .power = power_of(ticket, entry)};
  turn.entry.bytes = entry.fuzzed();
  if (!ticket.is_slot) queue_.note_turn(ticket.member);
  (ticket.is_slot ? counters_.max_picks : counters_.coverage_picks)++;

  for (SharedBytes& partner : turn.partners) {
    const bool from_edges = random.one_in(4) && !sources_[edge_site].members.empty();
    const Source& other = from_edges ? sources_[edge_site] : source;
    const std::uint32_t member = other.members[random.below(other.members.size())];
    partner = entry_of({.member = member, .is_slot = other.site.is_goal()}).fuzzed();
  }
  // A first turn is short, since its first find makes a better parent.
  const double wanted = std::min(24 + static_cast<double>(entry.mutants) / 4, 256.0);
  turn.mutants = static_cast<std::size_t>(std::clamp(budget / entry.cost, 1.0, wanted));
  entry.mutants += turn.mutants;
  entry.misses += turn.mutants;
  source.turns.charge(place, estimate_of(turn) / turn.power);
  shares_.charge(*picked, estimate_of(turn));
  return turn;
}

void Knowledge::end_turn(const Turn& turn, std::size_t mutants, double cost) {
  if (!turn.ticket) return;
  const EntryId& ticket = *turn.ticket;
  const double excess = cost - estimate_of(turn);
  shares_.charge(ticket.source, excess);
  Entry& entry = entry_of(ticket);
  // A slot may have a new input by now, which owes nothing.
  if (mutants == 0 || (ticket.is_slot && entry.bytes != turn.entry.bytes)) return;
  sources_[ticket.source].turns.charge(ticket.place, excess / turn.power);
  entry.cost += (static_cast<float>(cost / static_cast<double>(mutants)) - entry.cost) / 2;
}

// Progress makes inputs slower, so the limit leaves room for much more than has been seen.
milliseconds Knowledge::timeout() const {
  if (settings_.timeout) return *settings_.timeout;
  const double limit = std::min(20 + slowest_nanoseconds_ * 5 / 1e6, 10'000.0);
  // The clock must not decide a deterministic run, so there only a true hang meets it.
  const double least = settings_.deterministic || slowest_nanoseconds_ == 0 ? 1000 : 0;
  return milliseconds{static_cast<std::int64_t>(std::max(limit, least))};
}

milliseconds Knowledge::patient_timeout() const {
  return settings_.timeout.value_or(std::max(timeout(), milliseconds{1000}));
}

}  // namespace ijon
