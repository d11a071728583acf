#include "search/state/verdict.h"

#include <algorithm>
#include <cstdlib>

#include "search/state/tuning.h"

namespace ijon {
namespace {

bool has_varied(const SharedState& state, SiteIndex index, const SiteSummary& summary) {
  const Site& site = state.sites()[index].site;
  if (site.is_goal()) return state.max().has_varied(index) || summary.entries > 1;
  return site.is_map() ? summary.distinct > 1 || summary.finds > 1 : summary.distinct > 0;
}

bool is_far_from_goal(const Site& site, const SiteSummary& summary) {
  return site.kind == IJON_KIND_DIST && !summary.slots.empty() &&
         std::ranges::all_of(summary.slots, [](const SlotSummary& slot) {
           return std::strtod(slot.value.c_str(), nullptr) >= tuning::hopeless_distance;
         });
}

// For a site that is at work, and whose values vary.
std::pair<Verdict, Stall> weigh_results(const SharedState& state, SiteIndex index,
                                        const SiteSummary& summary) {
  // Its mutants may be few because they are slow, so its share of all runs counts too.
  const double its_runs = std::max(static_cast<double>(state.statistics().of(index).mutants),
                                   summary.time_share * static_cast<double>(state.budget().used()));
  const bool is_young = its_runs < tuning::mutants_before_a_verdict;
  const bool is_dry = state.scheduler().shares().is_stalled(index);
  const bool has_paid = summary.descendant_edges > 0 || summary.faults > 0;
  if (is_far_from_goal(state.sites()[index].site, summary) && summary.faults == 0) {
    return is_young ? std::pair{Verdict::too_new, Stall::none}
                    : std::pair{Verdict::stalled, Stall::far_from_goal};
  }
  // New values are what the author of an annotation asked for. Nobody asked for an automatic one's.
  const bool is_automatic = state.sites()[index].is_automatic;
  if (!is_dry &&
      (has_paid || (!is_automatic && summary.finds >= tuning::finds_for_steady_progress)))
    return {Verdict::helping, Stall::none};
  if (!has_paid && (is_young || (is_automatic && !is_dry))) return {Verdict::too_new, Stall::none};
  return {Verdict::stalled, has_paid ? Stall::stopped : Stall::never_helped};
}

}  // namespace

void judge(const SharedState& state, SiteIndex index, SiteSummary& summary) {
  const SiteState& known = state.sites()[index];
  if (known.is_muted) {
    summary.verdict = Verdict::muted;
  } else if (known.gate.is_flooding()) {
    summary.verdict = Verdict::flooding;
  } else if (known.site.is_goal() && summary.entries > 0 && !state.scheduler().has_work(index)) {
    summary.verdict = Verdict::reached;
  } else if (!has_varied(state, index, summary)) {
    summary.verdict = Verdict::constant;
  } else {
    std::tie(summary.verdict, summary.stall) = weigh_results(state, index, summary);
  }
}

}  // namespace ijon
