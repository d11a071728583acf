#include "schedule/shares.h"

#include <algorithm>
#include <utility>

#include "schedule/tuning.h"

namespace ijon {

void Shares::set_status(SiteIndex site, Status status) {
  const Status before = std::exchange(accounts_[site].status, status);
  // A site saves up no time while it is idle.
  if (before == Status::idle) accounts_[site].due = now_;
  if (status == Status::idle) {
    std::erase(busy_, site);
  } else if (before == Status::idle) {
    busy_.insert(std::ranges::lower_bound(busy_, site), site);
  }
}

// The weight is 1 just after a find, and a half once the time without a find equals the time that
// led to finds. So a site whose finds have always come slowly keeps its share longer. A goal's
// weight falls faster, since each of its slots has only one input to try.
double Shares::weight_of(const Account& account) {
  const Cost fruitful = std::max(account.spent - account.dry, Cost{}) + tuning::benefit_of_doubt;
  const double weight = fruitful / (fruitful + account.dry);
  return account.is_goal ? weight * weight : weight;
}

double Shares::share_of(SiteIndex site) const {
  if (accounts_[site].status != Status::active) return tuning::throttled_share;
  double annotations = 0;
  for (const SiteIndex each : busy_) {
    const Account& account = accounts_[each];
    if (each != edge_site && account.status == Status::active) annotations += weight_of(account);
  }
  const double size =
      std::min(static_cast<double>(edge_entries_) / tuning::entries_of_a_large_program, 1.0);
  const double floor = tuning::least_edge_share + tuning::edge_share_for_size * size;
  constexpr double discount = tuning::small_program_discount;
  const double edge_weight =
      (1 + (discount - 1) * size) / discount * weight_of(accounts_[edge_site]);
  const double edges = std::max(edge_weight / (edge_weight + annotations), floor);
  if (site == edge_site) return edges;
  return std::max((1 - edges) * weight_of(accounts_[site]) / annotations, tuning::least_share);
}

std::optional<SiteIndex> Shares::pick(Random& random) {
  const bool wants_goal = max_queue_share_ && random.below(100) < *max_queue_share_;
  const auto rank = [&](const Account& account) {
    return std::pair{max_queue_share_ && account.is_goal != wants_goal, account.due.units()};
  };
  std::optional<SiteIndex> first;
  for (const SiteIndex each : busy_) {
    const Account& account = accounts_[each];
    if (account.is_goal && max_queue_share_ == 0U) continue;
    if (!first || rank(account) < rank(accounts_[*first])) first = each;
  }
  if (first) now_ = accounts_[*first].due;
  return first;
}

void Shares::charge(SiteIndex site, Cost cost, bool was_picked) {
  Account& charged = accounts_[site];
  if (was_picked) charged.due += cost / share_of(site);
  charged.spent += cost;
  charged.dry = std::max(charged.dry + cost, Cost{});
  spent_ += cost;
}

void Shares::note_find(SiteIndex site, double worth) {
  Account& finder = accounts_[site];
  if (finder.status == Status::throttled) return;
  // While its share was small, its last turn may have put it far back in line. That wait is
  // shortened to what it would have been with the share that it has now.
  const double old_share = share_of(site);
  finder.dry = finder.dry * (1 - worth);
  if (finder.due > now_) finder.due = now_ + (finder.due - now_) * old_share / share_of(site);
}

bool Shares::is_stalled(SiteIndex site) const {
  const Account& account = accounts_[site];
  return weight_of({.spent = account.spent, .dry = account.dry}) < tuning::stalled_weight;
}

}  // namespace ijon
