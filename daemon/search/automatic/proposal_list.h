// What the two sources of proposals share: the variables of a place, and a roadblock's condition.
#pragma once

#include <map>

#include "search/automatic/proposals.h"

namespace ijon {

class ProposalList {
 public:
  // `identity` is the same for proposals of one macro and form that would see the same values.
  struct Call {
    std::string macro;
    std::vector<std::string> arguments;
    std::uint64_t identity = 0;
  };

  void add(const SurveyedPlace& place, Proposal::Form form, const Call& call, double merit);
  [[nodiscard]] std::vector<Proposal> take_best();

 private:
  std::map<std::uint64_t, Proposal> by_identity_;
};

// Whether it depends on the input alone, and is no hash, address or length of the input.
[[nodiscard]] bool may_be_state(const ObservedVariable& observed);
// As an argument of an annotation.
[[nodiscard]] std::string value_text(const ObservedVariable& observed);
// An integer expression that has about `count` values over the range that it was seen in.
[[nodiscard]] std::string in_buckets(const ObservedVariable& observed, double count);
// The variables as the parts of one tuple. The more there are, the more coarsely each count is
// taken.
[[nodiscard]] ProposalList::Call coarse_tuple(std::span<const ObservedVariable* const> parts);

void propose_for_variables(const SurveyedPlace& place, ProposalList& list);
void propose_for_roadblock(const SurveyedPlace& roadblock, std::span<const SurveyedPlace> places,
                           ProposalList& list);

}  // namespace ijon
