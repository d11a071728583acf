#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "feedback/observation.h"
#include "model/cost.h"
#include "support/random.h"

namespace ijon {

// Divides a campaign's time among its sites, by what each has lately found. This is stride
// scheduling: each site has a time at which it is due, the earliest goes next, and what a turn
// costs moves its site's time on by that cost divided by the site's share.
class Shares {
 public:
  enum class Status : std::uint8_t {
    idle,  // it has nothing to fuzz, or is off
    active,
    throttled  // it is flooding
  };

  // With `max_queue_share`, goals get that percentage of the picks.
  explicit Shares(std::optional<unsigned> max_queue_share) : max_queue_share_(max_queue_share) {}

  // Sites count up from 0, and the first is that of edges.
  void add_site(bool is_goal) { accounts_.push_back({.is_goal = is_goal}); }
  void set_status(SiteIndex site, Status status);

  // None if every site is idle.
  std::optional<SiteIndex> pick(Random& random);
  // `cost` may be negative, to correct an estimate. Work that was not picked here does not put off
  // the site's next turn.
  void charge(SiteIndex site, Cost cost, bool was_picked = true);
  // `worth` is 1 for something wholly new.
  void note_find(SiteIndex site, double worth);

  // The more entries plain edges have brought, the larger the program is, and the more time they
  // get.
  void note_edge_entries(std::size_t count) { edge_entries_ = count; }

  [[nodiscard]] Cost spent(SiteIndex site) const { return accounts_[site].spent; }
  [[nodiscard]] Cost spent() const { return spent_; }
  // The site has gone without a find for much longer than it took to make all its finds.
  [[nodiscard]] bool is_stalled(SiteIndex site) const;

 private:
  struct Account {
    bool is_goal = false;
    Status status = Status::idle;
    Cost spent;
    Cost dry;  // the part of that since its last find
    Cost due;
  };

  [[nodiscard]] static double weight_of(const Account& account);
  [[nodiscard]] double share_of(SiteIndex site) const;

  std::optional<unsigned> max_queue_share_;
  std::vector<Account> accounts_;
  // Those that are not idle, in order. Trials of automatic annotations leave many that are.
  std::vector<SiteIndex> busy_;
  std::size_t edge_entries_ = 0;
  Cost spent_;
  Cost now_;  // when the last pick was due
};

}  // namespace ijon
