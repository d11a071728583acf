#include "search/automatic/proposals.h"

#include <algorithm>
#include <cmath>

#include "search/automatic/proposal_list.h"
#include "search/automatic/tuning.h"
#include "support/hash.h"
#include "support/text.h"

namespace ijon {
namespace {

std::string power_of_two(int exponent) { return std::to_string(std::uint64_t{1} << exponent); }

// A name, or a set of flags, has values that lie apart, and loses its meaning when it is rounded.
bool may_be_rounded(const ObservedVariable& observed) {
  const Profile& profile = observed.profile;
  if (observed.variable.name.ends_with(".size()")) return true;
  if (observed.variable.is_enumeration || observed.variable.is_pointer ||
      observed.variable.type_name.ends_with("ool"))
    return false;
  return profile.distinct() > tuning::most_values_of_a_state / 2 ||
         (profile.distinct() > 2 && profile.is_count());
}

}  // namespace

void ProposalList::add(const SurveyedPlace& place, Proposal::Form form, const Call& call,
                       double merit) {
  // A probe in an inner loop is slow when awake, and seldom shows more than one outside it does.
  merit /= 1 + static_cast<double>(place.hits) / static_cast<double>(place.inputs.size()) / 1000;
  Proposal& known =
      by_identity_[content_hash(as_bytes(call.macro), call.identity + static_cast<int>(form))];
  if (known.merit >= merit) return;
  // A goal keeps only the best of its examples, so it can take them all.
  const bool is_goal = form == Proposal::Form::distance || form == Proposal::Form::distance_by_key;
  const std::size_t examples =
      is_goal ? place.inputs.size() : std::min(place.inputs.size(), tuning::examples_of_a_proposal);
  known = {place.probe().annotation(call.macro + "(" + join(call.arguments, ", ") + ")"),
           form,
           merit,
           {place.inputs.begin(), std::next(place.inputs.begin(), examples)},
           &place.probe()};
  known.annotation.is_automatic = true;
}

std::vector<Proposal> ProposalList::take_best() {
  std::vector<Proposal> proposals;
  for (auto& [identity, proposal] : by_identity_) {
    if (proposal.merit > 0) proposals.push_back(std::move(proposal));
  }
  std::ranges::stable_sort(proposals, std::greater{}, &Proposal::merit);
  proposals.resize(std::min(proposals.size(), tuning::most_proposals));
  return proposals;
}

bool may_be_state(const ObservedVariable& observed) {
  const Profile& profile = observed.profile;
  return observed.is_stable && profile.distinct() > 0 && !profile.is_like_a_hash() &&
         !profile.is_like_an_address() && !profile.is_length_of_input();
}

std::string value_text(const ObservedVariable& observed) {
  return (observed.variable.is_pointer ? "!!" : "") + observed.variable.name;
}

std::string in_buckets(const ObservedVariable& observed, double count) {
  const int exponent = std::clamp(
      static_cast<int>(std::ceil(std::log2(std::max(observed.profile.range(), 1e-9L) / count))),
      -30, 62);
  const std::string name = value_text(observed);
  if (observed.variable.type != IJON_TYPE_REAL)
    return exponent <= 0 ? name : name + " / " + power_of_two(exponent);
  if (exponent == 0) return "(long)" + name;
  return "(long)(" + name + (exponent > 0 ? " / " : " * ") + power_of_two(std::abs(exponent)) + ")";
}

ProposalList::Call coarse_tuple(std::span<const ObservedVariable* const> parts) {
  const auto rounded = std::ranges::count_if(
      parts, [](const ObservedVariable* part) { return may_be_rounded(*part); });
  const std::string bits = std::to_string(std::clamp<std::ptrdiff_t>(6 - rounded, 2, 4));
  ProposalList::Call call{"IJON_SET"};
  for (const ObservedVariable* part : parts) {
    // In a position every step counts. A size has no bound.
    const bool is_position = rounded <= 2 &&
                             part->profile.range() <= tuning::most_values_of_a_state &&
                             part->profile.is_count() && !part->variable.name.ends_with(".size()");
    call.arguments.push_back(part->variable.type == IJON_TYPE_REAL
                                 ? in_buckets(*part, tuning::buckets_in_seen_range)
                             : may_be_rounded(*part) && !is_position
                                 ? "IJON_COARSE(" + value_text(*part) + ", " + bits + ")"
                                 : value_text(*part));
    call.identity += part->profile.fingerprint();
  }
  return call;
}

std::vector<Proposal> propose(std::span<const SurveyedPlace> places) {
  ProposalList list;
  std::size_t roadblocks = 0;
  for (const SurveyedPlace& place : places) {
    if (place.has_held) {
      const bool is_sought =
          !place.dependences.empty() && roadblocks++ < tuning::roadblocks_sought_elsewhere;
      propose_for_roadblock(place, places.first(is_sought ? places.size() : 0), list);
    } else {
      propose_for_variables(place, list);
    }
  }
  return list.take_best();
}

std::vector<Proposal> propose_for(std::span<const SurveyedPlace> places,
                                  const std::function<bool(const Probe&)>& is_wanted) {
  ProposalList list;
  for (const SurveyedPlace& place : places) {
    if (place.probe().kind == Probe::Kind::branch && is_wanted(place.probe()))
      propose_for_roadblock(place, places, list);
  }
  return list.take_best();
}

}  // namespace ijon
