#include "schedule/shares.h"

#include <algorithm>

namespace ijon {
namespace {

// What a source is taken to have paid for, before it has had any time.
constexpr double benefit_of_doubt = 200'000;
constexpr double throttled_share = 0.01;
constexpr double least_share = 0.002;

}  // namespace

void Shares::set_status(SiteIndex source, Status status) {
  if (sources_[source].status == Status::idle) sources_[source].due = now_;
  sources_[source].status = status;
}

// 1 just after a find. It falls as the dry spell outgrows the time that did pay, so a source whose
// finds were always slow keeps its share longer. A goal has only its one input, and falls faster.
double Shares::weight_of(const Source& source) {
  const double paid = std::max(source.spent - source.dry, 0.0) + benefit_of_doubt;
  const double weight = paid / (paid + source.dry);
  return source.is_goal ? weight * weight : weight;
}

double Shares::share_of(SiteIndex source) const {
  if (sources_[source].status != Status::active) return throttled_share;
  double annotations = 0;
  for (std::size_t each = 1; each < sources_.size(); each++) {
    if (sources_[each].status == Status::active) annotations += weight_of(sources_[each]);
  }
  // In a small program nearly every new edge is a by-product of an annotation's progress.
  const double size = std::min(static_cast<double>(edge_entries_) / 300, 1.0);
  const double floor = 0.05 + 0.35 * size;
  const double edge_weight = (1 + 7 * size) / 8 * weight_of(sources_[edge_site]);
  const double edges = std::max(edge_weight / (edge_weight + annotations), floor);
  if (source == edge_site) return edges;
  return std::max((1 - edges) * weight_of(sources_[source]) / annotations, least_share);
}

std::optional<SiteIndex> Shares::pick(Random& random) {
  const bool wants_goal = max_queue_share_ && random.below(100) < *max_queue_share_;
  const auto rank = [&](const Source& source) {
    return std::pair{max_queue_share_ && source.is_goal != wants_goal, source.due};
  };
  std::optional<SiteIndex> first;
  for (std::size_t each = 0; each < sources_.size(); each++) {
    const Source& source = sources_[each];
    if (source.status == Status::idle || (source.is_goal && max_queue_share_ == 0U)) continue;
    if (!first || rank(source) < rank(sources_[*first])) first = static_cast<SiteIndex>(each);
  }
  if (first) now_ = sources_[*first].due;
  return first;
}

void Shares::charge(SiteIndex source, double cost) {
  Source& charged = sources_[source];
  charged.due += cost / share_of(source);
  charged.spent += cost;
  charged.dry = std::max(charged.dry + cost, 0.0);
  spent_ += cost;
}

void Shares::note_find(SiteIndex source, double worth) {
  Source& finder = sources_[source];
  if (finder.status == Status::throttled) return;
  // It may have been put far back while it was dry. That debt goes as its share comes back.
  const double old_share = share_of(source);
  finder.dry *= 1 - worth;
  if (finder.due > now_) finder.due = now_ + (finder.due - now_) * old_share / share_of(source);
}

bool Shares::is_stalled(SiteIndex source) const {
  return weight_of({.spent = sources_[source].spent, .dry = sources_[source].dry}) < 0.3;
}

}  // namespace ijon
