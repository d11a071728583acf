#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "feedback/observation.h"
#include "support/random.h"

namespace ijon {

// Divides a campaign's time among its sources of entries, by what each has lately paid.
class Shares {
 public:
  enum class Status : std::uint8_t {
    idle,  // it has nothing to fuzz, or is muted
    active,
    throttled
  };

  // With `max_queue_share`, goals get that percentage of the picks.
  explicit Shares(std::optional<unsigned> max_queue_share) : max_queue_share_(max_queue_share) {}

  // Sources count up from 0, and the first is that of edges.
  void add_source(bool is_goal) { sources_.push_back({.is_goal = is_goal}); }
  void set_status(SiteIndex source, Status status);

  std::optional<SiteIndex> pick(Random& random);
  // `cost` may be negative, to correct an estimate.
  void charge(SiteIndex source, double cost);
  // `worth` is 1 for something wholly new.
  void note_find(SiteIndex source, double worth);

  // The more of the program is in reach, the more time edges get, and keep however little they pay.
  void note_edge_entries(std::size_t count) { edge_entries_ = count; }

  [[nodiscard]] double spent(SiteIndex source) const { return sources_[source].spent; }
  [[nodiscard]] double spent() const { return spent_; }
  // It has gone without a find for much longer than it took to make them all.
  [[nodiscard]] bool is_stalled(SiteIndex source) const;

 private:
  struct Source {
    bool is_goal = false;
    Status status = Status::idle;
    double spent = 0;
    double dry = 0;  // the part of that since its last find
    double due = 0;  // the earliest goes next
  };

  [[nodiscard]] static double weight_of(const Source& source);
  [[nodiscard]] double share_of(SiteIndex source) const;

  std::optional<unsigned> max_queue_share_;
  std::vector<Source> sources_;
  std::size_t edge_entries_ = 0;
  double spent_ = 0;
  double now_ = 0;  // when the last pick was due
};

}  // namespace ijon
